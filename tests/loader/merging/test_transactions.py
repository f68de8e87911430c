import csv
import random
from collections import Counter

import pytest

from apps.base import sql
from apps.dashboard.services import delete_business_data
from apps.rewards import batch_size
from apps.rewards.models import Transaction
from tests.support.data import CUSTOMERS_CSV, LEDGER_AUDIT_SQL, MERCHANTS_CSV, SAMPLE_FILES
from tests.support.loading import assert_run_succeeded, export_csv, get_problem_messages, read_export_rows

TRANSACTIONS_HEADER = "transactionId,customerId,merchantId,amount,occurredAt,refundOf\n"
VARIED_OFFERS_CSV = (
    "merchantId,rewardType,rewardValue,minSpend,startDate,spendMode,stackable,usesPerCustomer,budget\n"
    "1,PERCENTAGE,10,20,2020-01-01,SINGLE,false,3,40\n1,FLAT,4,10,2020-01-01,SINGLE,false,unlimited,\n"
    "1,FLAT,6,90,2020-01-01,CUMULATIVE,true,unlimited,\n2,PERCENTAGE,5,70,2020-01-01,CUMULATIVE,false,2,12\n"
)


def build_random_transactions(rng, row_count):
    """Return purchases and their full or partial refunds, one minute apart, as rows under `TRANSACTIONS_HEADER`."""
    rows = []
    refundable_amounts = {}
    for index in range(row_count):
        transaction_id = f"T{index}"
        occurred_at = f"2024-01-01T{index // 60:02}:{index % 60:02}:00Z"
        if refundable_amounts and rng.random() < 0.35:
            purchase_id = rng.choice(list(refundable_amounts))
            amount = rng.choice([refundable_amounts[purchase_id], refundable_amounts[purchase_id] // 2 or 1])
            rows.append([transaction_id, "", "", amount, occurred_at, purchase_id])
            refundable_amounts[purchase_id] -= amount
            if not refundable_amounts[purchase_id]:
                del refundable_amounts[purchase_id]
        else:
            amount = rng.randrange(1, 80)
            rows.append([transaction_id, rng.randint(1, 4), rng.randint(1, 2), amount, occurred_at, ""])
            refundable_amounts[transaction_id] = amount
    return rows


def test_load_of_shuffled_file_produces_same_ledger_as_api(api_client, load_files, monkeypatch):
    monkeypatch.setattr(batch_size, "MAX_BATCH_SIZE", 17)
    rng = random.Random(3)
    rows = build_random_transactions(rng, 120)
    files = {"merchants": MERCHANTS_CSV, "customers": CUSTOMERS_CSV, "offers": VARIED_OFFERS_CSV}
    assert_run_succeeded(load_files(**files))
    column_names = TRANSACTIONS_HEADER.strip().split(",")
    for row in rows:
        api_client.post("transactions", {name: value for name, value in zip(column_names, row, strict=True) if value})
    expected_rewards = export_csv("rewards")
    expected_customers = export_csv("customers")
    delete_business_data()
    rng.shuffle(rows)
    transactions = TRANSACTIONS_HEADER + "".join(",".join(map(str, row)) + "\n" for row in rows)

    assert_run_succeeded(load_files(**files, transactions=transactions))

    assert export_csv("rewards") == expected_rewards
    assert export_csv("customers") == expected_customers
    assert expected_rewards.count(",-") > 10, "The rows must include refunds that reverse rewards."
    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0


def test_load_counts_refunds_duplicates_and_unmatched_transactions(api_client, load_files):
    transactions = (
        "transactionId,customerId,businessName,amount,occurredAt,refundOf\n"
        "R,1,Corner Cafe,(30.00),2024-01-02,A\nA,1,CORNER CAFE,$100.00,2024-01-02 09:00,\n"
        "B,1,Elsewhere,5,2024-01-02,\nC,2,Corner Cafe,-5,2024-01-02,\nB,1,Elsewhere,5,2024-01-02,\n"
    )

    file_report = assert_run_succeeded(load_files(**SAMPLE_FILES, transactions=transactions))["transactions"]

    assert file_report["new"] == 4
    assert file_report["unchanged"] == 1
    assert file_report["unmatched"] == 2
    assert file_report["rewards"] == 1
    assert file_report["totalReward"] == 7
    assert api_client.get_offer_ids() == [2]


def test_history_only_transaction_pays_no_reward_even_when_reloaded(api_client, load_files):
    transactions = TRANSACTIONS_HEADER + "A,1,1,100,2024-01-02,\n"

    assert_run_succeeded(load_files(**SAMPLE_FILES, transactions=transactions, history_only=True))
    assert_run_succeeded(load_files(transactions=transactions))

    assert api_client.get("transactions/A")["status"] == "HISTORY"
    assert read_export_rows("rewards") == []
    assert api_client.get_offer_ids() == [1, 2]


@pytest.mark.usefixtures("sample_data")
@pytest.mark.parametrize(
    ("row", "expected_message"),
    [
        ("A,1,1,99,2024-01-02,", 'transactionId: "A" is already a transaction with another amount'),
        ("B,1,1,5,2090-01-02,", "occurredAt: This is more than five minutes in the future"),
        ("B,,1,5,2024-01-02,", "customerId: This row needs a value"),
        ("B,2,1,5,2024-01-03,A", "by another customer"),
        ("B,1,1,101,2024-01-03,A", "amount: 101.00 cannot be refunded"),
        ("B,1,1,x,2024-01-03,\nC,1,1,5,2024-01-04,B", "not a number"),
    ],
)
def test_load_applies_no_transaction_if_one_row_is_invalid(load_files, row, expected_message):
    run = load_files(transactions=f"{TRANSACTIONS_HEADER}A,1,1,100,2024-01-02,\n{row}\n")

    [problem] = get_problem_messages(run)
    assert "line 3" in problem
    assert expected_message in problem
    assert not Transaction.objects.exists()


@pytest.mark.slow
def test_load_reproduces_cafe_rewards_and_is_idempotent(load_files, third_party_data_directory):
    directory = third_party_data_directory / "cafe-rewards"
    file_types = ("merchants", "customers", "offers", "assignments", "transactions")
    files = {file_type: directory / f"{file_type}.csv" for file_type in file_types}
    expected_rows = csv.DictReader((directory / "expected_rewards.csv").read_text().splitlines())
    expected_rewards = Counter(tuple(row.values()) for row in expected_rows)

    for _ in range(2):
        assert_run_succeeded(load_files(**files))
        assert Counter(tuple(row.values()) for row in read_export_rows("rewards")) == expected_rewards
    assert expected_rewards.total() == 16_819
    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0
