"""Publication of changes from PostgreSQL to Redis. docs/architecture.md states the guarantees and the protocol.

After each publish batch, either Redis has every change that was committed before the batch, or the lease is revoked.
"""

import contextlib
import enum
import itertools
import logging
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, cast

import msgspec
from django.db import Error as DatabaseError
from django.db import transaction
from redis import RedisError

from apps.base import sql
from apps.base.locks import LockId, acquire_transaction_lock
from apps.cache import misses, registry
from apps.cache.models import build_invalidation_sql

load_sql = sql.create_sql_loader("apps.cache")

logger = logging.getLogger(__name__)

# The maximum time for which a fault can leave a stale entry visible. The documented guarantee is five seconds.
LEASE_MILLISECONDS = 3000
# The maximum number of ids per publish batch. A batch of this size blocks other writers for about 40 ms.
PUBLISH_BATCH_SIZE = 5000
# The payload size at which a new Redis call starts. Redis serves no other client during a call.
MAX_BYTES_PER_CALL = 4 * 1024 * 1024
# After a Redis error, the writers of this process skip publishing for this long, instead of each timing out in turn.
REDIS_BACKOFF_SECONDS = 1
# A client waits this long for the publish lock, and for each statement of its batch. It then revokes the lease instead.
CLIENT_LOCK_TIMEOUT_MILLISECONDS = 100
CLIENT_STATEMENT_TIMEOUT_MILLISECONDS = 400
NO_LEASE = 0  # As a lease deadline, this makes publish_entries.lua revoke the lease.

_backoff_deadline = 0.0


class CacheStatus(enum.Enum):
    FRESH = enum.auto()
    BEHIND = enum.auto()


class PendingInvalidation(msgspec.Struct, array_like=True):
    id: int
    entry_type_name: str
    entry_ids: list[int]


class PublishBatch(NamedTuple):
    sync_token: str
    """The token that PostgreSQL stores, or an empty string if it stores none."""
    invalidations: list[PendingInvalidation]
    has_more: bool


class LeaseRenewal(NamedTuple):
    """The terms on which a batch can renew the lease. They are fixed before the batch is read."""

    deadline_ms: int
    fence: bytes


class ScriptCall(NamedTuple):
    """The changes of one call of publish_entries.lua."""

    keys_and_values: list[str]
    deleted_keys: list[str]
    is_last: bool


_decode_invalidations = msgspec.json.Decoder(list[PendingInvalidation]).decode


def publish_after_commit() -> None:
    """Publish the pending invalidations if that is quick, and otherwise revoke the lease.

    Store errors are suppressed, because the write is committed. After a Redis error the lease expires.
    """
    if time.monotonic() < _backoff_deadline:
        return
    with back_off_on_redis_error():
        with contextlib.suppress(DatabaseError):
            id_counts = dict(sql.fetch_all(load_sql("count_pending_ids"), {"batch_size": PUBLISH_BATCH_SIZE}))
            if not id_counts:
                return
            if _is_small_batch(id_counts) and _publish_batch(is_background=False) is CacheStatus.FRESH:
                return
        _revoke_lease()


def _is_small_batch(id_counts: Mapping[str, int]) -> bool:
    """Return whether one query per entry type builds all entries. `id_counts` is by the name of the entry type."""
    return all(count <= registry.entry_types[name].batch_size for name, count in id_counts.items())


def _revoke_lease() -> None:
    """Revoke the lease without the publish lock. The new fence stops a batch that was read earlier from renewing it."""
    with registry.get_redis_client().pipeline(transaction=False) as pipeline:
        pipeline.set(registry.FENCE_KEY, secrets.token_hex(8))
        pipeline.delete(registry.LEASE_KEY)
        pipeline.execute()


@contextlib.contextmanager
def back_off_on_redis_error() -> Iterator[None]:
    global _backoff_deadline
    try:
        yield
    except RedisError as error:
        _backoff_deadline = time.monotonic() + REDIS_BACKOFF_SECONDS
        logger.warning("Publishing to Redis failed and will be retried in the background: %s", error)


def publish_pending(on_progress: Callable[[int], None] | None = None) -> None:
    """Publish all pending invalidations, rebuilding the cache if the sync tokens differ.

    `on_progress` is called between batches with the number of pending entries.
    """
    global _backoff_deadline
    while _publish_batch(is_background=True) is CacheStatus.BEHIND:
        if on_progress:
            on_progress(count_pending_entries())
    _backoff_deadline = 0


def refresh_cache() -> None:
    """Renew the lease, rewrite missed entries, and publish the invalidations that a crash or raw SQL left pending."""
    for entry_type, ids in misses.drain_misses().items():
        sql.execute(build_invalidation_sql(entry_type.name, entry_type.build_existing_ids_query(ids)))
    publish_pending()


def count_pending_entries() -> int:
    return sql.fetch_value("SELECT coalesce(sum(cardinality(ids)), 0) FROM cache_marks")


def _publish_batch(*, is_background: bool) -> CacheStatus:
    """Publish the oldest invalidations, and renew the lease if no others are pending.

    Unless `is_background` is set, a client is waiting: a backlog or a rebuild is left to the periodic task, and a
    timeout raises a database error.
    """
    # If a crash loses this commit, the sync tokens differ, which starts a rebuild.
    statements = ["SET LOCAL synchronous_commit = off"]
    if not is_background:
        statements.append(f"SET LOCAL lock_timeout = {CLIENT_LOCK_TIMEOUT_MILLISECONDS}")
        statements.append(f"SET LOCAL statement_timeout = {CLIENT_STATEMENT_TIMEOUT_MILLISECONDS}")
    with transaction.atomic():
        sql.execute("; ".join([*statements, f"SELECT pg_advisory_xact_lock({LockId.PUBLISH:d})"]))
        renewal = _prepare_lease_renewal()
        batch = _fetch_next_batch()
        if not is_background and (batch.has_more or not _is_small_batch(_count_ids(batch))):
            return CacheStatus.BEHIND
        sync_token = _write_entries(batch, renewal, is_background=is_background)
        if sync_token is None:
            if is_background:
                start_rebuild()
            return CacheStatus.BEHIND
        if batch.invalidations:
            _complete_invalidations([invalidation.id for invalidation in batch.invalidations], sync_token)
    return CacheStatus.BEHIND if batch.has_more else CacheStatus.FRESH


def _prepare_lease_renewal() -> LeaseRenewal:
    """Return a deadline and a fence. A change that a batch read after this call misses is newer than both."""
    with registry.get_redis_client().pipeline(transaction=False) as pipeline:
        pipeline.time()
        pipeline.get(registry.FENCE_KEY)
        (seconds, microseconds), fence = pipeline.execute()
    return LeaseRenewal(seconds * 1000 + microseconds // 1000 + LEASE_MILLISECONDS, fence or b"")


def _count_ids(batch: PublishBatch) -> Counter[str]:
    id_counts: Counter[str] = Counter()
    for invalidation in batch.invalidations:
        id_counts[invalidation.entry_type_name] += len(invalidation.entry_ids)
    return id_counts


def _fetch_next_batch() -> PublishBatch:
    query = load_sql("select_pending_invalidations")
    [(sync_token, invalidations_json, has_more)] = sql.fetch_all(query, {"batch_size": PUBLISH_BATCH_SIZE})
    return PublishBatch(sync_token or "", _decode_invalidations(invalidations_json), has_more)


def _write_entries(batch: PublishBatch, renewal: LeaseRenewal, *, is_background: bool) -> str | None:
    """Write the entries of `batch` to Redis, and return the new sync token.

    Return None if Redis does not have `batch.sync_token`, as after a flush, a restore, a failover or a late write.
    Unless `is_background` is set, also return None, without writing, if the entries need more than one call.
    """
    script = registry.load_script("apps.cache", "publish_entries")
    sync_token = batch.sync_token
    for call in _build_script_calls(batch.invalidations):
        if not (is_background or call.is_last):
            return None
        lease_deadline_ms = renewal.deadline_ms if call.is_last and not batch.has_more else NO_LEASE
        next_token = secrets.token_hex(8) if batch.invalidations else sync_token
        changes_json = msgspec.json.encode([call.keys_and_values, call.deleted_keys])
        if not script(
            keys=[registry.SYNC_TOKEN_KEY, registry.LEASE_KEY, registry.FENCE_KEY],
            args=[sync_token, next_token, lease_deadline_ms, changes_json, renewal.fence],
            client=registry.get_redis_client(),
        ):
            return None
        sync_token = next_token
    return sync_token


def _build_script_calls(invalidations: list[PendingInvalidation]) -> Iterator[ScriptCall]:
    """Yield the invalidated entries in calls of about `MAX_BYTES_PER_CALL`. The last call has the deletions."""
    ids_by_entry_type = defaultdict(set)
    for invalidation in invalidations:
        ids_by_entry_type[registry.entry_types[invalidation.entry_type_name]].update(invalidation.entry_ids)
    keys_and_values: list[str] = []
    deleted_keys: list[str] = []
    byte_count = 0
    for entry_type, ids in ids_by_entry_type.items():
        prefix = entry_type.prefix
        for id_batch in itertools.batched(sorted(ids), entry_type.batch_size, strict=False):
            entries = entry_type.build_entries(id_batch)
            deleted_keys += entry_type.build_keys(set(id_batch) - entries.keys())
            for entry_id, entry in entries.items():
                if byte_count > MAX_BYTES_PER_CALL:
                    yield ScriptCall(keys_and_values, [], is_last=False)
                    keys_and_values = []
                    byte_count = 0
                keys_and_values += (f"{prefix}{entry_id}", entry)
                byte_count += len(entry)
    yield ScriptCall(keys_and_values, deleted_keys, is_last=True)


def _complete_invalidations(invalidation_ids: list[int], sync_token: str) -> None:
    parameters = {"invalidation_ids": sql.to_numeric_array_literal(invalidation_ids), "sync_token": sync_token}
    sql.execute(load_sql("complete_invalidations"), parameters)


@transaction.atomic
def start_rebuild() -> None:
    """Delete the cache's keys from Redis and invalidate every entry, so that `publish_pending` rewrites them all."""
    acquire_transaction_lock(LockId.PUBLISH)
    redis_client = registry.get_redis_client()
    sync_token = secrets.token_hex(8)
    redis_client.delete(registry.LEASE_KEY)
    redis_client.set(registry.SYNC_TOKEN_KEY, sync_token)
    _delete_cached_keys()
    sql.execute("DELETE FROM cache_marks")
    for entry_type in registry.entry_types.values():
        sql.execute(build_invalidation_sql(entry_type.name, f"SELECT {entry_type.id_column} FROM {entry_type.table}"))
    _complete_invalidations([], sync_token)


def _delete_cached_keys() -> None:
    """Delete the cache's keys of every format version, except the sync token of the current version."""
    redis_client = registry.get_redis_client()
    sync_token_key = registry.SYNC_TOKEN_KEY.encode()
    for keys in scan_keys(registry.NAMESPACE):
        if cache_keys := [key for key in keys if registry.CACHE_KEY_REGEX.match(key) and key != sync_token_key]:
            redis_client.unlink(*cache_keys)
    for prefix in registry.owned_prefixes:
        for keys in scan_keys(prefix):
            redis_client.unlink(*keys)


def scan_keys(prefix: str) -> Iterator[list[bytes]]:
    """Yield the Redis keys that start with `prefix`, in non-empty batches."""
    redis_client = registry.get_redis_client()
    cursor = None
    while cursor != 0:
        cursor, keys = redis_client.scan(cursor or 0, match=f"{prefix}*", count=10_000)
        if keys:
            yield cast(list[bytes], keys)  # The client does not decode responses.
