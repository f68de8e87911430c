"""Constructors of snapshot rows, for the tests that need no database. Timestamps are small integers."""

from decimal import Decimal

from apps.catalog.snapshot import (
    UNBOUNDED_US,
    CatalogSnapshot,
    ContentData,
    PathChangeData,
    Period,
    PriceData,
    ProductData,
    SnapshotData,
    VersionData,
)


def build_price_data(amount, charge="MONTHLY", start=-UNBOUNDED_US, end=UNBOUNDED_US):
    return PriceData(start, end, charge, Decimal(amount))


def build_version_data(number=1, start=-UNBOUNDED_US, end=UNBOUNDED_US, prices=(), children=(), overrides=()):
    return VersionData(
        start=start,
        end=end,
        id=number,
        name=f"Version {number}",
        rule_set_ids=(),
        content=ContentData("", {}, [], {}),
        number=number,
        prices=list(prices),
        children=list(children),
        overrides=list(overrides),
    )


def build_product_data(code, *versions, virtual=False):
    return ProductData(id=0, code=code, virtual=virtual, versions=list(versions) or [build_version_data()])


def build_change_data(path="", charge="", minimum=None, maximum=None, default=None, months=None, **amounts):
    """Return an override or an adjustment. `amounts` has `amount`, `percent_off` or `amount_off`."""
    decimals = {"amount": None} | {name: Decimal(value) for name, value in amounts.items()}
    return PathChangeData(path, minimum, maximum, default, charge, months=months, **decimals)


def build_snapshot(*products):
    data = SnapshotData(listings=[], products=list(products), promotions=[], rule_sets=[], dimensions=[])
    return CatalogSnapshot(data, Period(0, 100))
