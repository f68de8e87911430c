"""Credits, early refunds and late purchases, through the API."""

import pytest
from django.utils import timezone

from apps.base import sql
from apps.rewards.matching import match_transactions
from apps.rewards.models import Reward
from apps.rewards.refunds import relink_refund
from tests.support.loading import assert_run_succeeded
from tests.support.rewards import CUMULATIVE_TERMS, FLAT_TERMS, get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")

UNLIMITED_TERMS = {"minSpend": 0, "maxCap": None, "usesPerCustomer": None}
PARTIES = {"customerId": 1, "merchantId": 1}
TRANSACTIONS_HEADER = "transactionId,customerId,merchantId,amount,occurredAt,refundOf"


def test_credit_without_refund_of_takes_back_the_reward(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)

    for _ in range(3):
        api_client.post_purchase(500)
        response = api_client.post_purchase(-500)
        assert response["status"] == "APPLIED"
        assert get_paid_rewards(response) == [(1, "-50.00")]

    assert get_wallet_balance(api_client) == "0.00"


def test_credit_remainder_waits_for_a_purchase(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    api_client.post_purchase(30, "first")

    response = api_client.post_purchase(-100, "credit")
    assert response["unmatched"] == "credit_without_purchase"
    assert get_paid_rewards(response) == [(1, "-3.00")]

    assert get_paid_rewards(api_client.post_purchase(90, "second")) == [(1, "2.00")]
    credit = api_client.get("transactions/credit")
    assert credit["status"] == "APPLIED"
    assert credit["allocations"] == {"first": 30, "second": 70}


def test_credit_resent_with_refund_of_is_relinked_once(api_client):
    api_client.create_offer()
    api_client.post_purchase(100, "rewarded")
    api_client.post_purchase(100, "unrewarded")
    api_client.post_purchase(100, "newest")
    api_client.post_purchase(-100, "credit")

    relinked = api_client.post_purchase(-100, "credit", refundOf="rewarded")

    assert get_paid_rewards(relinked) == [(1, "-10.00"), (1, "10.00")]
    assert api_client.get("transactions/newest")["refunded"] == 0
    assert api_client.get("transactions/unrewarded")["totalReward"] == 10
    assert api_client.post_purchase(-100, "credit", refundOf="rewarded", expected_status=200) == relinked
    assert api_client.post_purchase(-100, "credit", expected_status=200) == relinked
    assert api_client.post_purchase(-100, "credit", refundOf="newest", expected_status=409)["code"] == "conflict"


def test_relink_to_another_customers_purchase_changes_nothing(api_client):
    api_client.post_purchase(100, "own")
    api_client.post_purchase(100, "other", customerId=2)
    api_client.post_purchase(-100, "credit")

    error = api_client.post_refund("other", 100, "credit", expected_status=409)

    assert "another customer" in error["message"]
    assert api_client.get("transactions/credit")["allocations"] == {"own": 100}


def test_relink_refund_to_another_merchant_restores_the_first_purchase(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    api_client.create_offer(**UNLIMITED_TERMS | {"merchantId": 2, "rewardValue": 20})
    api_client.post_purchase(100, "here")
    api_client.post_purchase(100, "there", merchantId=2)
    api_client.post_purchase(-100, "credit")

    relink_refund("credit", "there")
    assert get_wallet_balance(api_client) == "10.00"
    relink_refund("credit", "here")
    assert get_wallet_balance(api_client) == "20.00"


def test_batch_with_refund_of_unknown_purchase_applies_the_rest(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    refund = {"transactionId": "R", "refundOf": "late", "amount": 40}

    results = api_client.post("transactions/batch", [refund, {"transactionId": "T", "amount": 10} | PARTIES])["results"]

    assert [result["unmatched"] for result in results] == ["unknown_purchase", None]
    assert get_paid_rewards(api_client.post_purchase(100, "late")) == [(1, "6.00")]
    assert api_client.post("transactions", refund, 200)["status"] == "APPLIED"
    assert get_wallet_balance(api_client) == "7.00"


@pytest.mark.parametrize(
    ("fields", "reason"), [({"amount": 101}, "refund_too_large"), ({"amount": 1, "customerId": 2}, "refund_conflict")]
)
def test_waiting_refund_that_does_not_fit_its_purchase_stays_unmatched(api_client, fields, reason):
    api_client.post("transactions", {"transactionId": "R", "refundOf": "late"} | fields)

    api_client.post_purchase(100, "late")

    assert api_client.get("transactions/R")["unmatched"] == reason
    assert api_client.get("transactions/late")["refunded"] == 0


@pytest.mark.parametrize("change", [{"rewardValue": 2}, {"status": "PAUSED"}, {"merchantId": 2}])
def test_late_purchase_gets_terms_of_its_time(api_client, change):
    api_client.create_offer(**UNLIMITED_TERMS)
    occurred_at = timezone.now()
    api_client.patch("offers/1", change)

    assert api_client.post_purchase(100, "late", occurredAt=occurred_at)["totalReward"] == 10
    assert api_client.post_purchase(100)["totalReward"] != 10
    assert api_client.post_refund("late", 50)["totalReward"] == 5


def test_edit_by_sql_adds_a_revision(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    api_client.post_purchase(100)
    occurred_at = timezone.now()

    sql.execute("UPDATE offers SET reward_value = 2")

    assert api_client.post_purchase(100)["totalReward"] == 2
    assert api_client.post_purchase(100, occurredAt=occurred_at)["totalReward"] == 10


def test_refund_meets_no_offer_or_audience_from_after_the_arrival(api_client):
    api_client.post("audiences", {"name": "Gold", "rule": "tier = 'gold'"})
    api_client.create_offer(**UNLIMITED_TERMS, audience="Gold")
    api_client.post_purchase(100, "T")
    api_client.patch("customers/1", {"attributes": {"tier": "silver"}})
    api_client.create_offer(**UNLIMITED_TERMS | {"rewardValue": 90})

    assert api_client.post_refund("T", 10)["totalReward"] == 9


def test_ledger_line_keeps_its_merchant_when_the_offer_moves(api_client):
    api_client.create_offer()
    api_client.post_purchase(100, "T")
    api_client.patch("offers/1", {"merchantId": 2})
    api_client.post_purchase(200, merchantId=2)

    api_client.post_refund("T", 100)

    assert list(Reward.objects.order_by("pk").values_list("merchant_id", "amount")) == [(1, 10), (1, -10), (2, 20)]


def test_refund_succeeds_after_an_offer_that_lost_progress_is_deleted(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS)
    api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 500})
    api_client.post_purchase(15)
    api_client.post_purchase(15, "T")
    api_client.delete("offers/2")

    assert get_paid_rewards(api_client.post_refund("T", 15)) == [(1, "-5.00")]


def test_assignment_with_dates_keeps_progress(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 100})
    api_client.post_purchase(90)

    api_client.post("assignments", {"customerId": 1, "offerId": 1, "startDate": "2021-01-01", "endDate": "2090-01-01"})

    assert get_paid_rewards(api_client.post_purchase(10)) == [(1, "5.00")]


def test_first_assignment_keeps_uses_and_second_has_its_own(api_client):
    api_client.create_offer()
    api_client.post_purchase(100)

    api_client.post("assignments", {"customerId": 1, "offerId": 1, "startDate": "2021-01-01"})
    assert api_client.get_offer_ids() == []
    assert api_client.post_purchase(100)["totalReward"] == 0

    api_client.post("assignments", {"customerId": 1, "offerId": 1, "startDate": "2022-01-01"})
    assert [api_client.post_purchase(100)["totalReward"] for _ in range(2)] == [10, 0]
    assert [each["uses"] for each in api_client.get("assignments")["results"]] == [1, 1]


def test_late_match_takes_its_place_in_arrival_order(api_client):
    api_client.create_offer()
    api_client.post_purchase(100, "first", merchantId=None, businessName="SQ *CORNER")
    api_client.post_refund("first", 10, "R")
    api_client.post_purchase(50, "second")
    api_client.post("aliases", {"merchantId": 1, "alias": "SQ *CORNER"})

    match_transactions(["first", "R"])

    lines = Reward.objects.order_by("pk").values_list("purchase_id", "amount", "cause")
    assert list(lines) == [("second", 5, None), ("first", 9, None), ("second", -5, "MATCH")]
    assert api_client.get("transactions?status=UNMATCHED")["results"] == []


@pytest.mark.parametrize(
    ("time_zone", "purchased_at"), [("UTC", "2021-12-05T14:00:00Z"), ("America/New_York", "2021-12-06T04:00:00Z")]
)
def test_load_applies_credit_after_purchases_of_its_day(api_client, load_files, settings, time_zone, purchased_at):
    settings.TIME_ZONE = time_zone
    api_client.create_offer(**FLAT_TERMS | {"rewardValue": 20, "minSpend": 200})
    rows = ["large,1,1,200,2021-12-01,", f"small,1,1,50,{purchased_at},", "credit,1,1,-50,2021-12-05,"]

    assert_run_succeeded(load_files(transactions="\n".join([TRANSACTIONS_HEADER, *rows])))

    assert api_client.get("transactions/credit")["allocations"] == {"small": 50}
    assert get_wallet_balance(api_client) == "20.00"


def test_load_relinks_credit_that_a_later_line_resends_with_refund_of(api_client, load_files):
    rows = ["a,1,1,50,2021-12-01,", "b,1,1,50,2021-12-02,", "c,1,1,-50,2021-12-05,", "c,1,1,-50,2021-12-05,a"]

    assert_run_succeeded(load_files(transactions="\n".join([TRANSACTIONS_HEADER, *rows])))

    assert api_client.get("transactions/c")["allocations"] == {"a": 50}


def test_refund_displaces_unlinked_credit_to_another_purchase(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    api_client.post_purchase(100, "a")
    api_client.post_purchase(100, "b")
    api_client.post_purchase(-100, "credit")

    response = api_client.post_refund("b", 100)

    assert get_paid_rewards(response) == [(1, "-10.00")]
    assert api_client.get("transactions/credit")["allocations"] == {"a": 100}
    assert get_wallet_balance(api_client) == "0.00"


def test_refund_displaces_only_the_newest_credits_that_it_must(api_client):
    api_client.post_purchase(100, "a")
    api_client.post_purchase(-30, "older")
    api_client.post_purchase(-40, "newer")

    api_client.post_refund("a", 50)

    assert api_client.get("transactions/older")["allocations"] == {"a": 30}
    newer = api_client.get("transactions/newer")
    assert (newer["allocations"], newer["unmatched"]) == ({"a": 20}, "credit_without_purchase")
    assert "50.00 of the purchase's" in api_client.post_refund("a", 51, expected_status=400)["message"]


def test_displaced_credit_is_applied_to_later_purchase_of_same_batch(api_client):
    api_client.create_offer(**UNLIMITED_TERMS)
    api_client.post_purchase(100, "a")
    api_client.post_purchase(-100, "credit")
    refund = {"transactionId": "R", "refundOf": "a", "amount": 100}

    api_client.post("transactions/batch", [refund, {"transactionId": "b", "amount": 130} | PARTIES])

    assert api_client.get("transactions/credit")["allocations"] == {"b": 100}
    assert get_wallet_balance(api_client) == "3.00"
