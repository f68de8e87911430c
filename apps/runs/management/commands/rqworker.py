import contextlib
import signal
import time
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django_rq.management.commands import rqworker
from redis import RedisError

from apps.runs.worker import WORKER_TTL_SECONDS, Worker


class Command(rqworker.Command):
    help = "Runs a worker, which executes loads and other background runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        # django-rq's command would unpickle jobs, ignoring the queue's SERIALIZER setting.
        parser.set_defaults(serializer=settings.RQ_QUEUES["default"]["SERIALIZER"], worker_ttl=WORKER_TTL_SECONDS)

    def handle(self, *args: Any, **options: Any) -> None:
        """Restart the worker whenever RQ exits because Redis is full, unresponsive or demoted to a replica."""
        if options["burst"] or options["max_jobs"] or options["max_idle_time"]:
            return super().handle(*args, **options)
        while True:
            with contextlib.suppress(RedisError, SystemExit):
                super().handle(*args, **options)
            if Worker.is_shutdown_requested:
                return
            self.stderr.write("Redis is unavailable or is rejecting the worker's commands. Retrying.")
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(signal_number, signal.SIG_DFL)
            time.sleep(1)
