"""Reads the offer revisions of merchants, and keeps them in the process until any offer changes."""

import threading
import uuid
from collections.abc import Iterable

import cachetools
import msgspec

from apps.base import sql
from apps.rewards.revisions import MerchantOffers, OfferState, group_by_merchant

MAX_CACHED_REVISIONS = 100_000

load_sql = sql.create_sql_loader("apps.rewards")
_decode_revisions = msgspec.json.Decoder(list[OfferState]).decode
_lock = threading.Lock()
_cache: cachetools.LRUCache[tuple[uuid.UUID | None, int], MerchantOffers] = cachetools.LRUCache(
    MAX_CACHED_REVISIONS, getsizeof=lambda offers: len(offers.revisions) + 1
)


def get_merchant_offers(merchant_ids: Iterable[int], version: uuid.UUID | None) -> dict[int, MerchantOffers]:
    """Return the offers of each merchant. `version` is the row of `offer_version` that this transaction has read."""
    with _lock:
        cached = {merchant_id: _cache.get((version, merchant_id)) for merchant_id in merchant_ids}
    merchants = {merchant_id: offers for merchant_id, offers in cached.items() if offers}
    if missing_ids := cached.keys() - merchants.keys():
        revisions = sql.fetch_value(load_sql("read_revisions"), [sql.to_numeric_array_literal(missing_ids)])
        merchants |= group_by_merchant(_decode_revisions(revisions), missing_ids)
        with _lock:
            for merchant_id in missing_ids:
                if version and len(merchants[merchant_id].revisions) < MAX_CACHED_REVISIONS:
                    _cache[version, merchant_id] = merchants[merchant_id]
    return merchants
