"""Inject faults into real processes under traffic. `make faults` runs every kill case; the default is a sample."""

import contextlib
import os
import random
import signal
import time
from typing import NamedTuple

import psutil
import pytest
import redis
import requests

from apps.catalog.jobs import BUILD_JOB
from apps.loader.jobs import LOAD_JOB
from tests.support.installation import (
    PROJECT_ROOT,
    SMALL_DIRECT_KEYS_ENVIRONMENT,
    Installation,
    have_exited,
    suspend_process_tree,
    wait_until,
)
from tests.system.faults.traffic import MAX_STALENESS_SECONDS, TrafficGenerator

FAILPOINTS = {
    "load": [*(f"step {name}" for name in LOAD_JOB.steps), "load merged", "load committed", "load published"],
    "build": [f"step {name}" for name in BUILD_JOB.steps],
    "purchase": [f"purchase {stage}" for stage in ("received", "locked", "written", "committed", "published")],
}


class KillCase(NamedTuple):
    operation: str
    failpoint: str
    target: str


def select_kill_cases():
    """Return every case if ALL_FAULTS is set, and otherwise one random case for each target process."""
    cases = [
        KillCase(operation, failpoint, target)
        for operation, failpoints in FAILPOINTS.items()
        for failpoint in failpoints
        for target in ("job", "worker", "web", "up")
        if operation != "purchase" or target in ("web", "up")
    ]
    if os.environ.get("ALL_FAULTS"):
        return cases
    rng = random.Random(int(os.environ.get("FAULT_SEED", 4)))
    return [
        rng.choice([case for case in cases if case.operation == operation and case.target == target])
        for operation, target in [("load", "job"), ("build", "worker"), ("purchase", "web"), ("load", "up")]
    ]


@pytest.fixture(scope="module")
def installation(cluster_template):
    with Installation(
        cluster_template=cluster_template,
        DJANGO_SETTINGS_MODULE="tests.system.faults.settings",
        PYTHONPATH=str(PROJECT_ROOT),
        **SMALL_DIRECT_KEYS_ENVIRONMENT,
    ) as installation:
        yield installation.start()


@pytest.fixture(scope="module")
def traffic(installation):
    with TrafficGenerator(installation) as traffic:
        traffic.assert_recovers()
        yield traffic
    traffic.assert_ledger_consistent()


@pytest.fixture(autouse=True)
def _assert_recovery(traffic):
    yield
    traffic.assert_recovers()


@pytest.fixture
def redis_connection(installation):
    return redis.Redis(unix_socket_path=str(installation.data_directory.store_sockets / "redis.sock"))


@contextlib.contextmanager
def enable_failpoint(installation, failpoint):
    """Yield a function that waits until a process reaches `failpoint`, and returns that process."""
    triggered_path = installation.data_directory.root / "failpoint-triggered"
    (installation.data_directory.root / f"failpoint {failpoint}").touch()
    try:
        yield lambda: psutil.Process(int(wait_until(lambda: triggered_path.exists() and triggered_path.read_text())))
    finally:
        triggered_path.unlink(missing_ok=True)


def wait_for_purchases(traffic, purchase_count=3):
    expected_count = len(traffic.paid_transaction_ids) + purchase_count
    wait_until(lambda: len(traffic.paid_transaction_ids) >= expected_count)


@pytest.mark.parametrize(KillCase._fields, select_kill_cases())
def test_operation_completes_after_process_is_killed(installation, traffic, operation, failpoint, target):
    load = None
    with enable_failpoint(installation, failpoint) as wait_for_process:
        if operation == "load":
            load = traffic.start_load()
        elif operation == "build":
            traffic.change_prices()
        blocked_process = wait_for_process()
        if target == "up":
            installation.stop(signal.SIGKILL)
        elif target == "job" or operation == "purchase":
            blocked_process.kill()
        elif target == "worker":
            blocked_process.parent().kill()
            wait_until(lambda: have_exited([blocked_process]))
        else:
            for process in installation.find_process("web").children():
                process.kill()
    if target == "up":
        installation.start()
    if load:
        traffic.finish_load(load)


def test_load_killed_after_commit_does_not_overwrite_later_edit(installation, traffic):
    files = {"merchants": ("m.csv", "merchantId,businessName,mccCode\n900,Loaded,5814\n901,Bad,x")}
    with enable_failpoint(installation, "load committed") as wait_for_process:
        accepted = installation.api.post("ingest/uploads", files=files, data={"skipBadRows": "true"})
        blocked_process = wait_for_process()
        traffic.send("PATCH", "merchants/900", json={"businessName": "Edited"})
        blocked_process.kill()
    run = traffic.wait_for_run(accepted.json()["trackingId"])

    assert traffic.send("GET", "merchants/900").json()["businessName"] == "Edited"
    assert run["report"]["files"]["merchants"]["new"] == 1
    assert run["problemCount"] == 1
    assert {step["status"] for step in run["steps"]} == {"SUCCEEDED"}
    assert run["attempt"] == 2


def test_writes_succeed_after_redis_is_killed(installation, traffic):
    with traffic.allow_stale_reads():
        installation.find_process("redis").kill()
        load = traffic.start_load()
        wait_for_purchases(traffic)
    traffic.finish_load(load)


def test_writes_succeed_while_redis_is_suspended(installation, traffic):
    with traffic.allow_stale_reads(), suspend_process_tree(installation.find_process("redis")):
        traffic.change_prices()
        load = traffic.start_load()
        deadline = time.monotonic() + MAX_STALENESS_SECONDS
        while time.monotonic() <= deadline:
            wait_for_purchases(traffic)
    traffic.finish_load(load)


def test_load_succeeds_after_redis_is_flushed_before_publish(installation, traffic, redis_connection):
    with enable_failpoint(installation, "load committed") as wait_for_process, traffic.allow_stale_reads():
        load = traffic.start_load()
        wait_for_process()
        redis_connection.flushall()
    traffic.finish_load(load)


def test_writes_succeed_while_redis_is_out_of_memory(traffic, redis_connection):
    with traffic.allow_stale_reads():
        redis_connection.config_set("maxmemory", 1)
        traffic.change_prices()
        load = traffic.start_load()
        wait_for_purchases(traffic, 8)
        redis_connection.config_set("maxmemory", 0)
    traffic.finish_load(load)


def test_cache_recovers_after_redis_loads_stale_snapshot(installation, traffic, redis_connection):
    with traffic.allow_stale_reads():
        redis_connection.save()
        traffic.change_prices()
        traffic.finish_load(traffic.start_load())
        installation.find_process("redis").kill()
        wait_until(lambda: "DB loaded from disk" in (installation.data_directory.logs / "redis.log").read_text())
        (installation.data_directory.root / "services/redis/dump.rdb").unlink()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_load_is_retried_after_postgresql_restarts(installation, traffic, signal_number):
    with enable_failpoint(installation, "load merged") as wait_for_process:
        load = traffic.start_load()
        wait_for_process()
        installation.find_process("postgres").send_signal(signal_number)
        wait_until(
            lambda: requests.get(f"{installation.url}/healthz", timeout=20).status_code == 503,
            poll_interval_seconds=0.01,
        )

    assert traffic.finish_load(load)["attempt"] == 2


@pytest.mark.parametrize("fault", ["stopped", "suspended"])
def test_api_returns_503_while_postgresql_is_unavailable(installation, fault):
    api = installation.api
    purchase = {"transactionId": "T", "customerId": 1, "merchantId": 1, "amount": 1}
    if fault == "stopped":
        outage = installation.stop_service_temporarily("postgres")
    else:
        outage = suspend_process_tree(installation.find_process("postgres"))

    with outage:
        responses = [api.get("offers", timeout=20)]
        wait_until(lambda: api.get_lookup("redis", 1, 1).status_code == 503)
        responses += [api.get_lookup("db", 1, 1), api.post("transactions", json=purchase)]

        for response in responses:
            assert response.status_code == 503
            assert response.json()["code"] == "unavailable"
            assert response.headers["Retry-After"] == "2"
        assert api.get(f"{installation.url}/healthz").status_code == 503
        assert api.get(f"{installation.url}/readyz").status_code == 503


def test_concurrent_loads_are_serialized_while_purchases_continue(installation, traffic, tmp_path):
    customers_path = tmp_path / "customers.csv"
    rows = "".join(f"{customer_id},gold\n" for customer_id in range(1, 20_000))
    customers_path.write_text(f"customerId,tier\n{rows}")
    metrics_url = f"{installation.url}/metrics"

    with enable_failpoint(installation, "step offers") as wait_for_process:
        load = traffic.start_load()
        wait_for_process()
        load_command = installation.spawn("load", "--customers", customers_path)
        wait_until(lambda: 'kind="load",status="RUNNING"} 2.0' in traffic.send("GET", metrics_url).text)
        wait_for_purchases(traffic)
    traffic.finish_load(load)

    assert load_command.wait(60) == 0
    assert installation.query("SELECT count(*) FROM customers WHERE attributes ? 'tier'") == ["19999"]
