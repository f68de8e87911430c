"""In-process clients for the API and the admin."""

import itertools
import json
import uuid
from decimal import Decimal

from django.contrib.auth.models import Group, Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from tests.support.data import DEFAULT_OFFER


class ApiClient:
    """Calls the API through Django, by its paths under /api/v1/."""

    def __init__(self, key):
        self.client = Client(headers={"Authorization": f"Bearer {key}"})
        self.id_sequence = itertools.count(1)

    def request(self, method, path, body=None, expected_status=None):
        """Send `body` as JSON, or unchanged if it is text. The response's `body` attribute is its parsed JSON."""
        data = "" if body is None else body
        if not isinstance(data, str | bytes):
            data = json.dumps(data, default=str)
        path = path if path.startswith("http") else f"/api/v1/{path}"
        response = self.client.generic(method, path, data, "application/json")
        assert expected_status in (None, response.status_code), (response.status_code, response.content)
        response.body = json.loads(response.content, parse_float=Decimal) if response.content else None
        return response

    def get(self, path, expected_status=200):
        return self.request("GET", path, expected_status=expected_status).body

    def post(self, path, body=None, expected_status=201):
        return self.request("POST", path, body, expected_status).body

    def patch(self, path, body, expected_status=200):
        return self.request("PATCH", path, body, expected_status).body

    def delete(self, path, expected_status=204):
        return self.request("DELETE", path, expected_status=expected_status).body

    def create_offer(self, **terms):
        return self.post("offers", DEFAULT_OFFER | terms)["offerId"]

    def post_purchase(self, amount, transaction_id=None, expected_status=201, **extra_fields):
        body = {
            "transactionId": transaction_id or f"T{next(self.id_sequence)}",
            "customerId": 1,
            "merchantId": 1,
            "amount": amount,
        }
        return self.post("transactions", body | extra_fields, expected_status)

    def post_refund(self, purchase_id, amount, refund_id=None, expected_status=201):
        body = {"refundId": refund_id or f"R{next(self.id_sequence)}", "amount": amount}
        return self.post(f"transactions/{purchase_id}/refunds", body, expected_status)

    def get_offer_ids(self, customer=1, merchant=1, served_from="redis"):
        """Return the lookup's offer ids, after asserting that both stores return the same bytes."""
        database_response = self.request("GET", f"evaluations/db/customers/{customer}/merchants/{merchant}")
        redis_response = self.request("GET", f"evaluations/redis/customers/{customer}/merchants/{merchant}")
        assert redis_response.status_code == database_response.status_code
        assert redis_response.content == database_response.content
        assert database_response["X-Served-From"] == "postgres"
        assert redis_response["X-Served-From"] == served_from
        assert database_response.status_code == (200 if database_response.body else 204)
        return [offer["offerId"] for offer in database_response.body or []]


def create_user_client(*permissions, is_staff=True, group=None):
    user = User.objects.create_user(f"user-{uuid.uuid4()}", is_staff=is_staff)
    user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
    user.groups.set(Group.objects.filter(name=group))
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def submit_offers_admin_form(admin_client, path, form):
    response = admin_client.post(f"/admin/offers/{path}", form)
    assert response.status_code == 302, response.context["errors"]


def post_upload(api_client, expected_status=202, **fields):
    data = {
        name: SimpleUploadedFile(f"{name}.csv", value.encode()) if "\n" in value else value
        for name, value in fields.items()
    }
    response = api_client.client.post("/api/v1/ingest/uploads", data)
    assert response.status_code == expected_status, response.content
    return response.json()
