"""Benchmarks of generating files, loading them and looking up offers, with 500 merchants."""

import contextlib
import functools
import os

from benchmarks.baseline import open_baseline, write_baseline_files
from benchmarks.datasets import (
    BATCH_SIZE,
    CUSTOMER_COUNT,
    OFFERS_PER_MERCHANT,
    build_batch_lookup_requests,
    build_lookup_requests,
    generate_files,
    load_files,
)
from benchmarks.harness import (
    DURATION_SECONDS,
    get_child_cpu_seconds,
    get_cpu_seconds,
    measure_median_rates,
    print_metric,
    print_target,
    run_wrk,
    track_peak_memory,
)
from benchmarks.noop_server import run_noop_server
from tests.support.installation import Installation


def measure_loading(options):
    print("Loading, with 500 merchants and 1,500 offers")
    baseline_seconds = measure_load_with_all_direct_keys(options.baseline)
    small_seconds = measure_load(100_000, baseline_seconds)
    large_seconds = measure_load(1_000_000)
    print_target("1,000,000 customers, as a multiple of 100,000", large_seconds / small_seconds, max_value=12)


def measure_load_with_all_direct_keys(baseline_program):
    """Load 2,000 customers, and return the baseline's seconds for the same files, or None without a baseline."""
    baseline_seconds = None
    with Installation(OFFERENGINE_DIRECT_KEYS="all") as installation:
        installation.start()
        directory = installation.data_directory.files / "baseline"
        write_baseline_files(generate_files(installation, 2000).directory, directory)
        installation.run("reset", "--yes")
        with open_baseline(baseline_program) as baseline:
            if baseline:
                baseline_seconds = baseline.load_files(directory)
                print_metric("baseline: load 2,000 customers", baseline_seconds, "s")
        result = load_files(installation, directory)
    assert result.report["directKeys"]["customers"] == 2000
    print_metric("load 2,000 customers with all 1,000,000 direct keys", result.seconds, "s")
    if baseline_seconds:
        print_target("  speedup over the baseline", baseline_seconds / result.seconds, min_value=4)
    return baseline_seconds


def measure_load(customer_count, baseline_seconds=None):
    """Generate files, load them twice, and return the seconds of the first load."""
    with Installation() as installation:
        installation.start()
        with track_peak_memory(installation.find_process("web"), installation.find_process("worker")) as peak:
            files = generate_files(installation, customer_count)
            print_metric(f"generate {customer_count:,} customers", files.seconds, "s")
            seconds = load_files(installation, files.directory).seconds
            print_metric(f"load {customer_count:,} customers", seconds, "s")
            print_target("  generating, as a fraction of loading", files.seconds / seconds, max_value=1)
            if baseline_seconds:
                fraction = seconds / baseline_seconds
                print_target("  as a fraction of the baseline's time for 2,000", fraction, max_value=0.25)
            print_metric("  load the same files again", load_files(installation, files.directory).seconds, "s")
            print_target("  largest web or worker process, MB", peak.megabytes, max_value=300)
    return seconds


def measure_lookups(options, offers_per_merchant=OFFERS_PER_MERCHANT, prepare_data=None):
    print(f"Lookups, with 100,000 customers and {offers_per_merchant} offers per merchant")
    with Installation() as installation, open_baseline(options.baseline) as baseline, contextlib.ExitStack() as stack:
        installation.start()
        files = generate_files(installation, CUSTOMER_COUNT, offers_per_merchant)
        load_files(installation, files.directory)
        if prepare_data:
            prepare_data(installation)
        installation.query("VACUUM ANALYZE")
        if baseline:
            # The baseline stores a row per customer and offer, so it is limited to 3,000,000 rows.
            baseline_customer_count = 6000 // offers_per_merchant
            load_baseline(
                baseline, files.directory, installation.data_directory.files / "baseline", baseline_customer_count
            )
            baseline_url = stack.enter_context(baseline.run_server())

        baseline_rates = {}
        for store in ("redis", "db"):
            requests = build_lookup_requests(store)
            measurements = {"offerengine": functools.partial(run_wrk, installation.url, requests, installation.key)}
            if baseline:
                requests = build_lookup_requests(store, baseline_customer_count)
                measurements["baseline"] = functools.partial(run_wrk, baseline_url, requests, installation.key)
            rates = measure_median_rates(measurements)
            print_metric(f"{store} lookups", rates["offerengine"], "/s")
            if baseline:
                baseline_rates[store] = rates["baseline"]
                print_metric(f"baseline: {store} lookups", rates["baseline"], "/s")
                print_target("  speedup over the baseline", rates["offerengine"] / rates["baseline"], min_value=1)

        measure_server_overhead(installation, baseline_rates.get("redis"))
        assert installation.api.get_lookup("redis", 1, 1).headers["X-Served-From"] == "redis"
        batch_rate = BATCH_SIZE * run_wrk(
            installation.url, build_batch_lookup_requests(), installation.key, connection_count=8
        )
        print_metric("lookups in batches of 1,000", batch_rate, "/s")
        if baseline:
            speedup = batch_rate / baseline_rates["redis"]
            print_target("  as a multiple of the baseline's Redis lookups", speedup, min_value=5)


def load_baseline(baseline, source_directory, directory, customer_count):
    """Load the generated files into `baseline`, with only the first `customer_count` customers."""
    write_baseline_files(source_directory, directory)
    customers_path = directory / "customers.csv"
    lines = customers_path.read_text().splitlines(keepends=True)
    customers_path.write_text("".join(lines[: customer_count + 1]))
    baseline.load_files(directory)


def measure_server_overhead(installation, baseline_rate):
    """Compare the CPU time of a Redis lookup with that of a no-op handler on the same web server."""
    requests = build_lookup_requests("redis")
    print("  CPU time per Redis lookup")
    processes = {name: installation.find_process(name) for name in ("web", "redis")}
    measure_cpu_per_request(installation.url, requests, installation.key, processes)

    print("  CPU time per request to a no-op handler")
    with run_noop_server() as (url, process):
        run_wrk(url, requests, duration_seconds=1)  # Warm up.
        rate = measure_cpu_per_request(url, requests, installation.key, {"web": process})
    print_metric("no-op responses", rate, "/s")
    if baseline_rate:
        print_metric("  as a multiple of the baseline's Redis lookups", rate / baseline_rate)


def measure_cpu_per_request(url, requests, api_key, processes):
    """Print the CPU time per request of each of `processes` and of wrk, and return the requests per second."""

    def get_cpu_seconds_by_name():
        return {name: get_cpu_seconds(process) for name, process in processes.items()} | {
            "wrk": get_child_cpu_seconds()
        }

    initial_seconds = get_cpu_seconds_by_name()
    rate = run_wrk(url, requests, api_key)
    used_seconds = {name: seconds - initial_seconds[name] for name, seconds in get_cpu_seconds_by_name().items()}
    used_seconds["idle and other"] = os.cpu_count() * DURATION_SECONDS - sum(used_seconds.values())
    for name, seconds in used_seconds.items():
        print_metric(f"  {name}", seconds / DURATION_SECONDS / rate * 1e6, "µs")
    return rate
