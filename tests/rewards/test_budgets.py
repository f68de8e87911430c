from datetime import UTC, datetime, timedelta

import pytest

from tests.support.rewards import FLAT_TERMS, get_wallet_balance

pytestmark = pytest.mark.usefixtures("audited_ledger")


def test_offer_page_shows_remaining_budget_and_exhaustion_date(api_client, admin_client):
    api_client.create_offer(budget=100, maxCap=None)
    api_client.post_purchase(700, occurredAt=(datetime.now(UTC) - timedelta(days=2)).isoformat())
    page = admin_client.get("/admin/offers/offer/1/change/").text
    day = datetime.now(UTC) + timedelta(days=3)
    for text in ("70.00", "30.00", "10.00", f"{day.day} {day:%b %Y}"):
        assert f'"oe-stat">{text}<' in page
    customer_page = admin_client.get("/admin/offers/customer/1/change/?merchant=corner&amount=5").text
    assert "already used the offer" in customer_page


def test_replayed_purchase_takes_budget_that_a_later_purchase_held(api_client):
    api_client.create_offer(**FLAT_TERMS | {"rewardValue": 20, "minSpend": 100})
    api_client.create_offer(rewardValue=15, maxCap=None, budget=15)
    api_client.post_purchase(100, "first")
    api_client.post_purchase(100, "second")
    api_client.post_refund("first", "0.01")
    assert get_wallet_balance(api_client) == "35.00"
    assert api_client.get("offers/2")["spent"] == 15


def test_relinked_credit_returns_budget_to_the_earlier_purchase(api_client):
    api_client.create_offer(usesPerCustomer=None, budget=10)
    api_client.post_purchase(100, "first")
    api_client.post_purchase(-100, "credit")
    api_client.post_purchase(100, "second")
    api_client.post_purchase(-100, "credit", refundOf="second")
    assert get_wallet_balance(api_client) == "10.00"
