"""One instance of each asynchronous source per event loop, and a background loop for synchronous callers."""

import asyncio
import atexit
import functools
import os
import threading
from collections.abc import Awaitable, Callable

from apps.cache.sources import PostgresSource, RedisSource

_loop_start_lock = threading.Lock()


def thread_local_singleton[T](factory: Callable[[], T]) -> Callable[[], T]:
    """Return a function that calls `factory` once per thread and returns that instance.

    A thread runs at most one event loop, and a thread-local read is faster than a lookup of the running loop.
    """
    storage = threading.local()

    def get_instance() -> T:
        try:
            return storage.instance
        except AttributeError:
            storage.instance = factory()
            return storage.instance

    return get_instance


get_redis_source = thread_local_singleton(RedisSource)
get_postgres_source = thread_local_singleton(PostgresSource)


def run_sync[T](async_function: Callable[[], Awaitable[T]]) -> T:
    """Call and await `async_function` on the background event loop, and block until it returns."""

    async def await_result() -> T:
        return await async_function()

    with _loop_start_lock:
        loop = _get_background_loop(os.getpid())
    return asyncio.run_coroutine_threadsafe(await_result(), loop).result()


@functools.cache
def _get_background_loop(pid: int) -> asyncio.AbstractEventLoop:
    """Return the loop of process `pid`, starting it on first use. A forked child does not inherit the loop's thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    atexit.register(lambda: os.getpid() == pid and run_sync(_close_sources))
    return loop


async def _close_sources() -> None:
    await get_redis_source().close()
    await get_postgres_source().close()
