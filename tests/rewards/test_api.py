from decimal import Decimal

import pytest

from apps.rewards.models import Transaction
from tests.support.rewards import get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_purchase_retry_returns_stored_response_or_409_for_different_content(api_client):
    api_client.create_offer()
    api_client.create_offer(minSpend=500)
    body = {"transactionId": "a/b 1", "customerId": 1, "merchantId": 1, "amount": 100}
    first = api_client.request("POST", "transactions", body, 201).content
    api_client.patch("offers/1", {"rewardValue": 50})
    for equivalent_change in ({}, {"amount": "100.00"}, {"merchantId": None, "businessName": "corner cafe"}):
        assert api_client.request("POST", "transactions", body | equivalent_change, 200).content == first
    for other in ({"amount": 101}, {"customerId": 2}, {"merchantId": 2}, {"occurredAt": "2020-05-05"}):
        assert api_client.post("transactions", body | other, 409)["code"] == "conflict"
    assert get_wallet_balance(api_client) == "10.00"
    assert api_client.get("transactions/a/b 1")["totalReward"] == 10


def test_dry_run_returns_same_response_without_writing(api_client):
    api_client.create_offer()
    dry_run_response = api_client.post_purchase(100, "T", expected_status=200, dryRun=True)
    assert Transaction.objects.count() == 0
    assert api_client.get_offer_ids() == [1]
    assert api_client.post_purchase(100, "T") == dry_run_response


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"amount": "1.005"}, "amount"),
        ({"amount": "NaN"}, "amount"),
        ({"amount": 1e13}, "amount"),
        ({"amount": "1e999999"}, "amount"),
        ({"amount": "ten"}, "amount"),
        ({"amount": None}, "amount"),
        ({"customerId": None}, "customerId"),
        ({"customerId": 2**63}, "customerId"),
        ({"merchantId": None}, "merchantId"),
        ({"transactionId": " "}, "transactionId"),
        ({"transactionId": "a\0"}, "transactionId"),
        ({"occurredAt": "yesterday"}, "occurredAt"),
        ({"dryrun": True}, "dryrun"),
    ],
)
def test_purchase_returns_400_for_invalid_field(api_client, change, field):
    body = {"transactionId": "T", "customerId": 1, "merchantId": 1, "amount": 1} | change
    assert field in api_client.post("transactions", body, 400)["message"]
    assert Transaction.objects.count() == 0


def test_batch_applies_transactions_in_order_and_atomically(api_client):
    api_client.create_offer()
    purchase = {"customerId": 1, "merchantId": 1, "amount": 100}
    batch = [
        purchase | {"transactionId": "A"},
        {"transactionId": "B", "refundOf": "A", "amount": 100},
        purchase | {"transactionId": "C"},
    ]
    error = api_client.post(
        "transactions/batch", {"transactions": [*batch, purchase | {"transactionId": "A", "amount": 1}]}, 409
    )
    assert list(error["details"]) == ["transactions[3].transactionId"]
    assert Transaction.objects.count() == 0
    dry_run_response = api_client.post("transactions/batch", {"transactions": batch, "dryRun": True}, 200)
    assert api_client.post("transactions/batch", {"transactions": batch}) == dry_run_response
    assert api_client.post("transactions/batch", batch, 200) == dry_run_response
    assert [get_paid_rewards(response) for response in dry_run_response["results"]] == [
        [(1, "10.00")],
        [(1, "-10.00")],
        [(1, "10.00")],
    ]
    error = api_client.post("transactions/batch", [purchase | {"transactionId": "X"}] * 1001, 400)
    assert "length <= 1000" in error["message"]


def test_list_rewards_returns_lines_after_reward_id(api_client):
    api_client.create_offer(usesPerCustomer=None)
    for amount in (20, 30, 40):
        api_client.post_purchase(amount)
    first = api_client.get("rewards?pageSize=2")
    assert (
        api_client.get(first["next"])["results"]
        == api_client.get(f"rewards?after={first['results'][-1]['rewardId']}")["results"]
    )
    assert first["results"][0]["terms"]["rewardValue"] == Decimal("10.00")


def test_purchase_returns_409_for_conflicting_customer_identifiers(api_client):
    api_client.patch("customers/2", {"externalId": "B"})
    assert "customerExternalId" in api_client.post_purchase(1, customerExternalId="B", expected_status=409)["message"]
