"""Periodic tasks. Every web process runs them in the background, because a worker can be busy for minutes."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from apps.base.exceptions import translate_exception

logger = logging.getLogger(__name__)
_intervals_by_task: dict[Callable[[], object], float] = {}


def register(task: Callable[[], object], *, interval_seconds: float) -> None:
    """Schedule `task` to run repeatedly after `start`, with `interval_seconds` between the calls."""
    _intervals_by_task[task] = interval_seconds


def start() -> None:
    """Start each task that is not running yet in its own thread, so that a slow task delays no other."""
    while _intervals_by_task:
        threading.Thread(target=_run_forever, args=_intervals_by_task.popitem(), daemon=True).start()


def _run_forever(task: Callable[[], object], interval_seconds: float) -> None:
    """Call `task` in a loop, and log only the first of consecutive failures."""
    is_failing = False
    while True:
        try:
            task()
            is_failing = False
        except Exception as error:
            if not is_failing:
                known_error = translate_exception(error)
                logger.warning("%s failed: %s", task.__name__, known_error or "see below", exc_info=not known_error)
            is_failing = True
            connection.close()
        time.sleep(interval_seconds)
