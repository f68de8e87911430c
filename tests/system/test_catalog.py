"""The catalog on a real installation: the fast path, builds by the worker, and killed processes."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_admin_page
from tests.support.catalog import build_document, build_price, build_product, build_version
from tests.support.installation import HttpClient, suspend_process_tree, wait_until

OFFERS_PATH = "catalogs/SHOP/offers"
LEAF_CODES = [f"L{index}" for index in range(15)]


def set_prices(installation, amount):
    leaves = [build_product(code, build_version(prices=[build_price(amount)])) for code in LEAF_CODES]
    bundle = build_product("BOX", build_version(child_codes=" ".join(LEAF_CODES)))
    installation.api.post("catalogs/import", json=build_document(*leaves, bundle)).raise_for_status()


def wait_for_cached_bundle(installation):
    """Return the first response for the bundle that is served from Redis."""

    def get_cached_response():
        response = installation.api.get(f"{OFFERS_PATH}/BOX")
        return response if response.headers["X-Served-From"] == "redis" else None

    return wait_until(get_cached_response)


@pytest.fixture
def catalog_installation(live_installation):
    set_prices(live_installation, 1)
    wait_for_cached_bundle(live_installation)
    return live_installation


def test_storefront_returns_consistent_monotonic_prices_during_builds(catalog_installation):
    acknowledged_amounts = [1]

    def read_prices(path):
        client = HttpClient(catalog_installation.url, catalog_installation.key)
        sources = set()
        while min_amount := acknowledged_amounts[-1]:
            response = client.get(path)
            nodes = response.json().get("children") or response.json()["offers"]
            [amount] = {price["amount"] for node in nodes for price in node["prices"]}
            assert amount >= min_amount
            sources.add(response.headers["X-Served-From"])
        return sources

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read_prices, path) for path in (OFFERS_PATH, f"{OFFERS_PATH}/BOX")]
        try:
            for amount in (2, 3, 4):
                set_prices(catalog_installation, amount)
                acknowledged_amounts.append(amount)
                assert wait_for_cached_bundle(catalog_installation).json()["totals"]["MONTHLY"] == 15 * amount
            accepted = catalog_installation.api.post("catalogs/SHOP/builds")
            assert catalog_installation.api.wait_for_run(accepted)["status"] == "SUCCEEDED"
        finally:
            acknowledged_amounts.append(None)
        assert [reader.result() for reader in readers] == [{"redis", "postgres"}] * 2


def test_storefront_returns_same_body_after_killed_build_and_during_redis_stall(catalog_installation):
    expected_body = wait_for_cached_bundle(catalog_installation).content
    # A lock on the current build's row blocks the next build at its activation, after it has written every entry.
    psql = catalog_installation.spawn(
        "dbshell", "--", "-XAtq", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    print("BEGIN; SELECT 1 FROM catalog_builds WHERE is_current FOR UPDATE;", file=psql.stdin, flush=True)
    psql.stdout.readline()
    build = catalog_installation.spawn("catalog", "build", "SHOP")
    wait_until(lambda: catalog_installation.query("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"))
    build.kill()
    build.wait()
    psql.communicate("ROLLBACK;")

    response = catalog_installation.api.get(f"{OFFERS_PATH}/BOX")
    assert response.content == expected_body
    assert response.headers["X-Served-From"] == "redis"

    with suspend_process_tree(catalog_installation.find_process("redis")):
        response = catalog_installation.api.get(f"{OFFERS_PATH}/BOX")
    assert response.content == expected_body
    assert response.headers["X-Served-From"] == "postgres"

    set_prices(catalog_installation, 2)
    assert wait_for_cached_bundle(catalog_installation).json()["totals"]["MONTHLY"] == 30


def test_admin_releases_new_price_and_comparison_reports_no_mismatch(catalog_installation, browser):
    with open_admin_page(browser, catalog_installation) as page:
        for path in (
            f"{OFFERS_PATH}?pagesize=2",
            f"{OFFERS_PATH}/BOX/prices",
            f"{OFFERS_PATH}/NONE",
            f"{OFFERS_PATH}?offset=x",
        ):
            fast_path_response = catalog_installation.api.get(path)
            django_response = page.request.get(f"/api/v1/{path}")  # Session authentication bypasses the fast path.
            assert fast_path_response.status_code == django_response.status
            assert fast_path_response.content == django_response.body()
        page.goto("/admin/catalog/version/1/change/")
        page.get_by_role("button", name="Copy as a new draft").click()
        page.fill("[name=prices-0-amount]", "100")
        page.get_by_role("button", name="Save and continue editing").click()
        page.get_by_role("button", name="Release as saved").click()
        page.get_by_text("is released").wait_for()
        page.goto("/admin/catalog/timeline/")
        page.locator(".oe-lane", has_text="BOX").locator(".compact a").last.click()
        assert page.locator("#tree .oe-stat").first.inner_text() == "114.00"
        wait_for_cached_bundle(catalog_installation)
        page.goto("/admin/compare/latency/")
        page.select_option("[name=catalog]", "SHOP")
        page.fill("[name=lookups]", "20")
        page.get_by_role("button", name="Run the comparison").click()
        expect(page.locator("#result.good")).to_contain_text("SHOP's 16 offers: 0 mismatches.", timeout=60_000)
