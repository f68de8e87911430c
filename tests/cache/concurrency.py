"""Run transactions on connections of their own, and wait for them to block."""

import contextlib
import threading
import time
from concurrent.futures import Future

from django.db import connection

from apps.base import sql

TIMEOUT_SECONDS = 30


def start_thread(function, *args, **kwargs):
    """Call `function` in a new thread, and return its future."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        finally:
            connection.close()

    threading.Thread(target=run, daemon=True).start()
    return future


@contextlib.contextmanager
def open_transaction(context_manager, *steps):
    """Enter `context_manager` in a new thread, and run `steps`, which are SQL or functions. Commit after the block."""
    is_ready = threading.Event()
    is_released = threading.Event()

    def run():
        with context_manager:
            for step in steps:
                step() if callable(step) else sql.execute(step)
            is_ready.set()
            is_released.wait(TIMEOUT_SECONDS)

    future = start_thread(run)
    wait_until(lambda: is_ready.is_set() or future.done())
    try:
        yield
    finally:
        is_released.set()
        future.result(TIMEOUT_SECONDS)


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, f"The condition was false for {TIMEOUT_SECONDS} seconds."
        time.sleep(0.005)


def wait_until_blocked(future, lock_id):
    """Wait until a session waits for the advisory lock `lock_id`, and assert that `future` has not finished instead."""
    query = "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = %s AND NOT granted)"
    wait_until(lambda: future.done() or sql.fetch_value(query, [int(lock_id)]))
    assert not future.done(), future.exception()
