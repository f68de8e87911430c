"""Control the supervisor process that runs the services of one data directory."""

import configparser
import contextlib
import fcntl
import os
import shlex
import stat
import subprocess
import sys
import time
import xmlrpc.client
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any, Self

from django.conf import settings
from supervisor.xmlrpc import SupervisorTransport

from apps.base.exceptions import InvalidInputError
from offerengine.data_directory import DataDirectory
from offerengine.embedded import launch, stores
from offerengine.embedded.stores import Program

STOP_ORDER = ("web", "worker", "redis", "postgres")
# After a crash PostgreSQL replays its WAL before it accepts connections.
START_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Services:
    data_directory: DataDirectory
    stores: Sequence[str]

    @classmethod
    def from_settings(cls) -> Self:
        return cls(settings.DATA_DIRECTORY, settings.EMBEDDED_STORES)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Serialize the commands that start or stop the services."""
        with (self.data_directory.root / "services.lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            yield

    def start_stores(self, application_programs: Sequence[Program] = ()) -> bool:
        """Start the stores unless they are running, and return whether they were started.

        `application_programs` are added to the supervisor's configuration, so that `start()` can run them.
        """
        self.create_socket_directories()
        was_running = self.is_running()
        if not was_running:
            self.write_config(
                [stores.PROGRAM_FACTORIES[name](self.data_directory) for name in self.stores], application_programs
            )
            command = [sys.executable, "-P", "-m", "supervisor.supervisord", "-c", "supervisor.conf"]
            result = subprocess.run(
                command,
                cwd=self.data_directory.root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                check=False,
            )
            if result.returncode:
                raise InvalidInputError(f"supervisord failed to start: {result.stderr.strip()}")
            # Without a request to wake it, supervisord sleeps for a second before it starts any program.
            self.wait_until_ready("supervisor", lambda _: self.is_running())
        for name in self.stores:
            # Every command works without Redis, so none waits for an unresponsive one.
            if name == "postgres" or not was_running:
                self.wait_until_ready(name, stores.READINESS_CHECKS[name])
        return not was_running

    def start(self, name: str) -> None:
        self.connect().startProcess(name, False)

    def stop(self) -> bool:
        """Stop the supervisor and any orphaned services, and return whether the supervisor was running."""
        self.create_socket_directories()
        was_running = self.is_running()
        if was_running:
            with contextlib.suppress(xmlrpc.client.Fault):  # already shutting down
                self.connect().shutdown()
            self.wait_until_ready("supervisor", lambda _: not self.is_running())
        for name in STOP_ORDER:
            launch.terminate_orphans(self.data_directory.root / "services" / name)
        return was_running

    def is_running(self) -> bool:
        try:
            self.connect().getPID()
        except xmlrpc.client.Fault:  # shutting down
            return True
        except OSError, HTTPException:
            return False
        return True

    def was_killed(self) -> bool:
        """Return whether the supervisor exited without removing its PID file, as a clean shutdown does."""
        return not self.is_running() and (self.data_directory.root / "supervisor.pid").exists()

    def connect(self) -> Any:
        """Return an XML-RPC proxy for the supervisor's API."""
        transport = SupervisorTransport(serverurl=f"unix://{self.data_directory.sockets}/supervisor.sock")
        return xmlrpc.client.ServerProxy("http://localhost", transport=transport).supervisor

    def wait_until_ready(self, name: str, is_ready: Callable[[DataDirectory], bool]) -> None:
        started_at = time.monotonic()
        while not is_ready(self.data_directory):
            elapsed_seconds = time.monotonic() - started_at
            if elapsed_seconds > START_TIMEOUT_SECONDS or (elapsed_seconds > 10 and self.is_in_backoff(name)):
                log_path = self.data_directory.logs / f"{name}.log"
                last_lines = "\n".join(log_path.read_text(errors="replace").splitlines()[-8:])
                raise InvalidInputError(
                    f"The {name} service is not ready after {elapsed_seconds:.0f} seconds. "
                    f"{log_path} ends with:\n{last_lines}"
                )
            time.sleep(0.03)

    def is_in_backoff(self, name: str) -> bool:
        return (
            name in STOP_ORDER and self.is_running() and self.connect().getProcessInfo(name)["statename"] == "BACKOFF"
        )

    def create_socket_directories(self) -> None:
        """Create the socket directories. The path is predictable, so reject one that another user created first."""
        directory = self.data_directory.sockets
        directory.mkdir(exist_ok=True)
        status = directory.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid():
            raise InvalidInputError(
                f"{directory} belongs to another user. Remove it, or choose another OFFERENGINE_HOME."
            )
        directory.chmod(0o711)
        stores.create_private_directory(self.data_directory.store_sockets, stores.get_store_account())

    def write_config(self, store_programs: Sequence[Program], application_programs: Sequence[Program]) -> None:
        self.data_directory.logs.mkdir(mode=0o700, exist_ok=True)
        config = configparser.RawConfigParser()
        config["unix_http_server"] = {"file": f"{self.data_directory.sockets}/supervisor.sock", "chmod": "0700"}
        config["rpcinterface:supervisor"] = {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        }
        config["supervisord"] = {"logfile": "logs/supervisor.log", "pidfile": "supervisor.pid", "umask": "077"}
        for program in [*store_programs, *application_programs]:
            config[f"program:{program.name}"] = {
                "command": shlex.join(program.build_command(self.data_directory)).replace("%", "%%"),
                "autostart": str(program in store_programs),
                "autorestart": "true",
                "startretries": "1000",
                "priority": str(10 - STOP_ORDER.index(program.name)),
                "stopsignal": "INT",  # PostgreSQL's fast shutdown; the other services treat it as TERM
                "stopwaitsecs": "60" if program.name == "postgres" else "5",
                "killasgroup": "true",
                "redirect_stderr": "true",
                "stdout_logfile": f"logs/{program.name}.log",
                "stdout_logfile_maxbytes": "10MB",
                "stdout_logfile_backups": "3",
            }
        with (self.data_directory.root / "supervisor.conf").open("w", encoding="utf-8") as file:
            config.write(file)
