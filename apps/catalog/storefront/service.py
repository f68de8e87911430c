"""Serves storefront requests from the catalog's current build, and falls back to the database."""

import asyncio
import contextlib
import functools
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec
from django.db import close_old_connections
from redis import RedisError

from apps.base.api import responses
from apps.base.api.exception_handlers import build_error_response
from apps.base.api.responses import RawResponse
from apps.base.exceptions import ErrorCode, NotFoundError, ServiceUnavailableError
from apps.cache import misses, registry
from apps.cache.batching import RequestBatcher
from apps.cache.event_loop import get_postgres_source, get_redis_source, thread_local_singleton
from apps.cache.sources import PostgresSource, RedisSource
from apps.catalog.cache import storage
from apps.catalog.cache.keys import DIRECTORY_ENTRY, DIRECTORY_ID, EntryAddress, build_redis_key
from apps.catalog.exceptions import CatalogNotFoundError, NotCachedError
from apps.catalog.storefront.cached import CachedCatalogSource, MemoizedEntry, SizeLimitedCache
from apps.catalog.storefront.database import render_from_database
from apps.catalog.storefront.responses import StorefrontRequest

MAX_ENTRY_CACHE_BYTES = 160 * 1024 * 1024
MAX_RESPONSE_CACHE_BYTES = 48 * 1024 * 1024
# An estimate of the memory that a cached response uses, in addition to its body and its query.
RESPONSE_OVERHEAD_BYTES = 1000
DATABASE_THREAD_COUNT = 2
MAX_QUEUED_REQUEST_COUNT = 200
# A database thread competes with the event loop for the GIL. After each call, it backs off for this multiple of the
# CPU time that the loop used during the call: almost nothing in an idle process, and most of the time in a busy one.
BACKOFF_FACTOR = 10
MAX_BACKOFF_SECONDS = 0.1
CUSTOMER_ATTRIBUTES_SQL = "SELECT attributes FROM customers WHERE customer_id = %s::text::bigint"

_executor = ThreadPoolExecutor(DATABASE_THREAD_COUNT, "catalog")
_decode_directory = functools.lru_cache(maxsize=2)(msgspec.json.Decoder(dict[str, str | None]).decode)


class _Directory(NamedTuple):
    build_ids: dict[str, str | None]
    """By catalog code. None while an edit is waiting to be built."""
    store_name: str
    headers: responses.Headers
    """For the responses that need no other read from a store."""


class _CachedResponse(msgspec.Struct, gc=False):
    valid_from_us: int
    valid_until_us: int
    body: bytes


async def _fetch_directory(source: RedisSource | PostgresSource, requests: list[None]) -> list[_Directory | None]:
    """Return the directory once for each of `requests`, or None for each if `source` cannot provide it."""
    started_at = time.perf_counter()
    results = await source.fetch({DIRECTORY_ENTRY: [DIRECTORY_ID]})
    encoded_directory = results[0].get(DIRECTORY_ID) if results else None
    if encoded_directory is None:
        if results:
            misses.record_miss(DIRECTORY_ENTRY, DIRECTORY_ID)
        return [None] * len(requests)
    directory = _Directory(_decode_directory(encoded_directory), source.name, _build_headers(source.name, started_at))
    return [directory] * len(requests)


def _build_headers(store_name: str, started_at: float) -> responses.Headers:
    return [responses.JSON_CONTENT_TYPE, *responses.build_source_headers(store_name, time.perf_counter() - started_at)]


class StorefrontService:
    """The storefront's caches and queues. Each event loop has its own instance."""

    def __init__(self) -> None:
        postgres_batcher: RequestBatcher[None, _Directory] = RequestBatcher(
            functools.partial(_fetch_directory, get_postgres_source())
        )
        self._directory_batcher: RequestBatcher[None, _Directory] = RequestBatcher(
            functools.partial(_fetch_directory, get_redis_source()), postgres_batcher
        )
        self._entries: SizeLimitedCache[EntryAddress, MemoizedEntry] = SizeLimitedCache(MAX_ENTRY_CACHE_BYTES)
        self._responses: SizeLimitedCache[tuple[str, StorefrontRequest], _CachedResponse] = SizeLimitedCache(
            MAX_RESPONSE_CACHE_BYTES
        )
        self._thread_semaphore = asyncio.Semaphore(DATABASE_THREAD_COUNT)
        self._queued_request_count = 0

    async def get_response(self, request: StorefrontRequest) -> RawResponse:
        """Return the response to `request`. An offer that is unavailable is a 404 response, and other errors raise."""
        started_at = time.perf_counter()
        query = request.query
        attributes = await _fetch_customer_attributes(query.customer_id) if query.customer_id else {}
        timestamp_us = time.time_ns() // 1000 if query.timestamp_us is None else query.timestamp_us
        if not query.bypass_cache:
            build_ids, store_name, headers = await self._directory_batcher.submit(None)
            if request.catalog_code not in build_ids:
                raise CatalogNotFoundError(request.catalog_code)
            if build_id := build_ids[request.catalog_code]:
                # Details are stored whole. Lists and prices are assembled, so their bodies are worth caching.
                is_cacheable = (request.offer_code is None or request.prices_only) and not query.customer_id
                cached = self._responses.get((build_id, request)) if is_cacheable else None
                if cached and cached.valid_from_us <= timestamp_us < cached.valid_until_us:
                    return 200, headers, cached.body
                loader = _EntryLoader(self, store_name)
                source = CachedCatalogSource(self._entries.get, loader.load_entries, timestamp_us)
                try:
                    body = await source.render_response(request, build_id, attributes)
                except NotCachedError:
                    pass
                except NotFoundError as error:
                    return 404, loader.get_headers(headers, started_at), build_error_response(error)[2]
                else:
                    if is_cacheable:
                        self._cache_response(build_id, request, source, body)
                    return 200, loader.get_headers(headers, started_at), body
        status = 200
        try:
            body = await self.run_in_thread(functools.partial(render_from_database, request, timestamp_us, attributes))
        except NotFoundError as error:
            status, _, body = build_error_response(error)
        return status, _build_headers(PostgresSource.name, started_at), body

    def _cache_response(
        self, build_id: str, request: StorefrontRequest, source: CachedCatalogSource, body: bytes
    ) -> None:
        size = len(body) + 3 * len(request.query.base_query_string) + RESPONSE_OVERHEAD_BYTES
        response = _CachedResponse(source.valid_from_us, source.valid_until_us, body)
        self._responses.store((build_id, request), response, size)

    def cache_entry(self, address: EntryAddress, value: bytes) -> MemoizedEntry:
        """Decode the Redis `value`, store it in memory and return it."""
        entry = MemoizedEntry(value)
        self._entries.store(address, entry, entry.size)
        return entry

    async def run_in_thread[T](self, function: Callable[[], T]) -> T:
        """Call `function` in a database thread, or raise `ServiceUnavailableError` if the queue is full."""

        def call_function() -> T:
            close_old_connections()
            return function()

        if self._queued_request_count >= MAX_QUEUED_REQUEST_COUNT:
            raise ServiceUnavailableError(
                "Too many uncached catalog requests are waiting. Try again shortly.", code=ErrorCode.BUSY
            )
        self._queued_request_count += 1
        try:
            await self._thread_semaphore.acquire()
        finally:
            self._queued_request_count -= 1
        loop = asyncio.get_running_loop()
        cpu_time_at_start = time.thread_time()
        try:
            return await loop.run_in_executor(_executor, call_function)
        finally:
            backoff_seconds = min(BACKOFF_FACTOR * (time.thread_time() - cpu_time_at_start), MAX_BACKOFF_SECONDS)
            loop.call_later(backoff_seconds, self._thread_semaphore.release)


class _EntryLoader:
    """Loads the entries that one request does not find in memory, and records which store served them."""

    __slots__ = ("can_use_redis", "served_from", "service")

    def __init__(self, service: StorefrontService, directory_store_name: str) -> None:
        self.service = service
        # If the directory came from PostgreSQL, Redis is down or has no lease.
        self.can_use_redis = directory_store_name == RedisSource.name
        self.served_from: str | None = None

    async def load_entries(self, addresses: list[EntryAddress]) -> dict[EntryAddress, MemoizedEntry]:
        """Return the entries at `addresses`, or raise `NotCachedError` if a newer build has replaced any of them."""
        values: dict[EntryAddress, bytes] = {}
        is_redis_available = False
        if self.can_use_redis:
            with contextlib.suppress(RedisError, OSError):
                results = await get_redis_source().get_with_lease(list(map(build_redis_key, addresses)))
                values = {address: value for address, value in zip(addresses, results, strict=False) if value}
                is_redis_available = True
        if missing_addresses := [address for address in addresses if address not in values]:
            values |= await self.service.run_in_thread(
                functools.partial(_read_from_postgres, missing_addresses, restore_to_redis=is_redis_available)
            )
            self.served_from = PostgresSource.name
        elif self.served_from is None:
            self.served_from = RedisSource.name
        entries = {address: self.service.cache_entry(address, value) for address, value in values.items()}
        if any(address not in entries for address in addresses):
            raise NotCachedError
        return entries

    def get_headers(self, directory_headers: responses.Headers, started_at: float) -> responses.Headers:
        return _build_headers(self.served_from, started_at) if self.served_from else directory_headers


def _read_from_postgres(addresses: list[EntryAddress], *, restore_to_redis: bool) -> dict[EntryAddress, bytes]:
    values = storage.read_values(addresses)
    if values and restore_to_redis:
        with contextlib.suppress(RedisError):
            registry.get_redis_client().mset({build_redis_key(address): value for address, value in values.items()})
    return values


async def _fetch_customer_attributes(customer_id: int) -> Mapping[str, object]:
    row = await get_postgres_source().fetch_row(CUSTOMER_ATTRIBUTES_SQL, [str(customer_id)])
    if not row:
        raise NotFoundError(f"There is no customer {customer_id}.")
    return row[0]


get_storefront_service = thread_local_singleton(StorefrontService)
