"""The database transaction of a load or an edit: its locks, its actor and its publication."""

import contextlib
import threading
from collections.abc import Iterator

from django.conf import settings
from django.db import connection
from django.db.transaction import TransactionManagementError

from apps.base import sql
from apps.base.locks import LockId, acquire_transaction_lock
from apps.cache import barrier, registry
from apps.cache.models import Invalidation
from apps.cache.publisher import back_off_on_redis_error, publish_after_commit
from apps.history.actors import audited_transaction


class _WriteLockState(threading.local):
    """The mode in which this thread's connection holds the write lock. Django's connections are also per thread."""

    is_held = False
    is_exclusive = False
    excludes_payments = False


_write_lock_state = _WriteLockState()


@contextlib.contextmanager
def write_transaction(
    *, exclusive: bool = False, excludes_payments: bool = False, lock_timeout_seconds: float | None = None
) -> Iterator[None]:
    """Run the block in an audited transaction under the write lock, and publish its changes after the commit.

    Once the block has exited, lookups in both stores return the new data. Writers share the lock unless `exclusive` is
    set. `lock_timeout_seconds` defaults to `settings.WRITE_LOCK_TIMEOUT_SECONDS`, and 0 waits indefinitely.

    Payments run beside the block, and wait only for its commit. A block that deletes rows that payments refer to must
    set `excludes_payments`, which implies `exclusive`. Payments then wait for the whole block, so it must be short.

    Inside another write transaction, the block joins that transaction. Raise `TransactionManagementError` inside any
    other atomic block, and if the outer transaction's locks are weaker.
    """
    exclusive = exclusive or excludes_payments
    if connection.in_atomic_block:
        _validate_outer_transaction(exclusive=exclusive, excludes_payments=excludes_payments)
        yield
        return
    if lock_timeout_seconds is None:
        lock_timeout_seconds = settings.WRITE_LOCK_TIMEOUT_SECONDS
    with audited_transaction(
        f"SET LOCAL lock_timeout = {int(lock_timeout_seconds * 1000)}",
        f"SELECT pg_advisory_xact_lock{'' if exclusive else '_shared'}({LockId.WRITE:d})",
    ):
        if excludes_payments:
            barrier.exclude_payments(lock_timeout_seconds)
        _write_lock_state.is_held = True
        _write_lock_state.is_exclusive = exclusive
        _write_lock_state.excludes_payments = excludes_payments
        try:
            yield
        finally:
            _write_lock_state.is_held = False
        if not connection.needs_rollback and _check_deferred_constraints():
            # The publish lock can be held for seconds, so it is never awaited while payments are excluded.
            if exclusive and not excludes_payments:
                _revoke_lease_until_commit()
            barrier.acquire_commit_barrier(lock_timeout_seconds)
    publish_after_commit()


def _validate_outer_transaction(*, exclusive: bool, excludes_payments: bool) -> None:
    if not _write_lock_state.is_held:
        raise TransactionManagementError(
            "write_transaction() cannot be nested in an atomic block that is not a write transaction: "
            "it would skip the write lock, the actor and the publish."
        )
    if exclusive and not _write_lock_state.is_exclusive:
        raise TransactionManagementError(
            "write_transaction(exclusive=True) cannot be nested in write_transaction(exclusive=False): "
            "upgrading the write lock can deadlock."
        )
    if excludes_payments and not _write_lock_state.excludes_payments:
        raise TransactionManagementError(
            "write_transaction(excludes_payments=True) cannot be nested in write_transaction(excludes_payments=False): "
            "payments would wait for the rest of the outer transaction."
        )


def _check_deferred_constraints() -> bool:
    """Run the checks that would otherwise prolong the commit, and return whether the transaction wrote anything."""
    return sql.fetch_value("SELECT pg_current_xact_id_if_assigned() IS NOT NULL; SET CONSTRAINTS ALL IMMEDIATE")


def _revoke_lease_until_commit() -> None:
    """Send readers to PostgreSQL, because a bulk change takes several batches to publish and must appear atomically."""
    if Invalidation.objects.exists():
        acquire_transaction_lock(LockId.PUBLISH)
        with back_off_on_redis_error():
            registry.get_redis_client().delete(registry.LEASE_KEY)
