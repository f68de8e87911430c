"""Deletes the entries that are no longer served."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from apps.base import sql
from apps.base.locks import LockId, advisory_lock, get_catalog_build_lock_id
from apps.cache.registry import get_redis_client
from apps.catalog.cache.keys import build_redis_key, get_filled_marker_key
from apps.catalog.models import Build, Catalog, Entry

# Long enough for a reader of the previous directory to finish, and to restore a key that it missed in Redis.
GRACE_PERIOD = timedelta(seconds=10)
DELETE_BATCH_SIZE = 5000


def retire_abandoned_builds() -> None:
    """Retire the builds that were killed before their switch, and those of deleted catalogs."""
    is_abandoned = Q(switched_at=None) | ~Q(catalog__in=Catalog.objects.all())
    builds = Build.objects.filter(is_abandoned, retired_at=None)
    for catalog_id in set(builds.values_list("catalog_id", flat=True)):
        with advisory_lock(get_catalog_build_lock_id(catalog_id), wait=False) as is_acquired:
            if is_acquired:
                builds.filter(catalog=catalog_id).update(retired_at=Now(), is_current=False)


def purge_retired_entries() -> None:
    """Delete the entries and builds that were retired at least `GRACE_PERIOD` ago, from both stores."""
    with advisory_lock(LockId.CATALOG_CLEANUP, wait=False) as is_acquired:
        if is_acquired:
            _delete_entries(Entry.objects.filter(retired_at__lte=Now() - GRACE_PERIOD))
            for build in Build.objects.filter(retired_at__lte=Now() - GRACE_PERIOD):
                get_redis_client().unlink(get_filled_marker_key(build.id))
                _delete_entries(Entry.objects.filter(build=build))
                build.delete()


def _delete_entries(entries: QuerySet[Entry]) -> None:
    """Delete `entries` from Redis first, because their rows are the only record of the keys."""
    while rows := list(entries.values_list("pk", "build_id", "job", "key", named=True)[:DELETE_BATCH_SIZE]):
        entry_keys = {build_redis_key((row.build_id, row.job, row.key)) for row in rows}
        marker_keys = {get_filled_marker_key(row.build_id) for row in rows if row.job == "switch"}
        get_redis_client().unlink(*entry_keys, *marker_keys)
        ids = sql.to_numeric_array_literal(row.pk for row in rows)
        sql.execute("DELETE FROM catalog_entries WHERE id = ANY(%s::bigint[])", [ids])
