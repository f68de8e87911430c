"""Lookups: the offers that a customer has at a merchant, read from Redis or PostgreSQL."""

import functools
import time
from collections.abc import Awaitable, Sequence
from typing import NamedTuple, cast

from apps.base.api import responses
from apps.base.api.responses import RawResponse
from apps.base.exceptions import ErrorCode, InvalidInputError
from apps.cache import misses
from apps.cache.batching import RequestBatcher
from apps.cache.event_loop import get_postgres_source, get_redis_source, thread_local_singleton
from apps.cache.sources import PostgresSource, RedisSource
from apps.evaluation import metrics
from apps.evaluation.response_cache import get_lookup_body
from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY

type LookupPair = tuple[int, int]
"""A customer id and a merchant id. It is a plain tuple because the fast path creates one per request."""
type LookupSource = RedisSource | PostgresSource

NO_OFFERS_BODY = b"[]"
MAX_BATCH_RESPONSE_BYTES = 64 * 1024 * 1024


class LookupResults(NamedTuple):
    bodies: Sequence[bytes | None]
    """One body per pair, or None if Redis cannot serve that pair. PostgreSQL serves every pair."""
    source_name: str
    fetch_seconds: float


async def fetch_lookups(source: LookupSource, pairs: Sequence[LookupPair]) -> LookupResults:
    """Return the response bodies for `pairs` from one query to `source`, without fallback."""
    customer_ids = {customer_id for customer_id, _ in pairs}
    merchant_ids = {merchant_id for _, merchant_id in pairs}
    started_at = time.perf_counter()
    entries = await source.fetch({CUSTOMER_ENTRY: customer_ids, MERCHANT_ENTRY: merchant_ids})
    fetch_seconds = time.perf_counter() - started_at
    if entries is None:
        return LookupResults([None] * len(pairs), source.name, fetch_seconds)

    customer_entries, merchant_entries = entries
    now_us = time.time_ns() // 1000
    bodies: list[bytes | None] = []
    for customer_id, merchant_id in pairs:
        customer_entry = customer_entries.get(customer_id)
        merchant_entry = merchant_entries.get(merchant_id)
        if customer_entry and merchant_entry:
            bodies.append(get_lookup_body(customer_entry, merchant_entry, now_us))
        elif isinstance(source, PostgresSource):
            bodies.append(NO_OFFERS_BODY)
        else:
            bodies.append(None)
            if customer_entry:
                misses.record_miss(MERCHANT_ENTRY, merchant_id)
            else:
                misses.record_miss(CUSTOMER_ENTRY, customer_id)
    return LookupResults(bodies, source.name, fetch_seconds)


def submit_lookup(pair: LookupPair, store: str) -> Awaitable[RawResponse]:
    """Add `pair` to the next query to `store` ("db" or "redis"). Redis falls back to PostgreSQL."""
    return _get_batchers()[store].submit(pair)


async def get_batch_response(pairs: Sequence[LookupPair]) -> RawResponse:
    """Return the response to a batch lookup. One store serves all of `pairs`, so the results share a snapshot."""
    results = await fetch_lookups(get_redis_source(), pairs)
    if None in results.bodies:
        metrics.record_lookups(results.source_name, 0, len(pairs), results.fetch_seconds)
        results = await fetch_lookups(get_postgres_source(), pairs)
    metrics.record_lookups(results.source_name, len(pairs), 0, results.fetch_seconds)

    bodies = cast("Sequence[bytes]", results.bodies)
    if sum(map(len, bodies)) > MAX_BATCH_RESPONSE_BYTES:
        raise InvalidInputError(
            f"The response for {len(pairs):,} pairs would exceed {MAX_BATCH_RESPONSE_BYTES >> 20} MB. "
            "Send fewer pairs.",
            code=ErrorCode.TOO_LARGE,
        )
    source_headers = responses.build_source_headers(results.source_name, results.fetch_seconds)
    return 200, [responses.JSON_CONTENT_TYPE, *source_headers], b'{"results":[%b]}' % b",".join(bodies)


@thread_local_singleton
def _get_batchers() -> dict[str, RequestBatcher[LookupPair, RawResponse]]:
    postgres_batcher: RequestBatcher[LookupPair, RawResponse] = RequestBatcher(
        functools.partial(_fetch_responses, get_postgres_source())
    )
    redis_batcher = RequestBatcher(functools.partial(_fetch_responses, get_redis_source()), fallback=postgres_batcher)
    return {"db": postgres_batcher, "redis": redis_batcher}


async def _fetch_responses(source: LookupSource, pairs: list[LookupPair]) -> list[RawResponse | None]:
    """Return one response per pair, or None for a pair that needs the fallback."""
    results = await fetch_lookups(source, pairs)
    fallback_count = results.bodies.count(None)
    metrics.record_lookups(results.source_name, len(pairs) - fallback_count, fallback_count, results.fetch_seconds)
    source_headers = responses.build_source_headers(results.source_name, results.fetch_seconds)
    json_headers = [responses.JSON_CONTENT_TYPE, *source_headers]
    no_content = (204, source_headers, b"")
    return [
        None if body is None else no_content if body == NO_OFFERS_BODY else (200, json_headers, body)
        for body in results.bodies
    ]
