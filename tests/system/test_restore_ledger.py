from apps.base.locks import LockId
from tests.support.data import CUSTOMERS_CSV, DEFAULT_OFFER, MERCHANTS_CSV
from tests.support.installation import SMALL_DIRECT_KEYS_ENVIRONMENT, Installation, upload_and_wait, wait_until

PAYMENT_LOCK_WAITERS_SQL = (
    f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objid = {LockId.PAYMENT:d} AND NOT granted"
)


def pay_and_list_rewards(installation, prefix, last_reward_id):
    """Pay five rewards, assert that they are the lines after `last_reward_id`, and return the id of the last."""
    transaction_ids = [f"{prefix}{index}" for index in range(5)]
    purchases = [{"transactionId": id_, "customerId": 1, "merchantId": 1, "amount": 100} for id_ in transaction_ids]
    assert installation.api.post("transactions/batch", json=purchases).status_code == 201
    lines = installation.api.get(f"rewards?after={last_reward_id}").json()["results"]
    assert [line["transactionId"] for line in lines] == transaction_ids
    return lines[-1]["rewardId"]


def test_rewards_returns_new_lines_after_restore(cluster_template, tmp_path):
    backup_path = tmp_path / "engine.backup"
    with Installation(cluster_template=cluster_template, **SMALL_DIRECT_KEYS_ENVIRONMENT) as source:
        source.start()
        upload_and_wait(source, merchants=MERCHANTS_CSV, customers=CUSTOMERS_CSV)
        source.api.post("offers", json=DEFAULT_OFFER | {"usesPerCustomer": None})
        source.run("backup", backup_path)
        old_version = source.query("SELECT version FROM offer_version")
        last_reward_id = pay_and_list_rewards(source, "lost", 0)

        with source.connect() as payment:
            payment.execute(f"SELECT pg_advisory_lock_shared({LockId.PAYMENT:d})")
            restore = source.spawn("restore", backup_path, "--replace")
            wait_until(lambda: source.query(PAYMENT_LOCK_WAITERS_SQL), timeout_seconds=60)
        assert restore.wait(120) == 0

        assert source.query("SELECT version FROM offer_version") != old_version
        last_reward_id = pay_and_list_rewards(source, "replaced", last_reward_id)

    with Installation(cluster_template=cluster_template, **SMALL_DIRECT_KEYS_ENVIRONMENT) as target:
        target.run("restore", backup_path)
        target.key = source.key
        target.start()
        assert pay_and_list_rewards(target, "moved", last_reward_id) < 2**53
