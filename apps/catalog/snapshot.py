"""The builders' input: one catalog's released rows, with references by code and timestamps in microseconds."""

import functools
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from apps.base.exceptions import ConflictError
from apps.catalog.constants import MAX_TREE_DEPTH

DimensionValue = str | int | float
# The end of a period without an end. Its negation is the start of a period without a start.
UNBOUNDED_US = 2**62


class Period(NamedTuple):
    """A half-open interval of timestamps in microseconds."""

    start: int
    end: int


class SnapshotRow(msgspec.Struct, array_like=True, gc=False, eq=False):
    """Decoded from an array of read_snapshot.sql, so the field order must match it. Compared by identity."""


class DatedData(SnapshotRow):
    start: int
    end: int

    def covers(self, timestamp_us: int) -> bool:
        return self.start <= timestamp_us < self.end

    def intersect(self, period: Period) -> Period | None:
        start = max(self.start, period.start)
        end = min(self.end, period.end)
        return Period(start, end) if start < end else None


class ListingData(DatedData):
    code: str
    sequence: int


class PriceData(DatedData):
    charge: str
    amount: Decimal


class ChildData(SnapshotRow):
    product_code: str
    minimum: int = 1
    maximum: int = 1
    default: int = 1


class PathChangeData(SnapshotRow):
    """An override or an adjustment."""

    path: str
    minimum: int | None
    maximum: int | None
    default: int | None
    charge: str
    amount: Decimal | None
    percent_off: Decimal | None = None
    amount_off: Decimal | None = None
    months: int | None = None


class ContentData(SnapshotRow):
    description: str
    # No constraint restricts the type of these JSON columns, so they are decoded without validation.
    attributes: Any
    attachments: Any
    extra: Any


class OfferData(DatedData):
    """The fields that a product version and a promotion share."""

    id: int
    name: str
    rule_set_ids: tuple[int, ...]
    content: ContentData | None
    """None in a snapshot of depth `LIST`."""


class VersionData(OfferData):
    number: int
    prices: list[PriceData]
    """The prices of the catalog's own price list come last, and take precedence."""
    children: list[ChildData]
    overrides: list[PathChangeData]

    def get_prices(self, timestamp_us: int) -> dict[str, Decimal]:
        """Return the amounts in effect at `timestamp_us`, by charge."""
        return {price.charge: price.amount for price in self.prices if price.covers(timestamp_us)}


class ProductData(SnapshotRow):
    id: int
    code: str
    virtual: bool
    versions: list[VersionData]

    def get_version(self, timestamp_us: int) -> VersionData | None:
        return next((version for version in self.versions if version.covers(timestamp_us)), None)

    def get_price_key(self, version: VersionData) -> str | None:
        """Return the key of `version`'s entry in the `prices` job, or None if it has no prices."""
        return f"{self.code}:{version.id}" if version.prices and not self.virtual else None


class ItemData(DatedData):
    id: int
    name: str
    product_code: str
    adjustments: list[PathChangeData]


class PromotionData(OfferData):
    code: str
    item_periods: list[DatedData] | None
    """The periods in which an item and a version of its product are both in effect. None if there are no items."""
    items: list[ItemData]

    def get_available_periods(self, listed_period: Period) -> list[Period]:
        """Return the parts of `listed_period` in which the promotion is available.

        A period in which no item is in effect is excluded, because the promotion would total 0.00 in it.
        """
        period = self.intersect(listed_period)
        if period is None:
            return []
        if self.item_periods is None:
            return [period]
        return [overlap for item_period in self.item_periods if (overlap := item_period.intersect(period))]


class RuleSetData(SnapshotRow):
    id: int
    code: str
    rule: str


class DimensionData(SnapshotRow):
    code: str
    type: str
    values: list[DimensionValue]
    default: DimensionValue | None
    cacheable: bool


class OfferInterval(NamedTuple):
    """A period of the window in which one product version or promotion is listed."""

    period: Period
    code: str
    sequence: int
    offer: VersionData | PromotionData

    def get_items(self, timestamp_us: int) -> list[ItemData]:
        """Return the promotion items in effect at `timestamp_us`. A product has none."""
        if isinstance(self.offer, PromotionData):
            return [item for item in self.offer.items if item.covers(timestamp_us)]
        return []


class SnapshotData(SnapshotRow):
    listings: list[ListingData]
    products: list[ProductData]
    promotions: list[PromotionData]
    rule_sets: list[RuleSetData]
    """Only those of type `QUALIFICATION`."""
    dimensions: list[DimensionData]


Descendant = tuple[ProductData, VersionData, Period]


class CatalogSnapshot:
    def __init__(self, data: SnapshotData, window: Period) -> None:
        self.window = window
        self.listings = data.listings
        self.dimensions = data.dimensions
        self.products = {product.code: product for product in data.products}
        self.promotions = {promotion.code: promotion for promotion in data.promotions}
        self.rule_sets = {rule_set.id: rule_set for rule_set in data.rule_sets}

    @functools.cached_property
    def offer_intervals(self) -> dict[str, list[OfferInterval]]:
        """The intervals of each offer that is available in the window, sorted by code and then by time."""
        intervals: dict[str, list[OfferInterval]] = {}
        for listing in self.listings:
            if listed_period := listing.intersect(self.window):
                for period, offer in self._iter_available_periods(listing.code, listed_period):
                    interval = OfferInterval(period, listing.code, listing.sequence, offer)
                    intervals.setdefault(listing.code, []).append(interval)
        return dict(sorted(intervals.items()))

    def _iter_available_periods(
        self, code: str, listed_period: Period
    ) -> Iterator[tuple[Period, VersionData | PromotionData]]:
        if promotion := self.promotions.get(code):
            for available_period in promotion.get_available_periods(listed_period):
                yield available_period, promotion
        elif product := self.products.get(code):
            for version in product.versions:
                if overlap := version.intersect(listed_period):
                    yield overlap, version

    def iter_descendants(self, interval: OfferInterval) -> Iterator[Descendant]:
        """Yield each version below `interval`'s offer, with the period in which it has a released path to the root."""
        if isinstance(interval.offer, PromotionData):
            for item in interval.offer.items:
                if period := item.intersect(interval.period):
                    yield from self._iter_subtree(item.product_code, period, depth=1)
        else:
            for child in interval.offer.children:
                yield from self._iter_subtree(child.product_code, interval.period, depth=2)

    def _iter_subtree(self, code: str, period: Period, depth: int) -> Iterator[Descendant]:
        product = self.products[code]
        for version in product.versions:
            if overlap := version.intersect(period):
                validate_depth(code, depth)
                yield product, version, overlap
                for child in version.children:
                    yield from self._iter_subtree(child.product_code, overlap, depth + 1)

    @functools.cached_property
    def products_by_version(self) -> dict[VersionData, ProductData]:
        """The product of each version that is an offer, or a descendant of one, at some time in the window."""
        products = {}
        for code, intervals in self.offer_intervals.items():
            for interval in intervals:
                if isinstance(interval.offer, VersionData):
                    products[interval.offer] = self.products[code]
                for product, version, _ in self.iter_descendants(interval):
                    products[version] = product
        return products

    def get_rule_set_codes(self, offer: OfferData) -> tuple[str, ...]:
        """Return the sorted codes of `offer`'s qualification rule sets."""
        return tuple(sorted(self.rule_sets[id_].code for id_ in offer.rule_set_ids if id_ in self.rule_sets))


def validate_depth(code: str, depth: int) -> None:
    """Raise `ConflictError` if `depth` is above the maximum. Only raw SQL can store such a tree."""
    if depth > MAX_TREE_DEPTH:
        raise ConflictError(f"{code} is in a cycle, or more than {MAX_TREE_DEPTH} levels deep.")
