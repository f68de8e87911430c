import time
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from django.core.exceptions import ImproperlyConfigured

from apps.cache import registry
from apps.evaluation import direct_keys
from tests.support.cache import list_direct_keys
from tests.support.data import MERCHANTS_CSV, OFFERS_CSV, SAMPLE_FILES
from tests.support.loading import assert_run_succeeded

MEGABYTE = 2**20


def build_customers_csv(customer_ids):
    return "customerId\n" + "".join(f"{customer_id}\n" for customer_id in customer_ids)


def scan_direct_keys():
    return list(registry.get_redis_client().scan_iter("customer_offers:*", 10_000))


def get_lookup_body(api_client, customer_id):
    return api_client.request("GET", f"evaluations/db/customers/{customer_id}/merchants/1").content


def test_load_writes_the_lookup_body_to_every_direct_key(api_client, redis_client):
    body = get_lookup_body(api_client, 1)

    assert list_direct_keys(redis_client) == {
        f"{customer_id}:{merchant_id}": expected_body
        for customer_id in (1, 2, 3)
        for merchant_id, expected_body in [(1, body), (2, b"[]")]
    }


def test_sync_direct_keys_applies_changes(api_client, redis_client):
    body = get_lookup_body(api_client, 1)
    api_client.delete("customers/2")
    api_client.delete("merchants/2")
    api_client.post("customers", {"customerId": 7})
    api_client.post("assignments", {"customerId": 3, "offerId": 1, "startDate": "2080-01-01"})

    direct_keys.sync_direct_keys()

    changed_body = get_lookup_body(api_client, 3)
    assert changed_body != body
    assert list_direct_keys(redis_client) == {"1:1": body, "3:1": changed_body, "7:1": body}


def test_sync_direct_keys_rewrites_a_key_that_expired_with_its_offer(api_client, redis_client):
    ends_at = datetime.now(UTC) + timedelta(seconds=0.5)
    api_client.create_offer(merchantId=2, endDate=ends_at.isoformat())
    direct_keys.sync_direct_keys()
    assert b"offerId" in redis_client.get("customer_offers:1:2")

    time.sleep((ends_at - datetime.now(UTC)).total_seconds())
    assert redis_client.get("customer_offers:1:2") is None

    direct_keys.sync_direct_keys()
    assert redis_client.get("customer_offers:1:2") == b"[]"


def test_load_covers_the_lowest_customer_ids_within_the_budget(load_files, settings):
    settings.DIRECT_KEYS = "1"
    run = load_files(merchants=MERCHANTS_CSV, offers=OFFERS_CSV, customers=build_customers_csv(range(5000, 0, -1)))
    covered_count = run.report["directKeys"]["customers"]
    keys = scan_direct_keys()
    assert {int(key.split(b":")[1]) for key in keys} == set(range(1, covered_count + 1))
    assert MEGABYTE / 2 < sum(map(registry.get_redis_client().memory_usage, keys)) <= MEGABYTE

    settings.DIRECT_KEYS = "all"
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV))
    assert len(scan_direct_keys()) == 10_000

    settings.DIRECT_KEYS = "0"
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV))
    assert scan_direct_keys() == []


def test_load_fails_if_the_keys_of_all_customers_exceed_redis_capacity(api_client, load_files, settings):
    settings.DIRECT_KEYS = "all"
    redis = registry.get_redis_client()
    redis.config_set("maxmemory", redis.info("memory")["used_memory"] + 2 * MEGABYTE)
    try:
        run = load_files(**SAMPLE_FILES | {"customers": build_customers_csv(range(1, 20_000))})
    finally:
        redis.config_set("maxmemory", 0)

    assert "OFFERENGINE_DIRECT_KEYS" in run.message
    assert api_client.get("merchants")["results"] == []


def test_get_configured_budget_raises_for_an_invalid_setting(settings):
    settings.DIRECT_KEYS = "1GB"

    with pytest.raises(ImproperlyConfigured, match='OFFERENGINE_DIRECT_KEYS is "1gb"'):
        direct_keys.get_configured_budget()


def test_coverage_keeps_its_stored_keys():
    stored = {"budget": "128", "customers": 1, "last_id": 2, "reach": 3, "bytes_per_customer": 4}

    assert msgspec.to_builtins(msgspec.convert(stored, direct_keys.Coverage)) == stored
