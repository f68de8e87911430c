"""Serves a storefront request from the catalog tables, by running the required jobs for one timestamp."""

import functools
import threading
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from apps.base import sql
from apps.catalog import queries
from apps.catalog.builders import contexts
from apps.catalog.builders.entries import JobOutput
from apps.catalog.builders.index import CatalogIndexBuilder
from apps.catalog.builders.offers import OfferEntryBuilder
from apps.catalog.models import Catalog, Edit, Product
from apps.catalog.queries import SnapshotDepth
from apps.catalog.snapshot import UNBOUNDED_US, CatalogSnapshot, Period
from apps.catalog.storefront import responses
from apps.catalog.storefront.params import resolve_context
from apps.catalog.storefront.responses import StorefrontRequest

# Prevents two threads from building the same `_MemoizedIndex`.
_index_lock = threading.Lock()


@sql.snapshot_transaction()
def render_from_database(
    request: StorefrontRequest, timestamp_us: int, customer_attributes: Mapping[str, object]
) -> bytes:
    return DatabaseCatalogSource(request, timestamp_us, customer_attributes).render_response()


class _MemoizedIndex:
    """A catalog's index over all time, which memoizes the masks and sort orders of recently requested slices."""

    def __init__(self, catalog: Catalog) -> None:
        snapshot = queries.read_snapshot(catalog, Period(-UNBOUNDED_US, UNBOUNDED_US), depth=SnapshotDepth.LIST)
        self.builder = CatalogIndexBuilder(snapshot, queries.evaluate_rules)
        self.get_slice_mask = functools.lru_cache(64)(self.builder.build_slice_mask)
        self.get_sorted_indexes = functools.lru_cache(64)(self.builder.get_sorted_indexes)


@functools.lru_cache(maxsize=4)
def _get_memoized_index(catalog: Catalog, last_edit: tuple[int, datetime] | None) -> _MemoizedIndex:
    """Return the index, cached until `last_edit` changes. For 5,000 products, it costs as much as 100 pages."""
    return _MemoizedIndex(catalog)


class DatabaseCatalogSource:
    """Renders the response to one request from the catalog tables."""

    def __init__(
        self, request: StorefrontRequest, timestamp_us: int, customer_attributes: Mapping[str, object]
    ) -> None:
        self.request = request
        self.catalog = queries.get_catalog(request.catalog_code)
        self.timestamp_us = timestamp_us
        self.customer_attributes = customer_attributes

    def render_response(self) -> bytes:
        offer_code = self.request.offer_code
        return self._render_page() if offer_code is None else self._render_offer(offer_code)

    def _render_offer(self, offer_code: str) -> bytes:
        snapshot = self._read_snapshot([offer_code] if offer_code.isprintable() else [])
        builder = CatalogIndexBuilder(snapshot, queries.evaluate_rules)
        eligible_bitmap = self._get_eligible_bitmap(builder, builder.build_slice_mask(self.timestamp_us))
        responses.require_eligible_offer(self.request.catalog_code, offer_code, builder.offer_indexes, eligible_bitmap)
        details = _get_bodies(OfferEntryBuilder(snapshot).build_offer_details())[offer_code]
        return responses.serialize_prices(details) if self.request.prices_only else details

    def _render_page(self) -> bytes:
        query = self.request.query
        with _index_lock:
            index = _get_memoized_index(self.catalog, Edit.objects.order_by("id").values_list("id", "made_at").last())
        offer_indexes = index.builder.offer_indexes
        slice_start = index.builder.get_slice(self.timestamp_us).start
        offer_bitmap = self._get_eligible_bitmap(index.builder, index.get_slice_mask(slice_start))
        if query.contains:
            ancestor_codes = self._find_ancestor_codes(query.contains)
            offer_bitmap = responses.restrict_bitmap(offer_bitmap, offer_indexes, ancestor_codes)
        sorted_indexes = index.get_sorted_indexes(slice_start, query.sort_order)
        page_codes, total = responses.select_page(query, list(offer_indexes), sorted_indexes, offer_bitmap)
        return responses.serialize_page(self.request, self._build_cards(page_codes), total)

    def _read_snapshot(
        self, offer_codes: Collection[str], depth: SnapshotDepth = SnapshotDepth.TREES
    ) -> CatalogSnapshot:
        window = Period(self.timestamp_us, self.timestamp_us + 1)
        return queries.read_snapshot(self.catalog, window, offer_codes, depth=depth)

    def _get_eligible_bitmap(self, builder: CatalogIndexBuilder, slice_mask: int) -> bytes:
        dimensions = builder.snapshot.dimensions
        context = resolve_context(dimensions, self.request.query.context, self.customer_attributes)
        [version_bitmap] = builder.evaluate_contexts([contexts.apply_defaults(context, dimensions)])
        return builder.to_offer_bitmap(version_bitmap, slice_mask)

    def _find_ancestor_codes(self, product_code: str) -> list[str]:
        product_ids = []
        if product_code.isprintable():
            product_ids = list(Product.objects.filter(code=product_code).values_list("pk", flat=True))
        builder = CatalogIndexBuilder(
            self._read_snapshot(queries.find_ancestor_codes(product_ids)), queries.evaluate_rules
        )
        return builder.get_ancestor_codes(product_code, self.timestamp_us)

    def _build_cards(self, offer_codes: Sequence[str]) -> list[bytes]:
        builder = OfferEntryBuilder(self._read_snapshot(offer_codes, SnapshotDepth.CARDS))
        items = _get_bodies(builder.build_offer_items())
        price_keys = {code: responses.get_own_price_key(item) or "" for code, item in items.items()}
        prices = _get_bodies(builder.build_prices(set(price_keys.values())))
        return [responses.serialize_card(items[code], prices.get(price_keys[code])) for code in offer_codes]


def _get_bodies(output: JobOutput) -> dict[str, bytes]:
    """Return the body of each key. The window is one microsecond, so each key has exactly one entry."""
    return {key: body for key, [(_, _, body)] in output}
