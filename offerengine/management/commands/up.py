import contextlib
import fcntl
import os
import signal
import socket
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException
from typing import Any

from django.core.management import call_command
from django.db import connections

from apps.access.services import create_first_credentials
from apps.base.commands import NoChecksCommand
from apps.base.exceptions import InvalidInputError
from apps.dashboard.demo import create_demo_data
from apps.evaluation.jobs import find_example_pair
from offerengine.embedded.services import Services
from offerengine.embedded.stores import Program


class Command(NoChecksCommand):
    help = "Starts PostgreSQL, Redis, a worker and the web server, and keeps them running until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8080)
        parser.add_argument("--demo", action="store_true", help="fill a new installation with demo data")

    def handle(self, *args: Any, port: int, demo: bool, **options: Any) -> None:
        self.services = Services.from_settings()
        self.port = port
        for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(signal_number, signal.default_int_handler)
        with self.lock_data_directory(), contextlib.suppress(KeyboardInterrupt):
            try:
                self.start_services()
                self.print_startup_message(demo)
                self.monitor_supervisor()
            finally:
                with self.services.lock():
                    self.services.stop()
        self.stdout.write("Offer Engine has stopped.")

    @contextlib.contextmanager
    def lock_data_directory(self) -> Iterator[None]:
        root = self.services.data_directory.root
        with (root / "up.lock").open("w") as lock_file:
            try:
                fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InvalidInputError(
                    f"Offer Engine is already running in {root}. For a second one, set OFFERENGINE_HOME and --port."
                ) from None
            yield

    def start_services(self) -> None:
        command = [sys.executable, "-P", "-m", "offerengine"]
        programs = [
            Program("worker", [*command, "rqworker"]),
            Program("web", [*command, "serve", f"--port={self.port}"]),
        ]
        os.environ["OFFERENGINE_HOME"] = str(self.services.data_directory.root)
        with self.services.lock():
            # Services that another command started have that command's settings, not this one's.
            self.services.stop()
            self.check_port()
            self.services.start_stores(programs)
            call_command("migrate", verbosity=0)
            for program in programs:
                self.services.start(program.name)
        self.services.wait_until_ready("web", lambda _: self.is_serving())

    def check_port(self) -> None:
        try:
            socket.create_server(("127.0.0.1", self.port)).close()
        except (OSError, OverflowError) as error:
            raise InvalidInputError(
                f"Cannot listen on port {self.port}: {error}. Choose another with --port."
            ) from None

    def is_serving(self) -> bool:
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=5)) as connection:
            try:
                connection.request("GET", "/healthz")
                return connection.getresponse().status == 200
            except OSError, HTTPException:
                return False

    def print_startup_message(self, demo: bool) -> None:
        """Print the URLs and the first credentials. These are shown once, so they are created after all else works."""
        url = f"http://127.0.0.1:{self.port}"
        lines = ["", "Offer Engine is running. Ctrl-C stops it.", ""]
        lines += [
            f"  Admin:    {url}/admin/",
            f"  API docs: {url}/api/docs",
            f"  Data:     {self.services.data_directory.root}",
            "",
        ]
        credentials = create_first_credentials(setup_callback=create_demo_data if demo else None)
        if credentials:
            customer_id, merchant_id = find_example_pair()
            lines += [
                "These are shown only once:",
                "",
                f"  Username: {credentials.username}",
                f"  Password: {credentials.password}",
                f"  API key:  {credentials.key}",
                "",
                f'  curl -H "Authorization: Bearer {credentials.key}" '
                f"{url}/api/v1/evaluations/redis/customers/{customer_id}/merchants/{merchant_id}",
            ]
        else:
            lines += [
                "For a new password run `offerengine changepassword admin`, for a key `offerengine createkey NAME`."
            ]
        self.stdout.write("\n".join(lines) + "\n\n")
        self.stdout.flush()

    def monitor_supervisor(self) -> None:
        """Restart the supervisor whenever it is killed. Return when `offerengine down` has stopped it."""
        while True:
            connections.close_all()
            while self.services.is_running():
                time.sleep(0.5)
            with self.services.lock():
                if not self.services.was_killed():
                    return
            self.start_services()
