import contextlib
import threading

import pytest
from django.contrib.messages import get_messages

from apps.base.locks import LockId
from apps.cache import deletion
from apps.offers.models import Assignment, AssignmentProgress, Customer, Offer
from apps.rewards import services
from apps.rewards.models import Transaction
from tests.cache.concurrency import TIMEOUT_SECONDS, start_thread, wait_until_blocked
from tests.support.rewards import CUMULATIVE_TERMS

pytestmark = pytest.mark.usefixtures("audited_ledger")

DELETE_ALL_FORM = {"action": "delete_selected", "select_across": 1, "_selected_action": 1, "post": "yes"}


@pytest.fixture
def single_row_chunks(monkeypatch):
    monkeypatch.setattr(deletion, "CHUNK_SIZE", 1)


def call_after_transaction(monkeypatch, transaction_number, function):
    """Call `function` after a deletion has committed `transaction_number` transactions."""
    write_transaction = deletion.write_transaction
    commit_count = 0

    @contextlib.contextmanager
    def counted_transaction(**options):
        nonlocal commit_count
        with write_transaction(**options):
            yield
        commit_count += 1
        if commit_count == transaction_number:
            function()

    monkeypatch.setattr(deletion, "write_transaction", counted_transaction)


def delete_beside_purchase(api_client, monkeypatch, path):
    """Delete `path` while a purchase has read its definitions and written nothing, and return the response."""
    has_read = threading.Event()
    may_write = threading.Event()
    save_batch = services.save_batch

    def save_batch_later(batch):
        has_read.set()
        may_write.wait(TIMEOUT_SECONDS)
        save_batch(batch)

    monkeypatch.setattr(services, "save_batch", save_batch_later)
    purchase = start_thread(api_client.post_purchase, 10)
    assert has_read.wait(TIMEOUT_SECONDS)
    response = start_thread(api_client.request, "DELETE", path)
    try:
        wait_until_blocked(response, LockId.PAYMENT)
    finally:
        may_write.set()
    purchase.result(TIMEOUT_SECONDS)
    return response.result(TIMEOUT_SECONDS)


def test_delete_customer_returns_204_and_deletes_concurrent_purchase(api_client, monkeypatch):
    assert delete_beside_purchase(api_client, monkeypatch, "customers/1").status_code == 204
    assert Transaction.objects.count() == 0


def test_delete_merchant_returns_409_for_concurrent_purchase(api_client, monkeypatch):
    assert delete_beside_purchase(api_client, monkeypatch, "merchants/1").status_code == 409


def test_delete_offer_returns_204_and_deletes_concurrent_progress(api_client, monkeypatch):
    api_client.create_offer(**CUMULATIVE_TERMS)

    assert delete_beside_purchase(api_client, monkeypatch, "offers/1").status_code == 204
    assert Assignment.objects.count() == 0
    assert AssignmentProgress.objects.count() == 0


def test_delete_offer_returns_409_for_concurrent_reward(api_client, monkeypatch):
    api_client.create_offer(minSpend=0)

    assert delete_beside_purchase(api_client, monkeypatch, "offers/1").status_code == 409


def test_delete_assignment_returns_409_for_concurrent_reward(api_client, monkeypatch):
    api_client.create_offer(minSpend=0, audience="assigned")
    api_client.post("assignments", {"customerId": 1, "offerId": 1})

    assert delete_beside_purchase(api_client, monkeypatch, "assignments/1").status_code == 409


def test_delete_offer_returns_204_for_more_dependents_than_chunk_size(api_client, single_row_chunks):
    api_client.create_offer(**CUMULATIVE_TERMS)
    for customer_id in (1, 2, 3):
        api_client.post_purchase(10, customerId=customer_id)

    api_client.delete("offers/1")

    assert Assignment.objects.count() == 0
    assert AssignmentProgress.objects.count() == 0
    assert api_client.get_offer_ids() == []


def test_delete_offer_returns_409_for_reward_paid_between_chunks(api_client, single_row_chunks, monkeypatch):
    api_client.create_offer()
    for customer_id in (1, 2, 3):
        api_client.post("assignments", {"customerId": customer_id, "offerId": 1})
    call_after_transaction(monkeypatch, 2, lambda: api_client.post_purchase(100, customerId=3))

    error = api_client.delete("offers/1", 409)

    assert error["code"] == "in_use"
    assert "The deletion stopped after 1 row." in error["message"]
    assert Offer.objects.count() == 1


def test_delete_selected_returns_302_for_more_dependents_than_chunk_size(api_client, admin_client, monkeypatch):
    monkeypatch.setattr(deletion, "CHUNK_SIZE", 2)
    for customer_id in (1, 1, 1, 2):
        api_client.post_purchase(10, customerId=customer_id)

    assert admin_client.post("/admin/offers/customer/", DELETE_ALL_FORM).status_code == 302
    assert Customer.objects.count() == 0
    assert Transaction.objects.count() == 0


def test_delete_selected_deletes_nothing_if_last_row_is_protected(api_client, admin_client, single_row_chunks):
    api_client.create_offer()
    api_client.post_purchase(100, customerId=3)

    assert "1 reward" in admin_client.post("/admin/offers/customer/", DELETE_ALL_FORM).text
    assert Customer.objects.count() == 3


def test_delete_selected_returns_error_message_for_reward_paid_between_chunks(
    api_client, admin_client, single_row_chunks, monkeypatch
):
    api_client.create_offer()
    call_after_transaction(monkeypatch, 1, lambda: api_client.post_purchase(100, customerId=3))

    response = admin_client.post("/admin/offers/customer/", DELETE_ALL_FORM)

    [message] = get_messages(response.wsgi_request)
    assert "The deletion stopped after 2 rows." in message.message
    assert Customer.objects.get().pk == 3
