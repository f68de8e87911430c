import pytest

from tests.support.rewards import CUMULATIVE_TERMS, FLAT_TERMS, get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_full_refund_restores_offer_budget_and_wallet_once(api_client):
    api_client.create_offer(budget=10)
    api_client.post_purchase(100, "T")
    assert api_client.get_offer_ids() == []
    assert api_client.get_offer_ids(2) == []
    first = api_client.post_refund("T", 100, "R")
    assert api_client.post_refund("T", 100, "R", expected_status=200) == first
    assert first["totalReward"] == 0
    assert get_paid_rewards(first) == [(1, "-10.00")]
    assert api_client.get_offer_ids() == [1]
    assert get_wallet_balance(api_client) == "0.00"
    assert api_client.get("offers/1")["spent"] == 0
    assert "another amount" in api_client.post_refund("T", 50, "R", expected_status=409)["message"]


def test_partial_refund_recalculates_with_original_terms_after_offer_ends(api_client):
    api_client.create_offer()
    api_client.post_purchase(900, "T", occurredAt="2020-06-01")
    api_client.patch("offers/1", {"rewardValue": 90, "minSpend": 0, "endDate": "2021-01-01"})
    totals = [str(api_client.post_refund("T", amount)["totalReward"]) for amount in (100, 500, "280.00", "0.01")]
    assert totals == ["50.00", "30.00", "2.00", "0.00"]
    assert [str(line["amount"]) for line in api_client.get("customers/1/rewards")["results"]] == [
        "50.00",
        "-20.00",
        "-28.00",
        "-2.00",
    ]


def test_refund_of_contributing_purchase_reverses_reward_and_restores_progress(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS)
    api_client.post_purchase(15, "first")
    api_client.post_purchase(10, "second")
    assert get_paid_rewards(api_client.post_refund("first", 15)) == [(1, "-5.00")]
    assert api_client.get("customers/1/offers")["results"][0]["progress"] == 10
    assert get_wallet_balance(api_client) == "0.00"
    api_client.post_refund("second", 4)
    assert get_paid_rewards(api_client.post_purchase(13)) == []
    assert get_paid_rewards(api_client.post_purchase(1)) == [(1, "5.00")]


def test_refund_limits_stacked_rewards_to_remaining_amount(api_client):
    for _ in range(2):
        api_client.create_offer(**FLAT_TERMS, stackable=True)
    api_client.post_purchase(20, "T")
    assert api_client.post_refund("T", 13)["totalReward"] == 7
    assert api_client.post_refund("T", 3)["totalReward"] == 4
    assert api_client.get_offer_ids() == [2]


def test_refund_returns_error_for_invalid_amount_purchase_or_id(api_client):
    api_client.post_purchase(10, "T")
    api_client.post_refund("T", 6, "R")
    assert "4.00 of the purchase's 10.00 is left" in api_client.post_refund("T", "4.01", expected_status=400)["message"]
    assert [api_client.post_refund(purchase_id, 1, expected_status=404)["code"] for purchase_id in ("none", "R")] == [
        "unknown_purchase"
    ] * 2
    for amount in (0, -1):
        assert "above zero" in api_client.post_refund("T", amount, expected_status=400)["message"]
    assert "already a transaction" in api_client.post_refund("T", 1, "R", expected_status=409)["message"]
    assert "a refund of itself" in api_client.post_refund("T", 1, "T", expected_status=409)["message"]
