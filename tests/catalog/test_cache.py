import asyncio
import contextlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from redis import ConnectionError as RedisConnectionError

from apps.base import sql
from apps.base.exceptions import ApplicationError
from apps.cache import publisher, registry
from apps.cache.event_loop import run_sync
from apps.cache.transactions import write_transaction
from apps.catalog import jobs, periodic, services
from apps.catalog.builders import index, offers
from apps.catalog.cache import cleanup, keys, storage
from apps.catalog.models import Build, Catalog, Edit, Entry, Price, Product
from apps.catalog.storefront import service
from apps.catalog.storefront.params import parse_query
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.storefront.service import get_storefront_service
from apps.evaluation.verification import rebuild_cache, verify_cache
from apps.runs.models import Run
from apps.runs.services import execute_run_inline
from tests.support.catalog import (
    build_document,
    build_price,
    build_product,
    build_version,
    dump_entries,
    get_entry_counts,
)
from tests.support.installation import wait_until

BUNDLE_DOCUMENT = build_document(
    build_product("LEAF", build_version(1, 8, prices=[build_price(10)]), build_version(8, prices=[build_price(11)])),
    build_product("BOX", build_version(child_codes="LEAF")),
    build_product("CRATE", build_version(child_codes="BOX")),
    build_product("OTHER", build_version(prices=[build_price(7)])),
)


@pytest.fixture
def built_catalog(catalog_client):
    catalog_client.import_and_build(BUNDLE_DOCUMENT)
    return catalog_client


def increase_prices(increment=1):
    with write_transaction():
        sql.execute("UPDATE catalog_prices SET amount = amount + %s WHERE amount >= 10", [increment])


def clear_process_caches():
    """Reset the service to the state of a web process that has just started."""

    async def reset_service():
        get_storefront_service().__init__()

    run_sync(reset_service)


def get_redis_keys():
    return {key for batch in publisher.scan_keys(keys.KEY_PREFIX) for key in batch if not key.endswith(b":filled")}


def get_served_keys():
    return set(map(keys.build_redis_key, Entry.objects.served().values_list("build_id", "job", "key")))


def test_price_edit_is_served_immediately_and_rebuilds_only_ancestors(built_catalog):
    increase_prices()
    assert built_catalog.get_totals("CRATE", 2, source="postgres") == (11, 0)
    counts = get_entry_counts(built_catalog.update_cache())
    assert counts["offer_details"] == 6
    assert counts["prices"] == 2
    assert counts["get_offers"] == 0
    assert counts["hierarchy"] == 0
    assert built_catalog.get_totals("CRATE", 2) == (11, 0)
    assert built_catalog.get_totals("OTHER", 2) == (7, 0)
    assert built_catalog.update_cache().report["kind"] == "none"


def test_incremental_build_skips_eligibility_unless_dates_change(built_catalog):
    built_catalog.import_document(
        {"products": [build_product("OTHER", build_version(name="A box", child_codes="LEAF"))]}
    )
    counts = get_entry_counts(built_catalog.update_cache())
    assert counts["data_profile"] == 0
    assert counts["sliced_eligibility"] == 0
    assert counts["get_offers"] == 8
    clear_process_caches()
    assert built_catalog.get_offer_codes(2, sortby="name", contains="LEAF") == "OTHER1 BOX1 CRATE1"
    incremental_entries = dump_entries()
    built_catalog.build_cache()
    assert incremental_entries == dump_entries()
    built_catalog.import_document({"products": [build_product("OTHER", build_version(3))]})
    assert get_entry_counts(built_catalog.update_cache())["sliced_eligibility"] == 3
    assert built_catalog.get_offer_codes(2) == "BOX1 CRATE1 LEAF1"


def test_get_response_raises_503_above_max_queued_request_count(built_catalog, monkeypatch):
    monkeypatch.setattr(service, "MAX_QUEUED_REQUEST_COUNT", 3)
    request = StorefrontRequest("SHOP", None, False, parse_query(b"store=db", True))

    async def send_concurrent_requests():
        return await asyncio.gather(
            *(get_storefront_service().get_response(request) for _ in range(8)), return_exceptions=True
        )

    statuses = [
        result.status if isinstance(result, ApplicationError) else result[0]
        for result in run_sync(send_concurrent_requests)
    ]
    assert set(statuses) == {200, 503}
    assert 3 <= statuses.count(200) <= 3 + service.DATABASE_THREAD_COUNT
    assert built_catalog.get_offer_codes(2) == "BOX1 CRATE1 LEAF1 OTHER1"


def test_unchanged_write_does_not_invalidate_build(built_catalog):
    built_catalog.import_document(BUNDLE_DOCUMENT)
    Price.objects.first().save()
    publisher.publish_pending()
    assert built_catalog.get_offer_codes(2) == "BOX1 CRATE1 LEAF1 OTHER1"


def test_incremental_build_writes_no_entries_for_unreachable_product(built_catalog):
    built_catalog.import_document(
        {"products": [build_product("ELSEWHERE", build_version(child_codes="LEAF", prices=[build_price(1)]))]}
    )
    assert set(get_entry_counts(built_catalog.update_cache()).values()) == {0, None}
    assert built_catalog.get_offer_codes(2, contains="LEAF") == "BOX1 CRATE1"


def test_sql_price_edit_during_release_records_an_edit(catalog_client):
    catalog_client.import_and_build(
        build_document(build_product("A", build_version(status="DRAFT", prices=[build_price(1)])))
    )

    def update_prices():
        with contextlib.closing(connection):
            sql.execute("UPDATE catalog_prices SET amount = 2")

    with ThreadPoolExecutor() as pool:
        with services.catalog_write_lock():
            services.release_version(1)
            edit_future = pool.submit(update_prices)
            wait_until(lambda: edit_future.done() or sql.fetch_value("SELECT true FROM pg_locks WHERE NOT granted"))
        edit_future.result()
    assert Edit.objects.order_by("pk").values_list("reach", "products").last() == ("PRICES", [1])


def test_incremental_build_removes_renamed_and_deleted_products(built_catalog):
    Product.objects.filter(code="LEAF").update(code="TWIG")
    Product.objects.filter(code="OTHER").delete()
    built_catalog.update_cache()
    assert built_catalog.get_offer_codes(2) == "BOX1 CRATE1 TWIG1"
    incremental_entries = dump_entries()
    built_catalog.build_cache()
    assert incremental_entries == dump_entries()


def test_readers_use_previous_build_until_switch_and_see_concurrent_edit(built_catalog, monkeypatch):
    observed_totals = []
    run_job = jobs.CatalogBuilder.run_job

    def run_job_and_read(builder, job, step):
        run_job(builder, job, step)
        if job == "contains":
            increase_prices()
        clear_process_caches()
        source = "postgres" if job == "contains" or (observed_totals and observed_totals[-1] == 11) else "redis"
        observed_totals.append(built_catalog.get_totals("CRATE", 2, source=source)[0])

    with monkeypatch.context() as patched:
        patched.setattr(jobs.CatalogBuilder, "run_job", run_job_and_read)
        built_catalog.build_cache()
    assert observed_totals == [10] * 10 + [11] * 3
    assert built_catalog.get_totals("CRATE", 2, source="postgres") == (11, 0)
    built_catalog.update_cache()
    assert built_catalog.get_totals("CRATE", 2) == (11, 0)


def test_delete_retired_entries_removes_unserved_entries_from_both_stores(built_catalog, monkeypatch):
    monkeypatch.setattr(cleanup, "GRACE_PERIOD", timedelta(0))
    built_catalog.build_cache()
    increase_prices()
    built_catalog.update_cache()
    with monkeypatch.context() as patched:
        patched.setattr(jobs.CatalogBuilder, "activate_build", lambda builder: None)
        built_catalog.build_cache()
    periodic.delete_retired_entries()
    assert Entry.objects.count() == Entry.objects.served().count()
    assert get_redis_keys() == get_served_keys()
    assert Edit.objects.count() == 1
    clear_process_caches()
    assert built_catalog.get_totals("CRATE", 9) == (12, 0)
    Catalog.objects.all().delete()
    periodic.delete_retired_entries()
    assert list(publisher.scan_keys(keys.KEY_PREFIX)) == []
    assert Entry.objects.count() == 0
    assert Build.objects.count() == 0


def test_enqueue_due_builds_enqueues_once_and_rolls_window(catalog_client, run_queued_jobs):
    catalog_client.import_document(BUNDLE_DOCUMENT)
    for _ in range(2):
        periodic.enqueue_due_builds()
    run_queued_jobs()
    first_build = Build.objects.get()
    assert first_build.ends - first_build.starts == timedelta(days=30)
    assert Run.objects.get().status == "SUCCEEDED"
    assert catalog_client.api_client.request("GET", "catalogs/SHOP/offers")["X-Served-From"] == "redis"
    periodic.enqueue_due_builds()
    assert Run.objects.count() == 1
    Build.objects.update(rolls_at=timezone.now(), ends=timezone.now())
    periodic.enqueue_due_builds()
    run_queued_jobs()
    assert Build.objects.get(is_current=True).ends >= first_build.ends


def test_enqueue_due_builds_retries_failed_build_only_after_an_edit(built_catalog, run_queued_jobs):
    sql.execute(
        'INSERT INTO catalog_children (version_id, product_id, minimum, maximum, "default") '
        "SELECT v.id, (SELECT id FROM catalog_products WHERE code = 'CRATE'), 1, 1, 1 FROM catalog_versions v "
        "WHERE name = 'LEAF'"
    )
    publisher.publish_pending()
    periodic.enqueue_due_builds()
    run_queued_jobs()
    periodic.enqueue_due_builds()
    assert not Run.objects.filter(status="QUEUED").exists()
    assert "is in a cycle" in Run.objects.get(status="FAILED").message
    assert built_catalog.get_totals("OTHER", 2, source="postgres") == (7, 0)
    built_catalog.import_document(BUNDLE_DOCUMENT)
    periodic.enqueue_due_builds()
    run_queued_jobs()
    assert built_catalog.get_totals("CRATE", 2) == (10, 0)


def test_evicted_entry_is_read_from_postgres_and_restored_to_redis(built_catalog):
    registry.get_redis_client().delete(*get_redis_keys())
    for source in ("postgres", "redis"):
        clear_process_caches()
        assert built_catalog.get_totals("CRATE", 2, source=source) == (10, 0)


def test_refill_redis_restores_entries_after_flush(built_catalog):
    registry.get_redis_client().flushall()
    assert built_catalog.get_totals("CRATE", 2, source="postgres") == (10, 0)
    publisher.publish_pending()
    periodic.refill_redis()
    assert get_redis_keys() == get_served_keys()
    clear_process_caches()
    assert built_catalog.get_totals("CRATE", 2) == (10, 0)


def test_refill_redis_copies_build_written_during_outage(catalog_client, monkeypatch):
    def raise_connection_error():
        raise RedisConnectionError

    with monkeypatch.context() as patched:
        patched.setattr(storage, "get_redis_client", raise_connection_error)
        catalog_client.import_and_build(BUNDLE_DOCUMENT)
    assert get_redis_keys() == set()
    periodic.refill_redis()
    assert catalog_client.get_totals("CRATE", 2) == (10, 0)


def test_verify_cache_reports_corrupt_entry_until_rebuild(built_catalog, monkeypatch):
    monkeypatch.setattr("apps.cache.verification.RECHECK_AFTER_SECONDS", [0])
    registry.get_redis_client().set(key := min(get_redis_keys()), "[]")
    assert [key for finding in verify_cache() for key in finding.mismatched_keys] == [key.decode()]
    rebuild_cache()
    assert [key for finding in verify_cache() for key in finding.mismatched_keys] == []


def test_slices_beyond_limits_are_served_from_postgres(catalog_client, monkeypatch):
    monkeypatch.setattr(offers, "MAX_CACHED_NODE_COUNT", 2)
    catalog_client.import_and_build(BUNDLE_DOCUMENT)
    assert catalog_client.get_totals("CRATE", 2) == (10, 0)
    assert catalog_client.get_totals("CRATE", 9, source="postgres") == (11, 0)
    monkeypatch.setattr(index, "MAX_PROFILE_ROW_COUNT", 4)
    assert catalog_client.build_cache().report["cachedSlices"] == 1
    assert catalog_client.get_offer_codes(2, contains="LEAF") == "BOX1 CRATE1"
    assert catalog_client.get_offer_codes(9, contains="LEAF", source="postgres") == "BOX1 CRATE1"


def test_list_returns_no_offers_for_empty_catalog(catalog_client):
    catalog_client.import_and_build(build_document())
    assert catalog_client.get_offers("", 2, contains="ANY") == {"offers": [], "total": 0, "next": None}


def test_build_fails_for_deleted_catalog(built_catalog):
    parameters = jobs.get_incremental_build_parameters(Catalog.objects.get())
    Catalog.objects.all().delete()
    assert execute_run_inline(jobs.BUILD_JOB, parameters).message == 'There is no catalog "SHOP".'


def test_build_stores_parameters_and_report_under_stable_keys(catalog_client):
    full_run = catalog_client.import_and_build(BUNDLE_DOCUMENT)
    redundant_run = catalog_client.update_cache()

    assert set(full_run.parameters) == {"catalog", "code", "full", "from", "until"}
    assert full_run.report == {
        "catalog": "SHOP",
        "kind": "full",
        "build": Build.objects.get().id,
        "from": "2021-03-01T08:00:00+00:00",
        "until": "2021-03-15T08:00:00+00:00",
        "offers": 4,
        "slices": 2,
        "cachedSlices": 2,
        "combinations": "1",
        "cachedCombinations": 1,
    }
    assert set(json.loads(Entry.objects.get(job="switch").body)) == {"full", "outline", "digest", "redone"}
    assert set(json.loads(Entry.objects.get(key="index").body)) == {"offers", "held", "space"}
    assert redundant_run.parameters == {"catalog": 1, "code": "SHOP", "full": False}
    assert redundant_run.report == {"catalog": "SHOP", "kind": "none"}


def test_list_is_served_when_entries_exceed_process_cache(built_catalog, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(service, "MAX_ENTRY_CACHE_BYTES", 1)
        clear_process_caches()
    try:
        assert built_catalog.get_offer_codes(2, contains="LEAF") == "BOX1 CRATE1"
    finally:
        clear_process_caches()
