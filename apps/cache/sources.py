"""The two sources of cache entries, Redis and PostgreSQL. Each `fetch` reads from one consistent snapshot."""

import asyncio
import functools
import itertools
from collections.abc import Collection, Mapping
from typing import Any

import hiredis
import psycopg
import redis
from django.conf import settings
from django.db import connection
from redis.asyncio.connection import AbstractConnection

from apps.base import sql
from apps.base.redis_config import create_async_pool
from apps.cache import registry
from apps.cache.registry import EntryType

IdsByEntryType = Mapping[EntryType, Collection[int]]
# One dictionary per requested entry type. An entry that the source lacks is None or absent.
EntriesById = list[dict[int, bytes | None]]

# Redis normally responds in well under a millisecond. After this timeout it counts as unavailable.
REDIS_TIMEOUT_SECONDS = 0.25
REDIS_TIMEOUT_SECONDS_PER_KEY = 0.0005
PROBE_INTERVAL_SECONDS = 0.2
# Planning the query takes longer than executing it, so the plan is reused. It must use the indexes even if it was made
# while a table was empty.
READER_SESSION_SQL = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off"
DJANGO_ONLY_CONNECTION_OPTIONS = ("cursor_factory", "context", "prepare_threshold")


class RedisSource:
    """Reads entries on raw connections, because redis-py's client adds the cost of ten lookups to each command."""

    name = "redis"

    def __init__(self) -> None:
        self.pool = create_async_pool(settings.CACHE_URL)
        self.idle_connections: list[AbstractConnection] = []
        self.probe_task: asyncio.Task[None] | None = None

    async def fetch(self, requested_ids: IdsByEntryType) -> EntriesById | None:
        """Return the requested entries, or None if Redis is unavailable or has no lease."""
        if self.probe_task:
            return None
        keys = [
            pattern % entry_id
            for entry_type, ids in requested_ids.items()
            for pattern in [entry_type.key_pattern]
            for entry_id in ids
        ]
        try:
            values = await self.get_with_lease(keys)
        except redis.RedisError, OSError:
            self.probe_task = self.probe_task or asyncio.create_task(self._probe_until_available())
            return None
        entries = iter(values)
        return [dict(zip(ids, entries, strict=False)) for ids in requested_ids.values()] if values[-1] else None

    async def get_with_lease(self, keys: list[bytes]) -> list[bytes | None]:
        """Return the values of `keys` followed by the value of the lease key, all from one MGET."""
        command: Any = ("MGET", *keys, registry.LEASE_KEY)
        async with asyncio.timeout(REDIS_TIMEOUT_SECONDS + REDIS_TIMEOUT_SECONDS_PER_KEY * len(keys)):
            redis_connection = (
                self.idle_connections.pop() if self.idle_connections else await self.pool.get_connection()
            )
            try:
                if not redis_connection.is_connected:
                    # Sending would also connect, but to the previous address, without querying Sentinel for the master.
                    await redis_connection.connect()
                await redis_connection.send_packed_command(hiredis.pack_command(command), check_health=False)
                return await redis_connection.read_response()
            finally:
                # A connection that failed or timed out has closed itself, and reconnects on its next use.
                self.idle_connections.append(redis_connection)

    async def _probe_until_available(self) -> None:
        """Poll Redis until it responds. Meanwhile `fetch` returns None at once, so only this task can block."""
        for redis_connection in self.idle_connections:
            await redis_connection.disconnect(nowait=True)
        while self.probe_task:
            try:
                await self.get_with_lease([])
                self.probe_task = None
            except redis.RedisError, OSError:
                await asyncio.sleep(PROBE_INTERVAL_SECONDS)

    async def close(self) -> None:
        if self.probe_task:
            self.probe_task.cancel()
        await self.pool.disconnect()


@functools.cache
def build_entries_query(*entry_types: EntryType) -> str:
    """Return a query for one row with two values per entry type: its joined ids and its joined entries.

    psycopg's overhead is per value, so this is faster than one row per entry.
    """
    subqueries = [
        f"(SELECT string_agg(id::text, ','), convert_to(string_agg(entry, E'\\n'), 'UTF8') "
        f"FROM ({entry_type.query.format(ids='%s::bigint[]')}) entries (id, entry)) {entry_type.name}"
        for entry_type in entry_types
    ]
    return f"SELECT * FROM {', '.join(subqueries)}"


class PostgresSource:
    """Builds entries with live queries. It connects on demand and fails at once in an outage; a pool would block."""

    name = "postgres"

    def __init__(self, max_connections: int = 4) -> None:
        self.connection_options = {
            name: value
            for name, value in connection.get_connection_params().items()
            if name not in DJANGO_ONLY_CONNECTION_OPTIONS
        }
        self.idle_sessions: list[psycopg.AsyncConnection] = []
        self.semaphore = asyncio.Semaphore(max_connections)

    async def connect(self) -> psycopg.AsyncConnection:
        session = await psycopg.AsyncConnection.connect(**self.connection_options, autocommit=True, prepare_threshold=0)
        await session.execute(READER_SESSION_SQL, prepare=False)
        return session

    async def fetch(self, requested_ids: IdsByEntryType) -> EntriesById:
        """Return the requested entries that exist."""
        row = await self.fetch_row(
            build_entries_query(*requested_ids), [sql.to_numeric_array_literal(ids) for ids in requested_ids.values()]
        )
        return [
            dict(zip(map(int, ids.split(",")), entries.split(b"\n"), strict=True)) if ids else {}
            for ids, entries in itertools.batched(row, 2, strict=True)
        ]

    async def fetch_row(self, query: str, parameters: list[str]) -> tuple:
        """Return the first row of `query`, or an empty tuple if it selects none."""
        async with self.semaphore:
            while True:
                was_idle = bool(self.idle_sessions)
                session = self.idle_sessions.pop() if was_idle else await self.connect()
                try:
                    cursor = await session.execute(query, parameters, binary=True)
                    return await cursor.fetchone() or ()
                except psycopg.OperationalError:
                    # After a restart of PostgreSQL, each idle session fails once.
                    if not (was_idle and session.broken):
                        raise
                finally:
                    if not session.closed:
                        self.idle_sessions.append(session)

    async def close(self) -> None:
        while self.idle_sessions:
            await self.idle_sessions.pop().close()
