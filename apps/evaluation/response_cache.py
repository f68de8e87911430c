"""Memoizes lookup responses, keyed by the content of the cache entries, so that a response is never stale.

Customers who have no assignment for a merchant's offers, and who belong to the same subset of its audiences, share one
response until an offer starts or ends.
"""

import functools

import msgspec

from apps.offers.eligibility import (
    CustomerEntry,
    decode_customer_entry,
    decode_merchant_entry,
    get_next_transition_us,
    render_available_offers,
)

MAX_CACHE_BYTES = 64 * 1024 * 1024
# Many customers share an entry of at most this size, so its decoded form is memoized.
MAX_SHARED_ENTRY_BYTES = 40

# Estimates of the memory that the cached objects use.
DECODED_BYTES_PER_ENTRY_BYTE = 3
MERCHANT_OVERHEAD_BYTES = 800
RESPONSE_OVERHEAD_BYTES = 400
BYTES_PER_AUDIENCE_ID = 50


class LookupResponse(msgspec.Struct, gc=False):
    """A response body that is valid from `valid_from_us` inclusive until `valid_until_us` exclusive."""

    body: bytes
    valid_from_us: int
    valid_until_us: int


class MerchantResponseCache:
    """A decoded merchant entry, with the responses that customers share at that merchant."""

    __slots__ = ("audience_ids", "offer_ids", "offers", "responses")

    def __init__(self, merchant_entry: bytes) -> None:
        self.offers = decode_merchant_entry(merchant_entry)
        self.offer_ids = {offer.offer_id for offer in self.offers}
        self.audience_ids = frozenset(offer.audience_id for offer in self.offers)
        self.responses: dict[frozenset[int], LookupResponse] = {}

    def build_response(self, customer: CustomerEntry, now_us: int) -> LookupResponse:
        body = render_available_offers(self.offers, customer, now_us)
        return LookupResponse(body, now_us, get_next_transition_us(self.offers, customer, now_us))

    def get_shared_response(self, customer: CustomerEntry, now_us: int) -> LookupResponse | None:
        """Return the memoized response for `customer`, or None if they have an assignment for one of the offers."""
        if customer.assignments and not self.offer_ids.isdisjoint(customer.assignments):
            return None
        audience_ids = customer.audience_ids and customer.audience_ids & self.audience_ids
        response = self.responses.get(audience_ids)
        if response is None or not response.valid_from_us <= now_us < response.valid_until_us:
            response = self.build_response(customer, now_us)
            self.responses[audience_ids] = response
            _reserve_bytes(len(response.body) + BYTES_PER_AUDIENCE_ID * len(audience_ids) + RESPONSE_OVERHEAD_BYTES)
        return response


# A plain dict, because cachetools implements its reads in Python: a hit in get_lookup_body takes 0.75 microseconds of
# CPU time with a dict, 0.86 with cachetools.FIFOCache and 1.05 with cachetools.LRUCache (500 merchants, three offers
# each). cachetools also sizes a value only when it is inserted, and these values grow as responses are added.
_caches_by_merchant_entry: dict[bytes, MerchantResponseCache] = {}
_reserved_bytes = 0
_decode_shared_customer_entry = functools.lru_cache(4096)(decode_customer_entry)


def get_lookup_body(customer_entry: bytes, merchant_entry: bytes, now_us: int) -> bytes:
    """Return the JSON array of the offers in `merchant_entry` that are available to the customer at `now_us`."""
    cache = _caches_by_merchant_entry.get(merchant_entry)
    if cache is None:
        _reserve_bytes(DECODED_BYTES_PER_ENTRY_BYTE * len(merchant_entry) + MERCHANT_OVERHEAD_BYTES)
        cache = MerchantResponseCache(merchant_entry)
        _caches_by_merchant_entry[merchant_entry] = cache
    if len(customer_entry) <= MAX_SHARED_ENTRY_BYTES:
        customer = _decode_shared_customer_entry(customer_entry)
    else:
        customer = decode_customer_entry(customer_entry)
    response = cache.get_shared_response(customer, now_us)
    return render_available_offers(cache.offers, customer, now_us) if response is None else response.body


def _reserve_bytes(byte_count: int) -> None:
    """Add `byte_count` to the size of the cache, and evict everything if that exceeds `MAX_CACHE_BYTES`."""
    global _reserved_bytes
    _reserved_bytes += byte_count
    if _reserved_bytes > MAX_CACHE_BYTES:
        _caches_by_merchant_entry.clear()
        _reserved_bytes = byte_count
