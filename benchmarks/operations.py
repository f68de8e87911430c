"""Benchmarks for operators: latency while a store is stopped or suspended, and the storage that data uses."""

import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.datasets import CUSTOMER_COUNT, load_mock_data, load_purchases, sample_pairs, sample_purchases
from benchmarks.harness import BYTES_PER_MEGABYTE, measure_seconds, print_metric, print_target
from tests.support.installation import HttpClient, Installation, suspend_process_tree, wait_for_redis, wait_until

PURCHASE = {"transactionId": "T", "customerId": 1, "merchantId": 1, "amount": 1}
REQUEST_SENDERS = {
    "Redis lookup": lambda client: client.get_lookup("redis", 1, 1),
    "db lookup": lambda client: client.get_lookup("db", 1, 1),
    "purchase": lambda client: client.post("transactions", json=PURCHASE),
    "list of offers": lambda client: client.get("offers"),
}


def measure_p99_ms(installation, store):
    def send_lookup(customer_id, merchant_id):
        installation.api.get_lookup(store, customer_id, merchant_id).raise_for_status()

    latencies = [measure_seconds(send_lookup, *pair) for pair in sample_pairs(2000)]
    return 1000 * statistics.quantiles(latencies, n=100)[-1]


def measure_outage(options):
    print("One client's lookups while Redis is suspended")
    with Installation() as installation:
        installation.start()
        load_mock_data(installation, CUSTOMER_COUNT)
        normal_p99_ms = measure_p99_ms(installation, "db")
        print_metric("p99 of db lookups, with Redis running", normal_p99_ms, "ms")
        with suspend_process_tree(installation.find_process("redis")):
            first_seconds = measure_seconds(installation.api.get_lookup, "redis", 1, 1)
            print_metric("the first Redis lookup", 1000 * first_seconds, "ms")
            time.sleep(0.75)
            outage_p99_ms = measure_p99_ms(installation, "redis")
            print_metric("p99 of Redis lookups after the first second", outage_p99_ms, "ms")
        print_target("  as a multiple of the p99 of db lookups", outage_p99_ms / normal_p99_ms, max_value=5)
        measure_postgres_outage(installation, "stopped", installation.stop_service_temporarily("postgres"))
        measure_postgres_outage(installation, "suspended", suspend_process_tree(installation.find_process("postgres")))


def measure_postgres_outage(installation, state, outage):
    """Print the time until each type of request returns 503, inside the context manager `outage`."""

    def measure_ms_until_503(send_request):
        client = HttpClient(installation.url, installation.key, timeout_seconds=60)
        started_at = time.perf_counter()
        while (response := send_request(client)).status_code != 503:
            response.raise_for_status()
            time.sleep(0.01)
        return 1000 * (time.perf_counter() - started_at)

    print(f"Time until a client receives 503 while PostgreSQL is {state}")
    senders = REQUEST_SENDERS.values()
    wait_until(lambda: all(send_request(installation.api).ok for send_request in senders))
    wait_for_redis(installation)
    with outage, ThreadPoolExecutor(len(senders)) as executor:
        for name, elapsed_ms in zip(REQUEST_SENDERS, executor.map(measure_ms_until_503, senders), strict=True):
            print_metric(f"{name}, from the start of the outage", elapsed_ms, "ms")
        print_metric("the slowest of them, when repeated", max(executor.map(measure_ms_until_503, senders)), "ms")


def measure_storage(installation):
    """Return the megabytes in use, by store."""
    [postgres_bytes] = installation.query("SELECT pg_database_size(current_database())")
    redis_bytes = re.search(r"used_memory:(\d+)", installation.run("redis-cli", "INFO", "memory").stdout)[1]
    return {"PostgreSQL": int(postgres_bytes) / BYTES_PER_MEGABYTE, "Redis": int(redis_bytes) / BYTES_PER_MEGABYTE}


def measure_sizes(options):
    print("Storage per additional 100,000 rows")
    with Installation(OFFERENGINE_DIRECT_KEYS="0") as installation:
        installation.start()
        load_mock_data(installation, 1000)
        for row_type, load_rows in [
            ("customers", lambda: load_mock_data(installation, CUSTOMER_COUNT)),
            ("purchases", lambda: load_purchases(installation, sample_purchases(100_000, "file"))),
        ]:
            initial_megabytes = measure_storage(installation)
            load_rows()
            for store, megabytes in measure_storage(installation).items():
                print_metric(f"{row_type} in {store}", megabytes - initial_megabytes[store], "MB")
