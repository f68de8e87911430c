"""Comparison of the values in Redis with those that PostgreSQL builds."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping

from apps.base import sql
from apps.base.text import parse_id
from apps.cache import publisher, registry
from apps.cache.registry import EntryType

VERIFY_BATCH_SIZE = 5000
# A key also differs while a change to it is being published, so only a mismatch that outlasts these delays counts.
RECHECK_AFTER_SECONDS = (0.1, 0.4, 2)


def find_mismatched_keys(expected: Mapping[str, bytes | None]) -> list[str]:
    """Return the keys whose value in Redis differs from `expected`, in which None means that the key is absent."""
    actual_values = registry.get_redis_client().mget(list(expected)) if expected else []
    return [
        key
        for (key, expected_value), actual_value in zip(expected.items(), actual_values, strict=True)
        if expected_value != actual_value
    ]


def find_persistent_mismatches(find_mismatches: Callable[[list[str]], list[str]], keys: list[str]) -> list[str]:
    """Return those of `keys` that `find_mismatches` still reports after each delay of `RECHECK_AFTER_SECONDS`."""
    for delay_seconds in RECHECK_AFTER_SECONDS:
        if keys:
            time.sleep(delay_seconds)
            keys = [
                key
                for batch in itertools.batched(keys, VERIFY_BATCH_SIZE, strict=False)
                for key in find_mismatches(list(batch))
            ]
    return keys


def verify_entries(entry_type: EntryType) -> tuple[int, list[str]]:
    """Return the expected number of entries of `entry_type`, and the keys that are stale, missing or orphaned."""

    def find_mismatches(keys: list[str]) -> list[str]:
        ids_by_key = _parse_entry_ids(entry_type, keys)
        entries = entry_type.build_entries(ids_by_key.values())
        return find_mismatched_keys(
            {key: entries[entry_id].encode() if entry_id in entries else None for key, entry_id in ids_by_key.items()}
        )

    entry_count = 0
    mismatched_keys = set()
    ids_query = f"SELECT {entry_type.id_column} FROM {entry_type.table}"
    for rows in sql.fetch_batches(ids_query, None, entry_type.batch_size):
        entry_count += len(rows)
        mismatched_keys.update(find_mismatches(entry_type.build_keys(entry_id for (entry_id,) in rows)))
    mismatched_keys.update(_find_orphaned_keys(entry_type))
    return entry_count, find_persistent_mismatches(find_mismatches, sorted(mismatched_keys))


def parse_key_id(text: str) -> int:
    """Return the id in `text`, or 0, which no row has, if `text` is not a positive id."""
    return max(parse_id(text) or 0, 0)


def _parse_entry_ids(entry_type: EntryType, keys: list[str]) -> dict[str, int]:
    prefix = entry_type.prefix
    return {key: parse_key_id(key.removeprefix(prefix)) for key in keys}


def _find_orphaned_keys(entry_type: EntryType) -> Iterator[str]:
    """Yield the Redis keys of `entry_type` that have no row in its table."""
    for keys in publisher.scan_keys(entry_type.prefix):
        ids_by_key = _parse_entry_ids(entry_type, [key.decode(errors="replace") for key in keys])
        rows = sql.fetch_all(entry_type.build_existing_ids_query(ids_by_key.values()))
        existing_ids = {entry_id for (entry_id,) in rows}
        yield from (key for key, entry_id in ids_by_key.items() if entry_id not in existing_ids)
