"""The database transaction of a batch of payments."""

import contextlib
from collections.abc import Iterator

from django.conf import settings

from apps.base import sql
from apps.base.locks import LockId
from apps.base.triggers import COUNTERS_ONLY_SQL
from apps.cache.barrier import exclude_payments
from apps.cache.publisher import publish_after_commit
from apps.history.actors import audited_transaction
from apps.rewards.batch_reader import PLANNER_SETTINGS_SQL

IDLE_TIMEOUT_SECONDS = 60


@contextlib.contextmanager
def payment_transaction(*, exclusive: bool = False, defers_publish: bool = False) -> Iterator[None]:
    """Run the block in a transaction that writes only transactions, counters and the ledger, and then publish it.

    It does not take the write lock, so it waits for no load or edit. Those take the payment lock just before they
    commit, so the block sees one state of all definitions. With `exclusive`, no other payment runs beside the block,
    which must therefore be short. With `defers_publish`, the caller or the periodic task publishes later.
    """
    statements = [
        PLANNER_SETTINGS_SQL,
        "SET LOCAL plan_cache_mode = force_generic_plan",  # Planning takes longer than running a small batch.
        COUNTERS_ONLY_SQL,
        f"SET LOCAL lock_timeout = {int(settings.WRITE_LOCK_TIMEOUT_SECONDS * 1000)}",
        # The session of a process that freezes here is ended, which releases its locks.
        f"SET LOCAL idle_in_transaction_session_timeout = {IDLE_TIMEOUT_SECONDS * 1000}",
        f"SELECT pg_advisory_xact_lock_shared({LockId.PAYMENT:d})",
    ]
    with sql.prepared_statements(), audited_transaction(*([] if exclusive else statements)):
        if exclusive:
            exclude_payments(settings.WRITE_LOCK_TIMEOUT_SECONDS)
            sql.execute("; ".join(statements))
        yield
    if not defers_publish:
        publish_after_commit()
