"""An RQ worker that tolerates Redis failures and leaves no orphaned job process.

Jobs are in each app's `jobs.py`.
"""

import contextlib
import os
import threading
import time
from typing import Any

import rq
from django_redis import get_redis_connection
from redis import RedisError
from rq.job import Job

WORKER_HEARTBEATS_KEY = "offerengine:workers"
# RQ's dequeue timeout is 15 seconds less than this, and its socket timeout is 10 seconds more than the dequeue timeout.
WORKER_TTL_SECONDS = 18
WORKER_HEARTBEAT_TIMEOUT_SECONDS = 20


class Worker(rq.Worker):
    max_connection_wait_time = 1
    is_shutdown_requested = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("job_monitoring_interval", 5)
        super().__init__(*args, **kwargs)

    def subscribe(self) -> None:
        """Do not subscribe to RQ commands: none are sent, and the listener can delay a shutdown by a minute."""

    def handle_warm_shutdown_request(self) -> None:
        Worker.is_shutdown_requested = True
        super().handle_warm_shutdown_request()

    def heartbeat(self, *args: Any, **kwargs: Any) -> None:
        """Also record the heartbeat for `count_workers`.

        RQ's worker registry lists dead workers for minutes, and loses live ones when Redis is flushed.
        """
        with contextlib.suppress(RedisError), self.connection.pipeline() as pipeline:
            pipeline.zadd(WORKER_HEARTBEATS_KEY, {self.name: time.time()})
            pipeline.zremrangebyscore(WORKER_HEARTBEATS_KEY, 0, time.time() - WORKER_HEARTBEAT_TIMEOUT_SECONDS)
            pipeline.execute()
        super().heartbeat(*args, **kwargs)

    def maintain_heartbeats(self, *args: Any, **kwargs: Any) -> None:
        """Ignore Redis errors, after which RQ would stop monitoring the current job and start a second one."""
        with contextlib.suppress(RedisError):
            super().maintain_heartbeats(*args, **kwargs)

    def main_work_horse(self, *args: Any, **kwargs: Any) -> None:
        """Exit with the worker. RQ runs a job in its own process group, which would outlive a killed worker."""
        threading.Thread(target=_exit_with_parent, args=[self.pid], daemon=True).start()
        super().main_work_horse(*args, **kwargs)

    def handle_exception(self, job: Job, *exc_info: Any) -> None:
        """Log through the redacting formatter. RQ would log the exception message, which can contain customer data."""
        self.log.error("Job %s failed", job.id, exc_info=exc_info)


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(0.2)
    os._exit(1)


def count_workers() -> int:
    """Return the number of workers with a heartbeat in the last `WORKER_HEARTBEAT_TIMEOUT_SECONDS`."""
    return get_redis_connection("queue").zcount(
        WORKER_HEARTBEATS_KEY, time.time() - WORKER_HEARTBEAT_TIMEOUT_SECONDS, "+inf"
    )
