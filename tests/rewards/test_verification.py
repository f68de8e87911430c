import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from apps.base import sql
from apps.base.exceptions import InvalidInputError
from apps.rewards import verification
from apps.rewards.verification import verify_money
from tests.support.data import CUSTOMERS_CSV, MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded
from tests.support.rewards import CUMULATIVE_TERMS

WALLETS = "wallets"
SPEND = "offers' spend"
ALLOCATIONS = "refund allocations"
OUTCOMES = "customers' outcomes"
REPLAYS = "customers' replays"
CHANGE_REVISION_SQL = """
    UPDATE offer_revisions SET reward_value = 20 WHERE offer_id = 1;
    UPDATE offer_version SET version = gen_random_uuid()  -- This process has cached the revisions.
"""
MARK_MIGRATED_SQL = """
    UPDATE transactions
    SET outcome = jsonb_build_array(
        coalesce(outcome::jsonb -> 0, '[]'), coalesce(outcome::jsonb -> 1, '[]'), '{}'::jsonb, '[]'::jsonb, true
    )
    WHERE outcome IS NOT NULL
"""


@pytest.fixture
def purchases(api_client, load_files):
    """Store a partly refunded reward, a purchase that a budget declined, a cumulative reward, and progress."""
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV))
    api_client.create_offer(budget=15)
    api_client.create_offer(**CUMULATIVE_TERMS, merchantId=2, usesPerCustomer=None)
    api_client.post_purchase(100, "SINGLE")
    api_client.post_purchase(100, "DECLINED", customerId=2)
    api_client.post_refund("SINGLE", 20, "REFUND")
    api_client.post_purchase(15, "CONSUMED", merchantId=2)
    api_client.post_purchase(10, "COMPLETING", merchantId=2)
    api_client.post_purchase(7, "PROGRESS", merchantId=2)


def execute_without_triggers(statement):
    with transaction.atomic():
        sql.execute(f"SET LOCAL session_replication_role = replica; {statement}")


def get_examples_by_label():
    return {check.label: check.examples for check in verify_money() if check.difference_count}


def test_verify_money_returns_no_difference_for_consistent_data(purchases):
    checks = verify_money()

    assert [check.examples for check in checks] == [[]] * 5
    assert [check.checked_count for check in checks] == [3, 2, 2, 2, 2]


def test_verify_money_returns_no_difference_for_unapplied_transactions(purchases, api_client):
    api_client.post_purchase(50, "HISTORY", historyOnly=True)
    api_client.post_refund("HISTORY", 5)
    api_client.post_purchase(50, "UNKNOWN-CUSTOMER", customerId=99)
    api_client.post_refund("UNKNOWN-CUSTOMER", 5)
    api_client.post_purchase(-500, "PARTLY-ALLOCATED", merchantId=2)

    assert get_examples_by_label() == {}


def test_verify_money_returns_no_difference_after_offers_change(purchases, api_client):
    unpaid_offer_id = api_client.create_offer(**CUMULATIVE_TERMS | {"minSpend": 900}, merchantId=2)
    api_client.post_purchase(8, merchantId=2)
    api_client.post_purchase(8, merchantId=2)
    api_client.delete(f"offers/{unpaid_offer_id}")
    api_client.patch("offers/1", {"budget": 1000, "rewardValue": 50})
    api_client.patch("offers/2", {"status": "PAUSED"})

    assert get_examples_by_label() == {}


def test_verify_money_returns_no_difference_for_unposted_amount(purchases):
    execute_without_triggers(
        "UPDATE customers SET wallet_balance = wallet_balance - 5 WHERE customer_id = 1;"
        "UPDATE wallets SET unposted_amount = 5 WHERE customer_id = 1"
    )

    assert get_examples_by_label() == {}


@pytest.mark.parametrize(
    ("statement", "expected_labels", "expected_text"),
    [
        (
            "UPDATE customers SET wallet_balance = 99 WHERE customer_id = 1",
            {WALLETS},
            "customer 1 has a balance of 99.00; the opening balance and the ledger give 13.00",
        ),
        ("UPDATE wallets SET unposted_amount = 1 WHERE customer_id = 2", {WALLETS}, "customer 2 has a balance of 1.00"),
        ("DELETE FROM offer_spend WHERE offer_id = 2", {SPEND}, "offer 2 has spent 0.00; the ledger gives 5.00"),
        ("UPDATE offers SET budget = 7 WHERE offer_id = 1", {SPEND}, "offer 1 has spent 8.00; its budget is 7.00"),
        (
            "UPDATE transactions SET refunded = 0 WHERE transaction_id = 'SINGLE'",
            {ALLOCATIONS, REPLAYS},
            'purchase "SINGLE" is refunded by 0.00; its allocations give 20.00',
        ),
        (
            "UPDATE transactions SET amount = -30 WHERE transaction_id = 'REFUND'",
            {ALLOCATIONS},
            'refund "REFUND" is for 30.00; its allocations give 20.00',
        ),
        (
            "DELETE FROM rewards WHERE transaction_id = 'REFUND'",
            {WALLETS, SPEND, OUTCOMES, REPLAYS},
            'purchase "SINGLE" has 10.00 from offer 1 in the ledger; its stored outcome gives 8.00',
        ),
        (
            "DELETE FROM transactions WHERE transaction_id = 'COMPLETING'",
            {OUTCOMES, REPLAYS},
            'purchase "COMPLETING" has 5.00 from offer 2 in the ledger; its stored outcome gives 0.00',
        ),
        (
            "UPDATE transactions SET outcome = replace(outcome, '8.00', '9.00') WHERE transaction_id = 'SINGLE'",
            {OUTCOMES},
            "its stored outcome gives 9.00",
        ),
        (
            "UPDATE transactions SET outcome = replace(outcome, '15.00', '16.00') WHERE transaction_id = 'COMPLETING'",
            {REPLAYS},
            'purchase "COMPLETING" consumed other progress in offer 2',
        ),
        (
            "UPDATE transactions SET outcome = NULL WHERE customer_id = 2",
            {OUTCOMES},
            '"DECLINED" is applied, but lacks',
        ),
        (
            "UPDATE transactions SET outcome = '[' WHERE customer_id = 2",
            {OUTCOMES},
            "customer 2 has invalid stored JSON",
        ),
        (
            "UPDATE transactions SET snapshot = '1' WHERE customer_id = 2",
            {OUTCOMES},
            "customer 2 has invalid stored JSON",
        ),
        (
            CHANGE_REVISION_SQL,
            {REPLAYS},
            'purchase "SINGLE" has 8.00 from offer 1 in the ledger; a replay gives 16.00',
        ),
        ("UPDATE assignment_progress SET uses = 2 WHERE offer_id = 1", {REPLAYS}, "customer 1 has uses=2"),
        ("UPDATE assignment_progress SET progress = 9 WHERE offer_id = 2", {REPLAYS}, "has uses=1, progress=9.00"),
        ("UPDATE assignment_progress SET contributions = '{}' WHERE offer_id = 2", {REPLAYS}, "contributions=0 in"),
        ("DELETE FROM assignment_progress WHERE offer_id = 2", {REPLAYS}, "a replay gives uses=1, progress=7.00"),
        ("INSERT INTO assignment_progress VALUES (3, 1, 0, 1, 0, '{}')", {REPLAYS}, "customer 3 has uses=1"),
    ],
)
def test_verify_money_returns_example_of_corruption(purchases, statement, expected_labels, expected_text):
    execute_without_triggers(statement)

    examples = get_examples_by_label()

    assert examples.keys() == expected_labels
    assert any(expected_text in example for [example] in examples.values()), examples


def test_verify_money_returns_no_difference_for_migrated_outcomes_under_other_rules(purchases, api_client):
    execute_without_triggers(f"{MARK_MIGRATED_SQL}; {CHANGE_REVISION_SQL}")
    assert get_examples_by_label() == {}

    receipt = api_client.post_purchase(13, merchantId=2)

    assert receipt["totalReward"] == 5
    assert get_examples_by_label() == {}


@pytest.mark.parametrize("change", ["uses = uses + 1", "progress = progress + 1"])
def test_verify_money_returns_example_of_corrupted_migrated_counter(purchases, change):
    execute_without_triggers(f"{MARK_MIGRATED_SQL}; UPDATE assignment_progress SET {change} WHERE offer_id = 2")

    assert get_examples_by_label().keys() == {REPLAYS}


@pytest.mark.parametrize("limit_name", ["MAX_BATCH_CUSTOMERS", "MAX_BATCH_TRANSACTIONS"])
def test_verify_money_returns_differences_of_every_batch(purchases, monkeypatch, limit_name):
    monkeypatch.setattr(verification, limit_name, 1)
    execute_without_triggers("INSERT INTO assignment_progress SELECT customer_id, 1, 9, 1, 0, '{}' FROM customers")

    assert len(get_examples_by_label()[REPLAYS]) == 3


def test_verify_money_returns_no_difference_for_refund_between_its_reads(purchases, api_client, monkeypatch):
    load_batch = verification.load_batch

    def post_refund():
        try:
            api_client.post_refund("CONSUMED", 15)
        finally:
            connection.close()

    def load_batch_after_refund(**arguments):
        with ThreadPoolExecutor(1) as executor:
            executor.submit(post_refund).result()
        return load_batch(**arguments)

    monkeypatch.setattr(verification, "load_batch", load_batch_after_refund)

    assert get_examples_by_label() == {}
    assert api_client.get("offers/2")["spent"] == 0


def test_verify_repair_returns_error_and_leaves_money_unchanged(purchases):
    execute_without_triggers("UPDATE customers SET wallet_balance = 99 WHERE customer_id = 1")
    output = io.StringIO()

    with pytest.raises(InvalidInputError, match="The money differs"):
        call_command("verify", "--repair", stdout=output)

    assert "wallets: 3 checked, 1 differ, such as:\n  customer 1 has a balance of 99.00" in output.getvalue()
    assert sql.fetch_value("SELECT wallet_balance FROM customers WHERE customer_id = 1") == 99
