from decimal import Decimal

import pytest

from apps.base import sql
from apps.loader import jobs
from apps.loader.merging import checkpoints, transactions
from apps.offers.models import Merchant
from apps.rewards import batch_size
from apps.rewards.models import Transaction
from apps.runs import periodic
from apps.runs.models import Checkpoint, InputChunk, Run
from tests.support.data import LEDGER_AUDIT_SQL, SAMPLE_FILES
from tests.support.loading import assert_run_succeeded, read_export_rows

HEADER = "transactionId,customerId,merchantId,amount,occurredAt\n"
FILES = SAMPLE_FILES | {
    "offers": "merchantId,rewardType,rewardValue,startDate,usesPerCustomer\n1,FLAT,2,2020-01-01,unlimited",
    "transactions": HEADER + "".join(f"T{day},1,1,10,2024-01-{day:02}\n" for day in range(1, 11)),
}


class ProcessKilled(BaseException):
    """Passes through the handlers that record a failure, so that the run stays RUNNING."""


@pytest.fixture(autouse=True)
def _use_small_batches(monkeypatch):
    monkeypatch.setattr(batch_size, "MAX_BATCH_SIZE", 3)
    monkeypatch.setattr(checkpoints, "ROWS_PER_CHUNK", 4)
    monkeypatch.setattr(transactions, "ROWS_PER_CHUNK", 4)


@pytest.fixture
def fail_third_batch(monkeypatch):
    """Return a function that makes the third batch raise an exception once, just before its commit."""

    def fail_third_batch(exception):
        save_checkpoint = checkpoints.save_checkpoint
        exceptions = [exception]

        def save_and_raise(run, checkpoint):
            save_checkpoint(run, checkpoint)
            if checkpoint.position > 6 and exceptions:
                raise exceptions.pop()

        monkeypatch.setattr(checkpoints, "save_checkpoint", save_and_raise)

    return fail_third_batch


def recover_run(run_queued_jobs):
    Run.objects.update(heartbeat_at="2020-01-01T00:00:00Z")
    periodic.recover_runs()
    run_queued_jobs()
    return Run.objects.get()


def test_load_returns_exact_report_after_resuming(api_client, load_files, run_queued_jobs, fail_third_batch):
    fail_third_batch(ProcessKilled())
    with pytest.raises(ProcessKilled):
        load_files(**FILES | {"transactions": f"{FILES['transactions']}X,1,1,x,2024-01-01"}, skip_bad_rows=True)
    assert Transaction.objects.count() == 6
    api_client.patch("merchants/1", {"businessName": "Edited"})

    run = recover_run(run_queued_jobs)

    file_reports = assert_run_succeeded(run)
    expected = {"new": 10, "unchanged": 0, "skipped": 1, "rewards": 10, "totalReward": Decimal(20)}
    assert expected.items() <= file_reports["transactions"].items()
    assert file_reports["merchants"]["new"] == 2
    assert run.problem_count == 1
    assert Merchant.objects.get(pk=1).business_name == "Edited"
    assert [row["transactionId"] for row in read_export_rows("rewards")] == [f"T{day}" for day in range(1, 11)]
    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0
    assert not InputChunk.objects.exists()


def test_load_returns_committed_row_count_after_internal_error(load_files, fail_third_batch):
    fail_third_batch(ZeroDivisionError())

    run = load_files(**FILES)

    assert run.status == "FAILED"
    assert "6 of 10 transactions" in run.message
    assert not Checkpoint.objects.exists()
    assert assert_run_succeeded(load_files(transactions=FILES["transactions"]))["transactions"]["new"] == 4


def test_recover_runs_fails_run_whose_restarts_save_no_checkpoint(load_files, run_queued_jobs, fail_third_batch):
    fail_third_batch(ProcessKilled())
    with pytest.raises(ProcessKilled):
        load_files(**FILES)
    Run.objects.update(attempt=1 + periodic.MAX_RESTARTS, on_worker=True)

    run = recover_run(run_queued_jobs)

    assert run.status == "FAILED"
    assert "6 of 10 transactions" in run.message
    assert not InputChunk.objects.exists()


def test_load_returns_all_rows_when_batches_reach_time_limit(load_files, monkeypatch):
    monkeypatch.setattr(checkpoints, "BATCH_TIME_LIMIT_SECONDS", 0)

    assert assert_run_succeeded(load_files(**FILES))["transactions"]["new"] == 10
    assert Transaction.objects.count() == 10


def test_load_returns_problem_for_row_rejected_after_validation(api_client, load_files, monkeypatch):
    def post_and_apply(*arguments):
        api_client.post_purchase(99, "T5")
        return checkpoints.apply_pending_rows(*arguments)

    monkeypatch.setattr(jobs, "apply_pending_rows", post_and_apply)

    run = load_files(**FILES)

    assert {"new": 9, "skipped": 1}.items() <= assert_run_succeeded(run)["transactions"].items()
    assert list(run.problems.values_list("line", "column", "code")) == [(6, "transactionId", "conflict")]


def test_load_returns_no_unmatched_credit_that_later_batch_matches(load_files):
    rows = FILES["transactions"] + "C,2,1,-5,2024-01-03 08:00\nP,2,1,9,2024-01-03 09:00\n"
    rows = rows.replace("T1,1,1,10,2024-01-01\n", "")
    files = FILES | {"transactions": rows}

    for dry_run in (True, False):
        assert assert_run_succeeded(load_files(**files, dry_run=dry_run))["transactions"]["unmatched"] == 0
