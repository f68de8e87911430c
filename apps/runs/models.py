import uuid

import msgspec
from django.db import models
from django.db.models.functions import Now, RowNumber
from django.urls import reverse

from apps.base.models import decimal_json_field
from apps.runs.choices import UNFINISHED_STATUSES, RunStatus
from apps.runs.registry import JobType, job_types

MAX_LISTED_PROBLEMS_PER_GROUP = 20


class Run(models.Model):
    """One execution of a job type, such as a load. `kind` is the key of its `JobType`."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField()
    status = models.TextField(choices=RunStatus, default=RunStatus.QUEUED)
    parameters = models.JSONField(default=dict)
    steps = models.JSONField(default=list)
    report = decimal_json_field(default=dict)
    message = models.TextField(default="")
    problem_count = models.BigIntegerField(default=0)
    is_cleared = models.BooleanField(
        default=False, help_text="Whether the report and problems have expired and been deleted."
    )
    attempt = models.PositiveSmallIntegerField(default=0)
    on_worker = models.BooleanField(
        default=True, help_text="Whether a worker executes the run, instead of the requesting process."
    )
    requested_by = models.TextField()
    created_at = models.DateTimeField("requested", db_default=Now())
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(db_default=Now())
    finished_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "runs"
        default_permissions = ["view"]
        permissions = [
            ("load_files", "Can load files"),
            ("generate_files", "Can generate mock files"),
            ("run_backtests", "Can run a backtest"),
            ("compare_stores", "Can run a latency comparison"),
        ]
        indexes = [
            models.Index(fields=["kind", "-created_at"], name="runs_by_kind"),
            models.Index(
                fields=["created_at"], condition=models.Q(status__in=UNFINISHED_STATUSES), name="runs_unfinished"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.job_type.get_title(self) or self.job_type.title} {str(self.id)[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("admin:runs_run_change", args=[self.id])

    @property
    def job_type(self) -> JobType:
        return job_types[self.kind]

    @property
    def rq_job_id(self) -> str:
        return f"{self.id}-{self.attempt}"

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED_STATUSES

    @property
    def duration_seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.finished_at and self.started_at else None

    def get_parameters[T](self, schema: type[T]) -> T:
        return msgspec.convert(self.parameters, schema)

    def get_report[T](self, schema: type[T]) -> T:
        return msgspec.convert(self.report, schema, strict=False)

    def list_first_problems(self) -> list[Problem]:
        """Return the first problems of each file, column and code, so that one invalid column cannot hide the rest."""
        if not self.problem_count:
            return []
        row_number = models.Window(RowNumber(), partition_by=["file", "column", "code"], order_by="pk")
        problems = self.problems.annotate(row_number=row_number)
        return list(problems.filter(row_number__lte=MAX_LISTED_PROBLEMS_PER_GROUP).order_by("pk"))


class Result(models.Model):
    """The report of an unfinished run, saved in the transaction that commits the run's changes.

    Saving it on `Run` would lock that row until the commit, and block the heartbeat.
    """

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    report = decimal_json_field()

    class Meta:
        db_table = "run_results"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Result of {self.pk}"


class Checkpoint(models.Model):
    """The state of an unfinished run that commits its changes in several transactions, each of which saves it."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    state = models.TextField(help_text="The JSON from which the handler resumes.")
    attempt = models.PositiveSmallIntegerField(help_text="The attempt that saved it.")
    summary = models.TextField(help_text="What is committed. It is appended to the message if the run fails.")

    class Meta:
        db_table = "run_checkpoints"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Checkpoint of {self.pk}"


class InputChunk(models.Model):
    """A part of the input of a run that has a checkpoint, stored so that any worker can resume the run."""

    pk = models.CompositePrimaryKey("checkpoint", "index")
    checkpoint = models.ForeignKey(Checkpoint, models.CASCADE, related_name="chunks", db_index=False)
    index = models.IntegerField()
    content = models.TextField()

    class Meta:
        db_table = "run_input_chunks"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Input chunk {self.index} of {self.checkpoint_id}"


class Problem(models.Model):
    """A validation error that a run found in its input."""

    # Checking a foreign key constraint would take longer than inserting a million problems.
    run = models.ForeignKey(Run, models.CASCADE, related_name="problems", db_constraint=False)
    file = models.TextField()
    line = models.BigIntegerField(null=True)
    column = models.TextField()
    value = models.TextField()
    code = models.TextField()
    message = models.TextField()

    class Meta:
        db_table = "run_problems"
        default_permissions = ()

    def __str__(self) -> str:
        location = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else "", self.column]))
        return f"{location}: {self.message}"
