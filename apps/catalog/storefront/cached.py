"""Serves a storefront request from a build's entries. They are immutable, so each process caches those it reads."""

import bisect
import functools
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import msgspec

from apps.catalog.builders.index import CatalogIndex
from apps.catalog.cache.keys import EntryAddress, Manifest, decode_value
from apps.catalog.exceptions import NotCachedError
from apps.catalog.snapshot import UNBOUNDED_US
from apps.catalog.storefront import responses
from apps.catalog.storefront.params import StorefrontQuery, resolve_context
from apps.catalog.storefront.responses import StorefrontRequest

# Estimates of the memory that the Python objects use, in addition to the bodies.
ENTRY_OVERHEAD_BYTES = 500
PERIOD_OVERHEAD_BYTES = 200


class SizeLimitedCache[Key, Value]:
    """Evicts the oldest values when their total size exceeds `max_size`. It is not thread-safe.

    `get` is the dict's own method. With `cachetools.FIFOCache`, whose `get` is Python code, cached details and lists
    took about 20% more CPU time.
    """

    def __init__(self, max_size: int) -> None:
        self._free_size = max_size
        self._values: dict[Key, Value] = {}
        self._sizes: OrderedDict[Key, int] = OrderedDict()
        self.get = self._values.get

    def store(self, key: Key, value: Value, size: int) -> None:
        self._free_size += self._sizes.pop(key, 0) - size
        self._values[key] = value
        self._sizes[key] = size
        while self._free_size < 0:
            oldest_key, oldest_size = self._sizes.popitem(last=False)
            del self._values[oldest_key]
            self._free_size += oldest_size


class MemoizedEntry:
    """All periods of one key. The body of the most recently requested period stays decoded."""

    __slots__ = ("_periods", "_starts", "decoded_period", "size")

    def __init__(self, value: bytes) -> None:
        self._periods = decode_value(value)
        self._starts = [start for start, _, _ in self._periods]
        self.decoded_period: tuple[int, int, Any] = (0, 0, None)
        self.size = ENTRY_OVERHEAD_BYTES + sum(len(body) + PERIOD_OVERHEAD_BYTES for _, _, body in self._periods)

    def decode_period[T](self, timestamp_us: int, decode: Callable[[msgspec.Raw], T]) -> tuple[int, int, T]:
        """Return the start, end and decoded body of the period at `timestamp_us`, or raise `NotCachedError`."""
        start, end, body = self._periods[bisect.bisect_right(self._starts, timestamp_us) - 1]
        if not start <= timestamp_us < end:
            raise NotCachedError
        self.decoded_period = (start, end, decode(body))
        return self.decoded_period


class _IndexLookup:
    """A decoded `CatalogIndex`, with the lookup tables that are derived from it."""

    def __init__(self, body: msgspec.Raw) -> None:
        index = msgspec.json.decode(body, type=CatalogIndex)
        self.offer_codes = index.offer_codes
        self.offer_indexes = {code: position for position, code in enumerate(index.offer_codes)}
        self.descendant_codes = frozenset(index.descendant_codes)
        self.context_space = index.context_space
        self.get_anonymous_combination_key = functools.lru_cache(4096)(
            lambda query: self.get_combination_key(query, {})
        )

    def get_combination_key(self, query: StorefrontQuery, customer_attributes: Mapping[str, object]) -> str | None:
        """Return the key of the context's eligibility entry, or None if its combination is not cached."""
        context = resolve_context(self.context_space.dimensions, query.context, customer_attributes)
        combination = self.context_space.find_combination(context)
        return None if combination is None else str(combination)


def _decode_offer_item(raw_body: msgspec.Raw) -> tuple[bytes, str | None]:
    """Return the encoded `OfferItem` and its own price key."""
    body = bytes(raw_body)
    return body, responses.get_own_price_key(body)


_decode_manifest = msgspec.json.Decoder(Manifest).decode
_decode_bitmap = msgspec.json.Decoder(bytes).decode
_decode_indexes = msgspec.json.Decoder(list[int]).decode
_decode_codes = msgspec.json.Decoder(list[str]).decode


class CachedCatalogSource:
    """Renders the response to one request from the entries of one build.

    `get_entry` returns an entry that is in memory. `load_entries` reads the others from Redis or PostgreSQL, and is
    awaited only after a miss, so that a request whose entries are in memory creates few coroutines.
    """

    __slots__ = ("get_entry", "load_entries", "timestamp_us", "valid_from_us", "valid_until_us")

    def __init__(
        self,
        get_entry: Callable[[EntryAddress], MemoizedEntry | None],
        load_entries: Callable[[list[EntryAddress]], Awaitable[dict[EntryAddress, MemoizedEntry]]],
        timestamp_us: int,
    ) -> None:
        self.get_entry = get_entry
        self.load_entries = load_entries
        self.timestamp_us = timestamp_us
        # The intersection of the periods that have been read. The response is the same throughout it.
        self.valid_from_us = -UNBOUNDED_US
        self.valid_until_us = UNBOUNDED_US

    async def render_response(
        self, request: StorefrontRequest, build_id: str, customer_attributes: Mapping[str, object]
    ) -> bytes:
        """Return the response body, or raise `NotCachedError` if the build does not cover `request`."""
        address = (build_id, "switch", "manifest")
        manifest = self._read(self.get_entry(address) or await self._load(address), _decode_manifest)

        address = (manifest.build_ids_by_job["version_info"], "version_info", "index")
        index = self._read(self.get_entry(address) or await self._load(address), _IndexLookup)

        if customer_attributes:
            combination_key = index.get_combination_key(request.query, customer_attributes)
        else:
            combination_key = index.get_anonymous_combination_key(request.query)
        if combination_key is None:
            raise NotCachedError
        address = (manifest.build_ids_by_job["sliced_eligibility"], "sliced_eligibility", combination_key)
        eligible_bitmap = self._read(self.get_entry(address) or await self._load(address), _decode_bitmap)

        offer_code = request.offer_code
        if offer_code is None:
            return await self._render_page(request, manifest, index, eligible_bitmap)
        responses.require_eligible_offer(request.catalog_code, offer_code, index.offer_indexes, eligible_bitmap)
        address = manifest.get_offer_address("offer_details", offer_code)
        details = self._read(self.get_entry(address) or await self._load(address), bytes)
        return responses.serialize_prices(details) if request.prices_only else details

    async def _render_page(
        self, request: StorefrontRequest, manifest: Manifest, index: _IndexLookup, offer_bitmap: bytes
    ) -> bytes:
        query = request.query
        if query.contains:
            ancestor_codes = []
            if query.contains in index.descendant_codes:
                address = (manifest.build_ids_by_job["contains"], "contains", query.contains)
                ancestor_codes = self._read(self.get_entry(address) or await self._load(address), _decode_codes)
            offer_bitmap = responses.restrict_bitmap(offer_bitmap, index.offer_indexes, ancestor_codes)

        address = (manifest.build_ids_by_job["get_offers"], "get_offers", query.sort_order)
        sorted_indexes = self._read(self.get_entry(address) or await self._load(address), _decode_indexes)
        page_codes, total = responses.select_page(query, index.offer_codes, sorted_indexes, offer_bitmap)

        item_addresses = [manifest.get_offer_address("offer_items", code) for code in page_codes]
        items = await self._read_many(item_addresses, _decode_offer_item)
        price_addresses = [manifest.get_offer_address("prices", price_key) for _, price_key in items if price_key]
        prices = iter(await self._read_many(price_addresses, bytes))
        cards = [responses.serialize_card(body, next(prices) if price_key else None) for body, price_key in items]
        return responses.serialize_page(request, cards, total)

    async def _load(self, address: EntryAddress) -> MemoizedEntry:
        entries = await self.load_entries([address])
        return entries[address]

    async def _read_many[T](self, addresses: Sequence[EntryAddress], decode: Callable[[msgspec.Raw], T]) -> list[T]:
        # The references are taken first, because loading can evict entries from memory.
        entries = list(map(self.get_entry, addresses))
        if not all(entries):
            pairs = list(zip(addresses, entries, strict=True))
            loaded_entries = await self.load_entries([address for address, entry in pairs if entry is None])
            entries = [entry or loaded_entries[address] for address, entry in pairs]
        return [self._read(entry, decode) for entry in entries if entry]

    def _read[T](self, entry: MemoizedEntry, decode: Callable[[msgspec.Raw], T]) -> T:
        """Return `entry`'s body at `timestamp_us`, and narrow the period in which the response is valid."""
        start, end, value = entry.decoded_period
        if not start <= self.timestamp_us < end:
            start, end, value = entry.decode_period(self.timestamp_us, decode)
        if start > self.valid_from_us:
            self.valid_from_us = start
        if end < self.valid_until_us:
            self.valid_until_us = end
        return value
