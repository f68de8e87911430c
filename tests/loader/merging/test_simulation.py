"""The validation, the preview and the confirmation of a transactions file."""

import pytest

from apps.base import sql
from apps.base.exceptions import InvalidInputError
from apps.loader.merging.transactions import TransactionMerge
from apps.loader.services import confirm_preview
from apps.rewards import batch_size
from apps.rewards.models import Transaction
from tests.support.loading import assert_run_succeeded, get_problem_messages, read_export_rows, request_preview

pytestmark = pytest.mark.usefixtures("sample_data")

HEADER = "transactionId,customerId,merchantId,amount,occurredAt,refundOf\n"
PURCHASE_CSV = f"{HEADER}A,1,1,100,2024-01-02,\n"


def confirm_and_execute(preview, run_queued_jobs):
    run = confirm_preview(preview)
    run_queued_jobs()
    run.refresh_from_db()
    return run


def test_preview_returns_report_of_real_load(api_client, load_files, monkeypatch):
    monkeypatch.setattr(batch_size, "MAX_BATCH_SIZE", 2)
    api_client.post_purchase(60, "S", customerId=2, occurredAt="2024-01-01T00:00:00Z")
    files = {
        "offers": "merchantId,rewardType,rewardValue,minSpend,startDate,spendMode,budget\n"
        "2,FLAT,7,50,2020-01-01,CUMULATIVE,10",
        "transactions": f"{PURCHASE_CSV}B,1,2,30,2024-01-03,\nC,1,2,30,2024-01-04,\nD,2,2,50,2024-01-05,\n"
        "R,,,50,2024-01-06,S\nE,9,1,5,2024-01-07,\nA,1,1,100,2024-01-02,\n",
    }

    previewed = assert_run_succeeded(load_files(**files, dry_run=True))["transactions"]

    assert Transaction.objects.count() == 1
    assert [row[0] for row in previewed.pop("sample")["new"]] == ["B", "C", "D", "R", "E"]
    del previewed["digest"]
    assert previewed == assert_run_succeeded(load_files(**files))["transactions"]


def test_load_simulates_only_rejectable_rows(load_files, monkeypatch):
    simulated_ids = []
    monkeypatch.setattr(
        TransactionMerge,
        "record_results",
        lambda self, rows, *_: simulated_ids.extend(row.transaction_id for row in rows),
    )

    load_files(transactions=f"{PURCHASE_CSV}B,1,1,9,2024-01-03,\nC,2,1,-9,2024-01-03,\nR,,,5,2024-01-04,A")

    assert simulated_ids == ["A", "R"]


@pytest.mark.parametrize("is_credit_stored", [False, True])
def test_load_lets_refund_displace_credit(load_files, is_credit_stored):
    credit = "C,1,1,-60,2024-01-03,\n"
    if is_credit_stored:
        assert_run_succeeded(load_files(transactions=HEADER + credit))

    run = load_files(transactions=f"{PURCHASE_CSV}{'' if is_credit_stored else credit}R,,,50,2024-01-04,A")

    assert_run_succeeded(run)
    assert sql.fetch_all("SELECT transaction_id, refunded, unmatched FROM transactions ORDER BY 1") == [
        ("A", 100, None),
        ("C", 0, "credit_without_purchase"),
        ("R", 0, None),
    ]


def test_load_writes_no_definitions_for_contradictory_transaction(load_files):
    run = load_files(
        customers="customerId,externalId\n2,C-2",
        transactions="transactionId,customerId,customerExternalId,merchantId,amount,occurredAt\nA,1,C-2,1,5,2024-01-02",
    )

    [message] = get_problem_messages(run)
    assert "another customer" in message
    assert not any(row["externalId"] for row in read_export_rows("customers"))


def test_load_applies_waiting_refund_with_later_purchase(load_files):
    first = assert_run_succeeded(load_files(transactions=f"{HEADER}R,,,30,2024-01-03,A"))["transactions"]
    assert Transaction.objects.get().unmatched == "unknown_purchase"

    second = assert_run_succeeded(load_files(transactions=PURCHASE_CSV))["transactions"]

    assert first["unmatched"] == 1
    assert second["totalReward"] == 7
    assert not Transaction.objects.exclude(unmatched=None).exists()


def test_load_returns_relinked_credit_as_changed(load_files):
    assert_run_succeeded(load_files(transactions=f"{PURCHASE_CSV}B,1,1,50,2024-01-03,\nC,1,1,-20,2024-01-04,"))

    file_report = assert_run_succeeded(load_files(transactions=f"{HEADER}C,1,1,-20,2024-01-04,A"))["transactions"]

    assert {"new": 0, "changed": 1, "totalReward": -2}.items() <= file_report.items()


def test_confirm_preview_succeeds_after_purchase_changes_totals(admin_client, api_client, run_queued_jobs):
    preview = request_preview(admin_client, run_queued_jobs, transactions=PURCHASE_CSV)
    api_client.post_purchase(100)

    run = confirm_and_execute(preview, run_queued_jobs)

    assert preview.report["files"]["transactions"]["totalReward"] == 10
    assert assert_run_succeeded(run)["transactions"]["totalReward"] == 5


@pytest.mark.parametrize(
    "files",
    [{"offers": "offerId,rewardValue\n1,20"}, {"customers": "customerId\n9"}, {"transactions": PURCHASE_CSV}],
    ids=["terms", "customer", "row"],
)
def test_confirm_preview_fails_after_stored_data_changes(admin_client, load_files, run_queued_jobs, files):
    preview = request_preview(admin_client, run_queued_jobs, transactions=f"{PURCHASE_CSV}B,9,1,5,2024-01-02,")
    assert_run_succeeded(load_files(**files))

    run = confirm_and_execute(preview, run_queued_jobs)

    assert "has changed since the preview" in run.message
    assert not Transaction.objects.filter(transaction_id="B").exists()


def test_confirm_preview_raises_for_transactions_without_digest(admin_client, run_queued_jobs):
    preview = request_preview(admin_client, run_queued_jobs, transactions=PURCHASE_CSV)
    del preview.report["files"]["transactions"]["digest"]

    with pytest.raises(InvalidInputError, match="An earlier version"):
        confirm_preview(preview)
