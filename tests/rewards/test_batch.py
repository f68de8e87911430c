from datetime import UTC, datetime, timedelta

import pytest

from tests.support.rewards import CUMULATIVE_TERMS, FLAT_TERMS, get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")


def get_decline_reasons(response):
    return {item["offerId"]: [reason["code"] for reason in item["reasons"]] for item in response["refused"]}


@pytest.mark.parametrize(
    ("terms", "amount", "reward"),
    [
        ({"rewardValue": 15, "minSpend": 0}, "10.50", "1.58"),
        ({}, "20.00", "2.00"),
        ({}, "499.90", "49.99"),
        ({}, "900.00", "50.00"),
        (FLAT_TERMS | {"rewardValue": 25}, "10.00", "10.00"),
        (FLAT_TERMS | {"maxCap": 3}, "10.00", "3.00"),
    ],
)
def test_purchase_returns_rounded_and_capped_reward(api_client, terms, amount, reward):
    api_client.create_offer(**terms)
    response = api_client.post_purchase(amount)
    assert get_paid_rewards(response) == [(1, reward)]
    assert str(response["totalReward"]) == reward
    assert get_wallet_balance(api_client) == reward
    assert api_client.get_offer_ids() == []


def test_purchase_below_minimum_returns_shortfall(api_client):
    api_client.create_offer()
    response = api_client.request(
        "POST", "transactions", {"transactionId": "T", "customerId": 1, "merchantId": 1, "amount": 19.99}
    )
    assert response.content == (
        b'{"transactionId":"T","status":"APPLIED","unmatched":null,"rewards":[],"totalReward":0.00,"refused":[{"offerId":1,'
        b'"reasons":[{"code":"below_minimum","message":"The spend is 0.01 short of the minimum.","shortfall":0.01}]}]}'
    )
    assert api_client.get_offer_ids() == [1]


def test_purchase_with_zero_reward_consumes_no_use(api_client):
    api_client.create_offer(rewardValue=1, minSpend=0)
    assert get_decline_reasons(api_client.post_purchase("0.40")) == {1: ["zero_reward"]}
    assert get_decline_reasons(api_client.post_purchase(0)) == {1: ["zero_reward"]}
    assert api_client.get_offer_ids() == [1]


@pytest.mark.parametrize("order", [({}, FLAT_TERMS), (FLAT_TERMS, {})])
def test_purchase_pays_only_best_exclusive_offer(api_client, order):
    for terms in order:
        api_client.create_offer(**terms)
    best_offer_id = order.index({}) + 1
    other_offer_id = order.index(FLAT_TERMS) + 1
    response = api_client.post_purchase(80)
    assert get_paid_rewards(response) == [(best_offer_id, "8.00")]
    assert get_decline_reasons(response) == {other_offer_id: ["better_offer"]}
    assert api_client.get_offer_ids() == [other_offer_id]


def test_purchase_pays_lowest_offer_id_on_tie(api_client):
    for _ in range(2):
        api_client.create_offer(**FLAT_TERMS)
    assert get_paid_rewards(api_client.post_purchase(50)) == [(1, "5.00")]


def test_purchase_pays_stackable_offers_after_best_up_to_purchase_amount(api_client):
    for stackable in (True, True, False, True):
        api_client.create_offer(**FLAT_TERMS, stackable=stackable)
    response = api_client.post_purchase(12)
    assert get_paid_rewards(response) == [(3, "5.00"), (1, "5.00"), (2, "2.00")]
    assert get_decline_reasons(response) == {4: ["purchase_exhausted"]}


def test_purchase_checks_uses_against_current_limit(api_client):
    api_client.create_offer(**FLAT_TERMS, usesPerCustomer=2)
    assert [get_decline_reasons(api_client.post_purchase(9)) for _ in range(3)] == [{}, {}, {1: ["used_up"]}]
    assert api_client.get("assignments/1")["status"] == "REDEEMED"
    assert api_client.get_offer_ids() == []
    assert api_client.get_offer_ids(2) == [1]
    api_client.patch("offers/1", {"usesPerCustomer": "unlimited"})
    assert api_client.get_offer_ids() == [1]
    assert get_paid_rewards(api_client.post_purchase(9)) == [(1, "5.00")]


def test_purchase_declines_reward_above_budget_and_pays_next_best(api_client):
    api_client.create_offer(budget=100, maxCap=None)
    api_client.post_purchase(950, customerId=2)
    assert get_decline_reasons(api_client.post_purchase(100)) == {1: ["budget_exceeded"]}
    api_client.create_offer(**FLAT_TERMS)
    assert get_paid_rewards(api_client.post_purchase(100)) == [(2, "5.00")]
    assert api_client.get("offers/1")["spent"] == 95
    assert "already paid" in api_client.patch("offers/1", {"budget": 94}, 400)["message"]
    assert get_paid_rewards(api_client.post_purchase(40)) == [(1, "4.00")]
    assert api_client.get_offer_ids(3) == [2]


def test_cumulative_offer_pays_at_minimum_and_resets_progress(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS, usesPerCustomer=2)
    assert api_client.post_purchase(15)["refused"][0]["reasons"][0]["shortfall"] == 5
    [available_offer] = api_client.get("customers/1/offers")["results"]
    assert available_offer["progress"] == 15
    assert available_offer["leftToSpend"] == 5
    assert available_offer["usesLeft"] == 2
    assert [get_paid_rewards(api_client.post_purchase(amount)) for amount in (30, 19, 1)] == [
        [(1, "5.00")],
        [],
        [(1, "5.00")],
    ]
    assert [line["purchaseIds"] for line in api_client.get("rewards")["results"]] == [["T1", "T2"], ["T3", "T4"]]


def test_outbid_cumulative_offer_keeps_only_its_earlier_progress(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS)
    api_client.create_offer()
    api_client.post_purchase(18)
    assert get_paid_rewards(api_client.post_purchase(80)) == [(2, "8.00")]
    assert api_client.get("assignments?offerId=1")["results"][0]["progress"] == 18
    assert get_paid_rewards(api_client.post_purchase(1)) == []
    assert get_paid_rewards(api_client.post_purchase(1)) == [(1, "5.00")]


def test_purchase_ignores_offer_assigned_to_other_customers(api_client):
    api_client.create_offer(audience="assigned")
    for customer in (1, 2):
        api_client.post("assignments", {"customerId": customer, "offerId": 1})
    response = api_client.post_purchase(100, customerId=3)
    assert api_client.get_offer_ids(3) == []
    assert response["rewards"] == []
    assert response["refused"] == []
    assert get_paid_rewards(api_client.post_purchase(100, customerId=2)) == [(1, "10.00")]


def test_implicit_assignment_does_not_override_audience(api_client):
    api_client.post("audiences", {"name": "Gold", "rule": "tier = 'gold'"})
    api_client.create_offer(audience="Gold", usesPerCustomer=5)
    assert get_paid_rewards(api_client.post_purchase(100)) == [(1, "10.00")]
    api_client.patch("customers/1", {"attributes": {"tier": "silver"}})
    assert api_client.get_offer_ids() == []
    assert get_paid_rewards(api_client.post_purchase(100)) == []


@pytest.mark.parametrize(("stackable", "counts"), [(True, [2, 0]), (False, [1, 1])])
def test_offer_assigned_twice_pays_twice(api_client, stackable, counts):
    api_client.create_offer(**FLAT_TERMS, audience="assigned", stackable=stackable)
    for start in ("2021-01-01", "2022-01-01"):
        api_client.post("assignments", {"customerId": 1, "offerId": 1, "startDate": start})
    assert [len(get_paid_rewards(api_client.post_purchase(50))) for _ in range(2)] == counts


def test_purchase_uses_occurred_at_and_rejects_future_timestamp(api_client):
    api_client.create_offer(endDate="2021-01-01T00:00:00Z")
    assert get_paid_rewards(api_client.post_purchase(100, occurredAt="2021-01-01T00:00:00Z")) == []
    assert get_paid_rewards(api_client.post_purchase(100)) == []
    assert get_paid_rewards(api_client.post_purchase(100, occurredAt="2020-12-31T23:59:59.999999Z")) == [(1, "10.00")]
    future_timestamps = [(datetime.now(UTC) + timedelta(minutes=minutes)).isoformat() for minutes in (4, 6)]
    api_client.post_purchase(1, occurredAt=future_timestamps[0])
    assert api_client.post_purchase(1, occurredAt=future_timestamps[1], expected_status=400)["code"] == "in_the_future"


def test_patch_implicit_assignment_leaves_granted_false(api_client):
    api_client.create_offer(usesPerCustomer=2)
    api_client.post_purchase(100)
    assert api_client.patch("assignments/1", {})["granted"] is False
