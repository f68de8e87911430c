"""Compares one request in detail: both stores' responses and latencies, the query plan and the Redis values."""

import functools
import json
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import msgspec
from django.db import transaction
from redis import RedisError

from apps.base import sql
from apps.cache import registry
from apps.cache.event_loop import get_postgres_source, get_redis_source, run_sync
from apps.cache.sources import READER_SESSION_SQL, build_entries_query
from apps.evaluation import direct_keys
from apps.evaluation.comparison.catalog import CatalogRequest, fetch_catalog_body
from apps.evaluation.constants import STORE_LABELS
from apps.evaluation.lookups import LookupPair, fetch_lookups
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY

READ_COUNT = 15


class TimedRead(NamedTuple):
    body: bytes | None
    seconds: float


@dataclass(frozen=True)
class StoreResult:
    store_label: str
    body: bytes | None
    """None if the store could not serve the request."""
    first_read_ms: float
    median_ms: float
    """The median of the reads after the first."""

    @property
    def offers(self) -> list[dict[str, object]]:
        return json.loads(self.body or b"[]")

    @property
    def formatted_body(self) -> str:
        return msgspec.json.format(self.body or b"null").decode()


class ResponseComparison(NamedTuple):
    postgres: StoreResult
    redis: StoreResult

    @property
    def is_match(self) -> bool:
        return self.postgres.body == self.redis.body


@dataclass(frozen=True)
class LookupInspection:
    comparison: ResponseComparison
    query_plan: str
    redis_values: dict[str, str | None]
    """By key, with None for a missing key. It is empty if Redis is unavailable."""


def inspect_lookup(customer_id: int, merchant_id: int) -> LookupInspection:
    return LookupInspection(
        comparison=run_sync(lambda: _compare_responses(functools.partial(_time_lookup, (customer_id, merchant_id)))),
        query_plan=_get_query_plan(customer_id, merchant_id),
        redis_values=_get_redis_values(customer_id, merchant_id),
    )


def inspect_catalog_request(request: CatalogRequest) -> ResponseComparison:
    return run_sync(lambda: _compare_responses(functools.partial(_time_catalog_request, request)))


async def _time_lookup(pair: LookupPair, store: str) -> TimedRead:
    results = await fetch_lookups(get_redis_source() if store == "redis" else get_postgres_source(), [pair])
    return TimedRead(results.bodies[0], results.fetch_seconds)


async def _time_catalog_request(request: CatalogRequest, store: str) -> TimedRead:
    started_at = time.perf_counter()
    body = await fetch_catalog_body(store, request)
    return TimedRead(body, time.perf_counter() - started_at)


async def _compare_responses(time_read: Callable[[str], Awaitable[TimedRead]]) -> ResponseComparison:
    """Call `time_read` for each store `READ_COUNT` times, alternating between the stores."""
    postgres_reads = []
    redis_reads = []
    for _ in range(READ_COUNT):
        postgres_reads.append(await time_read("postgres"))
        redis_reads.append(await time_read("redis"))
    return ResponseComparison(_summarize_reads("postgres", postgres_reads), _summarize_reads("redis", redis_reads))


def _summarize_reads(store: str, reads: Sequence[TimedRead]) -> StoreResult:
    first_read, *later_reads = reads
    median_seconds = statistics.median([read.seconds for read in later_reads if read.body] or [first_read.seconds])
    return StoreResult(STORE_LABELS[store], first_read.body, first_read.seconds * 1000, median_seconds * 1000)


@transaction.atomic
def _get_query_plan(customer_id: int, merchant_id: int) -> str:
    """Return EXPLAIN ANALYZE of the lookup query, under the planner settings that lookups use."""
    sql.execute(READER_SESSION_SQL.replace("SET ", "SET LOCAL "))
    query = build_entries_query(CUSTOMER_ENTRY, MERCHANT_ENTRY)
    rows = sql.fetch_all(f"EXPLAIN (ANALYZE, COSTS off) {query}", [[customer_id], [merchant_id]])
    return "\n".join(line for (line,) in rows)


def _get_redis_values(customer_id: int, merchant_id: int) -> dict[str, str | None]:
    keys = [
        *CUSTOMER_ENTRY.build_keys([customer_id]),
        *MERCHANT_ENTRY.build_keys([merchant_id]),
        direct_keys.build_key(customer_id, merchant_id),
    ]
    try:
        values = cast("list[bytes | None]", registry.get_redis_client().mget(keys))
    except RedisError:
        return {}
    return {key: value.decode(errors="replace") if value else None for key, value in zip(keys, values, strict=True)}
