from dataclasses import replace
from datetime import UTC, datetime

from apps.generator.mock_catalog import CatalogSpec, build_mock_catalog

NOW = datetime(2027, 1, 5, tzinfo=UTC)
SPEC = CatalogSpec("MOCK1", products=50, promotions=5, slices=4, dimensions=2, seed=1)


def test_build_mock_catalog_returns_the_requested_counts():
    document = build_mock_catalog(SPEC, NOW)

    assert len(document["products"]) == 50
    assert len(document["promotions"]) == 5
    assert len(document["dimensions"]) == 2
    assert len(document["catalogs"][0]["offers"]) == 55


def test_build_mock_catalog_returns_the_same_document_only_for_the_same_seed():
    document = build_mock_catalog(SPEC, NOW)

    assert build_mock_catalog(SPEC, NOW) == document
    assert build_mock_catalog(replace(SPEC, seed=2), NOW) != document
