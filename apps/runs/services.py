"""Creation and execution of runs."""

import contextlib
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import django_rq
import msgspec
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django_redis import get_redis_connection
from redis import RedisError
from rq import Queue

from apps.base import sql
from apps.base.exceptions import ServiceUnavailableError, translate_exception
from apps.base.locks import advisory_lock, get_run_lock_id
from apps.history.actors import actor_context, get_actor
from apps.runs.choices import RunStatus, StepStatus
from apps.runs.models import Checkpoint, Result, Run
from apps.runs.progress import Progress, SerializedStep
from apps.runs.registry import JobType, RunParameters, RunReport

logger = logging.getLogger(__name__)

type ProgressCallback = Callable[[Progress], None]

PROGRESS_INTERVAL_SECONDS = 0.2
HEARTBEAT_INTERVAL_SECONDS = 2


@dataclass(frozen=True)
class RunOutcome:
    status: RunStatus
    report: RunReport = field(default_factory=dict)
    message: str = ""


def enqueue_run(job_type: JobType, parameters: RunParameters, *, id: uuid.UUID | None = None) -> Run:
    """Create a run for a worker to execute, and return it at once. `id` defaults to a random UUID."""
    run = _create_run(job_type, parameters, run_id=id or uuid.uuid4(), on_worker=True)
    transaction.on_commit(lambda: enqueue_rq_job(run))
    return run


def execute_run_inline(
    job_type: JobType, parameters: RunParameters, on_progress: ProgressCallback | None = None
) -> Run:
    """Create a run, execute it in this process, and return it with its outcome."""
    run = _create_run(job_type, parameters, run_id=uuid.uuid4(), on_worker=False)
    execute_run(str(run.id), on_progress)
    run.refresh_from_db()
    return run


def _create_run(job_type: JobType, parameters: RunParameters, *, run_id: uuid.UUID, on_worker: bool) -> Run:
    return Run.objects.create(
        id=run_id,
        kind=job_type.kind,
        parameters=msgspec.to_builtins(parameters),
        steps=Progress(job_type.steps).serialize_steps(),
        requested_by=get_actor(),
        on_worker=on_worker,
    )


def get_queue() -> Queue:
    """Return the RQ queue on a connection with a short timeout. A worker's own timeout must exceed its dequeue wait."""
    return django_rq.get_queue(connection=get_redis_connection("queue"))


def enqueue_rq_job(run: Run) -> None:
    """Enqueue the RQ job that executes `run`. If Redis is unavailable, `recover_runs` enqueues it later."""
    with contextlib.suppress(RedisError):
        get_queue().enqueue(
            execute_run, str(run.id), job_id=run.rq_job_id, job_timeout=-1, result_ttl=0, failure_ttl=3600
        )


def execute_run(run_id: str, on_progress: ProgressCallback | None = None) -> None:
    """Execute one attempt of a run. Do nothing unless the run exists, is queued, and its lock is free."""
    run = Run.objects.filter(id=run_id).first()
    if run is None:
        return
    # If this process is killed during a long statement, PostgreSQL detects it and releases the locks.
    sql.execute("SET client_connection_check_interval = '1s'")
    with advisory_lock(get_run_lock_id(run.id), wait=False) as is_acquired:
        if is_acquired and _start_attempt(run):
            run.refresh_from_db()
            if not _finish_if_committed(run, run.steps):
                _execute_attempt(run, on_progress)


def _start_attempt(run: Run) -> bool:
    """Change the status of `run` from QUEUED to RUNNING, and return whether it was queued."""
    queued = Run.objects.filter(id=run.id, status=RunStatus.QUEUED)
    return bool(queued.update(status=RunStatus.RUNNING, attempt=F("attempt") + 1, started_at=Now(), heartbeat_at=Now()))


def _finish_if_committed(run: Run, steps: list[SerializedStep]) -> bool:
    """Finish `run` as succeeded if it has committed a `Result`, and return whether it has.

    Repeating its writes, automatically or by a user's retry, would overwrite any changes made since.
    """
    if result := Result.objects.filter(run=run).first():
        steps = [step | {"status": StepStatus.SUCCEEDED, "percent": 100, "detail": ""} for step in steps]
        _finish_run(run, RunOutcome(RunStatus.SUCCEEDED, report=result.report), steps)
    return result is not None


@transaction.atomic
def _finish_run(run: Run, outcome: RunOutcome, steps: list[SerializedStep]) -> None:
    updated_count = _filter_current_attempt(run).update(
        status=outcome.status,
        report=outcome.report,
        message=outcome.message,
        steps=steps,
        problem_count=run.problems.count(),
        finished_at=Now(),
    )
    if updated_count:
        Result.objects.filter(run=run).delete()
        Checkpoint.objects.filter(run=run).delete()


def build_failure_message(run: Run, cause: str) -> str:
    """Return `cause`, followed by what `run` has committed if it has a checkpoint."""
    return " ".join([cause, *Checkpoint.objects.filter(run=run).values_list("summary", flat=True)])


def _filter_current_attempt(run: Run) -> QuerySet[Run]:
    """Return a queryset that matches `run` only while this attempt is running, so a superseded one updates nothing."""
    return Run.objects.filter(id=run.id, attempt=run.attempt, status=RunStatus.RUNNING)


def _execute_attempt(run: Run, on_progress: ProgressCallback | None) -> None:
    """Call the handler and save the outcome. After a temporary failure on a worker, leave `run` to `recover_runs`."""
    progress = Progress(run.job_type.steps)
    if not Checkpoint.objects.filter(run=run).exists():
        run.problems.all().delete()
    try:
        with _save_progress_in_background(run, progress, on_progress), actor_context(lambda: f"run:{run.id}"):
            outcome = RunOutcome(RunStatus.SUCCEEDED, report=run.job_type.handler(run, progress))
    except Exception as error:
        application_error = translate_exception(error)
        if isinstance(application_error, ServiceUnavailableError) and run.on_worker:
            logger.warning("Run %s will be retried: %s", run.id, application_error.message)
            return
        if application_error:
            message = application_error.message
        else:
            logger.exception("Run %s failed", run.id)
            message = f"An internal error stopped the run ({type(error).__name__}); see the log."
        if _finish_if_committed(run, progress.serialize_steps()):
            return
        outcome = RunOutcome(RunStatus.FAILED, message=build_failure_message(run, message))
    progress.skip_pending_steps()
    if on_progress:
        on_progress(progress)
    _finish_run(run, outcome, progress.serialize_steps())


@contextlib.contextmanager
def _save_progress_in_background(run: Run, progress: Progress, on_progress: ProgressCallback | None) -> Iterator[None]:
    """Save `progress` and the heartbeat from a thread, whose connection is outside the handler's transaction."""
    current_attempt = _filter_current_attempt(run)
    finished = threading.Event()

    def save_until_finished() -> None:
        saved_steps = None
        saved_at = 0.0
        while not finished.wait(PROGRESS_INTERVAL_SECONDS):
            if on_progress:
                on_progress(progress)
            steps = progress.serialize_steps()
            if steps != saved_steps or time.monotonic() - saved_at > HEARTBEAT_INTERVAL_SECONDS:
                try:
                    current_attempt.update(steps=steps, heartbeat_at=Now())
                except DatabaseError:
                    connection.close()
                saved_steps = steps
                saved_at = time.monotonic()
        connection.close()

    thread = threading.Thread(target=save_until_finished, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
