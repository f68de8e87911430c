"""Verifies every cache entry, catalog key and direct key in Redis against PostgreSQL."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.cache import publisher, registry, verification
from apps.catalog import periodic
from apps.catalog.cache import storage
from apps.evaluation import direct_keys
from apps.evaluation.direct_keys import KeySet
from apps.evaluation.lookups import LookupPair
from apps.offers.models import Customer, Merchant


@dataclass(frozen=True)
class VerificationResult:
    label: str
    checked_count: int
    mismatched_keys: Sequence[str]


def verify_cache() -> list[VerificationResult]:
    """Return one result for each entry type, one for the catalog keys and one for the direct keys."""
    results = [
        VerificationResult(f"{name} entries", *verification.verify_entries(entry_type))
        for name, entry_type in registry.entry_types.items()
    ]
    results.append(VerificationResult("catalog keys", *storage.verify_entries()))
    results.append(_verify_direct_keys())
    return results


def rebuild_cache() -> None:
    """Rewrite every cache entry, direct key and catalog key from PostgreSQL."""
    publisher.start_rebuild()
    publisher.publish_pending()
    direct_keys.refresh_direct_keys()
    periodic.refill_redis()


def _verify_direct_keys() -> VerificationResult:
    last_covered_id = direct_keys.get_coverage().last_id
    customer_ids = set(Customer.objects.filter(pk__lte=last_covered_id).values_list("pk", flat=True))
    merchant_ids = set(Merchant.objects.values_list("pk", flat=True))
    candidate_keys = list(_find_mismatched_keys(KeySet(sorted(customer_ids), sorted(merchant_ids)), last_covered_id))
    for raw_key in itertools.chain.from_iterable(publisher.scan_keys(direct_keys.KEY_PREFIX)):
        key = raw_key.decode(errors="replace")
        customer_id, merchant_id = _parse_key(key)
        if customer_id not in customer_ids or merchant_id not in merchant_ids:
            candidate_keys.append(key)
    mismatched_keys = verification.find_persistent_mismatches(_recheck_keys, candidate_keys)
    return VerificationResult("direct keys", len(customer_ids) * len(merchant_ids), mismatched_keys)


def _parse_key(key: str) -> LookupPair:
    """Return the ids in a direct key, with 0 for a malformed id."""
    customer_text, _, merchant_text = key.removeprefix(direct_keys.KEY_PREFIX).partition(":")
    return verification.parse_key_id(customer_text), verification.parse_key_id(merchant_text)


def _recheck_keys(keys: list[str]) -> list[str]:
    """Return those of `keys` that still differ from PostgreSQL or are malformed."""
    pairs = [_parse_key(key) for key in keys]
    key_set = KeySet(
        customer_ids=sorted({customer_id for customer_id, _ in pairs}),
        merchant_ids=sorted({merchant_id for _, merchant_id in pairs}),
    )
    mismatched_keys = set(_find_mismatched_keys(key_set, direct_keys.get_coverage().last_id))
    return [key for key, pair in zip(keys, pairs, strict=True) if key in mismatched_keys or 0 in pair]


def _find_mismatched_keys(keys: KeySet, last_covered_id: int) -> Iterator[str]:
    for block in direct_keys.build_key_blocks(keys, last_covered_id):
        bodies = {merchant_id: response.body if response else None for merchant_id, response in block.responses.items()}
        batch_size = verification.VERIFY_BATCH_SIZE // len(bodies)
        for customer_ids in itertools.batched(block.customer_ids, batch_size, strict=False):
            expected_bodies = {
                direct_keys.build_key(customer_id, merchant_id): body
                for customer_id in customer_ids
                for merchant_id, body in bodies.items()
            }
            yield from verification.find_mismatched_keys(expected_bodies)
