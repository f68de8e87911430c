"""Recovery of the runs whose worker died or whose RQ job is lost. RQ's own recovery can take ten minutes."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Now

from apps.base import sql
from apps.base.locks import advisory_lock, get_run_lock_id
from apps.runs.choices import UNFINISHED_STATUSES, RunStatus, StepStatus
from apps.runs.models import Checkpoint, Result, Run
from apps.runs.services import build_failure_message, enqueue_rq_job, get_queue

load_sql = sql.create_sql_loader("apps.runs")

MAX_RESTARTS = 3
# A worker that is suspended, or whose host is unreachable, still holds the run's lock but writes no heartbeat.
HEARTBEAT_TIMEOUT = timedelta(seconds=20)
# The time that a new run is given to reach the queue or acquire its lock before recovery examines it.
GRACE_PERIOD = timedelta(seconds=2)


def recover_runs() -> None:
    """Requeue or fail each abandoned run, and enqueue an RQ job for each queued run that has none."""
    runs = Run.objects.filter(status__in=UNFINISHED_STATUSES, heartbeat_at__lt=Now() - GRACE_PERIOD)
    queued_runs = []
    for run in runs.annotate(heartbeat_age=Now() - F("heartbeat_at")).order_by("created_at"):
        if run.status == RunStatus.QUEUED and run.on_worker:
            queued_runs.append(run)
            continue
        if run.heartbeat_age > HEARTBEAT_TIMEOUT and run.on_worker:
            sql.execute(load_sql("terminate_lock_owner"), [get_run_lock_id(run.id)])
        if _recover_if_abandoned(run):
            queued_runs.append(run)
    rq_job_ids = set(get_queue().get_job_ids()) if queued_runs else set()
    for run in queued_runs:
        if run.rq_job_id not in rq_job_ids:
            enqueue_rq_job(run)


def _recover_if_abandoned(run: Run) -> bool:
    """If no session holds the lock of `run`, set its status to QUEUED or FAILED. Return whether it was requeued."""
    with advisory_lock(get_run_lock_id(run.id), wait=False) as is_abandoned:
        if not is_abandoned:
            return False
        same_attempt = Run.objects.filter(id=run.id, attempt=run.attempt, status=run.status)
        if _is_restartable(run):
            message = "The worker stopped, so the run is restarting."
            return bool(same_attempt.update(status=RunStatus.QUEUED, on_worker=True, message=message))
        cause = f"The worker stopped {run.attempt} times." if run.on_worker else "The command was interrupted."
        steps = [
            step | {"status": StepStatus.FAILED} if step["status"] == StepStatus.RUNNING else step for step in run.steps
        ]
        with transaction.atomic():
            if same_attempt.update(
                status=RunStatus.FAILED,
                finished_at=Now(),
                message=build_failure_message(run, cause),
                steps=steps,
                problem_count=run.problems.count(),
            ):
                Checkpoint.objects.filter(run=run).delete()
        return False


def _is_restartable(run: Run) -> bool:
    """Return whether to restart `run`. Only the attempts since its last checkpoint count towards `MAX_RESTARTS`."""
    return (
        (run.on_worker and run.attempt <= MAX_RESTARTS)
        or Result.objects.filter(run=run).exists()
        or Checkpoint.objects.filter(run=run, attempt__gt=run.attempt - MAX_RESTARTS).exists()
    )
