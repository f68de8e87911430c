import pytest

from tests.support.catalog import build_child, build_document, build_price, build_product, build_version
from tests.support.clients import create_user_client
from tests.support.data import SAMPLE_FILES
from tests.support.loading import assert_run_succeeded

DIMENSIONS = [
    {"code": "tier", "values": ["silver", "gold", "platinum"], "default": "silver"},
    {"code": "age", "type": "NUMBER", "cacheable": False},
]
RULE_SETS = [{"code": "LOYAL", "rule": "tier in ('gold', 'platinum')"}, {"code": "YOUNG", "rule": "age < 26"}]


@pytest.fixture
def tiered_catalog_run(catalog_client):
    products = (
        build_product("B"),
        build_product("A", build_version(ruleSets=["LOYAL"], name="z")),
        build_product("C", build_version(ruleSets=["YOUNG"])),
    )
    return catalog_client.import_and_build(build_document(*products, dimensions=DIMENSIONS, ruleSets=RULE_SETS))


def test_build_shares_combination_between_values_that_no_rule_distinguishes(catalog_client, tiered_catalog_run):
    assert tiered_catalog_run.report["cachedCombinations"] == 2
    assert catalog_client.get_offer_codes(2, context={"tier": "silver"}) == "B1"
    assert catalog_client.get_offer_codes(2, context={"tier": "gold"}) == "A1 B1"
    assert catalog_client.get_offer_codes(2, context={"tier": "platinum"}) == "A1 B1"


def test_list_is_served_from_postgres_for_uncacheable_dimension(catalog_client, tiered_catalog_run):
    assert catalog_client.get_offer_codes(2, context={"age": 25}, source="postgres") == "B1 C1"
    assert catalog_client.get_offer_codes(2, context={"age": "26"}, source="postgres") == "B1"


def test_list_uses_customer_attributes_as_context(catalog_client, tiered_catalog_run, load_files):
    assert_run_succeeded(load_files(**SAMPLE_FILES))
    assert catalog_client.get_offer_codes(2, customerId=1, source="postgres") == "A1 B1"
    assert catalog_client.get_offer_codes(2, customerId=2, source="postgres") == "B1 C1"
    assert catalog_client.get_offer_codes(2, customerId=3, context={"tier": "gold"}) == "A1 B1"
    assert (
        catalog_client.api_client.get("catalogs/SHOP/offers?customerId=9", 404)["message"] == "There is no customer 9."
    )
    viewer = create_user_client("view_catalog")
    assert viewer.get("/api/v1/catalogs/SHOP/offers").status_code == 200
    assert viewer.get("/api/v1/catalogs/SHOP/offers?customerId=1").status_code == 403


def test_list_returns_sorted_offers_and_empty_page_past_the_end(catalog_client, tiered_catalog_run):
    assert catalog_client.get_offer_codes(2, context={"tier": "gold"}, sortby="id") == "B1 A1"
    assert catalog_client.get_offer_codes(2, context={"tier": "gold"}, sortby="code") == "A1 B1"
    assert catalog_client.get_offer_codes(2, context={"tier": "gold"}, sortby="name") == "B1 A1"
    assert catalog_client.get_offers("", 2, offset=50) == {"offers": [], "total": 1, "next": None}


def test_storefront_returns_400_or_404_with_cause_for_invalid_request(api_client, tiered_catalog_run):
    for query, expected_message in {
        "page=2": "page: This parameter is unknown.",
        "pagesize=0": 'pagesize: "0" is not a whole number from 1 to 1,000.',
        "pagesize=1001": 'pagesize: "1001" is not a whole number from 1 to 1,000.',
        "offset=-1": 'offset: "-1" is not a whole number',
        "offset=-0": 'offset: "-0" is not a whole number',
        "store=disk": 'store: "disk" is not a store.',
        "offset=1&offset=2": "offset: Send exactly one value",
        "sortby=price": 'sortby: "price" is not a sort order. Use sequence',
        "context=[]": "JSON object",
        "context={": "JSON object",
        'context={"teir":"gold"}': 'no dimension "teir"',
        'context={"tier":"Gold"}': "silver, gold, platinum",
        'context={"age":"old"}': "context: age is not a number",
        'context={"age":{}}': "context: age must be",
        "referencedatetime=soon": 'referencedatetime: "soon" is not a date',
        "referencedatetime=2021-03-02T08:00:00+01:00": "%2B",
    }.items():
        assert expected_message in api_client.get(f"catalogs/SHOP/offers?{query}", 400)["message"], query
    for path in ("NONE/offers", "%00/offers", "SHOP/offers/%00", "SHOP/offers/NONE/prices", "SHOP/offers/A"):
        for query in ("", "?referencedatetime=2021-03-02", "?store=db"):
            assert api_client.get(f"catalogs/{path}{query}", 404)["code"] == "not_found"
    assert api_client.get("catalogs/SHOP/offers?contains=%00")["total"] == 0


def test_details_apply_outermost_override_and_multiply_quantities_exactly(catalog_client):
    def build_overrides(path, amount):
        return [{"path": path, "charge": "MONTHLY", "amount": amount}]

    levels = [
        build_product(f"L{level}", build_version(children=[build_child(f"L{level + 1}", 0, 999_999, 999_999)]))
        for level in range(6)
    ]
    products = [
        build_product("TOP", build_version(child_codes="MID", overrides=build_overrides("MID/L6", 3))),
        build_product("MID", build_version(children=[build_child("L6", 1, 5, 2)], overrides=build_overrides("L6", 2))),
        build_product("L6", build_version(prices=[build_price("0.07")])),
    ]
    catalog_client.import_and_build(build_document(*products, *levels))
    assert catalog_client.get_totals("MID", 2)[0] == 4
    assert catalog_client.get_totals("TOP", 2)[0] == 6
    assert str(catalog_client.get_totals("L0", 2)[0]).replace(".", "") == str(7 * 999_999**6)


def test_post_builds_returns_202_and_builds_requested_window(catalog_client, run_queued_jobs):
    catalog_client.import_document(build_document(build_product("A")))
    accepted = catalog_client.api_client.post(
        "catalogs/SHOP/builds", {"from": "2021-03-01", "until": "2021-03-14"}, 202
    )
    run_queued_jobs()
    assert catalog_client.api_client.get(accepted["statusUrl"])["report"]["until"] == "2021-03-15T00:00:00+00:00"
    assert catalog_client.get_offer_codes(2) == "A1"
    assert catalog_client.api_client.get("catalogs")["results"][0]["code"] == "SHOP"
