import json
import threading

import pytest
from django.db import connection, transaction
from django.db.transaction import TransactionManagementError

from apps.base import sql
from apps.base.locks import LockId, advisory_lock
from apps.cache import publisher, registry
from apps.cache.transactions import write_transaction
from apps.evaluation import direct_keys
from apps.offers.cache_entries import MERCHANT_ENTRY
from tests.cache.concurrency import TIMEOUT_SECONDS, open_transaction, start_thread
from tests.support.cache import list_direct_keys, run_verify_command


def test_refresh_cache_rebuilds_flushed_redis(api_client, redis_client):
    expected_direct_keys = list_direct_keys(redis_client)
    redis_client.flushall()
    api_client.patch("customers/1", {"attributes": {"age": 41}})
    assert api_client.get_offer_ids(served_from="postgres") == [1, 2]

    publisher.refresh_cache()
    direct_keys.sync_direct_keys()

    assert api_client.get_offer_ids() == [1, 2]
    assert list_direct_keys(redis_client) == expected_direct_keys


def test_refresh_cache_removes_deleted_entries_after_snapshot_restore(api_client, redis_client):
    snapshot = {key: redis_client.dump(key) for key in redis_client.scan_iter()}
    api_client.delete("customers/3")
    api_client.delete("offers/1")
    redis_client.flushall()
    for key, value in snapshot.items():
        redis_client.restore(key, 0, value)

    publisher.refresh_cache()
    direct_keys.sync_direct_keys()

    assert api_client.get_offer_ids() == [2]
    assert api_client.get_offer_ids(3, served_from="postgres") == []
    run_verify_command()


@pytest.mark.parametrize(
    ("old_prefix", "old_token_name"),
    [("offerengine:", "position"), ("offerengine:v0:", "sync_token"), ("offerengine:v1000:", "sync_token")],
)
def test_refresh_cache_replaces_keys_of_other_format_version(api_client, redis_client, old_prefix, old_token_name):
    redis_client.rename(registry.SYNC_TOKEN_KEY, f"{registry.VERSIONED_PREFIX}{old_token_name}")
    redis_client.set(f"{registry.VERSIONED_PREFIX}catalog:build:job:key", "[]")
    old_keys = []
    for key in redis_client.keys(f"{registry.VERSIONED_PREFIX}*"):
        old_keys.append(key.decode().replace(registry.VERSIONED_PREFIX, old_prefix))
        redis_client.rename(key, old_keys[-1])
    assert api_client.get_offer_ids(served_from="postgres") == [1, 2]

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [1, 2]
    assert redis_client.exists(*old_keys) == 0


def test_start_rebuild_preserves_keys_outside_cache(redis_client):
    keys = ["offerengine:workers", "offerengine:django:1:overview", "offerengine:vendor:1", "rq:queue:other"]
    redis_client.mset(dict.fromkeys(keys, 1))

    publisher.start_rebuild()

    assert redis_client.exists(*keys) == len(keys)


def test_publish_script_returns_0_for_stale_sync_token(api_client, redis_client):
    stale_token = redis_client.get(registry.SYNC_TOKEN_KEY)
    api_client.delete("offers/1")
    changes_json = json.dumps([[f"{MERCHANT_ENTRY.prefix}1", "[]"], []])
    script = registry.load_script("apps.cache", "publish_entries")

    result = script(
        keys=[registry.SYNC_TOKEN_KEY, registry.LEASE_KEY, registry.FENCE_KEY],
        args=[stale_token, "next", 2**42, changes_json, ""],
    )

    assert result == 0
    publisher.refresh_cache()
    assert api_client.get_offer_ids() == [2]


def test_lookup_uses_postgres_until_change_above_batch_size_is_published(api_client, redis_client):
    with write_transaction():
        sql.execute("INSERT INTO customers (customer_id) SELECT generate_series(10, 12000)")
        sql.execute("DELETE FROM offers WHERE offer_id = 1")
    assert api_client.get_offer_ids(served_from="postgres") == [2]

    publisher.refresh_cache()

    assert api_client.get_offer_ids(12000) == [2]


def test_write_succeeds_when_redis_is_out_of_memory(api_client, redis_client):
    redis_client.config_set("maxmemory", 1)
    try:
        api_client.patch("offers/1", {"status": "PAUSED"})
        assert api_client.get_offer_ids(served_from="postgres") == [2]
    finally:
        redis_client.config_set("maxmemory", 0)

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [2]


def test_write_returns_503_after_lock_timeout(api_client, redis_client, settings):
    settings.WRITE_LOCK_TIMEOUT_SECONDS = 0.1
    lock_acquired = threading.Event()
    release_requested = threading.Event()

    def run_exclusive_transaction():
        with write_transaction(exclusive=True):
            lock_acquired.set()
            release_requested.wait()
        connection.close()

    thread = threading.Thread(target=run_exclusive_transaction)
    thread.start()
    lock_acquired.wait()
    try:
        response = api_client.request("PATCH", "offers/1", {"status": "PAUSED"})
        assert api_client.get_offer_ids() == [1, 2]
    finally:
        release_requested.set()
        thread.join()

    assert response.status_code == 503
    assert response.body["code"] == "busy"
    assert response["Retry-After"] == "2"


def test_write_transaction_raises_inside_plain_atomic_block(running_stores):
    with pytest.raises(ZeroDivisionError), write_transaction(exclusive=True):
        raise ZeroDivisionError  # A rolled-back write transaction must leave no lock state behind.

    with (
        pytest.raises(TransactionManagementError, match="not a write transaction"),
        transaction.atomic(),
        write_transaction(),
    ):
        pass


def test_exclusive_write_transaction_raises_inside_shared_one(running_stores):
    with (
        pytest.raises(TransactionManagementError, match="exclusive=True"),
        write_transaction(),
        write_transaction(exclusive=True),
    ):
        pass


@pytest.mark.parametrize(("outer_exclusive", "inner_exclusive"), [(False, False), (True, False), (True, True)])
def test_nested_write_transaction_is_published_with_outer_one(
    api_client, sample_data, outer_exclusive, inner_exclusive
):
    with write_transaction(exclusive=outer_exclusive):
        with transaction.atomic(), write_transaction(exclusive=inner_exclusive):
            sql.execute("DELETE FROM offers WHERE offer_id = 1")
        assert publisher.count_pending_entries() > 0

    assert api_client.get_offer_ids() == [2]


def test_purchase_returns_201_and_revokes_lease_while_publish_lock_is_held(api_client, redis_client):
    with open_transaction(advisory_lock(LockId.PUBLISH)):
        api_client.post_purchase(100)
        assert api_client.get_offer_ids(served_from="postgres") == [2]

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [2]


def test_refresh_cache_does_not_renew_lease_for_batch_read_before_purchase(api_client, redis_client, monkeypatch):
    has_read = threading.Event()
    may_write = threading.Event()
    fetch_next_batch = publisher._fetch_next_batch

    def fetch_next_batch_and_wait():
        batch = fetch_next_batch()
        has_read.set()
        may_write.wait(TIMEOUT_SECONDS)
        return batch

    monkeypatch.setattr(publisher, "_fetch_next_batch", fetch_next_batch_and_wait)
    refresh = start_thread(publisher.refresh_cache)
    assert has_read.wait(TIMEOUT_SECONDS)
    api_client.post_purchase(100)
    may_write.set()
    refresh.result(TIMEOUT_SECONDS)

    assert api_client.get_offer_ids(served_from="postgres") == [2]


def test_purchase_leaves_backlog_of_merchant_entries_to_periodic_task(api_client, redis_client):
    sql.execute(
        "INSERT INTO merchants (business_name, mcc_code) SELECT 'Shop', '5814' FROM generate_series(0, %s)",
        [MERCHANT_ENTRY.batch_size],
    )

    api_client.post_purchase(100)

    assert publisher.count_pending_entries() > MERCHANT_ENTRY.batch_size
    assert api_client.get_offer_ids(served_from="postgres") == [2]


def test_write_leaves_entries_above_call_size_to_periodic_task(api_client, redis_client, monkeypatch):
    monkeypatch.setattr(publisher, "MAX_BYTES_PER_CALL", 1)
    api_client.patch("offers/1", {"merchantId": 2})
    assert api_client.get_offer_ids(served_from="postgres") == [2]

    publisher.refresh_cache()

    assert api_client.get_offer_ids() == [2]
