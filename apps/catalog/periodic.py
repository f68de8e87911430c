"""The periodic tasks that keep every catalog built, Redis filled and retired entries deleted."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Now

from apps.base import sql
from apps.base.locks import LockId, advisory_lock
from apps.cache import registry
from apps.catalog import jobs
from apps.catalog.cache import cleanup, keys, storage
from apps.catalog.models import Build, Catalog, Edit, Entry
from apps.history.actors import actor_context
from apps.runs.choices import UNFINISHED_STATUSES, RunStatus
from apps.runs.models import Run
from apps.runs.services import enqueue_run

load_sql = sql.create_sql_loader("apps.catalog")

RETRY_DELAY = timedelta(minutes=5)


def enqueue_due_builds() -> None:
    """Enqueue a build for each catalog that has no build, has been edited, or whose window is due to roll."""
    has_newer_edit = Exists(Edit.objects.filter(id__gt=OuterRef("last_edit")))
    fresh_builds = Build.objects.filter(~has_newer_edit, is_current=True).exclude(rolls_at__lte=Now())
    due_catalogs = Catalog.objects.exclude(pk__in=fresh_builds.values("catalog"))
    if not due_catalogs.exists():
        return
    with advisory_lock(LockId.CATALOG_BUILD_START, wait=False) as is_acquired, actor_context(lambda: "Automatic"):
        if not is_acquired:
            return
        # Without a later edit, a failed build would fail again.
        has_later_edit = Exists(Edit.objects.filter(made_at__gte=OuterRef("created_at")))
        has_failed = Q(~has_later_edit, status=RunStatus.FAILED, created_at__gt=Now() - RETRY_DELAY)
        blocking_runs = Run.objects.filter(Q(status__in=UNFINISHED_STATUSES) | has_failed, kind=jobs.BUILD_JOB.kind)
        blocked_catalog_ids = list(blocking_runs.values_list("parameters__catalog", flat=True))
        for catalog in due_catalogs.exclude(pk__in=blocked_catalog_ids):
            enqueue_run(jobs.BUILD_JOB, jobs.get_incremental_build_parameters(catalog))


def refill_redis() -> None:
    """Copy to Redis each current build that it has lost, or that was written while it was down."""
    for build in Build.objects.filter(is_current=True):
        redis = registry.get_redis_client()
        # Without the lease, the cache is about to be emptied and rebuilt.
        if not redis.exists(keys.get_filled_marker_key(build.id)) and redis.exists(registry.LEASE_KEY):
            _copy_build_to_redis(build)


def _copy_build_to_redis(build: Build) -> None:
    redis = registry.get_redis_client()
    marker_key = keys.get_filled_marker_key(build.id)
    # The lock blocks cleanup, so that no key is written after cleanup has deleted it.
    with advisory_lock(LockId.CATALOG_CLEANUP):
        is_current = Build.objects.filter(pk=build.pk, is_current=True).exists()
        if is_current and not redis.exists(marker_key):
            for batch in storage.iter_redis_batches(Entry.objects.served().filter(catalog=build.catalog_id)):
                redis.mset(batch)
            redis.set(marker_key, 1)


def delete_retired_entries() -> None:
    """Delete the edits that every catalog has built, and the entries and builds that are no longer served."""
    sql.execute(load_sql("delete_built_edits"))
    cleanup.retire_abandoned_builds()
    cleanup.purge_retired_entries()
