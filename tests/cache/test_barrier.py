from decimal import Decimal

import pytest
from django.contrib.messages import get_messages
from django.db import IntegrityError
from django.db.transaction import TransactionManagementError

from apps.base import sql
from apps.base.exceptions import ConflictError, translate_exception
from apps.base.locks import LockId
from apps.cache import barrier
from apps.cache.transactions import write_transaction
from apps.dashboard.services import delete_business_data
from apps.offers.models import Customer, Offer
from apps.rewards.locking import payment_transaction
from apps.rewards.periodic import post_wallet_changes
from tests.cache.concurrency import TIMEOUT_SECONDS, open_transaction, start_thread, wait_until_blocked
from tests.support.data import OFFER_FORM_DATA
from tests.support.rewards import get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")

UPDATE_ALL_DEFINITIONS_SQL = """
    UPDATE customers SET name = 'Renamed', external_id = 'C' || customer_id, email = customer_id || '@example.com',
                         attributes = '{"age": 5}';
    UPDATE merchants SET business_name = 'Renamed', external_id = 'M' || merchant_id;
    UPDATE offers SET reward_value = 1, budget = 500, external_id = 'O' || offer_id;
    UPDATE assignments SET start_date = '2021-01-01', granted = true;
    UPDATE audiences SET rule = 'age > 99', path = '$.age > 99' WHERE audience_id > 0;
    INSERT INTO assignments (customer_id, offer_id) VALUES (2, 1);
    SET CONSTRAINTS ALL IMMEDIATE;
"""


def test_payments_return_201_beside_uncommitted_updates_of_their_definitions(api_client):
    api_client.post("audiences", {"name": "Adults", "rule": "age >= 18"})
    api_client.create_offer(audience="Adults", usesPerCustomer=None, budget=1000)
    api_client.post_purchase(100, "first")

    with open_transaction(write_transaction(exclusive=True), UPDATE_ALL_DEFINITIONS_SQL):
        assert get_paid_rewards(api_client.post_purchase(200)) == [(1, "20.00")]
        assert get_paid_rewards(api_client.post_purchase(300, customerId=2)) == [(1, "30.00")]
        api_client.post_refund("first", 50)
        assert get_wallet_balance(api_client) == "25.00"
        assert Customer.objects.get(pk=1).wallet_balance == 10

    post_wallet_changes()
    assert Customer.objects.get(pk=1).wallet_balance == 25
    assert get_wallet_balance(api_client) == "25.00"


def test_write_transaction_commits_after_payment_in_progress(api_client):
    api_client.create_offer()

    with open_transaction(payment_transaction()):
        edit = start_thread(api_client.patch, "offers/1", {"rewardValue": 2})
        wait_until_blocked(edit, LockId.PAYMENT)
        # The purchase queues behind the edit until the edit's attempt times out.
        assert get_paid_rewards(api_client.post_purchase(100)) == [(1, "10.00")]

    assert edit.result(TIMEOUT_SECONDS)["rewardValue"] == 2


def test_change_view_returns_503_without_success_message_after_barrier_timeout(
    api_client, admin_client, settings, monkeypatch
):
    api_client.create_offer()
    settings.WRITE_LOCK_TIMEOUT_SECONDS = 0.05
    monkeypatch.setattr(barrier, "ATTEMPT_TIMEOUT_MILLISECONDS", 50)

    with open_transaction(payment_transaction()):
        response = admin_client.post("/admin/offers/offer/1/change/", OFFER_FORM_DATA | {"reward_value": "2"})

    assert response.status_code == 503
    assert Offer.objects.get().reward_value == 10
    assert list(get_messages(admin_client.get("/admin/offers/offer/").wsgi_request)) == []


def test_write_transaction_without_writes_returns_beside_payment(settings):
    settings.WRITE_LOCK_TIMEOUT_SECONDS = 0.05

    with open_transaction(payment_transaction()), write_transaction():
        assert Offer.objects.count() == 0


def test_write_transaction_raises_for_budget_that_purchase_exceeded_before_commit(api_client):
    api_client.create_offer(budget=100)

    with (
        pytest.raises(ConflictError, match=r"offer 1 cannot be 15\.00, because the offer has already paid 20\.00"),
        open_transaction(write_transaction(), "UPDATE offers SET budget = 15"),
    ):
        api_client.post_purchase(200)

    assert Offer.objects.get().budget == 100


def test_patch_offer_returns_409_for_budget_that_uncommitted_payment_exceeds(api_client):
    api_client.create_offer()

    with open_transaction(payment_transaction(), "INSERT INTO offer_spend VALUES (1, 20)"):
        edit = start_thread(api_client.patch, "offers/1", {"budget": 15}, 409)
        wait_until_blocked(edit, LockId.PAYMENT)

    assert "already paid 20.00" in edit.result(TIMEOUT_SECONDS)["message"]
    sql.execute("DELETE FROM offer_spend")  # The ledger audit would find no line for it.


def test_translate_exception_returns_message_of_budget_trigger(api_client):
    api_client.create_offer()
    api_client.post_purchase(200)

    with pytest.raises(IntegrityError) as raised:
        Offer.objects.update(budget=Decimal(15))

    assert translate_exception(raised.value).message == "A budget cannot be less than the offer has already paid."


def test_purchase_returns_old_terms_if_it_occurred_before_commit_of_edit(api_client):
    api_client.create_offer(usesPerCustomer=None)

    with open_transaction(write_transaction(), "UPDATE offers SET reward_value = 2"):
        before_commit = sql.fetch_value("SELECT clock_timestamp()")

    assert get_paid_rewards(api_client.post_purchase(100, occurredAt=before_commit.isoformat())) == [(1, "10.00")]
    assert get_paid_rewards(api_client.post_purchase(100)) == [(1, "2.00")]


def test_write_transaction_excluding_payments_raises_inside_one_that_does_not():
    with (
        pytest.raises(TransactionManagementError, match="excludes_payments=True"),
        write_transaction(exclusive=True),
        write_transaction(excludes_payments=True),
    ):
        pass


def test_delete_business_data_returns_after_payment_in_progress():
    with open_transaction(payment_transaction(), "SELECT FROM wallets"):
        reset = start_thread(delete_business_data)
        wait_until_blocked(reset, LockId.PAYMENT)

    reset.result(TIMEOUT_SECONDS)
    assert Customer.objects.count() == 0
