import random

import pytest

from apps.base import sql
from apps.loader.merging import impact
from tests.support.data import FUTURE_DATETIME, NEW_OFFER_CSV, PAST_DATETIME
from tests.support.loading import assert_run_succeeded

pytestmark = pytest.mark.usefixtures("sample_data")

UPCOMING_DATETIME = "2080-01-01T00:00:00Z"
TIERS = ["gold", "silver", ""]


def get_levels():
    query = """
        SELECT customer_id, offer_id, max(CASE status WHEN 'AVAILABLE' THEN 2 WHEN 'UPCOMING' THEN 1 ELSE 0 END)
        FROM offer_eligibility GROUP BY 1, 2
    """
    return {(customer_id, offer_id): level for customer_id, offer_id, level in sql.fetch_all(query)}


def count_customers_with_higher_level(levels, other_levels):
    return len({pair[0] for pair, level in levels.items() if level > other_levels.get(pair, 0)})


def generate_files(rng, customer_ids, offer_ids, assigned_ids):
    def choose_start():
        return rng.choice([PAST_DATETIME] * 3 + [UPCOMING_DATETIME])

    audiences = ["everyone", "assigned", "first", "second"]
    statuses = ["ACTIVE"] * 4 + ["PAUSED"]
    rows = {
        "customers": ["customerId,tier", *(f"{id_},{rng.choice(TIERS)}" for id_ in customer_ids)],
        "audiences": ["name,rule", *(f"{name},tier = '{rng.choice(TIERS[:2])}'" for name in audiences[2:])],
        "offers": [f"offerId,{NEW_OFFER_CSV},audience,status"]
        + [f"{id_},1,FLAT,{id_},{choose_start()},{rng.choice(audiences)},{rng.choice(statuses)}" for id_ in offer_ids],
        "assignments": ["customerId,offerId,endDate"]
        + [f"{id_},{rng.randint(1, 4)},{rng.choice([FUTURE_DATETIME, '2021-01-01'])}" for id_ in assigned_ids],
    }
    return {name: "\n".join(lines) for name, lines in rows.items()}


@pytest.mark.parametrize(
    ("seed", "file_names"),
    list(
        enumerate(["customers", "audiences", "offers", "assignments", *["customers audiences offers assignments"] * 4])
    ),
)
def test_preview_returns_gains_and_losses_of_real_load(load_files, monkeypatch, seed, file_names):
    rng = random.Random(seed)
    if seed % 2:
        monkeypatch.setattr(impact, "MAX_PROBED_ASSIGNMENTS", 0)
    purchases = "transactionId,customerId,merchantId,amount,occurredAt\n" + "".join(
        f"T{id_},{id_},1,10,2024-01-01\n" for id_ in range(1, 31, 3)
    )
    stored_files = generate_files(rng, range(1, 31), [1, 2, 3, 4], rng.sample(range(1, 31), 15))
    assert_run_succeeded(load_files(**stored_files, transactions=purchases))
    files = generate_files(rng, range(20, 35), rng.sample(range(1, 6), 2), rng.sample(range(1, 40), 12))
    arguments = {name: files[name] for name in file_names.split()} | {"create_customers": True}
    old_levels = get_levels()

    preview = load_files(**arguments, dry_run=True)

    assert_run_succeeded(preview)
    assert_run_succeeded(load_files(**arguments))
    new_levels = get_levels()
    assert preview.report["impact"]["customersGaining"] == count_customers_with_higher_level(new_levels, old_levels)
    assert preview.report["impact"]["customersLosing"] == count_customers_with_higher_level(old_levels, new_levels)


@pytest.mark.parametrize(
    ("offers", "losing_count"),
    [
        (f"offerId,startDate\n1,{UPCOMING_DATETIME}", 3),
        ("offerId,budget\n1,1", 3),
        ("offerId,rewardValue\n2,6", 0),
    ],
)
def test_preview_returns_customers_who_lose_changed_offer(load_files, offers, losing_count):
    report = load_files(offers=offers, dry_run=True).report

    assert report["impact"] == {"customersGaining": 0, "customersLosing": losing_count}


def test_preview_returns_losses_for_reward_above_budget(load_files):
    assert_run_succeeded(load_files(offers="offerId,budget\n1,2"))

    assert load_files(offers="offerId,rewardValue\n1,20", dry_run=True).report["impact"]["customersLosing"] == 3


def count_customer_rows_read():
    sql.execute("SELECT pg_stat_force_next_flush()")
    return sql.fetch_value(
        "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_user_tables WHERE schemaname = 'public' "
        "AND relname IN ('customers', 'memberships', 'assignments', 'transactions')"
    )


def test_preview_of_one_row_reads_few_stored_rows(load_files):
    assert_run_succeeded(load_files(audiences="name,rule\ngold,tier = 'gold'"))
    sql.execute("""
        INSERT INTO customers (customer_id, attributes) SELECT id, '{"tier": "gold"}' FROM generate_series(4, 5000) id;
        INSERT INTO assignments (customer_id, offer_id) SELECT id, 1 FROM generate_series(4, 5000) id;
        INSERT INTO transactions (transaction_id, customer_id, merchant_id, amount, occurred_at, history_only, answer)
        SELECT id, id, 1, 1, now(), true, '[]' FROM generate_series(4, 5000) id
    """)
    sql.execute("ANALYZE customers, memberships, assignments, transactions")
    files = {
        "merchants": "businessName,mccCode\nNew,5814",
        "customers": "email,tier\nbo@example.com,gold",
        "offers": "offerId,rewardValue\n1,12",
        "assignments": "customerId,offerId\n1,1",
        "transactions": "transactionId,customerId,merchantId,amount,occurredAt\nA,1,1,100,2024-01-02",
    }

    for name, content in files.items():
        initial_count = count_customer_rows_read()
        assert_run_succeeded(load_files(**{name: content}, dry_run=True))
        assert count_customer_rows_read() - initial_count < 1000, name
