"""Loads beside payments, and the rows that both refer to."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from django.db import connection

from apps.base import sql
from apps.base.locks import LockId
from apps.evaluation import direct_keys
from apps.offers.models import Assignment, Customer, Merchant, Wallet
from apps.offers.models.base import reserve_ids
from apps.rewards.schemas import PartyIdentifiers, TransactionInput
from apps.rewards.services import commit_transactions
from tests.support.data import LEDGER_AUDIT_SQL
from tests.support.loading import assert_run_succeeded, get_problem_messages, read_export_rows

pytestmark = pytest.mark.usefixtures("sample_data")

TRANSACTIONS_CSV = "transactionId,customerId,merchantId,amount,occurredAt\nA,1,1,100,2024-01-02"


@pytest.fixture
def call_during_merge(monkeypatch):
    """Return a function that makes a load pause after its writes, and call a function on another connection."""

    def call_during_merge(function):
        def call_and_disconnect():
            try:
                return function()
            finally:
                connection.close()

        results = []
        monkeypatch.setattr(
            direct_keys, "check_redis_capacity", lambda: results.append(pool.submit(call_and_disconnect).result(5))
        )
        return results

    with ThreadPoolExecutor(1) as pool:
        yield call_during_merge


def commit_purchase_and_refund():
    identifiers = PartyIdentifiers(customer_id=1, merchant_id=1)
    purchase = commit_transactions([TransactionInput("P", identifiers, Decimal(100))])
    refund = commit_transactions([TransactionInput("R", identifiers, Decimal(20), refund_of="P")])
    return [line.amount for line in purchase.ledger + refund.ledger]


@pytest.mark.parametrize("dry_run", [False, True])
def test_payments_complete_while_load_is_in_its_transaction(load_files, call_during_merge, dry_run):
    results = call_during_merge(commit_purchase_and_refund)

    run = load_files(
        merchants="merchantId,externalId\n1,M-1",
        customers="customerId,externalId,email,tier\n1,C-1,new@example.com,silver",
        offers="offerId,externalId,budget\n1,O-1,500",
        assignments="customerId,offerId\n1,1",
        transactions=TRANSACTIONS_CSV,
        dry_run=dry_run,
    )

    assert_run_succeeded(run)
    assert results == [[10, -2]]
    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0
    assert not Wallet.objects.exclude(unposted_amount=0).exists()


@pytest.mark.parametrize("dry_run", [False, True])
def test_transactions_load_takes_no_write_lock(load_files, call_during_merge, dry_run):
    results = call_during_merge(lambda: sql.fetch_value(f"SELECT pg_try_advisory_xact_lock({LockId.WRITE:d})"))

    assert_run_succeeded(load_files(transactions=TRANSACTIONS_CSV, dry_run=dry_run))

    assert results == [True]


def test_assignments_load_keeps_first_use_row_and_its_uses(api_client, load_files):
    api_client.post_purchase(100)

    file_reports = assert_run_succeeded(load_files(assignments="customerId,offerId\n1,1"))

    assert file_reports["assignments"]["new"] == 1
    assert list(Assignment.objects.filter(offer=1).order_by("pk").values_list("granted", flat=True)) == [False, True]
    assert api_client.get_offer_ids() == [2]


def test_reserve_ids_keeps_sequence_that_advanced_concurrently(monkeypatch):
    next_id_sql = "SELECT nextval(pg_get_serial_sequence('assignments', 'assignment_id'))"
    drawn_ids = [sql.fetch_value(next_id_sql) for _ in range(2)]
    monkeypatch.setattr("apps.offers.models.base.get_max_id", lambda model: drawn_ids[0])

    reserve_ids(Assignment)

    assert sql.fetch_value(next_id_sql) > drawn_ids[1]


def test_offers_load_returns_problem_for_budget_below_spend(api_client, load_files):
    api_client.post_purchase(100)

    assert get_problem_messages(load_files(offers="offerId,budget\n2,1\n1,9.99")) == [
        'offers.csv, line 3, budget: "9.99" is not valid. A budget cannot be less than the offer has already paid.'
    ]


def test_load_sets_is_id_supplied_for_ids_in_files(load_files):
    run = load_files(
        merchants="merchantId,businessName,mccCode\n,Allocated,5814\n10,Supplied,5814",
        customers="customerId,externalId\n,allocated\n10,supplied",
        assignments="customerId,customerExternalId,offerId\n,created,1\n20,,1",
        create_customers=True,
    )

    assert_run_succeeded(run)
    assert dict(Merchant.objects.filter(pk__gt=2).values_list("pk", "is_id_supplied")) == {10: True, 11: False}
    customers = Customer.objects.filter(pk__gt=3)
    assert dict(customers.values_list("pk", "is_id_supplied")) == {10: True, 11: False, 20: True, 21: False}


def test_customers_export_returns_balance_with_unposted_amount():
    Wallet.objects.create(customer_id=1, unposted_amount=3)

    assert [row["walletBalance"] for row in read_export_rows("customers")] == ["3.00", "0.00", "0.00"]
