"""Measures a steady stream of payments and reads beside the largest work that an analyst can start."""

import contextlib
import csv
import itertools
import random
import re
import statistics
import threading
import time
import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from benchmarks import datasets
from benchmarks.harness import measure_seconds, print_metric, print_target, track_peak_memory
from tests.support.installation import HttpClient, Installation, create_admin_session, wait_until

ROW_COUNT = 1_000_000
UNMATCHED_FRACTION = 0.1
REFUND_FRACTION = 0.03
# The stream's customers also have a tenth of the file's transactions, so that the two contend for the same rows.
STREAM_CUSTOMER_COUNT = 10_000
REQUEST_INTERVAL_SECONDS = 0.05
RUN_TIMEOUT_SECONDS = 3600
MAX_DELAY_SECONDS = 1


class RequestStream:
    """Sends payments from two clients and reads from a third, and records each response's time and status."""

    def __init__(self, installation, customer_count):
        self.installation = installation
        self.customer_count = min(customer_count, STREAM_CUSTOMER_COUNT)
        self.admin_session = create_admin_session(installation)
        self.seconds_by_name = defaultdict(list)
        self.failures = []
        self.stop_event = threading.Event()

    def send(self, name, client, method, path, **options):
        started_at = time.perf_counter()
        response = client.request(method, path, **options)
        self.seconds_by_name[name].append(time.perf_counter() - started_at)
        if not response.ok:
            self.failures.append(f"{name}: {response.status_code} {response.text[:200]}")
        self.stop_event.wait(REQUEST_INTERVAL_SECONDS)

    def send_payments(self):
        client = HttpClient(self.installation.url, self.installation.key)
        while not self.stop_event.is_set():
            purchase = {
                "transactionId": str(uuid.uuid4()),
                "customerId": random.randint(1, self.customer_count),
                "merchantId": random.randint(1, datasets.MERCHANT_COUNT),
                "amount": 200,
            }
            self.send("payments", client, "POST", "transactions", json=purchase)
            refund_path = f"transactions/{purchase['transactionId']}/refunds"
            self.send("payments", client, "POST", refund_path, json={"refundId": str(uuid.uuid4()), "amount": 50})
            credit = purchase | {"transactionId": str(uuid.uuid4()), "amount": -150}
            self.send("payments", client, "POST", "transactions", json=credit)

    def send_reads(self):
        client = HttpClient(self.installation.url, self.installation.key)
        for index in itertools.count():
            if self.stop_event.is_set():
                return
            self.send("reads", client, "GET", "evaluations/redis/customers/1/merchants/1")
            self.send("reads", client, "GET", f"{self.installation.url}/healthz")
            if index % 20 == 0:
                self.send("reads", self.admin_session, "GET", f"{self.installation.url}/admin/offers/offer/")

    @contextlib.contextmanager
    def measure(self, label):
        self.seconds_by_name.clear()
        self.failures.clear()
        self.stop_event.clear()
        targets = (self.send_payments, self.send_payments, self.send_reads)
        threads = [threading.Thread(target=target) for target in targets]
        for thread in threads:
            thread.start()
        started_at = time.perf_counter()
        try:
            with track_peak_memory(self.installation.find_process("worker")) as peak_memory:
                yield
                seconds = time.perf_counter() - started_at
                time.sleep(2)  # Publishing continues in the background.
        finally:
            self.stop_event.set()
            for thread in threads:
                thread.join()
        payment_seconds = self.seconds_by_name["payments"]
        print_metric(label, seconds, "s")
        print_metric("  worker memory", peak_memory.megabytes, "MB")
        print_metric(f"  median of {len(payment_seconds):,} payments", 1000 * statistics.median(payment_seconds), "ms")
        print_target("  slowest payment, s", max(payment_seconds), max_value=MAX_DELAY_SECONDS)
        print_metric("  slowest lookup, health check or admin page", max(self.seconds_by_name["reads"]), "s")
        print_target("  failed requests", len(self.failures), max_value=0)
        for failure in self.failures[:3]:
            print(f"      {failure}")


def write_transactions_file(path, row_count, customer_count):
    """Write purchases and some refunds. A fraction of the purchases have descriptors that match no merchant yet."""
    first_occurred_at = datetime.now(UTC) - timedelta(days=1)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["transactionId", "customerId", "merchantId", "businessName", "amount", "occurredAt", "refundOf"]
        )
        refundable_ids = []
        for index in range(row_count):
            occurred_at = (first_occurred_at + timedelta(milliseconds=index)).isoformat()
            transaction_id = f"{path.stem}-{index}"
            if refundable_ids and random.random() < REFUND_FRACTION:
                writer.writerow([transaction_id, "", "", "", -1, occurred_at, refundable_ids.pop(0)])
                continue
            customer_id = random.randint(
                1, min(customer_count, STREAM_CUSTOMER_COUNT) if index % 10 == 0 else customer_count
            )
            merchant_id = random.randint(1, datasets.MERCHANT_COUNT)
            is_unmatched = random.random() < UNMATCHED_FRACTION
            merchant = ["", f"SQ *STORE {merchant_id}"] if is_unmatched else [merchant_id, ""]
            amount = round(random.lognormvariate(3.8, 0.8) + 1, 2)
            writer.writerow([transaction_id, customer_id, *merchant, amount, occurred_at, ""])
            if index % 20 == 0:
                refundable_ids.append(transaction_id)


def run_load(installation, record_type, path, **options):
    accepted = installation.api.post("ingest/local-files", json={f"{record_type}FilePath": str(path), **options})
    run = installation.api.wait_for_run(accepted, RUN_TIMEOUT_SECONDS)
    assert run["status"] == "SUCCEEDED", run


def submit_admin_form(stream, path, **fields):
    response = stream.admin_session.post(f"{stream.installation.url}/admin/{path}", data=fields)
    response.raise_for_status()
    return response


def run_match_again(stream):
    installation = stream.installation
    run_id = re.search(r"/runs/run/([\w-]+)/", submit_admin_form(stream, "unmatched/").url)[1]
    while not (run := installation.api.get(f"runs/{run_id}").json())["finishedAt"]:
        time.sleep(0.5)
    assert run["status"] == "SUCCEEDED", run


def measure_contention(options):
    row_count = ROW_COUNT // 100 if options.smoke else ROW_COUNT
    print(f"Payments beside an analyst's work, with {row_count:,} customers and 1,500 offers")
    with Installation() as installation:
        installation.start()
        directory = installation.data_directory.files
        datasets.load_mock_data(installation, row_count)
        installation.query("UPDATE offers SET budget = 1e9 WHERE offer_id % 3 = 0")
        installation.api.post("audiences", json={"name": "Young", "rule": "age < 30"}).raise_for_status()
        installation.query("VACUUM ANALYZE")
        write_transactions_file(directory / "small.csv", row_count // 10, row_count)
        write_transactions_file(directory / "large.csv", row_count, row_count)
        (directory / "customers.csv").write_text(
            "customerId,tier\n" + "".join(f"{id_},tier {id_ % 7}\n" for id_ in range(1, row_count + 1))
        )
        (directory / "aliases.csv").write_text(
            "merchantId,alias\n" + "".join(f"{id_},SQ *STORE {id_}\n" for id_ in range(1, datasets.MERCHANT_COUNT + 1))
        )
        stream = RequestStream(installation, row_count)

        with stream.measure(f"preview {row_count // 10:,} transactions"):
            run_load(installation, "transaction", directory / "small.csv", dryRun=True)
        with stream.measure(f"preview {row_count:,} transactions"):
            run_load(installation, "transaction", directory / "large.csv", dryRun=True)
        with stream.measure(f"load {row_count:,} transactions"):
            run_load(installation, "transaction", directory / "large.csv")
        with stream.measure(f"update {row_count:,} customers"):
            run_load(installation, "customer", directory / "customers.csv")
        with stream.measure("change a rule"):
            installation.api.patch("audiences/1", json={"rule": "age >= 30"}).raise_for_status()
        run_load(installation, "alias", directory / "aliases.csv")
        with stream.measure(f"match about {int(row_count * UNMATCHED_FRACTION):,} transactions again"):
            run_match_again(stream)
        with stream.measure("pause all offers"):
            submit_admin_form(stream, "offers/offer/", action="pause", select_across=1, _selected_action=1, index=0)
        assert installation.query("SELECT DISTINCT status FROM offers") == ["PAUSED"]
        print_metric("verify", measure_seconds(installation.run, "verify"), "s")


def measure_small_previews(options):
    """Compare previews of one row, with few and with many stored customers."""
    rows = {
        "customer": "customerId,tier\n7,diamond\n",
        "offer": "offerId,status\n7,PAUSED\n",
        "assignment": "customerId,offerId\n7,7\n",
        "transaction": "transactionId,customerId,merchantId,amount,occurredAt\nT,7,7,100,2026-01-01\n",
    }
    customer_counts = (1000, ROW_COUNT // 100 if options.smoke else ROW_COUNT)
    print(f"Previews of one row, with {customer_counts[0]:,} and {customer_counts[1]:,} customers")
    seconds = {}
    for customer_count in customer_counts:
        with Installation() as installation:
            installation.start()
            datasets.load_mock_data(installation, customer_count)
            installation.api.post("audiences", json={"name": "Young", "rule": "age < 30"}).raise_for_status()
            installation.query("VACUUM ANALYZE")
            wait_until_idle(installation)
            for record_type, text in rows.items():
                path = installation.data_directory.files / "row.csv"
                path.write_text(text)
                seconds[record_type, customer_count] = statistics.median(
                    measure_seconds(lambda: run_load(installation, record_type, path, dryRun=True))  # noqa: B023
                    for _ in range(5)
                )
    for record_type in rows:
        few, many = (seconds[record_type, customer_count] for customer_count in customer_counts)
        print_target(f"{record_type}s: {1000 * few:.0f} ms and {1000 * many:.0f} ms; ratio", many / few, max_value=1.5)


def wait_until_idle(installation):
    wait_until(lambda: installation.query("SELECT FROM cache_marks UNION ALL SELECT FROM cache_changes") == [], 300)
