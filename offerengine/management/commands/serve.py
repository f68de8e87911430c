import os
import shutil
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import HTTPModes, Interfaces

from apps.base.commands import NoChecksCommand
from offerengine.data_directory import PACKAGE_DIRECTORY


class Command(NoChecksCommand):
    help = "Runs only the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8080)
        # A process has three busy threads. On two cores, one served 59,000 lookups per second, and two served 45,000.
        parser.add_argument("--processes", type=int, default=max(1, min((os.cpu_count() or 1) // 2, 4)))

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        # The processes share their metrics through files. Those of a previous start are deleted.
        metrics_directory = settings.DATA_DIRECTORY.root / "metrics" / f"{socket.gethostname()}-{port}"
        shutil.rmtree(metrics_directory, ignore_errors=True)
        metrics_directory.mkdir(parents=True)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(metrics_directory)
        Granian(
            "offerengine.asgi:application",
            address=host,
            port=port,
            workers=processes,
            interface=Interfaces.ASGI,
            http=HTTPModes.http1,
            websockets=False,
            respawn_failed_workers=True,
            workers_kill_timeout=3,
            # Granian prepends this to sys.path. The default, the working directory, may contain another `apps`.
            working_dir=PACKAGE_DIRECTORY.parent,
        ).serve()
