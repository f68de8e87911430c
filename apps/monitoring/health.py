"""The checks behind /healthz, /readyz, /metrics and the dashboard."""

import functools
from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from redis import RedisError

from apps.base import sql
from apps.cache import publisher, registry
from apps.evaluation import direct_keys
from apps.runs.worker import count_workers

type CacheStatus = Literal["fresh", "behind", "down"]


@dataclass(frozen=True)
class Health:
    """The state of the cache and the workers. `coverage` and `workers` are None if Redis is unreachable."""

    cache: CacheStatus
    pending_entry_count: int
    lag_seconds: float
    coverage: direct_keys.Coverage | None
    workers: int | None


class ProbeResult(TypedDict):
    status: Literal["ok", "migrations_pending", "unavailable"]
    cache: NotRequired[CacheStatus]
    workers: NotRequired[int | None]


def check_health() -> Health:
    cache_status: CacheStatus
    try:
        cache_status = "fresh" if registry.get_redis_client().exists(registry.LEASE_KEY) else "behind"
        coverage = direct_keys.get_coverage()
    except RedisError:
        cache_status = "down"
        coverage = None
    try:
        worker_count = count_workers()
    except RedisError:
        worker_count = None
    lag_seconds = sql.fetch_value(
        "SELECT coalesce(extract(epoch FROM clock_timestamp() - min(made_at)), 0) FROM cache_marks"
    )
    return Health(cache_status, publisher.count_pending_entries(), float(lag_seconds), coverage, worker_count)


def check_liveness() -> ProbeResult:
    """Return `ok`, or raise `DatabaseError`. Requests can be served without Redis, but not without PostgreSQL."""
    sql.execute("SELECT FROM cache_state")
    return {"status": "ok"}


def check_readiness() -> ProbeResult:
    """Return `ok` with the state of the cache and the workers, unless a migration of this version is unapplied."""
    if not _get_leaf_migrations() <= MigrationRecorder(connection).applied_migrations().keys():
        return {"status": "migrations_pending"}
    health = check_health()
    return {"status": "ok", "cache": health.cache, "workers": health.workers}


@functools.cache
def _get_leaf_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())
