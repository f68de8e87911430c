import pytest

from apps.offers.models import Assignment
from tests.support.rewards import CUMULATIVE_TERMS, get_paid_rewards, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_offer_with_reused_id_inherits_no_progress_on_replay(api_client, load_files):
    api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 100})
    api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 1000})
    api_client.post_purchase(60, "first")
    api_client.post_purchase(60, "second")
    api_client.delete("offers/2")
    load_files(
        offers="offerId,merchantId,rewardType,rewardValue,minSpend,spendMode,startDate\n"
        "2,1,FLAT,50,80,CUMULATIVE,2020-01-01\n"
    )
    api_client.post_purchase(30, "third")
    api_client.post_refund("second", 60)
    assert get_wallet_balance(api_client) == "0.00"


def test_next_assignment_inherits_no_progress_from_a_deleted_one(api_client):
    api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 100})
    january = Assignment.objects.create(
        customer_id=1, offer_id=1, start_date="2026-01-01T00:00Z", end_date="2026-02-01T00:00Z"
    )
    Assignment.objects.create(customer_id=1, offer_id=1, start_date="2026-06-01T00:00Z")
    api_client.post_purchase(90, occurredAt="2026-01-10")
    january.delete()
    assert get_paid_rewards(api_client.post_purchase(10)) == []
    assert get_paid_rewards(api_client.post_purchase(90)) == [(1, "5.00")]


def test_cumulative_reward_can_exceed_the_largest_purchase_amount(api_client):
    api_client.create_offer(spendMode="CUMULATIVE", rewardValue=100, minSpend=100, maxCap=None)
    api_client.post_purchase(50)
    assert get_paid_rewards(api_client.post_purchase("999999999999.99")) == [(1, "1000000000049.99")]
