import io
import json
import random

import pytest
from django.core.management import call_command
from django.db import IntegrityError

from apps.base.exceptions import ApplicationError
from apps.catalog.models import Product, Version
from apps.dashboard.services import delete_business_data
from apps.history.models import Change
from tests.support import reference_catalog
from tests.support.catalog import build_child, build_document, build_period, build_price, build_product, build_version
from tests.support.installation import PROJECT_ROOT

CHANNEL_DIMENSION = {"code": "channel", "values": ["web"]}
VERSION_LOCATION = "products[0].versions[0]"


def build_version_document(**fields):
    return {"products": [build_product("A", fields)]}


def build_adjustment_document(**adjustment):
    return build_document(
        build_product("A"), promotions=[{"code": "P", "items": [{"product": "A", "adjustments": [adjustment]}]}]
    )


def build_exponential_document(level_count):
    """Return a document in which each level's two products contain both products of the next level."""
    names = [f"A{level} B{level}" for level in range(level_count)]
    pairs = zip(names, [*names[1:], ""], strict=True)
    return {
        "products": [
            build_product(code, build_version(child_codes=child_codes))
            for codes, child_codes in pairs
            for code in codes.split()
        ]
    }


CHAIN_DOCUMENT = {
    "products": [
        build_product(f"N{index}", build_version(child_codes=f"N{index + 1}" * (index < 1200))) for index in range(1201)
    ]
}
INVALID_DOCUMENTS = [
    ({"products": [build_product("A", build_version(child_codes="B")), build_product("B", build_version(child_codes="A"))]}, "products[1].versions[0].children[0]", "cycle"),
    (build_version_document(children=[build_child("A")]), f"{VERSION_LOCATION}.children[0]", "A contains A"),
    ({"products": [build_product("A", build_version(1, 8), build_version(7))]}, "products[0].versions[1]", "overlaps version 1"),
    (build_version_document(prices=[build_price(1), build_price(2, start=3)]), f"{VERSION_LOCATION}.prices[1]", "overlap"),
    (build_version_document(children=[build_child("NONE")]), f"{VERSION_LOCATION}.children[0].product", 'no product "NONE"'),
    (build_version_document(ruleSets=["NONE"]), f"{VERSION_LOCATION}.ruleSets[0]", 'no rule set "NONE"'),
    (build_document(build_product("HOME"), listed_codes="HOEM"), "catalogs[0].offers[0].product", "Did you mean HOME?"),
    (build_document(build_product("A"), listed_codes="A A"), "catalogs[0].offers[1]", "overlap"),
    ({"dimensions": [CHANNEL_DIMENSION], "ruleSets": [{"code": "R", "rule": "chanel = 'web'"}]}, "ruleSets[0]", "Did you mean channel?"),
    ({"dimensions": [CHANNEL_DIMENSION], "ruleSets": [{"code": "R", "rule": "channel = 'Web'"}]}, "ruleSets[0]", '"Web" is not a value of channel. It has web.'),
    ({"dimensions": [CHANNEL_DIMENSION], "ruleSets": [{"code": "R", "rule": "channel not in ('web', 'app')"}]}, "ruleSets[0]", '"app" is not a value'),
    ({"ruleSets": [{"code": "R", "rule": "channel ="}]}, "ruleSets[0]", "ends too soon"),
    ({"dimensions": [CHANNEL_DIMENSION | {"default": "shop"}]}, "dimensions[0]", "not among the values"),
    (build_version_document(prices=[build_price("1.005")]), f"{VERSION_LOCATION}.prices[0].amount", "two decimals"),
    (build_version_document(prices=[build_price("NaN")]), f"{VERSION_LOCATION}.prices[0].amount", "not an amount"),
    (build_version_document(**build_period(3, 3)), VERSION_LOCATION, "after the start"),
    (build_version_document(until="01/02/2021"), f"{VERSION_LOCATION}.until", "not a date"),
    (build_version_document(prices=[build_price(1, "monthly")]), f"{VERSION_LOCATION}.prices[0].charge", "Use ONE_TIME or MONTHLY"),
    (build_version_document(prises=[]), VERSION_LOCATION, "unknown field `prises`"),
    (build_version_document(name="a\0"), f"{VERSION_LOCATION}.name", "NUL"),
    ({"products": [build_product("A/B")]}, "products[0].code", "not a code"),
    ({"products": [build_product("A"), build_product("A")]}, "products[1]", "same code"),
    ({"products": [build_product("A", build_version(children=[build_child("B", 2, 1, 1)])), build_product("B")]}, f"{VERSION_LOCATION}.children[0]", "quantity"),
    ({"products": [build_product("A", build_version(prices=[build_price(1)]), virtual=True)]}, f"{VERSION_LOCATION}.prices[0]", "virtual"),
    (build_document(build_product("A"), promotions=[{"code": "A"}]), "promotions[0]", "share the code"),
    (build_adjustment_document(path="B", default=1), "promotions[0].items[0].adjustments[0]", 'No version of A contains "B"'),
    (build_version_document(overrides=[{"charge": "MONTHLY", "amount": 1}]), f"{VERSION_LOCATION}.overrides[0]", "Set its path"),
    (build_adjustment_document(charge="MONTHLY", percentOff=150), "promotions[0].items[0].adjustments[0].percentOff", '"150.00" is invalid. Use 0 to 100.'),
    (build_adjustment_document(charge="MONTHLY", percentOff=1000), "promotions[0].items[0].adjustments[0].percentOff", "is too large"),
    (build_adjustment_document(min=3, max=2), "promotions[0].items[0].adjustments[0]", "from the minimum to the maximum"),
    ({"catalogs": [{"code": "SHOP", "offers": [{}]}]}, "catalogs[0].offers[0]", "either a product or a promotion"),
    (build_adjustment_document(percentOff=10), "promotions[0].items[0].adjustments[0]", "Set a charge"),
    (build_adjustment_document(charge="ONE_TIME", amount=1, months=3), "promotions[0].items[0].adjustments[0]", "monthly"),
    (build_exponential_document(18), "products[1", "5,000 nodes"),
    (CHAIN_DOCUMENT, "products[1180]", "20 levels"),
    ('{"products": [,]}', "line 1, column 15", "not JSON"),
    ('{"products": [], "products": []}', "", "twice"),
    ("[" * 100_000, "", "nested too deeply"),
    ("[]", "", "Expected `object`"),
    ("", "line 1", "not JSON"),
    ('{"products": [{"code": "é"}]}'.encode("cp1252"), "", "UTF-8"),
]  # fmt: skip


def test_import_returns_400_with_error_location_and_writes_nothing(catalog_client):
    empty_export = catalog_client.api_client.get("catalogs/export")
    for document, expected_location, expected_message in INVALID_DOCUMENTS:
        [(location, [message])] = catalog_client.import_document(document, 400)["details"].items()
        assert location.startswith(expected_location), message
        assert expected_message in message
    assert catalog_client.api_client.get("catalogs/export") == empty_export


def test_import_returns_all_value_and_reference_errors(catalog_client):
    document = build_document(
        build_product("A", build_version(prices=[build_price("x")], child_codes="B")), listed_codes="A C"
    )
    assert list(catalog_client.import_document(document, 400)["details"]) == [
        f"{VERSION_LOCATION}.prices[0].amount",
        f"{VERSION_LOCATION}.children[0].product",
        "catalogs[0].offers[1].product",
    ]


def test_import_rejects_removal_of_dimension_value_that_a_rule_uses(catalog_client):
    other_dimensions = [{"code": "age", "values": [18, 65]}, {"code": "town"}]
    rule = {"code": "R", "rule": "channel = 'web' and channel > 'a' and age = 30 and town = 'Ely'"}
    catalog_client.import_document({"dimensions": [CHANNEL_DIMENSION, *other_dimensions], "ruleSets": [rule]})
    error = catalog_client.import_document({"dimensions": [CHANNEL_DIMENSION | {"values": ["app"]}]}, 400)
    assert error["details"] == {"dimensions[0]": ['The rule of R: "web" is not a value of channel. It has app.']}


def test_rule_set_type_is_case_insensitive(catalog_client):
    rule = {"code": "R", "type": "qualification", "rule": "channel = 'web'"}
    catalog_client.import_and_build(
        build_document(
            build_product("A", build_version(ruleSets=["R"])), dimensions=[CHANNEL_DIMENSION], ruleSets=[rule]
        )
    )
    assert catalog_client.get_offer_codes(2) == ""
    assert catalog_client.get_offer_codes(2, context={"channel": "web"}) == "A1"


def test_export_round_trips_through_import(catalog_client):
    catalog_client.import_document(reference_catalog.sample_document(random.Random(1)))
    catalog_client.import_document(
        build_version_document(
            attributes={"größe": [1, 1.5, True, None]}, attachments=[{"url": "a"}], version=9, status="DRAFT"
        )
    )
    exported = catalog_client.api_client.request("GET", "catalogs/export").content
    counts = catalog_client.import_document(exported)["counts"]
    assert {outcome for row_counts in counts.values() for outcome, count in row_counts.items() if count} == {
        "unchanged"
    }
    delete_business_data()
    catalog_client.import_document(exported)
    assert catalog_client.api_client.request("GET", "catalogs/export").content == exported


def test_import_replaces_named_records_and_retains_others(catalog_client):
    first = build_version(1, 8, "B C", prices=[build_price(1), build_price(2, "ONE_TIME")])
    catalog_client.import_document(
        build_document(
            build_product("A", first, build_version(8)), build_product("B"), build_product("C"), listed_codes="A"
        )
    )
    second_document = {
        "products": [build_product("A", build_version(1, 8, "C B", prices=[build_price(3)]))],
        "catalogs": [{"code": "SHOP"}],
    }
    assert catalog_client.import_document(second_document)["counts"]["prices"] == {
        "new": 0,
        "changed": 1,
        "removed": 1,
        "unchanged": 0,
    }
    details = catalog_client.get_offers("/A", 2, "postgres")
    assert [child["code"] for child in details["children"]] == ["C", "B"]
    assert details["totals"]["MONTHLY"] == 3
    assert catalog_client.get_offer_codes(9, source="postgres") == "A2"
    change = Change.objects.get(table_name="catalog_prices", action="CHANGED")
    assert change.actor == "key:tests"
    assert change.changes == {"amount": [1, 3]}


def test_dry_run_returns_counts_and_errors_without_writing(api_client):
    assert (
        api_client.post("catalogs/import?dryRun=true", build_version_document(), 200)["counts"]["products"]["new"] == 1
    )
    assert (
        "cycle"
        in api_client.post("catalogs/import?dryRun=true", build_version_document(children=[build_child("A")]), 400)[
            "message"
        ]
    )
    assert not Product.objects.exists()


def test_database_rejects_overlapping_released_versions(catalog_client):
    catalog_client.import_document(
        {"products": [build_product("A", build_version(1, 8), build_version(7, status="DRAFT"))]}
    )
    with pytest.raises(IntegrityError, match="catalog_versions_apart"):
        Version.objects.update(status="RELEASED")


def test_documented_example_returns_documented_totals(catalog_client):
    documentation = (PROJECT_ROOT / "docs/catalog.md").read_text(encoding="utf-8")
    catalog_client.import_document(documentation.partition("```json")[2].partition("```")[0])
    totals = catalog_client.api_client.get("catalogs/CLUB/offers/JOIN?referencedatetime=2027-03-14")["totals"]
    assert f"totals {totals['MONTHLY']:.2f} a month and {totals['ONE_TIME']:.2f} once" in documentation


def test_catalog_command_imports_builds_and_exports(catalog_client, tmp_path):
    def run_command(*arguments):
        output = io.StringIO()
        call_command("catalog", *arguments, stdout=output)
        return output.getvalue()

    path = tmp_path / "catalog.json"
    path.write_text(json.dumps(build_document(build_product("A"))), encoding="utf-8-sig")
    assert "products: 1 new" in run_command("import", path)
    assert "Offer details" in run_command("build", "SHOP", "--from", "2021-03-01", "--until", "2021-03-14")
    assert catalog_client.get_offer_codes(14) == "A1"
    assert catalog_client.get_offer_codes(15, source="postgres") == "A1"
    assert json.loads(run_command("export"))["products"][0]["code"] == "A"
    with pytest.raises(ApplicationError, match="must end after it starts: until is 2021-03-15"):
        run_command("build", "SHOP", "--until", "2021-03-14")
