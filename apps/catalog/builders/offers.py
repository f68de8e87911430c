"""The offer-level jobs. An offer's entries depend only on its own tree, so any subset of the offers can be built."""

import functools
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict

from apps.base.api.json import encode
from apps.catalog.builders import pricing
from apps.catalog.builders.entries import JobOutput, merge_entries, split_period
from apps.catalog.builders.schemas import (
    ItemSummary,
    OfferDetails,
    OfferItem,
    OfferSummary,
    PricedNode,
    PromotionWrapper,
)
from apps.catalog.builders.trees import ROOT_QUANTITIES, SUBTREE_CACHE_SIZE, ProductTree, TreeResolver
from apps.catalog.snapshot import (
    CatalogSnapshot,
    ChildData,
    DatedData,
    ItemData,
    OfferData,
    OfferInterval,
    Period,
    ProductData,
    PromotionData,
    VersionData,
)

# The limit on the nodes in all slices of one offer. Its later slices are served from the database.
MAX_CACHED_NODE_COUNT = 200_000


class OfferSlice(NamedTuple):
    """A period in which nothing in an offer's tree changes."""

    period: Period
    interval: OfferInterval
    trees: list[tuple[ItemData | None, ProductTree]]
    """A product's single tree, or one tree for each item of a promotion."""


class OfferEntryBuilder:
    def __init__(self, snapshot: CatalogSnapshot, offer_codes: Collection[str] | None = None) -> None:
        self.snapshot = snapshot
        self.tree_resolver = TreeResolver(snapshot)
        self.pricer = pricing.TreePricer()
        self.offer_intervals = {
            code: intervals
            for code, intervals in snapshot.offer_intervals.items()
            if offer_codes is None or code in offer_codes
        }

    def iter_slices(self, code: str, resolver: TreeResolver | None = None) -> Iterator[OfferSlice]:
        """Yield the slices of the offer `code` in order, until they exceed `MAX_CACHED_NODE_COUNT` nodes."""
        resolve_tree = (resolver or self.tree_resolver).resolve_tree
        node_count = 0
        for interval in self.offer_intervals[code]:
            items = interval.offer.items if isinstance(interval.offer, PromotionData) else ()
            for start, period_end in split_period(interval.period, items):
                roots: list[tuple[ItemData | None, str]]
                if isinstance(interval.offer, VersionData):
                    roots = [(None, code)]
                else:
                    roots = [(item, item.product_code) for item in interval.get_items(start)]
                while start < period_end and node_count <= MAX_CACHED_NODE_COUNT:
                    resolved_roots = [(item, resolve_tree(root_code, start)) for item, root_code in roots]
                    end = min([period_end, *(resolved.end for _, resolved in resolved_roots)])
                    trees = [(item, resolved.tree) for item, resolved in resolved_roots if resolved.tree]
                    yield OfferSlice(Period(start, end), interval, trees)
                    start = end
                    node_count += sum(tree.node_count for _, tree in trees)

    @functools.cached_property
    def versions_by_price_key(self) -> dict[str, tuple[ProductData, VersionData]]:
        return {
            key: (product, version)
            for version, product in self.snapshot.products_by_version.items()
            if (key := product.get_price_key(version))
        }

    # Jobs

    def build_offer_items(self) -> JobOutput:
        for code, intervals in self.offer_intervals.items():
            offers = dict.fromkeys(interval.offer for interval in intervals)
            yield code, merge_entries(entry for offer in offers for entry in self._iter_offer_items(code, offer))

    def build_prices(self, price_keys: Collection[str]) -> JobOutput:
        for key, (_, version) in self.versions_by_price_key.items():
            if key in price_keys and (version_period := version.intersect(self.snapshot.window)):
                bodies = (
                    (period, pricing.build_charge_prices(version.get_prices(period.start)))
                    for period in split_period(version_period, version.prices)
                )
                yield key, merge_entries(bodies)

    def build_hierarchy(self) -> JobOutput:
        """Yield each offer's flattened tree without prices and overrides, so that edits to those do not change it."""

        @functools.lru_cache(SUBTREE_CACHE_SIZE)
        def flatten_tree(tree: ProductTree, edge: ChildData, path: str) -> list[msgspec.Raw]:
            quantities = (edge.minimum, edge.maximum, edge.default)
            nodes = [msgspec.Raw(encode({"path": path, "version": tree.version.number, "quantities": quantities}))]
            for child, subtree in tree.children:
                nodes += flatten_tree(subtree, child, f"{path}/{child.product_code}")
            return nodes

        def flatten_slice(offer_slice: OfferSlice) -> list[msgspec.Raw]:
            return [*flatten_tree(tree, ROOT_QUANTITIES, tree.product.code) for _, tree in offer_slice.trees]

        resolver = TreeResolver(self.snapshot, with_prices=False)
        for code in self.offer_intervals:
            slices = self.iter_slices(code, resolver)
            yield code, merge_entries((offer_slice.period, flatten_slice(offer_slice)) for offer_slice in slices)

    def build_promotion_wrapper(self) -> JobOutput:
        for code in self.offer_intervals:
            if code in self.snapshot.promotions:
                bodies = (
                    (offer_slice.period, _build_wrapper(offer_slice, self._price_slice(offer_slice)))
                    for offer_slice in self.iter_slices(code)
                )
                yield code, merge_entries(bodies)

    def build_offer_details(self) -> JobOutput:
        for code in self.offer_intervals:
            bodies = ((offer_slice.period, self._build_details(offer_slice)) for offer_slice in self.iter_slices(code))
            yield code, merge_entries(bodies)

    # Entry bodies

    def _iter_offer_items(self, code: str, offer: VersionData | PromotionData) -> Iterator[tuple[Period, OfferItem]]:
        products = self.snapshot.products
        offer_period = offer.intersect(self.snapshot.window)
        assert offer_period
        if isinstance(offer, VersionData):
            yield offer_period, self._build_product_item(products[code], offer)
            return
        dated_rows: list[DatedData] = [
            row for item in offer.items for row in (item, *products[item.product_code].versions)
        ]
        for period in split_period(offer_period, dated_rows):
            versions = [
                (products[item.product_code], version)
                for item in offer.items
                if item.covers(period.start) and (version := products[item.product_code].get_version(period.start))
            ]
            promotion_item = OfferItem(
                **asdict(self._build_summary(code, offer)),
                price_keys=_get_price_keys(versions),
                products=[self._build_product_item(product, version) for product, version in versions],
            )
            yield period, promotion_item

    def _build_product_item(self, product: ProductData, version: VersionData) -> OfferItem:
        summary = self._build_summary(product.code, version)
        return OfferItem(**asdict(summary), price_keys=_get_price_keys([(product, version)]))

    def _build_summary(self, code: str, offer: OfferData) -> OfferSummary:
        assert offer.content
        content = asdict(offer.content)
        if isinstance(offer, VersionData):
            return OfferSummary(code, offer.number, "PRODUCT", self.snapshot.products[code].id, offer.name, **content)
        return OfferSummary(code, None, "PROMOTION", offer.id, offer.name, **content)

    def _price_slice(self, offer_slice: OfferSlice) -> list[PricedNode]:
        return [self.pricer.price_tree(tree, item.adjustments if item else ()) for item, tree in offer_slice.trees]

    def _build_details(self, offer_slice: OfferSlice) -> OfferDetails:
        interval = offer_slice.interval
        summary = asdict(self._build_summary(interval.code, interval.offer))
        nodes = self._price_slice(offer_slice)
        if isinstance(interval.offer, PromotionData):
            return OfferDetails(**summary, prices=[], children=nodes, **asdict(_build_wrapper(offer_slice, nodes)))
        [root] = nodes
        return OfferDetails(
            **summary,
            virtual=root.virtual,
            price_key=root.price_key,
            prices=root.prices,
            children=root.children,
            totals=root.totals,
        )


def _get_price_keys(versions: Iterable[tuple[ProductData, VersionData]]) -> list[str]:
    return list(dict.fromkeys(filter(None, (product.get_price_key(version) for product, version in versions))))


def _build_wrapper(offer_slice: OfferSlice, nodes: list[PricedNode]) -> PromotionWrapper:
    line_items = pricing.build_line_items(nodes)
    return PromotionWrapper(
        items=[ItemSummary(item.name, item.product_code) for item, _ in offer_slice.trees if item],
        line_items=line_items,
        totals=pricing.sum_totals(nodes),
        ongoing_monthly=pricing.calculate_ongoing_monthly(line_items),
    )
