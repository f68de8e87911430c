"""Compares this checkout with another in the same run.

Each checkout runs its own installation from its own virtual environment, and is driven only by command, HTTP and SQL.
Both get the same data and the same requests. They alternate round by round, so that a temporary slowdown of the machine
affects both.
"""

import contextlib
import itertools
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from benchmarks import datasets
from benchmarks.harness import format_number, measure_seconds, run_wrk
from benchmarks.rewards import measure_post_rate
from tests.support.installation import HttpClient, Installation, wait_for_redis

MOCK_DATA_SEED = 1
# More than any checkout can process, so that wrk never repeats a purchase.
MAX_PURCHASES_PER_SECOND = 5000


@dataclass(frozen=True)
class ComparisonScale:
    customer_count: int
    round_count: int
    round_seconds: int
    load_round_count: int
    purchase_batch_count: int
    file_purchase_count: int


FULL_SCALE = ComparisonScale(
    customer_count=datasets.CUSTOMER_COUNT,
    round_count=4,
    round_seconds=2,
    load_round_count=4,
    purchase_batch_count=8,
    file_purchase_count=10_000,
)
SMOKE_SCALE = ComparisonScale(
    customer_count=100,
    round_count=1,
    round_seconds=1,
    load_round_count=1,
    purchase_batch_count=1,
    file_purchase_count=100,
)


def get_python_path(checkout_directory):
    return checkout_directory / ".venv" / "bin" / "python"


class CheckoutComparison:
    def __init__(self, this_installation, other_installation, scale):
        self.this_installation = this_installation
        self.other_installation = other_installation
        self.installations = [this_installation, other_installation]
        self.scale = scale

    def compare_metric(self, label, unit, round_count, measure):
        """Call `measure(installation, round_index)` for both installations in each round, and print the results.

        The output has both medians, their ratio, and the lowest and highest ratio within one round.
        """
        values = {installation: [] for installation in self.installations}
        for round_index in range(round_count):
            for installation in reversed(self.installations) if round_index % 2 else self.installations:
                values[installation].append(measure(installation, round_index))
        this_values = values[self.this_installation]
        other_values = values[self.other_installation]
        this_median = statistics.median(this_values)
        other_median = statistics.median(other_values)
        ratios = [this_value / other_value for this_value, other_value in zip(this_values, other_values, strict=True)]
        print_row(
            f"{label}, {unit}",
            format_number(this_median),
            format_number(other_median),
            f"{this_median / other_median:.2f}",
            f"{min(ratios):.2f} to {max(ratios):.2f}",
        )

    def generate_files(self, installation):
        return datasets.generate_files(installation, self.scale.customer_count, seed=MOCK_DATA_SEED)

    def reload_mock_data(self):
        for installation in self.installations:
            installation.run("reset", "--yes")
            datasets.load_files(installation, self.generate_files(installation).directory)
            installation.query("VACUUM ANALYZE")
            wait_for_redis(installation)

    def compare_lookup_rate(self, label, requests, connection_count, lookups_per_request=1):
        def measure_rate(installation, round_index):
            rate = run_wrk(installation.url, requests, installation.key, connection_count, self.scale.round_seconds)
            return lookups_per_request * rate

        for installation in self.installations:
            run_wrk(installation.url, requests, installation.key, connection_count, duration_seconds=1)  # Warm up.
        self.compare_metric(label, "/s", self.scale.round_count, measure_rate)

    def compare_lookups(self):
        self.reload_mock_data()
        for store in ("redis", "db"):
            requests = datasets.build_lookup_requests(store, self.scale.customer_count)
            self.compare_lookup_rate(f"{store} lookups", requests, connection_count=64)
        requests = datasets.build_batch_lookup_requests(self.scale.customer_count)
        self.compare_lookup_rate(
            "lookups in batches of 1,000", requests, connection_count=8, lookups_per_request=datasets.BATCH_SIZE
        )

    def compare_loading(self):
        def measure_generation(installation, round_index):
            return self.generate_files(installation).seconds

        def measure_load(installation, round_index):
            installation.run("reset", "--yes")
            return datasets.load_files(installation, self.generate_files(installation).directory).seconds

        customers = f"{self.scale.customer_count:,} customers"
        self.compare_metric(f"load {customers}", "s", self.scale.load_round_count, measure_load)
        self.compare_metric(f"generate {customers}", "s", self.scale.load_round_count, measure_generation)

    def compare_purchases(self):
        scale = self.scale

        def sample_rounds(purchase_count, id_prefix):
            return [
                datasets.sample_purchases(purchase_count, f"{id_prefix}-{round_index}", scale.customer_count)
                for round_index in range(scale.round_count)
            ]

        single_rounds = sample_rounds(MAX_PURCHASES_PER_SECOND * scale.round_seconds, "single")
        batch_rounds = sample_rounds(scale.purchase_batch_count * datasets.BATCH_SIZE, "batch")
        file_rounds = sample_rounds(scale.file_purchase_count, "file")

        def measure_single_rate(installation, round_index):
            purchases = single_rounds[round_index]
            return measure_post_rate(
                installation, "transactions", purchases, connection_count=8, duration_seconds=scale.round_seconds
            )

        def measure_batch_rate(installation, round_index):
            purchases = batch_rounds[round_index]
            return len(purchases) / measure_seconds(post_purchase_batches, installation, purchases)

        def measure_file_rate(installation, round_index):
            purchases = file_rounds[round_index]
            return len(purchases) / datasets.load_purchases(installation, purchases).seconds

        self.reload_mock_data()
        self.compare_metric("single purchases", "/s", scale.round_count, measure_single_rate)
        self.compare_metric("purchases in batches of 1,000", "/s", scale.round_count, measure_batch_rate)
        self.compare_metric("purchases in a file", "/s", scale.round_count, measure_file_rate)
        for installation in self.installations:
            installation.run("verify")


COMPARISONS = {
    "lookups": CheckoutComparison.compare_lookups,
    "loading": CheckoutComparison.compare_loading,
    "purchases": CheckoutComparison.compare_purchases,
}


def post_purchase_batches(installation, purchases):
    """Post `purchases` in batches from four clients. A short wrk round would complete too few batches to count."""

    def post_batch(batch):
        with HttpClient(installation.url, installation.key) as client:
            client.post("transactions/batch", json={"transactions": batch}).raise_for_status()

    with ThreadPoolExecutor(4) as executor:
        list(executor.map(post_batch, itertools.batched(purchases, datasets.BATCH_SIZE, strict=False)))


def print_row(label, this_value, other_value, ratio, ratio_range):
    print(f"  {label:<40}{this_value:>12}{other_value:>12}{ratio:>12}{ratio_range:>16}", flush=True)


def compare_checkouts(names, other_directory, scale):
    """Run the `COMPARISONS` in `names` against the checkout in `other_directory`."""
    other_command = [get_python_path(other_directory), "-m", "offerengine"]
    with contextlib.ExitStack() as stack:
        this_installation = stack.enter_context(Installation())
        other_installation = stack.enter_context(Installation(command=other_command, cwd=other_directory))
        this_installation.start()
        other_installation.start()
        comparison = CheckoutComparison(this_installation, other_installation, scale)
        print(f"This checkout against {other_directory}. A higher rate (/s) and a lower time (s) are better.")
        print_row("", "This", "Other", "This/other", "Per round")
        for name in names:
            COMPARISONS[name](comparison)
