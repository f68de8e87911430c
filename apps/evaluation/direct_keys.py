"""Maintains `customer_offers:{customerId}:{merchantId}` for programs that read Redis directly.

The keys cover the customers with the lowest ids, as many as fit the memory budget. The API never reads them.
"""

import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import msgspec
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from apps.base import sql
from apps.base.exceptions import InvalidInputError
from apps.base.locks import LockId, advisory_lock
from apps.cache import registry
from apps.cache.models import PublishedChange
from apps.evaluation.response_cache import LookupResponse, MerchantResponseCache
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY
from apps.offers.eligibility import MAX_TIMESTAMP_US, CustomerEntry, decode_customer_entry
from apps.offers.models import Customer, Merchant

type ProgressCallback = Callable[[float], None]

KEY_PREFIX = "customer_offers:"
# A cache rebuild deletes these two keys together with the direct keys that they describe.
COVERAGE_KEY = f"{registry.KEY_PREFIX}direct:state"
# A sorted set of merchant ids, scored by the timestamp at which the first of the merchant's keys expires.
EXPIRIES_KEY = f"{registry.KEY_PREFIX}direct:due"

UNLIMITED_BUDGET = "all"
BYTES_PER_MEGABYTE = 1024 * 1024
# A call of this size blocks Redis for about 10 ms.
MAX_KEYS_PER_CALL = 5000
# Writing this many bytes of a body takes as long as writing one more key.
BODY_BYTES_PER_KEY_COST = 4000
CUSTOMER_BATCH_SIZE = 20_000

load_sql = sql.create_sql_loader("apps.evaluation")

_is_configured_budget_applied = False


class Coverage(msgspec.Struct):
    """The customers that have direct keys, as stored at `COVERAGE_KEY`."""

    budget: str = ""
    customers: int = 0
    last_id: int = 0
    """Every customer up to this id has all of their keys."""
    max_written_id: int = msgspec.field(default=0, name="reach")
    """No customer above this id has a key. It exceeds `last_id` only if a refresh is unfinished."""
    bytes_per_customer: int = 0


class KeySet(NamedTuple):
    """The keys of every combination of `customer_ids` and `merchant_ids`."""

    customer_ids: Sequence[int]
    merchant_ids: Sequence[int]


@dataclass(frozen=True)
class KeyBlock:
    """Customers with identical entries, and the response that they share at each of a batch of merchants."""

    customer_ids: Sequence[int]
    responses: Mapping[int, LookupResponse | None]
    """By merchant id. None means that the keys must not exist."""


class _MerchantValue(msgspec.Struct, array_like=True, gc=False):
    """An argument of write_direct_keys.lua. False stands for a missing value, because cjson's null is truthy."""

    merchant_id: str
    body: str | bool
    expires_at_ms: str | bool


def build_key(customer_id: int, merchant_id: int) -> str:
    return f"{KEY_PREFIX}{customer_id}:{merchant_id}"


def get_configured_budget() -> str:
    """Return OFFERENGINE_DIRECT_KEYS, validated: a number of megabytes, or "all"."""
    budget = settings.DIRECT_KEYS.strip().lower()
    if budget != UNLIMITED_BUDGET and not budget.isdecimal():
        raise ImproperlyConfigured(f'OFFERENGINE_DIRECT_KEYS is "{budget}". Use a number of megabytes, 0 or all.')
    return budget


def get_coverage() -> Coverage:
    return msgspec.json.decode(registry.get_redis_client().get(COVERAGE_KEY) or b"{}", type=Coverage)


def check_redis_capacity() -> None:
    """Raise `InvalidInputError` if the budget is "all" and the keys of all customers do not fit in Redis."""
    if get_configured_budget() != UNLIMITED_BUDGET:
        return
    required_bytes = _estimate_bytes_per_customer() * Customer.objects.count()
    capacity_bytes = _get_capacity_bytes(get_coverage())
    if required_bytes > capacity_bytes:
        raise InvalidInputError(
            f"The direct keys of all customers need about {required_bytes // BYTES_PER_MEGABYTE:,} MB, and Redis has "
            f"{capacity_bytes // BYTES_PER_MEGABYTE:,} MB available, so nothing was loaded. "
            "Set OFFERENGINE_DIRECT_KEYS to a number of megabytes."
        )


def sync_direct_keys() -> None:
    """Refresh the keys, unless another process is refreshing them or a bulk change is still being published.

    A process applies its configured budget on the first call. Later calls keep the stored budget, which a load sets.
    """
    global _is_configured_budget_applied
    if not registry.get_redis_client().exists(registry.LEASE_KEY):
        return
    with advisory_lock(LockId.DIRECT_KEYS, wait=False) as is_acquired:
        if is_acquired:
            _refresh_keys(None if _is_configured_budget_applied else get_configured_budget(), on_progress=None)
    _is_configured_budget_applied = True


def refresh_direct_keys(on_progress: ProgressCallback | None = None) -> Coverage:
    """Wait for the lock, refresh the keys with the configured budget, and return the new coverage."""
    with advisory_lock(LockId.DIRECT_KEYS):
        return _refresh_keys(get_configured_budget(), on_progress)


def build_key_blocks(keys: KeySet, last_covered_id: int) -> Iterator[KeyBlock]:
    """Yield the expected values of `keys`. Unknown ids and customers above `last_covered_id` have no keys."""
    if not keys.merchant_ids:
        return
    for customer_batch in itertools.batched(keys.customer_ids, CUSTOMER_BATCH_SIZE, strict=False):
        groups = _group_customers_by_entry(customer_batch, last_covered_id)
        for merchant_batch in itertools.batched(keys.merchant_ids, MERCHANT_ENTRY.batch_size, strict=False):
            caches = {
                merchant_id: MerchantResponseCache(entry.encode())
                for merchant_id, entry in MERCHANT_ENTRY.build_entries(merchant_batch).items()
            }
            now_us = time.time_ns() // 1000
            for customer, customer_ids in groups:
                responses: dict[int, LookupResponse | None] = dict.fromkeys(merchant_batch)
                if customer is not None:
                    for merchant_id, cache in caches.items():
                        shared_response = cache.get_shared_response(customer, now_us)
                        responses[merchant_id] = shared_response or cache.build_response(customer, now_us)
                yield KeyBlock(customer_ids, responses)


def _group_customers_by_entry(
    customer_ids: Sequence[int], last_covered_id: int
) -> list[tuple[CustomerEntry | None, list[int]]]:
    """Return each distinct entry with its customers' ids. The entry is None for unknown and uncovered customers."""
    entries = CUSTOMER_ENTRY.build_entries(
        customer_id for customer_id in customer_ids if customer_id <= last_covered_id
    )
    ids_by_entry = defaultdict(list)
    for customer_id in customer_ids:
        ids_by_entry[entries.get(customer_id)].append(customer_id)
    return [(decode_customer_entry(entry) if entry else None, ids) for entry, ids in ids_by_entry.items()]


def _refresh_keys(budget: str | None, on_progress: ProgressCallback | None) -> Coverage:
    """Rewrite changed and expired keys, and return the new coverage. A `budget` of None keeps the stored budget."""
    redis = registry.get_redis_client()
    old_coverage = get_coverage()
    budget = budget or old_coverage.budget or get_configured_budget()
    last_change_id = sql.fetch_value("SELECT max(id) FROM cache_changes") or 0
    stale_merchant_ids = _get_expired_merchant_ids() | _get_changed_ids(MERCHANT_ENTRY, last_change_id, sql.MAX_ID)
    needs_estimate = bool(stale_merchant_ids) or budget != old_coverage.budget
    was_interrupted = old_coverage.max_written_id > old_coverage.last_id
    if not (last_change_id or needs_estimate or was_interrupted):
        return old_coverage

    bytes_per_customer = _estimate_bytes_per_customer() if needs_estimate else old_coverage.bytes_per_customer
    new_coverage = _plan_coverage(budget, bytes_per_customer, _get_capacity_bytes(old_coverage))
    # Stored before any key is written, so that the next refresh can clean up if this one is interrupted.
    max_written_id = max(old_coverage.max_written_id, new_coverage.last_id)
    redis.set(COVERAGE_KEY, msgspec.json.encode(msgspec.structs.replace(old_coverage, max_written_id=max_written_id)))

    stale_keys = _list_stale_keys(
        changed_customer_ids=_get_changed_ids(CUSTOMER_ENTRY, last_change_id, max_written_id),
        stale_merchant_ids=stale_merchant_ids,
        last_retained_id=min(old_coverage.last_id, new_coverage.last_id),
        max_written_id=max_written_id,
    )
    expiries_us = _write_keys(stale_keys, new_coverage.last_id, on_progress)
    _save_state(new_coverage, stale_merchant_ids, expiries_us)
    PublishedChange.objects.filter(pk__lte=last_change_id).delete()
    return new_coverage


def _estimate_bytes_per_customer() -> int:
    return sql.fetch_value(load_sql("estimate_bytes_per_customer"))


def _get_capacity_bytes(coverage: Coverage) -> int:
    """Return the memory available to direct keys, leaving a fifth of Redis's limit free for other keys to grow."""
    memory: dict[str, int] = registry.get_redis_client().info("memory")
    limit_bytes = memory.get("maxmemory") or memory.get("total_system_memory", 2**40) * 3 // 4
    other_bytes = max(0, memory["used_memory"] - coverage.customers * coverage.bytes_per_customer)
    return max(0, limit_bytes * 4 // 5 - other_bytes)


def _plan_coverage(budget: str, bytes_per_customer: int, capacity_bytes: int) -> Coverage:
    """Return the largest coverage that fits both `budget` and `capacity_bytes`."""
    max_bytes = capacity_bytes if budget == UNLIMITED_BUDGET else min(int(budget) * BYTES_PER_MEGABYTE, capacity_bytes)
    max_count = max_bytes // bytes_per_customer if bytes_per_customer else 0
    [(customer_count, last_id)] = sql.fetch_all(load_sql("count_covered_customers"), {"max_count": max_count})
    return Coverage(budget, customer_count, last_id, max_written_id=last_id, bytes_per_customer=bytes_per_customer)


def _get_expired_merchant_ids() -> set[int]:
    members = registry.get_redis_client().zrangebyscore(EXPIRIES_KEY, "-inf", time.time_ns() // 1000)
    return set(map(int, cast("list[bytes]", members)))


def _get_changed_ids(entry_type: registry.EntryType, last_change_id: int, max_id: int) -> set[int]:
    if not last_change_id:
        return set()
    parameters = {"last_change_id": last_change_id, "entry_type": entry_type.name, "max_id": max_id}
    return {changed_id for (changed_id,) in sql.fetch_all(load_sql("list_changed_ids"), parameters)}


def _list_stale_keys(
    *, changed_customer_ids: set[int], stale_merchant_ids: set[int], last_retained_id: int, max_written_id: int
) -> list[KeySet]:
    """Return the keys to rewrite: all keys of stale customers, and other customers' keys at `stale_merchant_ids`.

    A customer is stale if their entry changed, or if their id is above `last_retained_id`, which means that they are
    entering or leaving the coverage.
    """
    customers = Customer.objects.filter(pk__gt=0 if stale_merchant_ids else last_retained_id, pk__lte=max_written_id)
    customer_ids = list(customers.order_by("pk").values_list("pk", flat=True))
    stale_customer_ids = changed_customer_ids | {pk for pk in customer_ids if pk > last_retained_id}
    other_customer_ids = [pk for pk in customer_ids if pk not in stale_customer_ids]
    all_merchant_ids: set[int] = set()
    if stale_customer_ids:
        # Deleted merchants are in stale_merchant_ids only.
        all_merchant_ids = stale_merchant_ids.union(Merchant.objects.values_list("pk", flat=True))
    return [
        KeySet(sorted(stale_customer_ids), sorted(all_merchant_ids)),
        KeySet(other_customer_ids, sorted(stale_merchant_ids)),
    ]


def _write_keys(
    key_sets: Sequence[KeySet], last_covered_id: int, on_progress: ProgressCallback | None
) -> dict[str, int]:
    """Write or delete the keys in `key_sets`, and return the earliest expiry of the written keys by merchant id."""
    script = registry.load_script("apps.evaluation", "write_direct_keys")
    total_key_count = sum(len(keys.customer_ids) * len(keys.merchant_ids) for keys in key_sets)
    key_count = 0
    expiries_us: dict[str, int] = {}
    pending_arguments: list[bytes] = []
    pending_cost = 0  # In keys, with large bodies counted as additional keys.

    for block in itertools.chain.from_iterable(build_key_blocks(keys, last_covered_id) for keys in key_sets):
        values = []
        body_bytes = 0
        for merchant_id, response in block.responses.items():
            value = _MerchantValue(str(merchant_id), False, False)
            values.append(value)
            if response is None:
                continue
            value.body = response.body.decode()
            body_bytes += len(response.body)
            if response.valid_until_us < MAX_TIMESTAMP_US:
                # Redis keeps a key through the whole millisecond in which it expires.
                value.expires_at_ms = str(response.valid_until_us // 1000 - 1)
                if response.valid_until_us < expiries_us.get(value.merchant_id, MAX_TIMESTAMP_US):
                    expiries_us[value.merchant_id] = response.valid_until_us

        cost_per_customer = len(values) + body_bytes // BODY_BYTES_PER_KEY_COST
        customers_per_call = max(1, MAX_KEYS_PER_CALL // cost_per_customer)
        for customer_ids in itertools.batched(block.customer_ids, customers_per_call, strict=False):
            key_prefixes = [f"{KEY_PREFIX}{customer_id}:" for customer_id in customer_ids]
            pending_arguments.append(msgspec.json.encode([key_prefixes, values]))
            pending_cost += len(customer_ids) * cost_per_customer
            key_count += len(customer_ids) * len(values)
            if pending_cost >= MAX_KEYS_PER_CALL // 2 or key_count == total_key_count:
                script(args=pending_arguments, client=registry.get_redis_client())
                pending_arguments = []
                pending_cost = 0
                if on_progress:
                    on_progress(key_count / total_key_count)
    return expiries_us


def _save_state(coverage: Coverage, rewritten_merchant_ids: Collection[int], expiries_us: Mapping[str, int]) -> None:
    """Atomically store `coverage`, clear the expiries of `rewritten_merchant_ids`, and add `expiries_us`."""
    with registry.get_redis_client().pipeline() as pipeline:
        for merchant_ids in itertools.batched(rewritten_merchant_ids, MAX_KEYS_PER_CALL, strict=False):
            pipeline.zrem(EXPIRIES_KEY, *merchant_ids)
        for items in itertools.batched(expiries_us.items(), MAX_KEYS_PER_CALL, strict=False):
            pipeline.zadd(EXPIRIES_KEY, dict(items), lt=True)
        pipeline.set(COVERAGE_KEY, msgspec.json.encode(coverage))
        pipeline.execute()
