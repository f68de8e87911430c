import pytest
from django.urls import reverse

from offerengine.wsgi_adapter import Pool, select_pool


@pytest.mark.parametrize(
    ("method", "path", "expected_pool"),
    [
        ("GET", "/api/v1/transactions", Pool.READ),
        ("POST", "/api/v1/evaluations/batch", Pool.READ),
        ("POST", "/api/v1/transactions", Pool.PAYMENT),
        ("POST", "/api/v1/transactions/batch", Pool.PAYMENT),
        ("POST", "/api/v1/transactions/a/b/refunds", Pool.PAYMENT),
        ("POST", "/api/v1/ingest/uploads", Pool.WRITE),
        ("DELETE", "/api/v1/offers/1", Pool.WRITE),
    ],
)
def test_select_pool_returns_pool_of_api_request(method, path, expected_pool):
    assert select_pool(method, path) is expected_pool


@pytest.mark.parametrize("url_name", ["admin:login", "admin:logout", "audience-matches"])
def test_select_pool_returns_read_for_admin_post_without_locks(url_name):
    assert select_pool("POST", reverse(url_name)) is Pool.READ
