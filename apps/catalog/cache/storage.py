"""Writes and reads entries. PostgreSQL is written first, so it has a row for every key that Redis can contain."""

import functools
import itertools
import operator
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from django.db.models import Q, QuerySet
from redis import RedisError

from apps.base import sql
from apps.base.datetimes import from_timestamp_us, to_timestamp_us
from apps.cache import verification
from apps.cache.publisher import MAX_BYTES_PER_CALL
from apps.cache.registry import get_redis_client
from apps.catalog.builders.entries import JobOutput, KeyedEntries
from apps.catalog.cache.keys import EntryAddress, build_redis_key, encode_value, parse_redis_key
from apps.catalog.models import Build, Entry

COPY_SQL = "COPY catalog_entries (build_id, catalog_id, job, key, starts, ends, body) FROM STDIN (FORMAT binary)"
COPY_COLUMN_TYPES = ["text", "int8", "text", "text", "timestamptz", "timestamptz", "bytea"]
READ_CHUNK_SIZE = 200
# An estimate of what an entry adds to a Redis call, in addition to its body.
ENTRY_OVERHEAD_BYTES = 100


class EntryWriter:
    """Writes a build's entries to both stores. After a Redis error, it writes only to PostgreSQL."""

    def __init__(self, build: Build) -> None:
        self.build = build
        self.has_redis_failed = False
        self._to_datetime = functools.cache(from_timestamp_us)

    def write_entries(self, job: str, output: JobOutput) -> Iterator[list[KeyedEntries]]:
        """Write `output` in batches, and yield each batch after it is written."""

        def get_size(entries: KeyedEntries) -> int:
            _, periods = entries
            return sum(len(body) + ENTRY_OVERHEAD_BYTES for _, _, body in periods)

        for batch in _batch_by_size(output, get_size):
            self.write_batch(job, batch)
            yield batch

    def write_batch(self, job: str, batch: list[KeyedEntries]) -> None:
        build_id = self.build.id
        catalog_id = self.build.catalog_id
        to_datetime = self._to_datetime
        with sql.copy(COPY_SQL) as stream:
            stream.set_types(COPY_COLUMN_TYPES)
            for key, periods in batch:
                for start, end, body in periods:
                    stream.write_row((build_id, catalog_id, job, key, to_datetime(start), to_datetime(end), body))
        if self.has_redis_failed:
            return
        try:
            get_redis_client().mset(
                {build_redis_key((build_id, job, key)): encode_value(periods) for key, periods in batch}
            )
        except RedisError:
            self.has_redis_failed = True


def _batch_by_size[T](items: Iterable[T], get_size: Callable[[T], int]) -> Iterator[list[T]]:
    """Yield `items` in batches, each of which ends as soon as it exceeds the size of one Redis call."""
    batch = []
    batch_bytes = 0
    for item in items:
        batch.append(item)
        batch_bytes += get_size(item)
        if batch_bytes > MAX_BYTES_PER_CALL:
            yield batch
            batch = []
            batch_bytes = 0
    if batch:
        yield batch


def iter_values(entries: QuerySet[Entry]) -> Iterator[tuple[EntryAddress, bytes]]:
    """Yield the address and the Redis value of each key in `entries`."""
    rows = entries.order_by("job", "key", "build_id", "starts").values_list(
        "build_id", "job", "key", "starts", "ends", "body", named=True
    )
    get_address = operator.attrgetter("build_id", "job", "key")
    for address, group in itertools.groupby(rows.iterator(READ_CHUNK_SIZE), key=get_address):
        periods = ((to_timestamp_us(row.starts), to_timestamp_us(row.ends), row.body.encode()) for row in group)
        yield address, encode_value(periods)


def read_values(addresses: Collection[EntryAddress]) -> dict[EntryAddress, bytes]:
    """Return the Redis values of `addresses`. Retired entries are omitted, because cleanup can leave them partial."""
    condition = Q()
    for (build_id, job), group in itertools.groupby(sorted(addresses), key=operator.itemgetter(0, 1)):
        condition |= Q(build_id=build_id, job=job, key__in=[key for _, _, key in group])
    return dict(iter_values(Entry.objects.served().filter(condition)))


def iter_redis_batches(entries: QuerySet[Entry]) -> Iterator[dict[Any, bytes]]:
    """Yield the Redis keys and values of `entries`, in batches for one call each."""
    for batch in _batch_by_size(iter_values(entries), lambda item: len(item[1]) + ENTRY_OVERHEAD_BYTES):
        yield {build_redis_key(address).decode(): value for address, value in batch}


def verify_entries() -> tuple[int, list[str]]:
    """Return the expected number of Redis keys, and the keys that are missing or differ from PostgreSQL."""

    def recheck_keys(redis_keys: list[str]) -> list[str]:
        values = read_values(list(map(parse_redis_key, redis_keys)))
        return verification.find_mismatched_keys(
            {build_redis_key(address).decode(): value for address, value in values.items()}
        )

    key_count = 0
    mismatched_keys = []
    for batch in iter_redis_batches(Entry.objects.served()):
        key_count += len(batch)
        mismatched_keys += verification.find_mismatched_keys(batch)
    return key_count, verification.find_persistent_mismatches(recheck_keys, mismatched_keys)
