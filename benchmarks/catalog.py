"""Benchmarks of building and reading a mock catalog: three versions per product, three bundle levels, 50 slices."""

import functools
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from urllib.parse import urlencode

from benchmarks.datasets import CUSTOMER_COUNT, build_lookup_requests, load_mock_data
from benchmarks.harness import (
    RUN_TIMEOUT_SECONDS,
    measure_median_rates,
    measure_seconds,
    print_metric,
    print_target,
    run_wrk,
    track_peak_memory,
)
from tests.support.installation import Installation, suspend_process_tree, wait_until

PRODUCT_COUNT = 5000
OFFERS_PATH = "catalogs/MOCK1/offers"
DIMENSION_CODES = ["mockChannel", "mockRegion", "mockSegment"]
MOST_CONTAINED_PRODUCT_SQL = """
    SELECT code
    FROM catalog_products product JOIN catalog_entries entry ON entry.job = 'contains' AND entry.key = product.code
    WHERE NOT virtual ORDER BY length(body) DESC LIMIT 1
"""


def wait_for_latest_build(installation):
    """Return the newest build's run, when it has succeeded."""
    [run_id] = installation.query("SELECT id FROM runs WHERE kind = 'catalog' ORDER BY created_at DESC LIMIT 1")

    def get_finished_run():
        run = installation.api.get(f"runs/{run_id}").json()
        return run if run["finishedAt"] else None

    run = wait_until(get_finished_run, RUN_TIMEOUT_SECONDS)
    assert run["status"] == "SUCCEEDED", run
    return run


def wait_for_build(installation):
    """Wait until Redis serves the catalog, and return the run that built it."""

    def is_cached():
        return installation.api.get(f"{OFFERS_PATH}/MOCK1-P1").headers["X-Served-From"] == "redis"

    wait_until(is_cached, RUN_TIMEOUT_SECONDS, poll_interval_seconds=0.5)
    return wait_for_latest_build(installation)


def get_run_seconds(run):
    return (datetime.fromisoformat(run["finishedAt"]) - datetime.fromisoformat(run["startedAt"])).total_seconds()


def assert_fully_cached(run):
    assert run["report"]["cachedSlices"] == 50
    assert run["report"]["cachedCombinations"] == 1000


def import_mock_catalog(installation, product_count, dimension_count=3):
    """Import a mock catalog, and return the run of the build that the import triggers."""
    size_flags = ["--products", product_count, "--promotions", product_count // 10, "--dimensions", dimension_count]
    document = installation.run("generatecatalog", *size_flags, "--seed", 1).stdout

    def post_document():
        headers = {"Content-Type": "application/json"}
        installation.api.post("catalogs/import", data=document, headers=headers).raise_for_status()

    print_metric(f"import {product_count:,} products", measure_seconds(post_document), "s")
    return wait_for_build(installation)


def update_product_row(installation, product_code, table, set_clause):
    """Update one row of `table` that belongs to a version of the product, and return the incremental build's run."""
    version_column = "id" if table == "catalog_versions" else "version_id"
    previous_run_id = wait_for_latest_build(installation)["trackingId"]
    installation.query(
        f"""
        UPDATE {table} SET {set_clause} WHERE id = (
            SELECT min(id) FROM {table} WHERE {version_column} IN (
                SELECT version.id FROM catalog_versions version JOIN catalog_products product ON product.id = product_id
                WHERE code = '{product_code}'))
        """
    )

    def get_new_build():
        run = wait_for_latest_build(installation)
        return run if run["trackingId"] != previous_run_id else None

    time.sleep(2)  # Each poll starts a PostgreSQL backend, which would compete for CPU with a build this short.
    run = wait_until(get_new_build, poll_interval_seconds=1)
    assert run["report"]["kind"] == "incremental", run
    return run


def measure_builds(options):
    print("Catalog builds, with one promotion per ten products and 1,000 combinations")
    with Installation() as installation:
        installation.start()
        small_seconds = get_run_seconds(import_mock_catalog(installation, PRODUCT_COUNT // 10))
        print_metric("full build of 500 products", small_seconds, "s")
    with Installation() as installation:
        installation.start()
        with track_peak_memory(installation.find_process("worker")) as peak:
            run = import_mock_catalog(installation, PRODUCT_COUNT)
        assert_fully_cached(run)
        full_seconds = get_run_seconds(run)
        print_target("full build of 5,000 products, s", full_seconds, max_value=60)
        for step in run["steps"]:
            print_metric(f"  {step['title']}: {step['detail']}", step["seconds"], "s")
        print_target("  largest worker process, MB", peak.megabytes, max_value=1024)
        print_target("  as a multiple of 500 products", full_seconds / small_seconds, max_value=15)
        measure_incremental_builds(installation, full_seconds)


def measure_incremental_builds(installation, full_seconds):
    [most_contained_code] = installation.query(MOST_CONTAINED_PRODUCT_SQL)
    random_codes = [f"MOCK1-P{number}" for number in random.Random(1).sample(range(1, 4000), 5)]
    for label, codes in [
        ("the slowest of five random products", random_codes),
        ("the product in the most offers", [most_contained_code]),
    ]:
        runs = [update_product_row(installation, code, "catalog_prices", "amount = amount + 1") for code in codes]
        run = max(runs, key=get_run_seconds)
        print_metric(f"one price of {label} ({run['report']['offers']} offers)", get_run_seconds(run), "s")
        print_target("  as a fraction of the full build", get_run_seconds(run) / full_seconds, max_value=0.05)
    for label, set_clause in [
        ("one version renamed", "name = 'New'"),
        ("one version withdrawn, which reruns every catalog-level job", "status = 'DRAFT'"),
    ]:
        run = update_product_row(installation, most_contained_code, "catalog_versions", set_clause)
        print_metric(label, get_run_seconds(run), "s")


def measure_large_build(options):
    print("A catalog build at ten times the size")
    with Installation() as installation:
        installation.start()
        with track_peak_memory(installation.find_process("worker")) as peak:
            run = import_mock_catalog(installation, 10 * PRODUCT_COUNT)
    assert_fully_cached(run)
    print_metric("full build of 50,000 products", get_run_seconds(run), "s")
    print_metric("  largest worker process", peak.megabytes, "MB")


def measure_many_dimensions(options):
    print("A catalog build with ten dimensions of ten values")
    with Installation() as installation:
        installation.start()
        run = import_mock_catalog(installation, PRODUCT_COUNT, dimension_count=10)
    print_metric(f"full build with {int(run['report']['combinations']):,} combinations", get_run_seconds(run), "s")
    print_metric("  cached combinations", run["report"]["cachedCombinations"])


def build_context_queries():
    """Return a query string for each of the 1,000 contexts."""
    contexts = (
        {code: f"v{digit}" for code, digit in zip(DIMENSION_CODES, f"{number:03}", strict=True)}
        for number in range(1000)
    )
    return [urlencode({"context": json.dumps(context)}) for context in contexts]


def build_list_requests():
    """Return requests for the first three pages in every context, in random order."""
    requests = [
        f"GET /api/v1/{OFFERS_PATH}?{query}&offset={offset}"
        for query in build_context_queries()
        for offset in (0, 20, 40)
    ]
    random.shuffle(requests)
    return requests


def build_detail_requests(installation):
    """Return requests for up to 100 eligible offers in every context, in random order."""
    requests = []
    for query in build_context_queries():
        page = installation.api.get(f"{OFFERS_PATH}?{query}&pagesize=100&offset={random.randrange(3500)}").json()
        requests += [f"GET /api/v1/{OFFERS_PATH}/{offer['code']}?{query}" for offer in page["offers"]]
    random.shuffle(requests)
    return requests


def measure_reads(options):
    print("Catalog reads, with 5,000 products and 1,000 contexts")
    with Installation(OFFERENGINE_DIRECT_KEYS="0") as installation:
        installation.start()
        load_mock_data(installation, CUSTOMER_COUNT)
        import_mock_catalog(installation, PRODUCT_COUNT)
        installation.query("VACUUM ANALYZE")
        measure_rate = functools.partial(run_wrk, installation.url, api_key=installation.key, duration_seconds=3)
        lookup_requests = build_lookup_requests("redis")
        list_requests = build_list_requests()
        catalog_requests = {"lists of 20": list_requests, "details": build_detail_requests(installation)}

        all_requests = {"lookups": lookup_requests, **catalog_requests}
        rates = measure_median_rates(
            {name: functools.partial(measure_rate, requests) for name, requests in all_requests.items()}
        )
        print_metric("Redis offer lookups", rates["lookups"], "/s")
        for name in catalog_requests:
            print_metric(f"cached {name}", rates[name], "/s")
            print_target("  as a fraction of the lookups", rates[name] / rates["lookups"], min_value=1 / 3)
        for name, requests in catalog_requests.items():
            uncached_requests = [f"{request}&store=db" for request in requests]
            print_metric(f"uncached {name}", measure_rate(uncached_requests, connection_count=4), "/s")

        with suspend_process_tree(installation.find_process("worker")):
            installation.query("UPDATE catalog_prices SET amount = amount + 1 WHERE id = 1")
            print_metric("offer lookups while the catalog waits for a build", measure_rate(lookup_requests), "/s")
            with ThreadPoolExecutor() as executor:
                background_load = executor.submit(measure_rate, list_requests, duration_seconds=4)
                print_metric("  and 64 clients request its lists", measure_rate(lookup_requests), "/s")
                background_load.result()
