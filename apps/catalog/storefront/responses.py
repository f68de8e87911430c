"""Assembles response bodies from the jobs' entries. Both catalog sources use it, so they return the same bytes."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, cast

import msgspec

from apps.base.api.json import encode
from apps.base.exceptions import NotFoundError
from apps.catalog.builders import bitmaps
from apps.catalog.builders.schemas import ChargePrice, OfferCard, OfferPage, OfferPrices, PriceResult
from apps.catalog.storefront.params import StorefrontQuery


class StorefrontRequest(NamedTuple):
    catalog_code: str
    offer_code: str | None
    """None for the list of offers."""
    prices_only: bool
    query: StorefrontQuery


class _PriceKeyFields(msgspec.Struct, rename="camel", gc=False):
    """The fields of an `OfferItem` that identify its prices."""

    offer_type: str
    price_keys: list[str]


class _PriceTreeFields(msgspec.Struct, rename="camel", gc=False):
    """The fields of an `OfferDetails` or a `PricedNode` that `OfferPrices` needs."""

    code: str
    version: int | None
    prices: list[ChargePrice]
    children: list[_PriceTreeFields]
    totals: dict[str, Decimal]
    price_key: str | None = None
    offer_type: str = ""


_decode_price_keys = msgspec.json.Decoder(_PriceKeyFields).decode
_decode_price_tree = msgspec.json.Decoder(_PriceTreeFields).decode


def require_eligible_offer(
    catalog_code: str, offer_code: str, offer_indexes: Mapping[str, int], eligible_bitmap: bytes
) -> None:
    """Raise `NotFoundError` unless the bit of `offer_code` is set in `eligible_bitmap`."""
    index = offer_indexes.get(offer_code)
    if index is None or not bitmaps.is_bit_set(eligible_bitmap, index):
        raise NotFoundError(f'"{offer_code[:60]}" is not on offer in {catalog_code} at that time, to that context.')


def restrict_bitmap(offer_bitmap: bytes, offer_indexes: Mapping[str, int], offer_codes: Iterable[str]) -> bytes:
    """Return `offer_bitmap` with only the bits of `offer_codes`."""
    bit_count = len(offer_indexes)
    mask = bitmaps.build_bitmap((offer_indexes[code] for code in offer_codes), bit_count)
    return bitmaps.to_bytes(int.from_bytes(offer_bitmap, "little") & mask, bit_count)


def select_page(
    query: StorefrontQuery, offer_codes: Sequence[str], sorted_indexes: Sequence[int], offer_bitmap: bytes
) -> tuple[list[str], int]:
    """Return the codes on the requested page of the offers in `offer_bitmap`, and the total number of those offers."""
    total = int.from_bytes(offer_bitmap, "little").bit_count()
    # `bitmaps.is_bit_set` is inlined, because this runs once for every offer up to the end of the page.
    indexes = (index for index in sorted_indexes if offer_bitmap[index >> 3] >> (index & 7) & 1)
    page_indexes = itertools.islice(indexes, query.offset, min(query.offset + query.page_size, total))
    return [offer_codes[index] for index in page_indexes], total


def get_own_price_key(offer_item: bytes) -> str | None:
    """Return the price key of an encoded `OfferItem`, or None if it is a promotion or has no prices."""
    item = _decode_price_keys(offer_item)
    return item.price_keys[0] if item.price_keys and item.offer_type == "PRODUCT" else None


def serialize_card(offer_item: bytes, prices: bytes | None) -> bytes:
    """Return an encoded `OfferCard`, without decoding the `OfferItem` or the prices."""
    return b'%b,"prices":%b}' % (offer_item[:-1], prices or b"[]")


def serialize_page(request: StorefrontRequest, cards: list[bytes], total: int) -> bytes:
    query = request.query
    next_offset = query.offset + query.page_size
    next_path = None
    if next_offset < total:
        query_string = "&".join(filter(None, [query.base_query_string, f"offset={next_offset}"]))
        next_path = f"/api/v1/catalogs/{request.catalog_code}/offers?{query_string}"
    encoded_cards = cast("list[OfferCard]", msgspec.Raw(b"[%b]" % b",".join(cards)))
    return encode(OfferPage(encoded_cards, total, next_path))


def serialize_prices(offer_details: bytes) -> bytes:
    """Return the `OfferPrices` of an encoded `OfferDetails`."""
    offer = _decode_price_tree(offer_details)
    results = list(_iter_price_results(offer, ""))
    return encode(OfferPrices(offer.code, offer.version, offer.offer_type, offer.prices, offer.totals, results))


def _iter_price_results(node: _PriceTreeFields, path: str) -> Iterator[PriceResult]:
    if node.prices:
        yield PriceResult(path, node.code, node.version, node.price_key, node.prices)
    for child in node.children:
        yield from _iter_price_results(child, f"{path}/{child.code}".lstrip("/"))
