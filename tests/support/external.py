"""PostgreSQL and Redis on loopback ports, in place of the services that an operator runs."""

import contextlib
import signal
import subprocess
import tempfile
from dataclasses import dataclass, replace

import psycopg
import redis

from offerengine.data_directory import DataDirectory
from offerengine.embedded import stores
from tests.support.installation import copy_cluster, find_free_port, wait_until


@dataclass(frozen=True)
class ExternalStores:
    postgres_port: int
    redis_port: int

    @property
    def environment(self):
        return {
            "DATABASE_URL": f"postgres://offerengine@127.0.0.1:{self.postgres_port}/postgres",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
        }

    def is_ready(self):
        try:
            psycopg.connect(self.environment["DATABASE_URL"]).close()
            return redis.Redis(port=self.redis_port, host="127.0.0.1").ping()
        except psycopg.OperationalError, redis.RedisError:
            return False


@contextlib.contextmanager
def run_program(data_directory, program, *arguments):
    command = replace(program, command=[*program.command, *map(str, arguments)]).build_command(data_directory)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)


@contextlib.contextmanager
def run_external_stores(cluster_template=None):
    """Run PostgreSQL and Redis on free loopback ports, configured like the embedded stores."""
    external = ExternalStores(find_free_port(), find_free_port())
    with tempfile.TemporaryDirectory(prefix="offerengine-test-") as directory:
        data_directory = DataDirectory.open(directory)
        if cluster_template:
            copy_cluster(cluster_template, data_directory)
        postgres_arguments = [
            "--listen_addresses=127.0.0.1",
            f"--port={external.postgres_port}",
            "--unix_socket_directories=",
        ]
        redis_arguments = ["--port", external.redis_port, "--bind", "127.0.0.1", "--unixsocket", "redis.sock"]
        with (
            run_program(data_directory, stores.prepare_postgres(data_directory), *postgres_arguments),
            run_program(data_directory, stores.prepare_redis(data_directory), *redis_arguments),
        ):
            wait_until(external.is_ready)
            yield external
