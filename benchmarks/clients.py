"""One client per interface, with one method per feature. A client lacks the features that its interface lacks."""

import random
import re
import uuid
from datetime import UTC, datetime, timedelta

from benchmarks import datasets
from tests.support.installation import create_admin_session, wait_until

CATALOG_CODE = "MOCK1"
RUN_TIMEOUT_SECONDS = 1800


class InterfaceClient:
    def __init__(self, installation):
        self.installation = installation

    def get_audience_id(self):
        """Return the id of the first audience, which is not always 1 because a preview consumes ids."""
        return self.installation.api.get("audiences?name=Audience 0").json()["results"][0]["audienceId"]

    def wait_for_run(self, run_id):
        def get_finished_run():
            run = self.installation.api.get(f"runs/{run_id}").json()
            return run if run["finishedAt"] else None

        run = wait_until(get_finished_run, RUN_TIMEOUT_SECONDS)
        assert run["status"] == "SUCCEEDED", run
        return run


def require_success(response):
    assert response.ok, f"{response.url}: {response.status_code} {response.text[:500]}"
    return response


class CommandClient(InterfaceClient):
    interface_name = "Command"

    def generate_files(self, workload):
        sizes = ["--customers", workload.customer_count, "--merchants", workload.merchant_count]
        self.installation.run("generate", *sizes, "--offers-per-merchant", workload.offers_per_merchant)

    def preview_file(self, file_type, path):
        self.installation.run("load", f"--{file_type}", path, "--dry-run")

    def load_file(self, file_type, path):
        self.installation.run("load", f"--{file_type}", path)

    def export_file(self, file_type):
        self.installation.run("export", file_type)

    def verify_cache(self):
        self.installation.run("verify")

    def import_catalog(self, path):
        self.installation.run("catalog", "import", path)

    def build_catalog(self):
        self.installation.run("catalog", "build", CATALOG_CODE)

    def export_catalog(self):
        self.installation.run("catalog", "export")


class RestApiClient(InterfaceClient):
    interface_name = "API"

    def send_request(self, method, path, **options):
        response = require_success(self.installation.api.request(method, path, **options))
        return self.wait_for_run(response.json()["trackingId"]) if response.status_code == 202 else response

    def generate_files(self, workload):
        """Return the directory of the generated files."""
        files = datasets.generate_files(
            self.installation, workload.customer_count, workload.offers_per_merchant, workload.merchant_count
        )
        return files.directory

    def preview_file(self, file_type, path):
        self.send_request(
            "POST", "ingest/uploads", files={file_type: (path.name, path.read_bytes())}, data={"dryRun": "true"}
        )

    def load_file(self, file_type, path):
        self.send_request("POST", "ingest/uploads", files={file_type: (path.name, path.read_bytes())})

    def send_redis_lookup(self):
        require_success(self.installation.api.get_lookup("redis", 1, 1))

    def send_postgres_lookup(self):
        require_success(self.installation.api.get_lookup("db", 1, 1))

    def send_batch_of_100_lookups(self):
        self.send_request(
            "POST", "evaluations/batch", json={"pairs": [[customer_id, 1] for customer_id in range(1, 101)]}
        )

    def list_customer_offers(self):
        self.send_request("GET", "customers/1/offers")

    def list_offers(self):
        self.send_request("GET", "offers")

    def search_merchants(self):
        self.send_request("GET", "merchants?search=market")

    def explain_purchase(self):
        self.send_request("GET", "customers/1/merchants/1/explain?amount=80")

    def post_purchase(self):
        self.purchase_id = str(uuid.uuid4())
        body = {"transactionId": self.purchase_id, "customerId": 1, "merchantId": 1, "amount": 800}
        self.send_request("POST", "transactions", json=body)

    def post_refund(self):
        body = {"refundId": str(uuid.uuid4()), "amount": 10}
        self.send_request("POST", f"transactions/{self.purchase_id}/refunds", json=body)

    def edit_offer(self):
        self.send_request("PATCH", "offers/1", json={"minSpend": random.randint(1, 5000) / 100})

    def run_backtest(self):
        self.send_request("POST", "offers/1/backtests", json={})

    def change_audience(self, rule):
        self.send_request("PATCH", f"audiences/{self.get_audience_id()}", json={"rule": rule})

    def import_catalog(self, path):
        self.send_request(
            "POST", "catalogs/import", data=path.read_bytes(), headers={"Content-Type": "application/json"}
        )

    def build_catalog(self):
        self.send_request("POST", f"catalogs/{CATALOG_CODE}/builds", json={})

    def read_catalog(self):
        self.send_request("GET", f"catalogs/{CATALOG_CODE}/offers")

    def export_catalog(self):
        self.send_request("GET", "catalogs/export")


class AdminClient(InterfaceClient):
    interface_name = "Admin"

    def __init__(self, installation):
        super().__init__(installation)
        self.session = create_admin_session(installation)

    def get_page(self, path):
        response = require_success(self.session.get(f"{self.installation.url}/admin/{path}"))
        assert not response.history, f"{path} redirects to {response.url}"
        return response

    def submit_form(self, path, files=None, **fields):
        """Submit a form, and return the finished run that it started, or None if it started none."""
        response = require_success(self.session.post(f"{self.installation.url}/admin/{path}", data=fields, files=files))
        assert "errorlist" not in response.text, response.text
        match = re.search(r"/runs/run/([\w-]+)/", response.url)
        return self.wait_for_run(match[1]) if match else None

    def generate_files(self, workload):
        sizes = {"customer_count": workload.customer_count, "merchant_count": workload.merchant_count}
        assert self.submit_form("generate/", offers_per_merchant=workload.offers_per_merchant, **sizes)

    def preview_file(self, file_type, path):
        return self.submit_form("load/", {file_type: (path.name, path.read_bytes())})["trackingId"]

    def load_file(self, file_type, path):
        """Preview the file and confirm the load, because the admin has no direct load."""
        assert self.submit_form(f"load/{self.preview_file(file_type, path)}/confirm/")

    def export_file(self, file_type):
        self.get_page(f"export/{file_type}.csv")

    def open_overview(self):
        self.get_page("")

    def compare_lookup(self):
        self.get_page("compare/pair/?customer=1&merchant=1")

    def list_customer_offers(self):
        self.get_page("offers/customer/1/change/")

    def list_offers(self):
        self.get_page("offers/offer/?state=live")

    def search_merchants(self):
        self.get_page("offers/merchant/?q=market")

    def open_merchant(self):
        self.get_page("offers/merchant/1/change/")

    def open_offer(self):
        self.get_page("offers/offer/1/change/")

    def list_audiences(self):
        self.get_page("offers/audience/")

    def explain_purchase(self):
        self.get_page("offers/customer/1/change/?merchant=1&amount=80")

    def run_backtest(self):
        today = datetime.now(UTC).date()
        assert self.submit_form("backtest/1/", first_day=today - timedelta(days=30), last_day=today)

    def change_audience(self, rule):
        audience_id = self.get_audience_id()
        self.submit_form(f"offers/audience/{audience_id}/change/", name="Audience 0", rule=rule)
        assert self.installation.api.get(f"audiences/{audience_id}").json()["rule"] == rule

    def import_catalog(self, path):
        self.submit_form("catalog/document/", {"document": (path.name, path.read_bytes())})

    def build_catalog(self):
        assert self.submit_form("catalog/build/1/")

    def read_catalog(self):
        self.get_page("catalog/preview/")

    def export_catalog(self):
        self.get_page("catalog/document/catalog.json")
