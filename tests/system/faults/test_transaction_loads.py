"""Kill the process that applies a transactions file, between two of its commits."""

import pytest

from tests.support.data import LEDGER_AUDIT_SQL, SAMPLE_FILES
from tests.support.installation import have_exited, upload_and_wait, wait_until
from tests.system.faults.test_faults import enable_failpoint, installation  # noqa: F401

PURCHASE_COUNT = 400


@pytest.mark.parametrize("target", ["worker", "command"])
def test_transactions_load_returns_exact_ledger_after_kill(installation, tmp_path, target):  # noqa: F811
    offers = (
        "offerId,merchantId,rewardType,rewardValue,startDate,usesPerCustomer\n1,1,PERCENTAGE,10,2020-01-01,unlimited"
    )
    upload_and_wait(installation, **SAMPLE_FILES | {"offers": offers})
    purchase_ids = [f"{target}-{index}" for index in range(PURCHASE_COUNT)]
    path = tmp_path / "transactions.csv"
    path.write_text(
        "transactionId,customerId,merchantId,amount,occurredAt,refundOf\n"
        + "".join(f"{purchase_id},1,1,20,2024-01-01,\n" for purchase_id in purchase_ids)
        + f"{target}-refund,,,5,2024-01-02,{purchase_ids[0]}\n"
    )

    with enable_failpoint(installation, "later batch written") as wait_for_process:
        if target == "worker":
            installation.api.post("ingest/uploads", files={"transactions": (path.name, path.read_text())})
            blocked_process = wait_for_process()
            blocked_process.parent().kill()
        else:
            command = installation.spawn("load", "--transactions", path)
            blocked_process = wait_for_process()
            command.kill()
            command.wait()
        wait_until(lambda: have_exited([blocked_process]))
    [run_id] = installation.query("SELECT id FROM runs WHERE kind = 'load' ORDER BY created_at DESC LIMIT 1")
    run = wait_until(lambda: (run := installation.api.get(f"runs/{run_id}").json())["finishedAt"] and run, 60)

    assert run["status"] == "SUCCEEDED"
    assert run["attempt"] == 2
    expected_counts = {"new": PURCHASE_COUNT + 1, "unchanged": 0, "rewards": PURCHASE_COUNT, "totalReward": 799.5}
    assert expected_counts.items() <= run["report"]["files"]["transactions"].items()
    assert installation.query(
        f"SELECT transaction_id || ' ' || amount FROM rewards WHERE transaction_id ^@ '{target}' ORDER BY reward_id"
    ) == [*(f"{purchase_id} 2.00" for purchase_id in purchase_ids), f"{target}-refund -0.50"]
    assert installation.query(LEDGER_AUDIT_SQL) == ["0"]
