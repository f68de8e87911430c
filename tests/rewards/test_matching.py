import pytest

from apps.base.exceptions import ConflictError
from apps.rewards.models import Reward, Transaction
from apps.rewards.refunds import dismiss_refund, relink_refund, restore_refund
from apps.rewards.verification import verify_money
from tests.support.matching import match_again
from tests.support.rewards import get_wallet_balance


@pytest.fixture(autouse=True)
def unlimited_offer(audited_ledger, api_client):
    api_client.create_offer(usesPerCustomer=None)


def post_waiting_refund(api_client, **extra_fields):
    refund = {"transactionId": "R", "refundOf": "P", "amount": 40} | extra_fields
    api_client.post("transactions/batch", [refund])


def test_post_relink_returns_same_response_when_repeated(api_client):
    api_client.post_purchase(100, "a/1")
    api_client.post_purchase(20, "a/2")
    api_client.post_purchase(-10, "c/1")
    body = {"transactionId": "c/1", "refundOf": "a/1"}

    response = api_client.post("relinks", body, expected_status=200)
    line_count = Reward.objects.count()

    assert api_client.post("relinks", body, expected_status=200) == response
    assert Reward.objects.count() == line_count
    assert api_client.get("transactions/c/1")["allocations"] == {"a/1": 10}
    assert get_wallet_balance(api_client) == "11.00"


@pytest.mark.parametrize(
    ("transaction_id", "refund_of", "expected_status"),
    [("C", "none", 404), ("P", "P", 404), ("C", "small", 400), ("C", "other", 409), ("R", None, 409), ("\0", "P", 400)],
)
def test_post_relink_returns_error_for_invalid_link(api_client, transaction_id, refund_of, expected_status):
    api_client.post_purchase(5, "small")
    api_client.post_purchase(100, "other", customerId=2)
    api_client.post_purchase(100, "P")
    api_client.post_refund("P", 1, "R")
    api_client.post_purchase(-10, "C")

    api_client.post("relinks", {"transactionId": transaction_id, "refundOf": refund_of}, expected_status)

    assert get_wallet_balance(api_client) == "8.90"


def test_relink_refund_without_purchase_applies_credit_once(api_client):
    api_client.post_purchase(100, "other")
    post_waiting_refund(api_client, customerId=1, merchantId=1)

    relink_refund("R", None)
    relink_refund("R", None)

    assert [str(line.amount) for line in Reward.objects.order_by("pk")] == ["10.00", "-4.00"]


def test_relink_refund_without_purchase_raises_for_refund_without_customer(api_client):
    post_waiting_refund(api_client)

    with pytest.raises(ConflictError, match="without a customer"):
        relink_refund("R", None)


def test_dismissed_refund_is_applied_only_after_restore(api_client):
    post_waiting_refund(api_client)

    dismiss_refund("R")
    dismiss_refund("R")
    api_client.post_purchase(100, "P")
    match_again()

    assert api_client.get("transactions/R")["status"] == "HISTORY"
    assert get_wallet_balance(api_client) == "10.00"

    restore_refund("R")
    restore_refund("R")

    assert api_client.get("transactions/R")["status"] == "APPLIED"
    assert get_wallet_balance(api_client) == "6.00"


def test_dismiss_refund_keeps_applied_part_of_credit(api_client):
    api_client.post_purchase(30)
    api_client.post_purchase(-50, "C")

    dismiss_refund("C")
    api_client.post_purchase(100)

    assert Transaction.objects.get(transaction_id="C").status_text == "Credit, rest dismissed"
    assert get_wallet_balance(api_client) == "10.00"


def test_relink_refund_applies_dismissed_credit(api_client):
    api_client.post_purchase(-50, "C")
    dismiss_refund("C")
    api_client.post_purchase(100, "P")

    assert relink_refund("C", "P").status == "APPLIED"
    assert get_wallet_balance(api_client) == "5.00"


def test_dismiss_refund_raises_for_applied_refund(api_client):
    api_client.post_purchase(100, "P")
    api_client.post_refund("P", 1, "R")

    with pytest.raises(ConflictError, match="cannot be dismissed"):
        dismiss_refund("R")


@pytest.mark.parametrize("purchase_amount", [0, 30])
def test_verify_money_reports_no_difference_for_dismissed_credit(api_client, purchase_amount):
    api_client.post_purchase(purchase_amount)
    api_client.post_purchase(-100, "C")

    dismiss_refund("C")

    assert [check.examples for check in verify_money() if check.difference_count] == []


def test_displaced_credit_keeps_its_dismissed_amount_unallocated(api_client):
    api_client.post_purchase(30, "first")
    api_client.post_purchase(-50, "C")
    dismiss_refund("C")
    api_client.post_purchase(100, "second")

    api_client.post_refund("first", 30)

    assert api_client.get("transactions/C")["allocations"] == {"second": 30}
    assert get_wallet_balance(api_client) == "7.00"


def test_relink_refund_without_customer_moves_it_between_customers(api_client):
    api_client.post_purchase(100, "first")
    api_client.post_purchase(100, "second", customerId=2)
    post_waiting_refund(api_client)

    relink_refund("R", "first")
    relink_refund("R", "second")

    assert get_wallet_balance(api_client) == "10.00"
    assert api_client.get("customers/2")["walletBalance"] == 6
    assert api_client.get("transactions/R")["customerId"] == 2


@pytest.mark.parametrize("purchase_id", ["P", None])
@pytest.mark.parametrize("fields", [{"historyOnly": True}, {"merchantId": 2}])
def test_relink_refund_restores_fields_that_previous_link_overwrote(api_client, fields, purchase_id):
    api_client.post_purchase(100, "other", **fields)
    api_client.post_purchase(100, "P")
    api_client.post_purchase(-100, "C")
    relink_refund("C", "other")

    relink_refund("C", purchase_id)

    credit = api_client.get("transactions/C")
    assert (credit["status"], credit["merchantId"], credit["allocations"]) == ("APPLIED", 1, {"P": 100})
    assert get_wallet_balance(api_client) == "0.00"


def test_relink_refund_without_purchase_raises_for_linked_refund_without_customer(api_client):
    api_client.post_purchase(100, "other")
    post_waiting_refund(api_client)
    relink_refund("R", "other")

    with pytest.raises(ConflictError, match="without a customer"):
        relink_refund("R", None)

    assert api_client.get("transactions/R")["customerId"] == 1


@pytest.mark.parametrize(("history_only", "expected_status", "balance"), [(False, 201, "5.00"), (True, 409, "10.00")])
def test_resend_of_dismissed_credit_uses_submitted_history_only(api_client, history_only, expected_status, balance):
    api_client.post_purchase(-50, "C", historyOnly=history_only)
    dismiss_refund("C")
    api_client.post_purchase(100, "P")

    api_client.post_purchase(-50, "C", refundOf="P", expected_status=expected_status)

    assert get_wallet_balance(api_client) == balance
