"""Small catalogs with literal expected values, checked in the jobs' entries and through the API from both stores."""

import base64

import pytest

from apps.catalog import services
from apps.catalog.exceptions import CatalogConflictError
from apps.catalog.models import Entry, Version
from tests.support.catalog import (
    build_child,
    build_document,
    build_period,
    build_price,
    build_product,
    build_version,
    get_entry_periods,
    read_entries,
)

CHANNEL_DIMENSION = {"code": "channel", "values": ["web", "store"], "default": "web"}
WEB_RULE_SET = {"code": "WEB", "rule": "channel = 'web'"}


def get_hierarchy_nodes(code):
    entries = read_entries("hierarchy", code)
    return [(start, end, [f"{node['path']}{node['version']}" for node in nodes]) for start, end, nodes in entries]


def test_data_profile_has_one_entry_per_slice(catalog_client):
    items = [{"name": "i1", "product": "A", **build_period(1, 3)}, {"name": "i2", "product": "A", **build_period(3)}]
    promotions = [{"code": "P", "items": items}, {"code": "Q", **build_period(3), "items": [{"product": "C"}]}]
    products = (
        build_product("A"),
        build_product("B", build_version(1, 3), build_version(3, 15)),
        build_product("C"),
        build_product("D"),
    )
    run = catalog_client.import_and_build(build_document(*products, promotions=promotions))
    assert [step["status"] for step in run.steps] == ["SUCCEEDED"] * 14
    first, second = read_entries("data_profile")
    assert first[:2] == (1, 3)
    assert second[:2] == (3, 15)
    assert first[2]["offers"] == [["A", 1], ["B", 1], ["C", 1], ["D", 1], ["P", None]]
    assert second[2]["offers"] == [["A", 1], ["B", 2], ["C", 1], ["D", 1], ["P", None], ["Q", None]]
    assert [[item["name"] for item in body["items"]["P"]] for _, _, body in (first, second)] == [["i1"], ["i2"]]
    assert second[2]["counts"] == {"products": 4, "promotions": 2, "items": 2}
    assert catalog_client.get_offer_codes(3 - 1e-10) == "A1 B1 C1 D1 P"
    assert catalog_client.get_offer_codes(3) == "A1 B2 C1 D1 P Q"


def test_version_info_excludes_versions_adjacent_to_window(catalog_client):
    products = [
        build_product("P", build_version(1, 8), build_version(8)),
        build_product("Q", build_version(1, 5)),
        build_product("R", build_version(12)),
    ]
    catalog_client.import_and_build(build_document(*products, build_product("S", build_version(status="DRAFT"))), 5, 12)
    [(_, _, versions)] = read_entries("version_info", "versions")
    assert [(version["code"], version["version"]) for version in versions] == [("P", 1), ("P", 2)]
    assert get_entry_periods("data_profile") == [(5, 8), (8, 12)]
    assert catalog_client.get_offer_codes(5) == "P1"
    assert catalog_client.get_offer_codes(11.9) == "P2"
    assert catalog_client.get_offer_codes(4, source="postgres") == "P1 Q1"
    assert catalog_client.get_offer_codes(12, source="postgres") == "P2 R1"


def test_list_returns_no_offers_between_versions(catalog_client):
    catalog_client.import_and_build(build_document(build_product("P", build_version(1, 4), build_version(6, 15))))
    assert catalog_client.get_offers("", 5) == {"offers": [], "total": 0, "next": None}
    assert catalog_client.get_offers("/P", 5, expected_status=404)["code"] == "not_found"
    assert get_entry_periods("offer_details") == [(1, 4), (6, 15)]


def test_list_excludes_promotion_while_no_item_is_in_effect(catalog_client):
    products = (
        build_product("A", build_version(1, 4), build_version(4, 6, status="DRAFT"), build_version(6)),
        build_product("B", build_version(1, 2)),
    )
    items = [{"product": "A", **build_period(1, 10)}, {"product": "B"}]
    catalog_client.import_and_build(
        build_document(*products, listed_codes="", promotions=[{"code": "P", "items": items}, {"code": "NOTICE"}])
    )
    assert catalog_client.get_offer_codes(1) == "NOTICE P"
    assert catalog_client.get_offer_codes(3) == "NOTICE P"
    assert catalog_client.get_offer_codes(4) == "NOTICE"
    assert catalog_client.get_offer_codes(6) == "NOTICE P"
    assert catalog_client.get_offer_codes(10) == "NOTICE"
    assert catalog_client.get_offers("/P", 5, expected_status=404)["code"] == "not_found"
    services.release_version(Version.objects.get(status="DRAFT").pk)
    catalog_client.update_cache()
    assert catalog_client.get_offer_codes(5) == "NOTICE P"
    assert get_entry_periods("data_profile") == [(1, 10), (10, 15)]


def test_catalog_and_offer_are_sliced_independently(catalog_client):
    product_b = build_product("B", build_version(1, 8, "C"), build_version(8, 15, "C"))
    product_c = build_product("C", build_version(1, 5), build_version(5, 11), build_version(11, 15))
    catalog_client.import_and_build(
        build_document(
            product_b,
            product_c,
            build_product("X", build_version(1, 3), build_version(3, 13), build_version(13, 15)),
            listed_codes="B X",
        )
    )
    assert get_entry_periods("data_profile") == [(1, 3), (3, 8), (8, 13), (13, 15)]
    assert get_entry_periods("offer_details", "B") == [(1, 5), (5, 8), (8, 11), (11, 15)]
    assert len(read_entries("offer_details")) == 7
    trees = [catalog_client.get_offers("/B", day) for day in (4, 5, 8, 11)]
    assert [(tree["version"], tree["children"][0]["version"]) for tree in trees] == [(1, 1), (1, 2), (2, 2), (2, 3)]


def test_hierarchy_ignores_draft_until_it_is_released(catalog_client):
    draft = build_product("D", build_version(5, 10, status="DRAFT"))
    catalog_client.import_and_build(
        build_document(
            build_product("B", build_version(child_codes="C D")), build_product("C"), draft, listed_codes="B"
        )
    )
    assert get_hierarchy_nodes("B") == [(1, 15, ["B1", "B/C1"])]
    services.release_version(Version.objects.get(product__code="D").pk)
    assert [node["code"] for node in catalog_client.get_offers("/B", 6, "postgres")["children"]] == ["C", "D"]
    catalog_client.update_cache()
    assert get_entry_periods("hierarchy", "B") == [(1, 5), (5, 10), (10, 15)]
    assert len(catalog_client.get_offers("/B", 4)["children"]) == 1
    assert len(catalog_client.get_offers("/B", 5)["children"]) == 2
    assert len(catalog_client.get_offers("/B", 10)["children"]) == 1


def test_hierarchy_excludes_descendants_of_product_without_version(catalog_client):
    leaf = build_product("L", build_version(1, 11), build_version(11, 15))
    catalog_client.import_and_build(
        build_document(
            build_product("B", build_version(child_codes="M")),
            build_product("M", build_version(1, 8, "L")),
            leaf,
            listed_codes="B",
        )
    )
    assert get_hierarchy_nodes("B") == [(1, 8, ["B1", "B/M1", "B/M/L1"]), (8, 15, ["B1"])]
    assert catalog_client.get_offers("/B", 7)["children"][0]["children"][0]["code"] == "L"
    assert catalog_client.get_offers("/B", 8)["children"] == []


def test_prices_has_one_key_per_version_shared_by_bundles(catalog_client):
    first = build_version(1, 8, prices=[build_price(50, "ONE_TIME"), build_price(10)])
    second = build_version(8, 15, prices=[build_price(12, end=11), build_price(13, start=11)])
    catalog_client.import_and_build(
        build_document(
            build_product("C", first, second),
            build_product("X", build_version(child_codes="C")),
            build_product("Y", build_version(child_codes="C")),
        )
    )
    keys = [f"C:{version.pk}" for version in Version.objects.filter(product__code="C").order_by("number")]
    assert set(Entry.objects.filter(job="prices").values_list("key", flat=True)) == set(keys)
    assert get_entry_periods("prices", keys[1]) == [(8, 11), (11, 15)]
    assert catalog_client.get_totals("X", 7) == (10, 50)
    assert catalog_client.get_totals("X", 10) == (12, 0)
    assert catalog_client.get_totals("X", 11) == (13, 0)
    assert catalog_client.get_offers("", 11)["offers"][0]["prices"] == [{"charge": "MONTHLY", "amount": 13}]
    [result] = catalog_client.get_offers("/Y/prices", 10)["results"]
    assert result["path"] == "C"
    assert result["priceKey"] == keys[1]
    assert result["prices"][0]["amount"] == 12
    catalog_client.import_document({"products": [build_product("C", build_version(7, 9, version=3, status="DRAFT"))]})
    with pytest.raises(CatalogConflictError, match="C version 3 overlaps version 1"):
        services.release_version(Version.objects.get(number=3).pk)


def test_eligibility_has_one_entry_per_distinguishable_combination(catalog_client):
    region = {"code": "region", "values": ["north", "south", "west"], "default": "north"}
    rules = [
        WEB_RULE_SET,
        {"code": "NORTH", "rule": "region = 'north'"},
        {"code": "EITHER", "rule": "region = 'south' or channel = 'store'"},
        {"code": "OTHER", "type": "PENALTY", "rule": "tier = 'gold'"},
    ]
    product_b = build_product(
        "B", build_version(1, 8, ruleSets=["WEB"]), build_version(8, 15, ruleSets=["WEB", "NORTH"])
    )
    products = (
        build_product("A", build_version(ruleSets=["OTHER"])),
        product_b,
        build_product("C", build_version(ruleSets=["EITHER"])),
    )
    catalog_client.import_and_build(
        build_document(
            *products, dimensions=[CHANNEL_DIMENSION, region, {"code": "tier", "values": ["gold"]}], ruleSets=rules
        )
    )
    expected = {("web", "north"): ["A1 B1", "A1 B2"], ("web", "south"): ["A1 B1 C1", "A1 C1"]}
    expected |= {("web", "west"): ["A1 B1", "A1"]} | {("store", value): ["A1 C1"] * 2 for value in region["values"]}
    assert len(read_entries("rule_sets")) == 3
    assert len(read_entries("combinations")) == 6
    assert len(read_entries("eligibility")) == 6
    for number, (_, _, values) in enumerate(read_entries("combinations")):
        context = {code: value for code, [value] in values.items()}
        expected_codes = expected.pop((context["channel"], context["region"]))
        assert [catalog_client.get_offer_codes(day, context=context) for day in (7, 8)] == expected_codes
        bitmaps = [base64.b64decode(body)[0] for _, _, body in read_entries("sliced_eligibility", str(number))]
        assert bitmaps == [sum(1 << "ABC".index(offer[0]) for offer in codes.split()) for codes in expected_codes]


def test_list_paginates_by_context_and_slice(catalog_client):
    products = [
        *map(build_product, "ACD"),
        build_product("B", build_version(ruleSets=["WEB"])),
        build_product("E", build_version(8)),
    ]
    catalog_client.import_and_build(build_document(*products, dimensions=[CHANNEL_DIMENSION], ruleSets=[WEB_RULE_SET]))
    assert read_entries("get_offers", "sequence") == [(1, 8, [0, 1, 2, 3]), (8, 15, [0, 1, 2, 3, 4])]
    for day, expected in ((7, ["AC", "D"]), (8, ["AC", "DE"])):
        first = catalog_client.get_offers("", day, pagesize=2, context={"channel": "store"})
        last = catalog_client.api_client.get(first["next"].removeprefix("/api/v1/"))
        assert ["".join(offer["code"] for offer in page["offers"]) for page in (first, last)] == expected
        assert last["next"] is None
        assert last["total"] == len("".join(expected))


def test_contains_is_sliced_by_ancestor_changes(catalog_client):
    product_h = build_product("H", build_version(1, 8, "R"), build_version(8))
    product_n = build_product("N", build_version(1, 11, "R"), build_version(11))
    promotion = {"code": "P", "ruleSets": ["WEB"], "items": [{"product": "N"}]}
    products = product_h, product_n, build_product("T", build_version(child_codes="N")), build_product("R")
    catalog_client.import_and_build(
        build_document(
            *products,
            listed_codes="H T R",
            promotions=[promotion],
            dimensions=[CHANNEL_DIMENSION],
            ruleSets=[WEB_RULE_SET],
        )
    )
    assert read_entries("contains", "R") == [(1, 8, ["H", "P", "T"]), (8, 11, ["P", "T"]), (11, 15, [])]
    assert get_entry_periods("data_profile") == [(1, 8), (8, 15)]
    assert catalog_client.get_offer_codes(7, contains="R") == "H1 P T1"
    assert catalog_client.get_offer_codes(8, contains="R") == "P T1"
    assert catalog_client.get_offer_codes(11, contains="R") == ""
    assert catalog_client.get_offer_codes(7, contains="R", context={"channel": "store"}, sortby="name") == "H1 T1"


def test_promotion_wrapper_has_line_items_for_each_slice(catalog_client):
    phone = build_product(
        "PHONE",
        build_version(1, 8, prices=[build_price(100, "ONE_TIME")]),
        build_version(8, prices=[build_price(120, "ONE_TIME")]),
    )
    items = [
        {"product": "PHONE", **build_period(1, 8), "adjustments": [{"charge": "ONE_TIME", "percentOff": 10}]},
        {"product": "PHONE", **build_period(8), "adjustments": [{"charge": "ONE_TIME", "amount": 99}]},
        {"product": "PLAN", "adjustments": [{"charge": "MONTHLY", "amountOff": 5, "months": 3}]},
    ]
    catalog_client.import_and_build(
        build_document(
            phone,
            build_product("PLAN", build_version(prices=[build_price(40)])),
            promotions=[{"code": "P", "items": items}],
        )
    )
    assert get_entry_periods("promotion_wrapper") == [(1, 8), (8, 15)]
    for (day, _, wrapper), one_time_amount in zip(read_entries("promotion_wrapper"), (90, 99), strict=True):
        phone_line, plan_line = wrapper["lineItems"]
        [phone_price] = phone_line["prices"]
        [plan_price] = plan_line["prices"]
        assert phone_price["amount"] == one_time_amount
        assert plan_price["amount"] == 35
        assert plan_price["months"] == 3
        assert plan_price["thenAmount"] == 40
        assert wrapper["ongoingMonthly"] == 40
        assert catalog_client.get_totals("P", day) == (35, one_time_amount)
        assert catalog_client.get_offers("/P", day)["lineItems"] == wrapper["lineItems"]
    assert catalog_client.get_totals("PHONE", 1) == (0, 100)
    assert catalog_client.get_totals("PHONE", 8) == (0, 120)
    assert catalog_client.get_totals("PLAN", 1) == (40, 0)


def test_details_return_totals_with_overrides_applied(catalog_client):
    override = {"path": "FIBRE/ROUTER", "max": 1, "charge": "ONE_TIME", "amount": 0}
    products = [
        build_product(
            "HOME", build_version(child_codes="FIBRE EXTRAS", prices=[build_price(20)], overrides=[override])
        ),
        build_product("FIBRE", build_version(prices=[build_price(30)], children=[build_child("ROUTER", 0, 2, 1)])),
        build_product("EXTRAS", build_version(children=[build_child("TV", 0, 1, 0)]), virtual=True),
        build_product("ROUTER", build_version(prices=[build_price(60, "ONE_TIME")])),
        build_product("TV", build_version(prices=[build_price(10)])),
    ]
    adjustment = {"path": "EXTRAS/TV", "min": 1, "max": 1, "default": 1, "charge": "MONTHLY", "percentOff": "50"}
    catalog_client.import_and_build(
        build_document(
            *products, promotions=[{"code": "P", "items": [{"product": "HOME", "adjustments": [adjustment]}]}]
        )
    )
    assert catalog_client.get_totals("HOME", 1) == (50, 0)
    assert catalog_client.get_totals("FIBRE", 1) == (30, 60)
    assert catalog_client.get_totals("P", 1) == (55, 0)
    home = catalog_client.get_offers("/HOME", 1)
    assert read_entries("offer_details", "HOME") == [(1, 15, home)]
    router = home["children"][0]["children"][0]
    assert router["min"] == 0
    assert router["max"] == 1
    assert router["default"] == 1
    assert [line["code"] for line in catalog_client.get_offers("/P", 1)["lineItems"]] == [
        "HOME",
        "FIBRE",
        "ROUTER",
        "TV",
    ]
