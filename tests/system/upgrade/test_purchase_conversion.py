"""Migrate the first release's fixture with the cases that it lacks, which SQL adds as the release would store them."""

import psycopg
import pytest

from tests.support.installation import Installation
from tests.system.upgrade.replay import ENVIRONMENT
from tests.system.upgrade.test_upgrade import FIXTURES_DIRECTORY, create_data_directory

RELEASE_STATEMENTS = [
    # Offer 1 paid 10% before an edit that is missing from the history.
    "DELETE FROM history WHERE table_name = 'offers' AND row_id = 1",
    # Offer 9 is edited in a column that no revision has, in two that become and stop being NULL, and in its merchant.
    "UPDATE offers SET title = 'Renamed' WHERE offer_id = 9",
    "UPDATE offers SET max_cap = 1, uses_per_customer = NULL WHERE offer_id = 9",
    "UPDATE offers SET merchant_id = 7 WHERE offer_id = 9",
    # The id 10 is reused.
    "UPDATE offers SET reward_value = 3 WHERE offer_id = 10",
    "DELETE FROM offers WHERE offer_id = 10",
    "INSERT INTO offers (offer_id, merchant_id, reward_type, reward_value, start_date) VALUES (10, 8, 'FLAT', 9, now())",
    # Customer 3 is given offer 4, in which they have progress.
    "INSERT INTO assignments (customer_id, offer_id, start_date) VALUES (3, 4, '2021-01-01')",
    # Customer 3 is given the single-use offer 3, which RUNNER-UP has used, and is paid through that assignment too.
    """
    INSERT INTO assignments (assignment_id, customer_id, offer_id, start_date, uses) VALUES (900, 3, 3, '2021-01-01', 1);
    INSERT INTO transactions (transaction_id, customer_id, merchant_id, amount, occurred_at, history_only, answer)
    VALUES ('SECOND-USE', 3, 1, 30, '2021-03-02', false, '[[[3,3.00]],3.00,[]]');
    INSERT INTO rewards (
        transaction_id, purchase_id, assignment_id, customer_id, offer_id, amount, qualifying_spend, terms, purchase_ids,
        occurred_at
    )
    SELECT 'SECOND-USE', 'SECOND-USE', 900, 3, 3, 3, 30, terms, '{SECOND-USE}', '2021-03-02'
    FROM rewards WHERE transaction_id = 'RUNNER-UP';
    UPDATE customers SET wallet_balance = wallet_balance + 3 WHERE customer_id = 3;
    UPDATE offers SET spent = spent + 3 WHERE offer_id = 3
    """,
    # The assignment that paid ASSIGNED no longer contains its time.
    "UPDATE assignments SET end_date = '2021-02-01' WHERE assignment_id = 1",
    # Customer 99 is created after customer 200, so its id was not allocated.
    "INSERT INTO customers (customer_id, created_at) VALUES (200, now()), (99, now() + interval '1 hour')",
]
MONEY_SQL = """
    SELECT 'wallet', customer_id, wallet_balance FROM customers
    UNION ALL SELECT 'line', reward_id, amount FROM rewards ORDER BY 1, 2
"""


@pytest.fixture(scope="module")
def installation():
    with Installation(**ENVIRONMENT) as installation:
        create_data_directory(installation, FIXTURES_DIRECTORY / "format_1" / "backup")
        installation.run("showmigrations")  # Starts the stores without migrating.
        with installation.connect() as connection:
            for statement in [*RELEASE_STATEMENTS, "DELETE FROM runs WHERE finished_at IS NULL"]:
                connection.execute(statement)
        installation.released_money = installation.query(MONEY_SQL)
        installation.run("migrate")
        installation.migrated_money = installation.query(MONEY_SQL)
        installation.key = installation.run("createkey", "tests", "--scopes", "read,purchase").stdout.strip()
        yield installation.start()


def test_migration_returns_unchanged_balances(installation):
    assert installation.migrated_money == installation.released_money


def test_migration_returns_one_revision_for_each_edit_of_terms(installation):
    rows = installation.query(
        "SELECT is_edit, merchant_id, max_cap, uses_per_customer FROM offer_revisions "
        "WHERE offer_id = 9 ORDER BY revision_id"
    )

    assert rows == ["f|8||1", "t|8|1.00|", "t|7|1.00|"]


def test_migration_returns_no_revision_of_deleted_offer(installation):
    assert installation.query("SELECT reward_value FROM offer_revisions WHERE offer_id = 10") == ["9.00"]


def test_migration_returns_revision_ids_in_time_order(installation):
    query = "SELECT revision_id FROM offer_revisions ORDER BY "

    assert installation.query(query + "published_at, revision_id") == installation.query(query + "revision_id")


def test_migration_returns_progress_of_first_use_for_granted_assignment(installation):
    rows = installation.query("SELECT progress FROM customer_offers WHERE customer_id = 3 AND offer_id = 4")

    assert rows == ["40.00"]


def test_migration_returns_is_id_supplied_for_id_below_an_older_one(installation):
    assert installation.query("SELECT customer_id FROM customers WHERE is_id_supplied") == ["99"]


def test_ledger_update_returns_error_after_migration(installation):
    with pytest.raises(psycopg.errors.RaiseException):
        installation.query("UPDATE rewards SET amount = 0")


@pytest.mark.parametrize(
    ("purchase_id", "amount", "expected_total"),
    [
        pytest.param("F2", "20.00", 10, id="edit_missing_from_history"),
        pytest.param("ENDED", "3.33", 2.1, id="offer_moved_and_capped"),
        pytest.param("SECOND-USE", "1.00", 3, id="uses_above_limit_if_merged"),
        pytest.param("ASSIGNED", "19.99", 10, id="assignment_shortened"),
    ],
)
def test_refund_returns_reward_on_released_terms(installation, purchase_id, amount, expected_total):
    body = {"refundId": f"{purchase_id}-REFUND-2", "amount": amount}

    receipt = installation.api.post(f"transactions/{purchase_id}/refunds", json=body).json()

    assert receipt["totalReward"] == expected_total


def test_purchase_returns_no_reward_from_revision_that_was_never_in_force(installation):
    [created_at] = installation.query("SELECT to_json(created_at) #>> '{}' FROM offers WHERE offer_id = 1")
    body = {"transactionId": "NEW", "customerId": 200, "merchantId": 1, "amount": 500, "occurredAt": created_at}

    receipt = installation.api.post("transactions", json=body).json()

    assert receipt["rewards"] == [{"offerId": 1, "amount": 10}]


def test_verify_returns_0_after_migration(installation):
    result = installation.run("verify", check=False)

    assert result.returncode == 0, result.stdout + result.stderr
