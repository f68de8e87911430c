"""Command lines and readiness checks for the embedded PostgreSQL and Redis."""

import os
import pwd
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psycopg
import redis

from apps.base.exceptions import InvalidInputError
from offerengine.data_directory import DataDirectory
from offerengine.embedded import launch
from offerengine.embedded.binaries import find_binary

POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "250",
    "shared_buffers": "256MB",
    "max_wal_size": "2GB",
    "random_page_cost": "1.1",
    "autovacuum_naptime": "10s",
    # An error's statement and detail contain the row's values, which are customer data.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


@dataclass(frozen=True)
class Program:
    """A service's command line. It runs as `account`, or as the current user if that is None."""

    name: str
    command: list[str]
    account: pwd.struct_passwd | None = None

    def create_directory(self, data_directory: DataDirectory) -> Path:
        directory = data_directory.root / "services" / self.name
        create_private_directory(directory, self.account)
        return directory

    def build_command(self, data_directory: DataDirectory) -> list[str]:
        user = self.account.pw_name if self.account else ""
        return [sys.executable, "-P", launch.__file__, str(self.create_directory(data_directory)), user, *self.command]


def create_private_directory(directory: Path, account: pwd.struct_passwd | None) -> None:
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    if account:
        os.chown(directory, account.pw_uid, account.pw_gid)


def get_store_account() -> pwd.struct_passwd | None:
    """Return the unprivileged account for the stores, or None unless this is root. PostgreSQL cannot run as root."""
    if os.geteuid() != 0:
        return None
    if sys.platform != "linux":
        raise InvalidInputError(
            "On this system the embedded stores cannot run under root. Run the command as an unprivileged user."
        )
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")


def prepare_postgres(data_directory: DataDirectory) -> Program:
    """Return the PostgreSQL program, creating its cluster if necessary."""
    account = get_store_account()
    # This symlink resolves to the working directory without traversing its parents, which may be private to root.
    cluster_path = "/proc/self/cwd" if account else "."
    if not (data_directory.root / "services/postgres/PG_VERSION").exists():
        create_cluster(data_directory, account, cluster_path)
    server_settings = POSTGRES_SETTINGS | {"unix_socket_directories": str(data_directory.store_sockets)}
    options = [f"--{name}={value}" for name, value in server_settings.items()]
    return Program("postgres", [find_binary("postgres"), "-D", cluster_path, *options], account)


def create_cluster(data_directory: DataDirectory, account: pwd.struct_passwd | None, cluster_path: str) -> None:
    """Run initdb in a temporary directory and rename it, so that an interruption leaves no partial cluster."""
    options = ["--username=offerengine", "--auth=trust", "--encoding=UTF8", "--locale=C"]
    options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    initdb = Program("initdb", [find_binary("initdb"), "-D", cluster_path, *options], account)
    shutil.rmtree(initdb.create_directory(data_directory))
    result = subprocess.run(initdb.build_command(data_directory), capture_output=True, text=True, check=False)
    if result.returncode:
        raise InvalidInputError(f"initdb failed to create the PostgreSQL cluster:\n{result.stderr.strip()}")
    directory = initdb.create_directory(data_directory)
    directory.with_suffix(".pid").unlink()
    directory.rename(directory.with_name("postgres"))


def prepare_redis(data_directory: DataDirectory) -> Program:
    """Return the Redis program, without persistence: the cache and the queue are rebuilt from PostgreSQL."""
    options = [
        "--port",
        "0",
        "--unixsocket",
        str(data_directory.store_sockets / "redis.sock"),
        "--unixsocketperm",
        "700",
    ]
    return Program("redis", [find_binary("redis-server"), *options, "--save", ""], get_store_account())


def is_postgres_ready(data_directory: DataDirectory) -> bool:
    try:
        psycopg.connect(
            host=str(data_directory.store_sockets), port=5432, user="offerengine", dbname="postgres", connect_timeout=2
        ).close()
    except psycopg.OperationalError:
        return False
    return True


def is_redis_ready(data_directory: DataDirectory) -> bool:
    try:
        with redis.Redis.from_url(f"unix://{data_directory.store_sockets}/redis.sock", socket_timeout=1) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


PROGRAM_FACTORIES = {"postgres": prepare_postgres, "redis": prepare_redis}
READINESS_CHECKS = {"postgres": is_postgres_ready, "redis": is_redis_ready}
