"""Generates the benchmarks' data and requests, and loads data through the API."""

import csv
import json
import random
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import RUN_TIMEOUT_SECONDS

CUSTOMER_COUNT = 100_000
MERCHANT_COUNT = 500
OFFERS_PER_MERCHANT = 3
BATCH_SIZE = 1000


class GeneratedFiles(NamedTuple):
    directory: Path
    seconds: float


class LoadResult(NamedTuple):
    seconds: float
    """From the request until the run has succeeded."""
    report: dict


def generate_files(
    installation, customer_count, offers_per_merchant=OFFERS_PER_MERCHANT, merchant_count=MERCHANT_COUNT, seed=None
):
    """Generate merchants.csv, customers.csv and offers.csv, with a random seed by default."""
    params = {
        "customerCount": customer_count,
        "merchantCount": merchant_count,
        "offersPerMerchant": offers_per_merchant,
        "seed": seed,
    }
    response = installation.api.post("mock-data/generate", params=params)
    response.raise_for_status()
    result = response.json()
    offers_path = installation.data_directory.files / result["files"]["offerFilePath"]
    return GeneratedFiles(offers_path.parent, result["generationTimeMs"] / 1000)


def load_files(installation, directory, record_types=("merchant", "customer", "offer")):
    """Load the CSV file of each of `record_types` from `directory`, and wait until the run has succeeded."""
    paths = {f"{record_type}FilePath": str(directory / f"{record_type}s.csv") for record_type in record_types}
    started_at = time.perf_counter()
    run = installation.api.wait_for_run(installation.api.post("ingest/local-files", json=paths), RUN_TIMEOUT_SECONDS)
    seconds = time.perf_counter() - started_at
    assert run["status"] == "SUCCEEDED", run
    return LoadResult(seconds, run["report"])


def load_mock_data(installation, customer_count, seed=None):
    return load_files(installation, generate_files(installation, customer_count, seed=seed).directory)


def load_purchases(installation, purchases):
    write_csv(installation.data_directory.files / "transactions.csv", purchases)
    return load_files(installation, installation.data_directory.files, ["transaction"])


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def sample_pairs(count, customer_count=CUSTOMER_COUNT):
    return [(random.randint(1, customer_count), random.randint(1, MERCHANT_COUNT)) for _ in range(count)]


def sample_purchases(count, id_prefix, customer_count=CUSTOMER_COUNT, merchant_count=MERCHANT_COUNT):
    first_occurred_at = datetime.now(UTC) - timedelta(days=1)
    return [
        {
            "transactionId": f"{id_prefix}-{index}",
            "customerId": random.randint(1, customer_count),
            "merchantId": random.randint(1, merchant_count),
            "amount": round(random.lognormvariate(3.8, 0.8) + 0.01, 2),
            "occurredAt": (first_occurred_at + timedelta(milliseconds=index)).isoformat(),
        }
        for index in range(count)
    ]


def build_post_requests(path, bodies):
    return [f"POST /api/v1/{path} {json.dumps(body)}" for body in bodies]


def build_lookup_requests(store, customer_count=CUSTOMER_COUNT):
    return [
        f"GET /api/v1/evaluations/{store}/customers/{customer_id}/merchants/{merchant_id}"
        for customer_id, merchant_id in sample_pairs(200_000, customer_count)
    ]


def build_batch_lookup_requests(customer_count=CUSTOMER_COUNT):
    bodies = [{"pairs": sample_pairs(BATCH_SIZE, customer_count)} for _ in range(300)]
    return build_post_requests("evaluations/batch", bodies)
