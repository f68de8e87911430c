"""Benchmarks of admin pages with 10,000 customers and with 1,000,000."""

import statistics

from benchmarks.catalog import wait_for_build
from benchmarks.datasets import load_mock_data, load_purchases, sample_purchases
from benchmarks.harness import measure_seconds, print_metric, print_target
from tests.support.installation import Installation, create_admin_session

AUDIENCE_RULES = {"Half": "tier = 'bronze'", "Few": "tier = 'platinum' and age = 80 and region = 'west'"}
PAGE_PATHS = [
    "",
    "offers/customer/",
    "offers/customer/?p=150",
    "offers/customer/?q=smith",
    "offers/customer/?q=jo",
    "offers/customer/?q=nobodyhasthisname",
    "offers/customer/?q=9876",
    "offers/customer/?audience=1",
    "offers/customer/?audience=2",
    "offers/customer/5000/change/",
    "offers/customer/5000/change/?merchant=5&amount=50",
    "offers/customer/5000/history/",
    "autocomplete/?app_label=offers&model_name=assignment&field_name=customer&term=ann",
    "offers/offer/",
    "offers/offer/?state=live&q=back&category=5814",
    "offers/offer/5/change/",
    "offers/merchant/",
    "offers/merchant/5/change/",
    "offers/audience/",
    "offers/audience/1/change/",
    "offers/attribute/",
    "offers/assignment/",
    "offers/assignment/?q=smith",
    "offers/assignment/?offer__offer_id__exact=5",
    "rewards/transaction/",
    "rewards/transaction/?q=smith",
    "rewards/reward/",
    "rewards/reward/?customer__customer_id__exact=5000",
    "unmatched/",
    "history/change/",
    "runs/run/",
    "compare/pair/",
    "catalog/preview/",
    "catalog/timeline/",
    "catalog/product/",
]


def measure_page_seconds(session, path):
    """Return the median of five requests for `path`, after one warm-up request."""

    def fetch_page():
        response = session.get(f"{session.url}/admin/{path}", allow_redirects=False)
        assert response.status_code == 200, path

    fetch_page()
    return statistics.median(measure_seconds(fetch_page) for _ in range(5))


def measure_all_pages(customer_count):
    """Return the seconds of each of `PAGE_PATHS`, by path."""
    print(f"Admin pages, with {customer_count:,} customers and 20,000 purchases")
    with Installation() as installation:
        installation.start()
        load_seconds = load_mock_data(installation, customer_count).seconds
        print_metric("load", load_seconds, "s")
        for name, rule in AUDIENCE_RULES.items():
            installation.api.post("audiences", json={"name": name, "rule": rule}).raise_for_status()
        change_seconds = measure_seconds(
            lambda: installation.api.patch("audiences/1", json={"rule": "tier != 'bronze'"}).raise_for_status()
        )
        fraction = change_seconds / load_seconds
        print_target("change a rule for every customer, as a fraction of loading them", fraction, max_value=1)
        load_purchases(installation, sample_purchases(20_000, "file", customer_count))
        installation.run("generatecatalog", "--import")
        wait_for_build(installation)
        installation.query("VACUUM ANALYZE")
        session = create_admin_session(installation)
        return {path: measure_page_seconds(session, path) for path in PAGE_PATHS}


def measure_pages(options):
    small_seconds = measure_all_pages(10_000)
    large_seconds = measure_all_pages(1_000_000)
    print("Milliseconds with 10,000 and with 1,000,000 customers, and their ratio")
    for path in PAGE_PATHS:
        label = f"{'/' + path[:50]:<52}{small_seconds[path] * 1000:>6.0f}{large_seconds[path] * 1000:>6.0f}"
        print_target(label, large_seconds[path] / small_seconds[path], max_value=3)
