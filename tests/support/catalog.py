"""Catalog document builders and a client. A `day`, `start` or `end` is a day of March 2021, at 08:00 UTC."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlencode

from apps.catalog import jobs
from apps.catalog.models import Catalog, Entry
from apps.runs.services import execute_run_inline

FIRST_DAY = datetime(2021, 3, 1, 8, tzinfo=UTC)


def get_datetime(day):
    return FIRST_DAY + timedelta(days=day - 1)


def get_day(value):
    return (value - FIRST_DAY).days + 1


def build_period(start=None, end=None):
    return {"from": start and get_datetime(start).isoformat(), "until": end and get_datetime(end).isoformat()}


def build_price(amount, charge="MONTHLY", start=None, end=None):
    return {"charge": charge, "amount": str(amount), **build_period(start, end)}


def build_child(code, minimum=1, maximum=1, default=1):
    return {"product": code, "min": minimum, "max": maximum, "default": default}


def build_version(start=None, end=None, child_codes="", **extra):
    return {**build_period(start, end), "children": [build_child(code) for code in child_codes.split()], **extra}


def build_product(code, *versions, **extra):
    return {
        "code": code,
        "versions": [{"version": number} | version for number, version in enumerate(versions or [{}], 1)],
        **extra,
    }


def build_document(*products, listed_codes=None, promotions=(), **extra):
    """Return a document whose catalog lists all `products`, or only the space-separated `listed_codes`."""
    codes = [product["code"] for product in products] if listed_codes is None else listed_codes.split()
    offers = [{"product": code} for code in codes] + [{"promotion": promotion["code"]} for promotion in promotions]
    return {"products": products, "promotions": promotions, "catalogs": [{"code": "SHOP", "offers": offers}], **extra}


class CatalogClient:
    def __init__(self, api_client):
        self.api_client = api_client

    def import_document(self, document, expected_status=200):
        return self.api_client.post("catalogs/import", document, expected_status)

    def import_and_build(self, document, start=1, end=15):
        self.import_document(document)
        return self.build_cache(start, end)

    def build_cache(self, start=1, end=15):
        return self.run_build(
            jobs.get_full_build_parameters(Catalog.objects.get(code="SHOP"), get_datetime(start), get_datetime(end))
        )

    def update_cache(self):
        return self.run_build(jobs.get_incremental_build_parameters(Catalog.objects.get(code="SHOP")))

    def run_build(self, parameters):
        run = execute_run_inline(jobs.BUILD_JOB, parameters)
        assert run.status == "SUCCEEDED", run.message
        return run

    def get_offers(self, path, day, source="redis", expected_status=200, context=None, **query):
        """Return the response body, after asserting that `store=db` returns the same bytes."""
        query["referencedatetime"] = get_datetime(day).isoformat()
        if context:
            query["context"] = json.dumps(context)
        url = f"catalogs/SHOP/offers{path}?{urlencode(query)}"
        default_response = self.api_client.request("GET", url, expected_status=expected_status)
        database_response = self.api_client.request("GET", f"{url}&store=db", expected_status=expected_status)
        assert default_response.status_code == database_response.status_code
        assert default_response.content == database_response.content
        assert default_response["X-Served-From"] == source
        assert database_response["X-Served-From"] == "postgres"
        return default_response.body

    def get_offer_codes(self, day, **query):
        return " ".join(
            f"{offer['code']}{offer['version'] or ''}" for offer in self.get_offers("", day, **query)["offers"]
        )

    def get_totals(self, code, day, **query):
        totals = self.get_offers(f"/{code}", day, **query)["totals"]
        return totals["MONTHLY"], totals["ONE_TIME"]


def read_entries(job, key=None):
    """Return (start day, end day, body) for each served entry of `job`."""
    entries = Entry.objects.served().filter(job=job, **({"key": key} if key else {})).order_by("key", "starts")
    return [
        (get_day(entry.starts), get_day(entry.ends), json.loads(entry.body, parse_float=Decimal)) for entry in entries
    ]


def get_entry_periods(job, key=None):
    return [(start, end) for start, end, _ in read_entries(job, key)]


def dump_entries():
    served = Entry.objects.served().exclude(job="switch")
    return list(served.order_by("job", "key", "starts").values_list("job", "key", "starts", "ends", "body", named=True))


def get_entry_counts(run):
    return {step["name"]: step["counts"].get("entries") for step in run.steps}
