"""Benchmarks of purchases, sent singly, in batches and in a file, relative to pgbench on the same database."""

import re
import subprocess

from benchmarks.datasets import (
    BATCH_SIZE,
    CUSTOMER_COUNT,
    MERCHANT_COUNT,
    build_post_requests,
    load_mock_data,
    load_purchases,
    sample_purchases,
)
from benchmarks.harness import DURATION_SECONDS, print_metric, print_target, run_wrk
from benchmarks.offers import measure_lookups
from offerengine.embedded.binaries import find_binary
from tests.support.data import LEDGER_AUDIT_SQL
from tests.support.installation import Installation

# Every purchase at merchant 1 updates this offer's row, so concurrent purchases contend for it.
BUDGETED_OFFER = {
    "merchantId": 1,
    "rewardType": "FLAT",
    "rewardValue": 1,
    "startDate": "2020-01-01",
    "stackable": True,
    "budget": 10**9,
    "usesPerCustomer": None,
}


def run_pgbench(installation):
    """Return pgbench's transactions per second, with 8 clients at scale 10."""
    command = [find_binary("pgbench"), "-h", installation.data_directory.store_sockets, "-U", "offerengine"]
    subprocess.run([*command, "-i", "-s", "10", "postgres"], capture_output=True, check=True)
    result = subprocess.run([*command, "-c", "8", "-T", "8", "postgres"], capture_output=True, text=True, check=True)
    return float(re.search(r"tps = ([\d.]+)", result.stdout)[1])


def measure_post_rate(installation, path, bodies, connection_count, duration_seconds=DURATION_SECONDS):
    """Return the requests per second. `bodies` must not run out, because a duplicate is faster than a new purchase."""
    requests = build_post_requests(path, bodies)
    rate = run_wrk(installation.url, requests, installation.key, connection_count, duration_seconds)
    assert rate * duration_seconds < len(bodies), f"wrk sent all {len(bodies):,} bodies, and repeated some"
    return rate


def measure_purchases(options):
    print("Purchases, with 100,000 customers and 1,500 offers")
    with Installation() as installation:
        installation.start()
        load_mock_data(installation, CUSTOMER_COUNT)
        installation.query("VACUUM ANALYZE")
        pgbench_rate = run_pgbench(installation)
        print_metric("pgbench -c 8, scale 10", pgbench_rate, "/s")

        installation.api.post("offers", json=BUDGETED_OFFER).raise_for_status()
        for label, merchant_count in [
            ("single purchases, 8 clients", MERCHANT_COUNT),
            ("single purchases of one budgeted offer", 1),
        ]:
            purchases = sample_purchases(40_000, label, merchant_count=merchant_count)
            rate = measure_post_rate(installation, "transactions", purchases, connection_count=8)
            print_metric(label, rate, "/s")
            print_target("  as a fraction of pgbench", rate / pgbench_rate, min_value=0.1)

        batches = [{"transactions": sample_purchases(BATCH_SIZE, f"batch {index}")} for index in range(250)]
        rate = BATCH_SIZE * measure_post_rate(installation, "transactions/batch", batches, connection_count=4)
        print_metric("purchases in batches of 1,000, 4 clients", rate, "/s")
        print_target("  as a multiple of pgbench", rate / pgbench_rate, min_value=2)

        rate = 200_000 / load_purchases(installation, sample_purchases(200_000, "file")).seconds
        print_metric("purchases in a file of 200,000", rate, "/s")
        print_target("  as a multiple of pgbench", rate / pgbench_rate, min_value=2)

        assert installation.query(LEDGER_AUDIT_SQL) == ["0"]
        [purchase_count] = installation.query("SELECT count(*) FROM transactions")
        [reward_count] = installation.query("SELECT count(*) FROM rewards")
        print_metric("rewards per purchase", int(reward_count) / int(purchase_count))


def add_audiences_and_rewards(installation):
    rules = ["tier in ('gold', 'platinum')", "age < 30", "region = 'west'", "memberSince < '2020-01-01'"]
    for index, rule in enumerate(rules):
        installation.api.post("audiences", json={"name": f"Audience {index}", "rule": rule}).raise_for_status()
    installation.query("UPDATE offers SET audience_id = 1 + offer_id / 3 % 4 WHERE offer_id % 3 = 0")
    load_purchases(installation, sample_purchases(100_000, "file"))


def measure_lookups_with_rewards(options):
    print("With four audiences on a third of the offers, and 100,000 purchases:")
    measure_lookups(options, prepare_data=add_audiences_and_rewards)
