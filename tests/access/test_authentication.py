import pytest
from django.contrib.auth.models import User
from django.test import Client

from apps.access.services import create_key
from tests.support.clients import ApiClient, create_user_client


@pytest.mark.parametrize(
    ("method", "path", "required_scope"),
    [
        ("GET", "evaluations/db/customers/1/merchants/1", "read"),
        ("POST", "evaluations/batch", "read"),
        ("GET", "customers", "read"),
        ("POST", "customers", "manage"),
        ("DELETE", "offers/1", "manage"),
        ("POST", "ingest/local-files", "manage"),
        ("POST", "mock-data/generate?customerCount=0", "manage"),
    ],
)
def test_request_returns_403_unless_key_has_required_scope(clean_stores, method, path, required_scope):
    clients_by_scope = {scope: ApiClient(create_key("test", [scope])) for scope in ("read", "purchase", "manage")}

    authorized_scopes = [
        scope for scope, client in clients_by_scope.items() if client.request(method, path).status_code != 403
    ]

    assert authorized_scopes == [required_scope]


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer nonsense", "Basic YTpi", "Bearer oe_" + "0" * 48, "Bearer é"])
def test_request_returns_401_for_missing_or_invalid_key(running_stores, header):
    response = Client().get("/api/v1/offers", headers={"Authorization": header})

    assert response.status_code == 401
    assert response["WWW-Authenticate"] == "Bearer"
    assert response.json()["details"] is None


def test_session_request_returns_403_without_model_permission(clean_stores):
    client = create_user_client("view_merchant", is_staff=False)

    assert client.get("/api/v1/merchants").status_code == 200
    assert client.get("/api/v1/customers").status_code == 403
    assert client.post("/api/v1/merchants").status_code == 403


def test_session_request_returns_403_without_csrf_token(clean_stores):
    client = create_user_client("view_customer", "add_customer")
    assert client.post("/api/v1/customers", {}, "application/json").status_code == 201

    client.handler.enforce_csrf_checks = True

    assert client.post("/api/v1/customers", {}, "application/json").status_code == 403


def test_login_returns_429_from_fifth_failure(clean_stores):
    User.objects.create_superuser("ada", password="correct")
    passwords = ["incorrect"] * 5 + ["correct"]

    responses = [Client().post("/admin/login/", {"username": "ada", "password": password}) for password in passwords]

    assert [response.status_code for response in responses] == [200] * 4 + [429] * 2
