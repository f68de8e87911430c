"""Benchmarks of every feature's time and peak memory through each interface, at two sizes and with skewed data."""

import functools
import itertools
import statistics

import psutil

from benchmarks.catalog import wait_for_build
from benchmarks.clients import AdminClient, CommandClient, RestApiClient
from benchmarks.harness import measure_seconds, print_target, track_peak_memory
from benchmarks.workloads import FILE_TYPES, Workload, convert_to_xlsx, write_remaining_files
from tests.support.installation import Installation, wait_until

SMALL_WORKLOAD = Workload(product_count=500)
LARGE_WORKLOAD = Workload(
    customer_count=100_000,
    merchant_count=5000,
    audience_count=20,
    assignment_count=100_000,
    assignee_count=100_000,
    transaction_count=100_000,
    product_count=5000,
)
SKEWED_WORKLOADS = {
    "one-merchant": Workload(merchant_count=1, offers_per_merchant=5000),
    "many-offers": Workload(offers_per_merchant=5000, transaction_count=1000),
    "many-merchants": Workload(merchant_count=100_000),
    "many-audiences": Workload(customer_count=100_000, audience_count=200),
    "many-assignments": Workload(offers_per_merchant=15, assignment_count=5000, assignee_count=1),
}
# Each switch between these rules changes the membership of most customers.
AUDIENCE_RULES = itertools.cycle(["age >= 45 and tier != 'gold'", "age < 45 and tier != 'silver'"])
# Names of client methods that are fast enough to repeat.
REPEATED_FEATURES = [
    "send_redis_lookup",
    "send_postgres_lookup",
    "compare_lookup",
    "send_batch_of_100_lookups",
    "list_customer_offers",
    "explain_purchase",
    "post_purchase",
    "post_refund",
    "open_overview",
    "list_offers",
    "search_merchants",
    "open_merchant",
    "open_offer",
    "list_audiences",
    "edit_offer",
]
REPEAT_COUNT = 5
CACHE_TIMEOUT_SECONDS = 600


class FeatureTimer:
    """Prints each measurement, and stores its seconds by (label, interface name)."""

    def __init__(self, installation):
        self.installation = installation
        self.seconds_by_feature = {}

    def measure_call(self, label, interface_name, function, repeat_count=1):
        servers = [self.installation.find_process("supervisor")] if self.installation.process else []
        with track_peak_memory(psutil.Process(), *servers) as peak:
            seconds = statistics.median(measure_seconds(function) for _ in range(repeat_count))
        self.seconds_by_feature[label, interface_name] = seconds
        print(f"  {label:<36}{interface_name:<9}{seconds * 1000:>12,.1f} ms{peak.megabytes:>8,.0f} MB", flush=True)

    def measure_feature(self, client, method_name, *arguments, label_suffix="", repeat_count=1):
        """Measure the method of `client` named `method_name`, unless its interface lacks the feature."""
        if method := getattr(client, method_name, None):
            label = f"{method_name.replace('_', ' ')} {label_suffix}".strip()
            self.measure_call(label, client.interface_name, functools.partial(method, *arguments), repeat_count)


def write_input_files(installation, workload, extensions):
    """Write every file type in each of `extensions`, and return their directory, which `reset` does not delete."""
    directory = RestApiClient(installation).generate_files(workload)
    write_remaining_files(directory, workload)
    if "xlsx" in extensions:
        for file_type in FILE_TYPES:
            convert_to_xlsx(directory / f"{file_type}.csv")
    return directory.rename(installation.temporary_directory / "files")


def measure_loads(timer, client, workload, directory, extensions):
    timer.measure_feature(client, "generate_files", workload)
    for extension in extensions:
        client.installation.run("reset", "--yes")
        for file_type in FILE_TYPES:
            path = directory / f"{file_type}.{extension}"
            if extension == "csv" and file_type in ("customers", "offers"):
                timer.measure_feature(client, "preview_file", file_type, path, label_suffix=path.name)
            timer.measure_feature(client, "load_file", file_type, path, label_suffix=path.name)


def measure_offer_features(timer, client):
    for method_name in REPEATED_FEATURES:
        timer.measure_feature(client, method_name, repeat_count=REPEAT_COUNT)
    timer.measure_feature(client, "run_backtest")
    timer.measure_feature(client, "change_audience", next(AUDIENCE_RULES))
    for file_type in ("customers", "offers", "transactions"):
        timer.measure_feature(client, "export_file", file_type, label_suffix=file_type)
    timer.measure_feature(client, "verify_cache")


def measure_catalog_features(timer, client, workload):
    installation = client.installation
    size_flags = ["--products", workload.product_count, "--promotions", workload.product_count // 10]
    path = installation.temporary_directory / "catalog.json"
    path.write_text(installation.run("generatecatalog", *size_flags).stdout)
    timer.measure_feature(client, "import_catalog", path)
    wait_for_build(installation)
    timer.measure_feature(client, "build_catalog")
    timer.measure_feature(client, "read_catalog", repeat_count=REPEAT_COUNT)
    timer.measure_feature(client, "export_catalog")


def measure_all_features(workload):
    """Return the seconds of every feature, by (label, interface name)."""
    print(f"Every feature, with {workload}")
    extensions = ("xlsx", "csv")
    with Installation() as installation:
        timer = FeatureTimer(installation)
        timer.measure_call("first start", "Command", installation.start)
        directory = write_input_files(installation, workload, extensions)
        for client in (CommandClient(installation), RestApiClient(installation), AdminClient(installation)):
            measure_loads(timer, client, workload, directory, extensions)
            wait_for_cache(installation)
            measure_offer_features(timer, client)
            measure_catalog_features(timer, client, workload)
        timer.measure_call(
            "start a command", "Command", lambda: installation.run("export", "audiences"), repeat_count=3
        )
        installation.stop()
        timer.measure_call("later start", "Command", installation.start)
    return timer.seconds_by_feature


def wait_for_cache(installation):
    def is_served_from_redis():
        return installation.api.get_lookup("redis", 1, 1).headers["X-Served-From"] == "redis"

    wait_until(is_served_from_redis, CACHE_TIMEOUT_SECONDS)


def measure_features(options):
    small_seconds = measure_all_features(SMALL_WORKLOAD)
    large_seconds = measure_all_features(LARGE_WORKLOAD)
    print("The five features whose time grew most with ten times the input")
    ratios = {feature: large_seconds[feature] / small_seconds[feature] for feature in small_seconds}
    for feature in sorted(ratios, key=ratios.get, reverse=True)[:5]:
        print_target(", ".join(feature), ratios[feature], max_value=12)


def measure_skewed_workload(options, workload):
    print(f"Every offer feature, loading through the API, with {workload}")
    with Installation() as installation:
        installation.start()
        timer = FeatureTimer(installation)
        directory = write_input_files(installation, workload, ["csv"])
        measure_loads(timer, RestApiClient(installation), workload, directory, ["csv"])
        wait_for_cache(installation)
        for client in (RestApiClient(installation), AdminClient(installation), CommandClient(installation)):
            measure_offer_features(timer, client)
