"""Writers and readers that retry through any fault, and check every response against the acknowledged writes."""

import contextlib
import random
import threading
import time
from dataclasses import dataclass, field

import requests

from tests.support.data import LEDGER_AUDIT_SQL, PAST_DATETIME
from tests.support.installation import HttpClient, upload_and_wait, wait_until

MAX_STALENESS_SECONDS = 5
CUSTOMER_COUNT = 6000
PURCHASE_MERCHANT_ID = 1
EDITED_MERCHANT_ID = 2
LOADED_MERCHANT_IDS = range(101, 121)
PRODUCT_COUNT = 12


@dataclass
class MonotonicRegister:
    """A value that only increases, with the time at which each write was acknowledged."""

    attempted: int = 0
    acknowledged: list = field(default_factory=lambda: [(0, 0)])

    def increment(self):
        self.attempted += 1
        return self.attempted

    def acknowledge(self, value):
        self.acknowledged.append((time.monotonic(), value))

    def get_lower_bound(self, timestamp):
        return max(value for acknowledged_at, value in list(self.acknowledged) if acknowledged_at <= timestamp)


@dataclass(frozen=True)
class StartedLoad:
    value: int
    run_id: str


class TrafficGenerator:
    def __init__(self, installation, urls=None):
        self.installation = installation
        self.urls = urls or [installation.url]
        self.rng = random.Random(0)
        self.offer_edits = MonotonicRegister()
        self.loads = MonotonicRegister()
        self.prices = MonotonicRegister()
        self.purchases = MonotonicRegister()
        self.is_redis_faulty = False
        self.stale_reads_allowed_until = 0
        self.errors = []
        self.paid_transaction_ids = set()
        self.read_count = 0
        self.stop_event = threading.Event()

    def __enter__(self):
        offers = (
            "offerId,merchantId,rewardType,rewardValue,startDate,usesPerCustomer\n"
            f"1,{PURCHASE_MERCHANT_ID},FLAT,1,{PAST_DATETIME},1\n"
            f"2,{EDITED_MERCHANT_ID},FLAT,1,{PAST_DATETIME},1\n"
        )
        upload_and_wait(
            self.installation,
            merchants="merchantId,businessName,mccCode\n"
            + "".join(f"{n},M{n},5814\n" for n in (PURCHASE_MERCHANT_ID, EDITED_MERCHANT_ID, *LOADED_MERCHANT_IDS)),
            customers="customerId\n" + "\n".join(map(str, range(1, CUSTOMER_COUNT))),
            offers=offers,
        )
        self.finish_load(self.start_load())
        self.change_prices()
        loops = [self.edit_offer, self.post_purchase, self.read_offers, self.read_catalog]
        self.threads = [threading.Thread(target=self.run_loop, args=[loop]) for loop in loops]
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *exc_info):
        self.stop_event.set()
        for thread in self.threads:
            thread.join()

    def run_loop(self, step):
        while not self.stop_event.wait(0.03):
            try:
                step()
            except Exception as error:
                self.errors.append(f"{step.__name__}: {error!r}")

    def send(self, method, path, **options):
        """Return a successful response, retrying after a 503, a timeout or a connection error."""
        for _ in range(1200):
            with HttpClient(self.rng.choice(self.urls), self.installation.key) as client:
                try:
                    started_at = time.monotonic()
                    response = client.request(method, path, timeout=20, **options)
                    if response.status_code != 503:
                        assert response.ok, (path, response.status_code, response.text)
                        response.started_at = started_at
                        return response
                except requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError:
                    pass
            time.sleep(0.05)
        raise AssertionError(f"{method} {path} failed on every retry.")

    # Writers

    def edit_offer(self):
        value = self.offer_edits.increment()
        self.send("PATCH", "offers/2", json={"minSpend": value})
        self.offer_edits.acknowledge(value)

    def post_purchase(self):
        """Redeem the single-use offer for the next customer."""
        customer = self.purchases.increment()
        body = {
            "transactionId": f"T{customer}",
            "customerId": customer,
            "merchantId": PURCHASE_MERCHANT_ID,
            "amount": 10,
        }
        assert self.send("POST", "transactions", json=body).json()["totalReward"] == 1
        self.paid_transaction_ids.add(f"T{customer}")
        self.purchases.acknowledge(customer)
        self.stop_event.wait(0.1)

    def start_load(self):
        value = self.loads.increment()
        files = {
            "merchants": f"merchantId,businessName\n{PURCHASE_MERCHANT_ID},Load {value}",
            "customers": f"externalId,name\nload {value},Load {value}",
            "offers": "offerId,merchantId,rewardType,rewardValue,minSpend,startDate\n"
            + "".join(f"{n},{n},FLAT,1,{value},{PAST_DATETIME}\n" for n in LOADED_MERCHANT_IDS),
        }
        uploads = {file_type: (file_type, text) for file_type, text in files.items()}
        return StartedLoad(value, self.send("POST", "ingest/uploads", files=uploads).json()["trackingId"])

    def wait_for_run(self, run_id):
        run = wait_until(
            lambda: (run := self.send("GET", f"runs/{run_id}").json())["finishedAt"] and run, timeout_seconds=60
        )
        assert run["status"] == "SUCCEEDED", run
        return run

    def finish_load(self, load):
        run = self.wait_for_run(load.run_id)
        self.loads.acknowledge(load.value)
        return run

    def change_prices(self):
        """Import new prices. The version is also renamed, so that the build reruns every job."""
        value = self.prices.increment()
        version = {"name": f"Version {value}", "prices": [{"charge": "MONTHLY", "amount": value}]}
        products = [{"code": f"P{n}", "versions": [version]} for n in range(PRODUCT_COUNT)]
        catalog = {"code": "SHOP", "offers": [{"product": product["code"]} for product in products]}
        self.send("POST", "catalogs/import", json={"products": products, "catalogs": [catalog]})
        self.prices.acknowledge(value)

    # Readers

    @contextlib.contextmanager
    def allow_stale_reads(self):
        """Accept stale responses during a Redis fault, and for `MAX_STALENESS_SECONDS` after it."""
        self.is_redis_faulty = True
        try:
            yield
        finally:
            self.stale_reads_allowed_until = time.monotonic() + MAX_STALENESS_SECONDS
            self.is_redis_faulty = False

    def get_lower_bound(self, register, response):
        """Return the minimum value that `response` may contain. Stale reads are allowed only during a Redis fault."""
        is_lenient = self.is_redis_faulty or response.started_at < self.stale_reads_allowed_until
        return register.get_lower_bound(response.started_at - MAX_STALENESS_SECONDS * is_lenient)

    def assert_current(self, register, response, values):
        assert len(set(values)) == 1, f"The response mixes the values {values}."
        assert self.get_lower_bound(register, response) <= values[0] <= register.attempted, (
            values[0],
            register,
            response.headers,
        )
        self.read_count += 1

    def read_offers(self):
        for store in ("redis", "db"):
            response = self.send("GET", f"evaluations/{store}/customers/1/merchants/{EDITED_MERCHANT_ID}")
            self.assert_current(self.offer_edits, response, [response.json()[0]["minSpend"]])
        response = self.send(
            "POST", "evaluations/batch", json={"pairs": [[1, merchant] for merchant in LOADED_MERCHANT_IDS[::2]]}
        )
        self.assert_current(self.loads, response, [offers[0]["minSpend"] for offers in response.json()["results"]])
        last_customer = self.purchases.acknowledged[-1][1]
        for customer in {last_customer, max(1, last_customer - 40), last_customer + 50} - {0}:
            response = self.send("GET", f"evaluations/redis/customers/{customer}/merchants/{PURCHASE_MERCHANT_ID}")
            if response.status_code == 204:
                assert customer <= self.purchases.attempted, f"Customer {customer} lost an unredeemed offer."
            else:
                lower_bound = self.get_lower_bound(self.purchases, response)
                assert customer > lower_bound, f"Customer {customer} still has a redeemed offer."

    def read_catalog(self):
        response = self.send("GET", "catalogs/SHOP/offers")
        assert response.json()["total"] == PRODUCT_COUNT
        self.assert_current(
            self.prices, response, [offer["prices"][0]["amount"] for offer in response.json()["offers"]]
        )

    # Assertions

    def get_request_counts(self):
        return [self.offer_edits.attempted, self.purchases.attempted, self.read_count]

    def assert_recovers(self):
        """Assert that, without intervention, writes are acknowledged and lookups and catalog reads use Redis."""
        initial_counts = self.get_request_counts()

        def has_progressed():
            counts = zip(self.get_request_counts(), initial_counts, strict=True)
            return all(count > initial_count + 1 for count, initial_count in counts)

        wait_until(lambda: self.errors or has_progressed(), timeout_seconds=60)
        for path in (f"evaluations/redis/customers/1/merchants/{EDITED_MERCHANT_ID}", "catalogs/SHOP/offers"):
            wait_until(lambda path=path: self.send("GET", path).headers["X-Served-From"] == "redis", timeout_seconds=60)
        assert self.errors == []

    def assert_ledger_consistent(self):
        """Assert that each acknowledged write was applied exactly once. The writers must have stopped."""
        assert self.errors == []
        assert sorted(self.installation.query("SELECT transaction_id FROM rewards")) == sorted(
            self.paid_transaction_ids
        )
        assert self.installation.query(LEDGER_AUDIT_SQL) == ["0"]
        assert self.installation.query("SELECT count(*) FROM customers WHERE external_id IS NOT NULL") == [
            str(self.loads.attempted)
        ]
        self.installation.run("verify")
