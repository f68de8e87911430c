"""The commit barrier: a write holds the payment lock while it commits, so a payment sees one state of all definitions.

Payments queue behind a transaction that holds the barrier or waits for it. Both periods must therefore be short.
"""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import psycopg
from django.db import OperationalError

from apps.base import sql
from apps.base.exceptions import ApplicationError
from apps.base.locks import LockId

# The maximum time for which a waiting write delays new payments.
ATTEMPT_TIMEOUT_MILLISECONDS = 400
RETRY_DELAY_SECONDS = 0.3
# PostgreSQL ends the session of a process that freezes while it holds the barrier, before payments time out.
IDLE_TIMEOUT_MILLISECONDS = 5000
NO_TIMEOUT = 0


class CommitCheck(NamedTuple):
    """A query that runs while payments are excluded. If it returns a row, the write is rolled back."""

    query: str
    build_error: Callable[..., ApplicationError]
    """Receives the columns of the first row."""


_pre_barrier_statements: list[str] = []
_commit_checks: list[CommitCheck] = []


def register_pre_barrier_statement(statement: str) -> None:
    """Run `statement` at the end of every write, before each attempt to acquire the barrier."""
    _pre_barrier_statements.append(statement)


def register_commit_check(check: CommitCheck) -> None:
    _commit_checks.append(check)


def exclude_payments(timeout_seconds: float) -> None:
    """Wait for the payments in progress, and block new ones until the transaction ends. 0 waits indefinitely."""
    _acquire_payment_lock(timeout_seconds)


def acquire_commit_barrier(timeout_seconds: float) -> None:
    """Exclude payments and run the registered steps. The caller must commit next."""
    _acquire_payment_lock(timeout_seconds, _pre_barrier_statements)
    for check in _commit_checks:
        for row in sql.fetch_all(check.query):
            raise check.build_error(*row)


def _acquire_payment_lock(timeout_seconds: float, preceding_statements: Sequence[str] = ()) -> None:
    """Acquire the payment lock in short attempts, each of which starts with `preceding_statements`.

    The short `lock_timeout` stays in force, because payments also wait for any lock that the transaction waits for.
    """
    deadline = math.inf if timeout_seconds == NO_TIMEOUT else time.monotonic() + timeout_seconds
    statements = [
        "SAVEPOINT barrier",
        *preceding_statements,
        f"SET LOCAL lock_timeout = {ATTEMPT_TIMEOUT_MILLISECONDS}",
        f"SET LOCAL idle_in_transaction_session_timeout = {IDLE_TIMEOUT_MILLISECONDS}",
        f"SELECT pg_advisory_xact_lock({LockId.PAYMENT:d})",
        "RELEASE SAVEPOINT barrier",
    ]
    while True:
        try:
            sql.execute(";\n".join(statements))
        except OperationalError as error:
            if not isinstance(error.__cause__, psycopg.errors.LockNotAvailable) or time.monotonic() >= deadline:
                raise
            sql.execute("ROLLBACK TO SAVEPOINT barrier; RELEASE SAVEPOINT barrier")
            time.sleep(RETRY_DELAY_SECONDS)
        else:
            return
