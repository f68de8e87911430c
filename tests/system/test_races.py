"""Concurrent clients against two web processes."""

import contextlib
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from apps.base.locks import LockId
from tests.support.data import (
    CUSTOMERS_CSV,
    DEFAULT_OFFER,
    LEDGER_AUDIT_SQL,
    MERCHANTS_CSV,
    PAST_DATETIME,
    SAMPLE_FILES,
)
from tests.support.installation import (
    HttpClient,
    find_free_port,
    get_live_offer_ids,
    is_responding,
    suspend_process_tree,
    upload_and_wait,
    wait_until,
)

# Blocks the transaction with the id `blocked` after it inserts a reward, until this connection releases its lock.
CREATE_BARRIER_SQL = """
    CREATE FUNCTION wait_at_barrier() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
    CREATE TRIGGER barrier AFTER INSERT ON rewards FOR EACH ROW WHEN (NEW.transaction_id = 'blocked')
    EXECUTE FUNCTION wait_at_barrier();
    SELECT pg_advisory_lock(1)
"""


@pytest.fixture(scope="module")
def run_clients(shared_installation):
    """Yield a function that calls `task(client, index)` in `client_count` threads, alternating between two servers."""
    port = find_free_port()
    urls = [shared_installation.url, f"http://127.0.0.1:{port}"]

    def run_clients(client_count, task):
        clients = [HttpClient(urls[index % 2], shared_installation.key) for index in range(client_count)]
        with ThreadPoolExecutor(client_count) as pool:
            return list(pool.map(task, clients, range(client_count)))

    with shared_installation.spawn("serve", "--port", port, "--processes", 1) as second_server:
        try:
            wait_until(lambda: is_responding(f"{urls[1]}/healthz"))
            yield run_clients
        finally:
            second_server.terminate()


def build_purchase(transaction_id, customer_id=1, merchant_id=1, amount=100):
    return {"transactionId": transaction_id, "customerId": customer_id, "merchantId": merchant_id, "amount": amount}


def build_customers_csv(customer_ids):
    return "customerId\n" + "\n".join(map(str, customer_ids))


def post_transaction(client, client_index, body):
    """Return the status code. Half of the clients use the batch endpoint, whose requests never share a transaction."""
    if client_index % 4 > 1:
        return client.post("transactions/batch", json=[body]).status_code
    return client.post("transactions", json=body).status_code


def count_blocked_sessions(installation):
    """Return the number of sessions that wait for a lock, excluding the locks that serialize the periodic tasks."""
    is_periodic_lock = f"locktype = 'advisory' AND objid IN ({LockId.PUBLISH:d}, {LockId.DIRECT_KEYS:d})"
    [count] = installation.query(f"SELECT count(*) FROM pg_locks WHERE NOT granted AND NOT ({is_periodic_lock})")
    return int(count)


@contextlib.contextmanager
def block_purchase(installation, concurrent_write, **fields):
    """Block a purchase by customer 1 before its commit, and yield once `concurrent_write` has finished or blocked."""
    client = HttpClient(installation.url, installation.key)
    with installation.connect() as connection, ThreadPoolExecutor() as pool:
        connection.execute(CREATE_BARRIER_SQL)
        try:
            purchase_future = pool.submit(client.post, "transactions/batch", json=[build_purchase("blocked") | fields])
            wait_until(lambda: count_blocked_sessions(installation))
            write_future = pool.submit(concurrent_write)
            wait_until(lambda: write_future.done() or count_blocked_sessions(installation) > 1)
            yield
        finally:
            connection.execute("SELECT pg_advisory_unlock_all()")
            pool.shutdown()
            connection.execute("DROP FUNCTION wait_at_barrier CASCADE")
    assert purchase_future.result().status_code == 201
    write_future.result()


def list_reward_ids(client, after=0):
    return [reward["rewardId"] for reward in client.get(f"rewards?pageSize=1000&after={after}").json()["results"]]


def test_rewards_returns_no_row_before_earlier_rows_are_committed(live_installation):
    api = live_installation.api
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
    for merchant_id in (1, 2):
        api.post("offers", json=DEFAULT_OFFER | {"merchantId": merchant_id})

    later_purchase = build_purchase("later", customer_id=2, merchant_id=2)
    with block_purchase(live_installation, lambda: api.post("transactions/batch", json=[later_purchase])):
        assert list_reward_ids(api) == []

    assert len(list_reward_ids(api)) == 2


def test_load_does_not_redeem_offer_redeemed_by_concurrent_request(live_installation):
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
    live_installation.api.post("offers", json=DEFAULT_OFFER)
    live_installation.api.post("assignments", json={"customerId": 1, "offerId": 1})
    transactions_csv = f"transactionId,customerId,merchantId,amount,occurredAt\nloaded,1,1,100,{PAST_DATETIME}"

    with block_purchase(live_installation, lambda: upload_and_wait(live_installation, transactions=transactions_csv)):
        pass

    assert live_installation.query("SELECT transaction_id FROM rewards") == ["blocked"]


@pytest.mark.parametrize("refund_fields", [{"refundOf": "first"}, {"amount": -100}], ids=["refund", "credit"])
def test_purchase_beside_refund_earns_the_offer_that_the_refund_releases(live_installation, refund_fields):
    api = live_installation.api
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
    api.post("offers", json=DEFAULT_OFFER)
    api.post("transactions", json=build_purchase("first"))
    second_purchase = build_purchase("second", amount=70)

    with block_purchase(live_installation, lambda: api.post("transactions", json=second_purchase), **refund_fields):
        pass

    assert api.get("customers/1").json()["walletBalance"] == 7


def test_refund_beside_its_purchase_is_applied(live_installation):
    api = live_installation.api
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
    api.post("offers", json=DEFAULT_OFFER)
    refund = {"transactionId": "R", "refundOf": "blocked", "amount": 100}

    with block_purchase(live_installation, lambda: api.post("transactions", json=refund)):
        pass

    assert api.get("transactions/R").json()["status"] == "APPLIED"
    assert api.get("customers/1").json()["walletBalance"] == 0


def test_patch_offer_preserves_amount_spent_by_concurrent_purchase(live_installation):
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
    live_installation.api.post("offers", json=DEFAULT_OFFER)

    with block_purchase(live_installation, lambda: live_installation.api.patch("offers/1", json={"title": "Edited"})):
        pass

    assert live_installation.query("SELECT title, get_offer_spent(offer_id) FROM offers") == ["Edited|10.00"]


def test_concurrent_purchases_by_one_customer_earn_one_reward(live_installation, run_clients):
    customer_ids = range(1, 6)
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=build_customers_csv(customer_ids))
    live_installation.api.post("offers", json=DEFAULT_OFFER)

    for customer_id in customer_ids:

        def post_purchase(client, index, customer_id=customer_id):
            return post_transaction(client, index, build_purchase(f"{customer_id}-{index}", customer_id))

        live_installation.api.post("assignments", json={"customerId": customer_id, "offerId": 1})
        assert run_clients(20, post_purchase) == [201] * 20

    assert live_installation.query("SELECT count(*) FROM rewards") == ["5"]


def test_concurrent_purchases_with_one_id_return_201_once(live_installation, run_clients):
    upload_and_wait(live_installation, **SAMPLE_FILES)

    retry_statuses = run_clients(12, lambda client, index: post_transaction(client, index, build_purchase("same")))
    conflict_statuses = run_clients(
        12, lambda client, index: post_transaction(client, index, build_purchase("other", customer_id=index + 2))
    )

    assert Counter(retry_statuses) == {201: 1, 200: 11}
    assert Counter(conflict_statuses) == {201: 1, 409: 11}


def build_limited_offers_csv():
    """Return six stackable offers with different spend modes, usage limits and budgets."""
    lines = ["merchantId,rewardType,rewardValue,minSpend,startDate,spendMode,stackable,usesPerCustomer,budget"]
    for index in range(6):
        spend_mode = "CUMULATIVE" if index % 3 else "SINGLE"
        budget = "" if index in (1, 4) else 60 * (index + 1)
        lines.append(f"{1 + index % 2},FLAT,{index + 1},30,2020-01-01,{spend_mode},true,{index + 2},{budget}")
    return "\n".join(lines)


def test_mixed_concurrent_writes_respect_limits_without_deadlock(live_installation, run_clients):
    customers_csv = build_customers_csv(range(1, 31))
    upload_and_wait(
        live_installation, merchants=MERCHANTS_CSV, customers=customers_csv, offers=build_limited_offers_csv()
    )
    log_path = live_installation.data_directory.logs / "postgres.log"
    log_offset = len(log_path.read_text())
    statuses = set()

    def send_traffic(client, index):
        """Send purchases, refunds, edits and loads, and return the reward ids that were read from the ledger."""
        rng = random.Random(index)
        reward_ids = []
        for iteration in range(25):
            batch = [
                build_purchase(f"{index}-{iteration}-{position}", rng.randint(1, 30), rng.randint(1, 2), amount=20)
                for position in range(rng.choice([1, 1, 6]))
            ]
            if iteration % 2:
                purchase_id = f"{index}-{iteration - 1}-0"
                batch.append({"transactionId": f"{index}-{iteration}-r", "refundOf": purchase_id, "amount": 20})
            if len(batch) == 1:
                statuses.add(post_transaction(client, index, batch[0]))
            else:
                statuses.add(client.post("transactions/batch", json=batch).status_code)
            if index == 0:
                statuses.add(client.patch(f"offers/{rng.randint(1, 6)}", json={"title": str(iteration)}).status_code)
            if index == 1 and iteration % 8 == 0:
                upload_and_wait(live_installation, customers=f"customerId,name\n{iteration + 1},Changed")
            reward_ids += list_reward_ids(client, after=max(reward_ids, default=0))
        return reward_ids

    reward_ids_by_client = run_clients(8, send_traffic)

    assert statuses == {200, 201}
    all_reward_ids = list(map(int, live_installation.query("SELECT reward_id FROM rewards ORDER BY 1")))
    assert len(all_reward_ids) > 150
    for reward_ids in reward_ids_by_client:
        assert reward_ids == all_reward_ids[: len(reward_ids)]
    assert live_installation.query(LEDGER_AUDIT_SQL) == ["0"]
    over_limit_sql = (
        "SELECT count(*) FROM assignment_progress JOIN offers USING (offer_id) WHERE uses > uses_per_customer"
    )
    assert live_installation.query(over_limit_sql) == ["0"]
    # The commit barrier and the publisher use short lock timeouts by design. A payment's timeout appears in `statuses`.
    logged_errors = set(re.findall(r"ERROR:\s*(.*)", log_path.read_text()[log_offset:]))
    assert logged_errors <= {"canceling statement due to lock timeout"}
    live_installation.run("verify")


def test_lookup_omits_offer_within_five_seconds_of_redemption_during_redis_stall(live_installation):
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers="customerId\n1")
    live_installation.api.post("offers", json=DEFAULT_OFFER)
    with suspend_process_tree(live_installation.find_process("redis")):
        assert live_installation.api.post("transactions", json=build_purchase("T")).json()["totalReward"] == 10
        redeemed_at = time.monotonic()
        assert get_live_offer_ids(live_installation) == []

    def is_removed_from_redis():
        requested_at = time.monotonic()
        response = live_installation.api.get_lookup("redis", 1, 1)
        assert response.status_code == 204 or requested_at < redeemed_at + 5
        return response.status_code == 204 and response.headers["X-Served-From"] == "redis"

    wait_until(is_removed_from_redis)


def test_post_assignment_preserves_use_count_of_concurrent_purchase(live_installation, run_clients):
    customer_ids = range(1, 41)
    upload_and_wait(live_installation, merchants=MERCHANTS_CSV, customers=build_customers_csv(customer_ids))
    live_installation.api.post("offers", json=DEFAULT_OFFER | {"usesPerCustomer": 2})
    first_purchases = [build_purchase(f"first {customer_id}", customer_id) for customer_id in customer_ids]
    live_installation.api.post("transactions/batch", json=first_purchases)

    for customer_id in customer_ids:

        def assign_or_purchase(client, index, customer_id=customer_id):
            if index == 0:
                response = client.post("assignments", json={"customerId": customer_id, "offerId": 1})
            else:
                response = client.post(
                    "transactions/batch", json=[build_purchase(f"second {customer_id}", customer_id)]
                )
            response.raise_for_status()

        run_clients(2, assign_or_purchase)

    assert live_installation.query(LEDGER_AUDIT_SQL) == ["0"]
