import contextlib
from datetime import timedelta

import psycopg
import pytest
from django.db import connection
from django.utils import timezone

from apps.base.locks import get_run_lock_id
from apps.cache import registry
from apps.runs.models import Run
from apps.runs.periodic import recover_runs
from apps.runs.services import get_queue
from tests.support.clients import post_upload
from tests.support.data import SAMPLE_FILES


def set_heartbeat_age(seconds):
    Run.objects.update(heartbeat_at=timezone.now() - timedelta(seconds=seconds))


def test_recover_runs_enqueues_lost_job_once(api_client, run_queued_jobs):
    accepted = post_upload(api_client, **SAMPLE_FILES)
    registry.get_redis_client().flushall()
    set_heartbeat_age(seconds=5)
    recover_runs()
    recover_runs()
    assert registry.get_redis_client().llen("rq:queue:default") == 1
    run_queued_jobs()
    assert api_client.get(accepted["statusUrl"])["status"] == "SUCCEEDED"


@pytest.mark.parametrize(("attempt", "expected_status"), [(3, "SUCCEEDED"), (4, "FAILED")])
def test_recover_runs_restarts_abandoned_run_at_most_three_times(api_client, run_queued_jobs, attempt, expected_status):
    accepted = post_upload(api_client, **SAMPLE_FILES)
    registry.get_redis_client().delete("rq:queue:default")
    Run.objects.update(status="RUNNING", attempt=attempt)
    set_heartbeat_age(seconds=5)
    recover_runs()
    run_queued_jobs()
    assert api_client.get(accepted["statusUrl"])["status"] == expected_status


def test_recover_runs_terminates_session_and_restarts_run_after_heartbeat_timeout(api_client, run_queued_jobs):
    accepted = post_upload(api_client, **SAMPLE_FILES)
    Run.objects.update(status="RUNNING", attempt=1, heartbeat_at=timezone.now() - timedelta(seconds=10))
    with contextlib.closing(psycopg.connect(**connection.get_connection_params())) as worker_session:
        worker_session.execute("SELECT pg_advisory_lock(%s)", [get_run_lock_id(Run.objects.get().id)])
        recover_runs()
        assert Run.objects.get().status == "RUNNING"
        set_heartbeat_age(seconds=21)
        recover_runs()
        run_queued_jobs()
    run = api_client.get(accepted["statusUrl"])
    assert run["status"] == "SUCCEEDED"
    assert run["attempt"] == 2


def test_recover_runs_executes_run_whose_job_names_removed_function(api_client, run_queued_jobs):
    """An external Redis can still contain jobs that a previous release enqueued."""
    status_url = post_upload(api_client, **SAMPLE_FILES)["statusUrl"]
    run = Run.objects.get()
    queue = get_queue()
    queue.empty()
    old_job = queue.enqueue(
        "apps.runs.services.carry_out",
        str(run.id),
        job_id=f"{run.id}-0",
        job_timeout=-1,
        result_ttl=0,
        failure_ttl=3600,
    )
    run_queued_jobs()
    assert old_job.get_status() == "failed"
    assert api_client.get(status_url)["status"] == "QUEUED"

    set_heartbeat_age(seconds=5)
    recover_runs()
    run_queued_jobs()

    assert api_client.get(status_url)["status"] == "SUCCEEDED"
