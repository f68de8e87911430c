"""Errors and pagination of the API. No test here changes data, so they all share one data set."""

import pytest

from apps.access.services import create_key
from apps.offers.models import Customer
from tests.support.clients import ApiClient
from tests.support.database import reset_database


@pytest.fixture(scope="module")
def shared_client(running_stores):
    """Return an API client, after creating one merchant, one offer and three customers."""
    reset_database()
    client = ApiClient(create_key("tests"))
    client.post("merchants", {"businessName": "Corner Cafe", "mccCode": "5814"})
    client.create_offer()
    for name in ("ann", "bo", "cy"):
        client.post("customers", {"email": f"{name}@example.com", "attributes": {"age": 40}})
    return client


@pytest.mark.parametrize(
    ("method", "path", "body", "expected_status"),
    [
        ("POST", "offers", "{", 400),
        ("POST", "offers", "[]", 400),
        ("POST", "offers", "null", 400),
        ("POST", "offers", b"\xff", 400),
        ("POST", "offers", "[" * 100_000, 400),
        ("POST", "offers", " " * 3_000_000, 413),
        ("POST", "customers", {"email": "ANN@example.com"}, 400),
        ("POST", "customers", {"email": "ann"}, 400),
        ("POST", "customers", {"attributes": {"age": "old"}}, 400),
        ("POST", "customers", {"attributes": {"email": "x"}}, 400),
        ("POST", "customers", {"attributes": {"list": [1]}}, 400),
        ("POST", "merchants", {"businessName": "X", "mccCode": "58a4"}, 400),
        ("POST", "audiences", {"name": "Everyone", "rule": "age > 1"}, 400),
        ("POST", "audiences", {"name": "A", "rule": "color = 'red'"}, 400),
        ("PATCH", "customers/1", {"walletBalance": 100}, 400),
        ("PATCH", "customers/1", {"customerId": 5}, 400),
        ("PATCH", "audiences/0", {"name": "x"}, 404),
        ("PUT", "offers/1", {}, 405),
        ("DELETE", "merchants/1", None, 409),
        ("GET", "offers/abc", None, 404),
        ("GET", f"offers/{2**70}", None, 404),
        ("GET", "offers/", None, 404),
        ("GET", "offers?merchant=1", None, 400),
        ("GET", "offers?merchantId=x", None, 400),
        ("GET", "offers?cursor=x", None, 400),
        ("GET", "customers?externalId=", None, 400),
        ("GET", "customers?search=%00", None, 400),
        ("GET", "runs/abc", None, 404),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_request_returns_error_body(shared_client, method, path, body, expected_status):
    response = shared_client.request(method, path, body, expected_status)

    assert response.body.keys() == {"code", "message", "details"}
    assert Customer.objects.count() == 3


def test_list_returns_cursor_to_next_page(shared_client):
    first_page = shared_client.get("customers?pageSize=2")
    last_page = shared_client.get(first_page["next"])

    assert [customer["customerId"] for customer in first_page["results"]] == [1, 2]
    assert [customer["customerId"] for customer in last_page["results"]] == [3]
    assert last_page["next"] is None
