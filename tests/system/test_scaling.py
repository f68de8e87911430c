"""Two web servers and two workers that share only PostgreSQL, an S3-compatible store, and Redis behind Sentinel."""

import contextlib
import os
import subprocess
import sys

import pytest
import redis

from offerengine.data_directory import DataDirectory
from offerengine.embedded import stores
from tests.support.external import run_external_stores, run_program
from tests.support.installation import (
    SMALL_DIRECT_KEYS_ENVIRONMENT,
    HttpClient,
    Installation,
    find_free_port,
    is_responding,
    wait_until,
)
from tests.system.faults.traffic import TrafficGenerator


@contextlib.contextmanager
def run_s3_server():
    """Run moto's S3 server with one bucket, and yield the environment variables that select it."""
    port = find_free_port()
    url = f"http://127.0.0.1:{port}"
    # Explicit credentials keep boto3 from searching its other credential sources.
    environment = {
        "OFFERENGINE_STORAGE_URL": "s3://files/engine",
        "AWS_ENDPOINT_URL": url,
        "AWS_ENDPOINT_URL_S3": url,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(
        command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(lambda: is_responding(url))
            HttpClient(url).put(f"{url}/files").raise_for_status()
            yield environment
        finally:
            server.kill()


def run_redis(directory, port, *arguments, sentinel_config=None):
    """Return a context manager that runs a Redis server, or a Sentinel if `sentinel_config` is given."""
    data_directory = DataDirectory.open(directory / str(port))
    program = stores.prepare_redis(data_directory)
    if sentinel_config:
        config_path = program.create_directory(data_directory) / "sentinel.conf"
        config_path.write_text(sentinel_config)
        config_path.chmod(0o666)
        program.command[1:] = ["/proc/self/cwd/sentinel.conf" if program.account else str(config_path), "--sentinel"]
    listen_arguments = ["--port", port, "--bind", "127.0.0.1", "--unixsocket", "redis.sock"]
    return run_program(data_directory, program, *listen_arguments, *arguments)


class Deployment:
    def __init__(self, stack, directory, cluster_template):
        external = stack.enter_context(run_external_stores(cluster_template))
        s3_environment = stack.enter_context(run_s3_server())
        sentinel_url = self.start_redis(stack, directory)
        environment = {
            **external.environment,
            **s3_environment,
            **SMALL_DIRECT_KEYS_ENVIRONMENT,
            "REDIS_URL": f"{sentinel_url}/0",
            "CACHE_URL": f"{sentinel_url}/1",
            "OFFERENGINE_SECRET_KEY": "shared " * 9,
        }

        # Each process has a separate data directory, so it cannot read another's files.
        self.servers = [stack.enter_context(Installation(**environment)) for _ in range(2)]
        self.workers = [stack.enter_context(Installation(**environment)) for _ in range(2)]
        self.servers[0].run("migrate")
        key = self.servers[0].run("createkey", "tests").stdout.strip()
        for server in self.servers:
            server.process = server.spawn("serve", "--port", server.port, "--processes", 1)
            server.key = key
            server.api = HttpClient(server.url, key)
        for worker in self.workers:
            worker.process = worker.spawn("rqworker")
        wait_until(lambda: all(is_responding(f"{server.url}/readyz") for server in self.servers))

    def start_redis(self, stack, directory):
        """Start a master, a replica and three Sentinels, and return their URL without a database number."""
        master_port = find_free_port()
        self.replica_port = find_free_port()
        sentinel_ports = [find_free_port() for _ in range(3)]
        self.master_process = stack.enter_context(run_redis(directory, master_port, "--repl-diskless-sync-delay", 0))
        stack.enter_context(run_redis(directory, self.replica_port, "--replicaof", "127.0.0.1", master_port))
        sentinel_config = (
            f"sentinel monitor offers 127.0.0.1 {master_port} 2\n"
            f"sentinel known-replica offers 127.0.0.1 {self.replica_port}\n"
            "sentinel down-after-milliseconds offers 1000\n"
            "sentinel failover-timeout offers 2000\n"
        )
        for port in sentinel_ports:
            stack.enter_context(run_redis(directory, port, sentinel_config=sentinel_config))
        self.sentinel = redis.Redis("127.0.0.1", sentinel_ports[0])
        return f"redis+sentinel://{','.join(f'127.0.0.1:{port}' for port in sentinel_ports)}/offers"


@pytest.fixture(scope="module")
def deployment(tmp_path_factory, cluster_template):
    with contextlib.ExitStack() as stack:
        yield Deployment(stack, tmp_path_factory.mktemp("deployment"), cluster_template)


def test_files_from_either_server_are_loaded_through_shared_storage(deployment):
    first, second = deployment.servers
    wait_until(lambda: second.api.get(f"{second.url}/readyz").json()["workers"] == 2)
    files = first.api.post("mock-data/generate?customerCount=300&merchantCount=5").json()["files"]
    assert first.api.wait_for_run(second.api.post("ingest/local-files", json=files))["status"] == "SUCCEEDED"

    (second.data_directory.files / "local.csv").write_text("offerId,status\n1,PAUSED")
    local_load = second.api.post("ingest/local-files", json={"offerFilePath": "local.csv"})
    upload = first.api.post("ingest/uploads", files={"offers": ("o.csv", "offerId,status\n2,PAUSED")})

    assert first.api.wait_for_run(local_load)["status"] == "SUCCEEDED"
    assert first.api.wait_for_run(upload)["status"] == "SUCCEEDED"
    for server in deployment.servers:
        response = server.api.get_lookup("redis", 1, 1)
        assert [offer["offerId"] for offer in response.json()] == list(range(3, 16))
        assert response.headers["X-Served-From"] == "redis"
    assert first.run("redis-cli", "GET", "customer_offers:1:1").stdout.strip() == response.text
    for installation in (*deployment.servers, *deployment.workers):
        assert list(installation.data_directory.root.glob("uploads/*")) == []


def test_cache_and_queue_recover_from_sentinel_failover_without_lost_writes(deployment):
    deployment.servers[0].run("reset", "--yes")
    wait_until(lambda: deployment.sentinel.sentinel_master("offers")["num-other-sentinels"] == 2)

    with TrafficGenerator(deployment.servers[0], [server.url for server in deployment.servers]) as traffic:
        traffic.assert_recovers()
        with traffic.allow_stale_reads():
            deployment.master_process.kill()
            load = traffic.start_load()
            traffic.change_prices()
            wait_until(
                lambda: deployment.sentinel.sentinel_master("offers")["port"] == deployment.replica_port,
                timeout_seconds=60,
            )
        traffic.finish_load(load)
        traffic.assert_recovers()

    traffic.assert_ledger_consistent()
