"""Resolves a product and its descendants to the versions that are in effect at a timestamp."""

import bisect
import operator
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

import msgspec

from apps.catalog.constants import MAX_TREE_NODE_COUNT
from apps.catalog.snapshot import UNBOUNDED_US, CatalogSnapshot, ChildData, ProductData, VersionData, validate_depth

# The number of subtrees that a job memoizes: enough for two slices of the largest tree.
SUBTREE_CACHE_SIZE = 2 * MAX_TREE_NODE_COUNT
# The quantities of a product that has no parent.
ROOT_QUANTITIES = ChildData("")

_get_start = operator.attrgetter("start")


class ProductTree(msgspec.Struct, eq=False, gc=False):
    """Compared by identity: a `TreeResolver` creates one instance for each state of a subtree."""

    product: ProductData
    version: VersionData
    prices: dict[str, Decimal]
    children: list[tuple[ChildData, ProductTree]]
    node_count: int


class TreeInterval(NamedTuple):
    """A period in which nothing in `tree` changes. `tree` is None while the product has no released version."""

    start: int
    end: int
    tree: ProductTree | None


class TreeResolver:
    """Resolves each subtree once, however many bundles and slices share it."""

    def __init__(self, snapshot: CatalogSnapshot, *, with_prices: bool = True) -> None:
        self.products = snapshot.products
        self.with_prices = with_prices
        self.intervals_by_code: dict[str, list[TreeInterval]] = defaultdict(list)

    def resolve_tree(self, code: str, timestamp_us: int, depth: int = 1) -> TreeInterval:
        """Return the interval of the product `code` that covers `timestamp_us`."""
        intervals = self.intervals_by_code[code]
        index = bisect.bisect_right(intervals, timestamp_us, key=_get_start)
        if index and timestamp_us < intervals[index - 1].end:
            return intervals[index - 1]
        interval = self._build_interval(self.products[code], timestamp_us, depth)
        intervals.insert(index, interval)
        return interval

    def _build_interval(self, product: ProductData, timestamp_us: int, depth: int) -> TreeInterval:
        version = product.get_version(timestamp_us)
        dated_rows = [version, *(version.prices if self.with_prices else ())] if version else product.versions
        boundaries = [boundary for row in dated_rows for boundary in (row.start, row.end)]
        start = max((boundary for boundary in boundaries if boundary <= timestamp_us), default=-UNBOUNDED_US)
        end = min((boundary for boundary in boundaries if boundary > timestamp_us), default=UNBOUNDED_US)
        if version is None:
            return TreeInterval(start, end, None)
        validate_depth(product.code, depth)
        children = []
        node_count = 1
        for child in version.children:
            child_interval = self.resolve_tree(child.product_code, timestamp_us, depth + 1)
            start = max(start, child_interval.start)
            end = min(end, child_interval.end)
            if child_interval.tree:
                children.append((child, child_interval.tree))
                node_count += child_interval.tree.node_count
        prices = version.get_prices(timestamp_us) if self.with_prices and not product.virtual else {}
        return TreeInterval(start, end, ProductTree(product, version, prices, children, node_count))
