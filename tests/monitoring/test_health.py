import pytest
from django.test import Client

from apps.base import sql


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probe_returns_ok_without_key_or_allowed_host(clean_stores, path):
    response = Client(headers={"Host": "10.1.2.3"}).get(path)

    assert response.json()["status"] == "ok"


@pytest.mark.parametrize(("path", "expected_status"), [("/healthz", 200), ("/readyz", 503)])
def test_only_readyz_returns_503_with_unapplied_migrations(clean_stores, path, expected_status):
    sql.execute("UPDATE django_migrations SET app = 'unapplied' WHERE app = 'rewards'")
    try:
        response = Client(headers={"Host": "10.1.2.3"}).get(path)
    finally:
        sql.execute("UPDATE django_migrations SET app = 'rewards' WHERE app = 'unapplied'")

    assert response.status_code == expected_status
