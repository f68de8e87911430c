"""The pages and the search of transactions and the ledger."""

import pytest
from django.utils.html import strip_tags

from apps.base import sql
from apps.rewards import transaction_details
from apps.rewards.models import Transaction
from tests.support.matching import post_by_name

pytestmark = pytest.mark.usefixtures("audited_ledger")


def get_page_text(admin_client, transaction_id):
    response = admin_client.get("/admin/transaction/", {"id": transaction_id}, follow=True)
    return " ".join(strip_tags(response.text.replace("><", "> <")).split())


@pytest.mark.parametrize(
    ("term", "expected_ids"),
    [
        ("bistro lond", ["A"]),
        ("SQ *TIP   BISTRO 0421", ["A"]),
        ("amzn", ["B"]),
        ("AMZN.COM/BILL", ["B"]),
        ("X-1", ["C"]),
        ("M-1", ["D"]),
        ("100018", ["D"]),
        ("Silver", ["B"]),
        ("A", ["A"]),
        ("'%\\", []),
    ],
)
def test_search_returns_transactions_by_submitted_identifier(api_client, admin_client, term, expected_ids):
    post_by_name(api_client, "SQ *TIP BISTRO 0421 LONDON", 5, "A")
    post_by_name(api_client, "AMZN.COM/BILL WA", 5, "B", customerId=2)
    api_client.post_purchase(5, "C", customerId=None, customerExternalId="X-1")
    api_client.post_purchase(5, "D", customerId=100018, merchantId=None, merchantExternalId="M-1")

    api_results = api_client.client.get("/api/v1/transactions", {"search": term}).json()["results"]
    admin_results = admin_client.get("/admin/rewards/transaction/", {"q": term}).context["cl"].result_list

    assert [result["transactionId"] for result in api_results] == expected_ids
    assert list(map(str, admin_results)) == expected_ids


def test_search_returns_plan_without_table_scan():
    sql.execute(
        "INSERT INTO transactions (transaction_id, customer_id, names, amount, occurred_at, history_only, answer) "
        "SELECT n, n + 10, jsonb_build_object('businessName', 'SHOP ' || n), 1, now(), true, '[]' "
        "FROM generate_series(1, 5000) n"
    )
    sql.execute("VACUUM ANALYZE transactions")

    plan = Transaction.objects.search("987654").order_by("-pk")[:50].explain()

    assert "Seq Scan on transactions" not in plan
    assert "transactions_by_descriptor" in plan
    assert "transactions_by_identifier" in plan


def test_purchase_page_returns_revision_that_it_met_and_every_reason(api_client, admin_client):
    api_client.post("audiences", {"name": "Gold", "rule": "tier = 'gold'"})
    api_client.create_offer(audience="Gold", rewardValue=5)
    api_client.patch("offers/1", {"rewardValue": 10})
    api_client.create_offer(audience="assigned", status="PAUSED")
    api_client.post_purchase(100, "P")
    api_client.patch("offers/1", {"rewardValue": 2})

    text = get_page_text(admin_client, "P")

    assert "Offer 1 Revision 2, since" in text
    assert "10% back on 20.00 or more, up to 50.00 Audience: Gold Paid 10.00" in text.replace("50.00Aud", "50.00 Aud")
    assert "The offer is paused." in text
    assert "The offer has not been given to this customer." in text
    assert "the customer was in: Gold." in text


def test_purchase_page_returns_paid_offer_first_when_list_is_capped(api_client, admin_client, monkeypatch):
    monkeypatch.setattr(transaction_details, "MAX_LISTED_OFFERS", 1)
    api_client.create_offer(rewardValue=1)
    api_client.create_offer(rewardValue=10)
    api_client.post_purchase(100, "P")

    text = get_page_text(admin_client, "P")

    assert "Paid 10.00" in text
    assert "1 of 2 offers" in text


def test_pages_return_correction_caused_by_refund_of_other_purchase(api_client, admin_client):
    api_client.create_offer()
    api_client.post_purchase(60, "first")
    api_client.post_purchase(70, "second")
    api_client.post_refund("first", 60, "R")

    assert "Correction: refund 10% back on 20.00 or more, up to 50.00 second R 70.00 7.00" in get_page_text(
        admin_client, "second"
    )
    assert "Refund -60.00 60.00" in get_page_text(admin_client, "first")
    assert "Applied 60.00 60.00" in get_page_text(admin_client, "R")
    assert "Correction: refund" in admin_client.get("/admin/rewards/reward/?merchant__merchant_id__exact=1").text


def test_pages_return_allocations_of_partly_applied_credit(api_client, admin_client):
    api_client.post_purchase(30, "12")
    api_client.post_purchase(-50, "C")

    assert "Credit, partly applied -50.00 30.00" in get_page_text(admin_client, "12")
    assert "Still waiting20.00" in get_page_text(admin_client, "C")
