"""Applies purchases and refunds for the API, the admin and the loader: lock, read, apply in memory, write in bulk."""

import asyncio
import functools
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import psycopg
from django.db import Error as DatabaseError
from django.db import close_old_connections

from apps.base import sql
from apps.cache.batching import RequestBatcher
from apps.cache.event_loop import thread_local_singleton
from apps.history.actors import actor_context
from apps.rewards.batch import TransactionBatch
from apps.rewards.batch_reader import PLANNER_SETTINGS_SQL, load_batch
from apps.rewards.batch_writer import save_batch
from apps.rewards.exceptions import ExclusiveLockRequiredError, TransactionRejectedError
from apps.rewards.locking import payment_transaction
from apps.rewards.schemas import LedgerLine, TransactionInput, TransactionResult

type Results = list[TransactionResult | TransactionRejectedError]

# Row locks do not cover one transaction id that is sent for two customers at once. The unique index catches that.
RETRIED_ERRORS = (psycopg.IntegrityError, psycopg.errors.DeadlockDetected)


class AppliedBatch(NamedTuple):
    results: Results
    ledger: list[LedgerLine]


def apply_inputs(
    batch: TransactionBatch, inputs: Sequence[TransactionInput], time_limit_seconds: float = math.inf
) -> AppliedBatch:
    """Apply `inputs` to `batch` in memory. After `time_limit_seconds`, stop and return fewer results."""
    deadline = time.monotonic() + time_limit_seconds
    results: Results = []
    for submitted in inputs:
        results.append(batch.apply(submitted))
        if time.monotonic() > deadline:
            break
    return AppliedBatch(results, batch.ledger)


def commit_transactions(
    inputs: Sequence[TransactionInput],
    *,
    all_or_nothing: bool = False,
    defers_publish: bool = False,
    time_limit_seconds: float = math.inf,
    before_commit: Callable[[AppliedBatch], None] | None = None,
) -> AppliedBatch:
    """Apply `inputs` in order, in one database transaction, in which `before_commit` is called too."""

    def commit_batch(*, exclusive: bool) -> AppliedBatch:
        with payment_transaction(exclusive=exclusive, defers_publish=defers_publish):
            batch = load_batch(inputs, lock_rows=not exclusive)
            applied = apply_inputs(batch, inputs, time_limit_seconds)
            if not (all_or_nothing and any(isinstance(each, TransactionRejectedError) for each in applied.results)):
                save_batch(batch)
            if before_commit:
                before_commit(applied)
            return applied

    try:
        return commit_batch(exclusive=False)
    except (ExclusiveLockRequiredError, DatabaseError) as error:
        if isinstance(error, DatabaseError) and not isinstance(error.__cause__, RETRIED_ERRORS):
            raise
    return commit_batch(exclusive=True)


def simulate_transactions(inputs: Sequence[TransactionInput]) -> AppliedBatch:
    """Return what `commit_transactions` would, without writing or locking anything."""
    with sql.snapshot_transaction():
        sql.execute(PLANNER_SETTINGS_SQL)
        batch = load_batch(inputs)
    return apply_inputs(batch, inputs)


def submit_transaction(
    submitted: TransactionInput, actor: str, *, dry_run: bool
) -> Awaitable[TransactionResult | TransactionRejectedError]:
    """Queue `submitted`. Concurrent submissions share a database transaction, but are rejected independently."""
    return _get_batcher_factory()(actor, dry_run).submit(submitted)


@thread_local_singleton
def _get_batcher_factory() -> Any:
    executor = ThreadPoolExecutor(4, "purchases")

    def process_batch(actor: str, dry_run: bool, transactions: list[TransactionInput]) -> Results:
        close_old_connections()
        if dry_run:
            return [result for submitted in transactions for result in simulate_transactions([submitted]).results]
        with actor_context(lambda: actor):
            return commit_transactions(transactions).results

    async def process_batch_async(*arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(executor, process_batch, *arguments)

    return functools.cache(
        lambda actor, dry_run: RequestBatcher(
            functools.partial(process_batch_async, actor, dry_run), batch_delay_seconds=0.001
        )
    )
