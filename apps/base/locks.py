"""Every PostgreSQL advisory lock that the project acquires."""

import contextlib
import enum
import uuid
from collections.abc import Iterator

import psycopg
from django.db import connection

from apps.base import sql


class LockId(enum.IntEnum):
    """The fixed lock ids, in acquisition order. A run's lock comes before all of them."""

    CATALOG_BUILD_START = 0x4F45_0012
    LOAD = 0x4F45_0001
    WRITE = 0x4F45_0002
    CATALOG = 0x4F45_0010  # The catalog's triggers contain this number.
    CATALOG_CLEANUP = 0x4F45_0011
    DIRECT_KEYS = 0x4F45_0004
    PUBLISH = 0x4F45_0005
    PAYMENT = 0x4F45_0006
    LEDGER = 0x4F45_0003


def get_run_lock_id(run_id: uuid.UUID) -> int:
    """Return the id of the lock for the current attempt of a run: the first 63 bits of `run_id`."""
    return run_id.int >> 65


def get_catalog_build_lock_id(catalog_id: int) -> int:
    """Return the id of the lock for a build of the catalog."""
    return (0x4F45 << 40) + catalog_id


def acquire_transaction_lock(lock_id: int) -> None:
    """Block until the lock is acquired. It is released when the current transaction ends."""
    sql.execute("SELECT pg_advisory_xact_lock(%s)", [int(lock_id)])


@contextlib.contextmanager
def advisory_lock(lock_id: int, *, wait: bool = True) -> Iterator[bool]:
    """Acquire a session-level lock for the block, and yield True. With `wait=False`, yield False if it is busy."""
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    is_acquired = (
        sql.fetch_value(f"SELECT {function}(%s)", [int(lock_id)]) is not False
    )  # pg_advisory_lock returns void.
    try:
        yield is_acquired
    finally:
        # A connection that was interrupted during a statement cannot unlock. Closing it releases its locks.
        if is_acquired and connection.connection and not connection.connection.closed:
            if connection.connection.info.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                connection.close()
            else:
                sql.execute("SELECT pg_advisory_unlock(%s)", [int(lock_id)])
