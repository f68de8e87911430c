import itertools
import json
import operator
import random
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.catalog.models import Entry
from apps.generator.mock_catalog import CatalogSpec, build_mock_catalog
from tests.support import reference_catalog
from tests.support.catalog import FIRST_DAY, dump_entries, read_entries


def get_prices_by_charge(node):
    return {price["charge"]: price["amount"] for price in node["prices"]}


def to_reference_tree(node):
    fields = {name: node[name] for name in ("code", "version", "totals")}
    return fields | {"prices": get_prices_by_charge(node), "children": list(map(to_reference_tree, node["children"]))}


def assert_matches_reference(catalog_client, document, rng):
    """Compare one random list and three random details with the reference model."""
    day = rng.randrange(1, 15) + rng.choice([0, 0, 0.5, 0.9999])
    choices = {"channel": ["web", "store", "phone"], "region": ["north", "south", "west"]}
    context = {code: rng.choice(values) for code, values in choices.items() if rng.random() < 0.7}
    sort_order = rng.choice(["sequence", "name", "code"])
    descendant_code = rng.choice([None, *reference_catalog.PRODUCT_CODES[3:]])
    offers = reference_catalog.ReferenceCatalog(document, day, context).iter_offers()
    trees = [offer.tree for offer in sorted(offers, key=operator.attrgetter(sort_order, "code"))]
    params = {"contains": descendant_code} if descendant_code else {}
    listed_trees = [tree for tree in trees if not params or reference_catalog.has_descendant(tree, descendant_code)]

    page = catalog_client.get_offers("", day, context=context, sortby=sort_order, **params)

    cards = [(card["code"], card["version"], get_prices_by_charge(card)) for card in page["offers"]]
    assert cards == [(tree["code"], tree["version"], tree["prices"]) for tree in listed_trees]
    assert page["total"] == len(listed_trees)
    trees_by_code = {tree["code"]: tree for tree in trees}
    for code in rng.sample([*reference_catalog.PRODUCT_CODES[:5], "P", "Q"], 3):
        if code in trees_by_code:
            details = catalog_client.get_offers(f"/{code}", day, context=context)
            assert to_reference_tree(details) == trees_by_code[code]
        else:
            catalog_client.get_offers(f"/{code}", day, context=context, expected_status=404)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.slow
def test_storefront_matches_reference_model_and_incremental_build_matches_full_build(catalog_client, seed):
    rng = random.Random(seed)
    document = reference_catalog.sample_document(rng)
    catalog_client.import_and_build(document)
    for edit_types in (["prices"], ["version"], ["promotion", "prices"], ["listings"], ["rule", "version"]):
        for edit_type in edit_types:
            reference_catalog.apply_random_edit(rng, document, edit_type)
            catalog_client.import_document(document)
        assert catalog_client.update_cache().report["kind"] in ("incremental", "none")
        for _ in range(2):
            assert_matches_reference(catalog_client, document, rng)
        if rng.random() < 0.5 or "rule" in edit_types:
            incremental_entries = dump_entries()
            catalog_client.build_cache()
            assert incremental_entries == dump_entries()
    for previous, entry in itertools.pairwise(dump_entries()):
        if (previous.job, previous.key) == (entry.job, entry.key):
            assert previous.ends <= entry.starts


@pytest.mark.slow
def test_build_caches_10000_combinations_of_ten_dimensions(catalog_client):
    values = [f"v{index}" for index in range(10)]
    dimensions = [{"code": f"d{index}", "values": values, "default": "v0"} for index in range(10)]
    rules = [{"code": f"d{index}-{value}", "rule": f"d{index} = '{value}'"} for index in range(10) for value in values]
    products = [{"code": rule["code"], "versions": [{"ruleSets": [rule["code"]]}]} for rule in rules]
    offers = [{"product": rule["code"]} for rule in rules]
    catalogs = [{"code": "SHOP", "offers": offers}]
    run = catalog_client.import_and_build(
        {"dimensions": dimensions, "ruleSets": rules, "products": products, "catalogs": catalogs}
    )
    assert run.report["combinations"] == str(10**10)
    assert run.report["cachedCombinations"] == 10_000
    rng = random.Random(1)
    for dimension_count, source in [(0, "redis"), (4, "redis"), (4, "redis"), (5, "postgres"), (10, "postgres")]:
        context = {f"d{index}": rng.choice(values[1:]) for index in range(dimension_count)}
        expected = [f"d{index}-{context.get(f'd{index}', 'v0')}1" for index in range(10)]
        assert catalog_client.get_offer_codes(2, context=context, source=source).split() == expected


def test_build_mock_catalog_returns_requested_sizes(catalog_client):
    spec = CatalogSpec("SHOP", products=100, promotions=10, slices=8, dimensions=2, seed=3)
    now = timezone.now()
    assert build_mock_catalog(spec, now) == build_mock_catalog(spec, now)
    run = catalog_client.import_and_build(build_mock_catalog(spec, FIRST_DAY + timedelta(minutes=5)), 1, 31)
    assert run.report["offers"] == 110
    assert run.report["slices"] == 8
    assert run.report["cachedCombinations"] == 100
    assert max(node["path"].count("/") for _, _, nodes in read_entries("hierarchy") for node in nodes) == 3
    assert len(json.loads(Entry.objects.get(job="version_info", key="versions").body)) == 300
