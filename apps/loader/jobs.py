"""The load job. Each step stages files. The last also merges them, applies the transactions and publishes."""

from django.db import connection
from django.template.defaultfilters import pluralize
from redis import RedisError

from apps.base import sql
from apps.base.locks import LockId, advisory_lock
from apps.cache import publisher
from apps.evaluation import direct_keys
from apps.loader import reports
from apps.loader.file_types import CUSTOMERS, FILE_TYPES, TRANSACTIONS
from apps.loader.merging.checkpoints import apply_pending_rows, read_checkpoint
from apps.loader.merging.context import LoadContext
from apps.loader.merging.runner import merge_load, save_result
from apps.loader.parameters import LoadParameters
from apps.loader.schemas import DirectKeySummary, LoadReport
from apps.loader.staging import stage_file
from apps.rewards.periodic import post_wallet_changes
from apps.runs.models import Run
from apps.runs.problems import ProblemCollector
from apps.runs.progress import Progress, Step
from apps.runs.registry import JobType

STEPS = {"merchants": "Merchants", "customers": "Customers", "offers": "Offers", "assign": "Assign and publish"}
FILE_TYPE_NAMES_BY_STEP = {
    "merchants": ["merchants", "aliases"],
    "customers": ["customers"],
    "offers": ["offers", "audiences"],
    "assign": ["assignments", "transactions"],
}
# The fraction of the last step's progress at which each of its phases starts.
MERGE_START = 0.1
APPLY_START = 0.2
PUBLISH_START = 0.65
DIRECT_KEYS_START = 0.85


def load_files(run: Run, progress: Progress) -> LoadReport:
    """Execute a load run, or resume it from its checkpoint. Its problems are saved whether it succeeds or fails."""
    parameters = run.get_parameters(LoadParameters)
    context = LoadContext(parameters.options, ProblemCollector())
    with advisory_lock(LockId.LOAD):
        try:
            sql.execute("DISCARD TEMP")
            return _run_steps(run, parameters, context, progress)
        finally:
            if connection.is_usable():
                sql.execute("DISCARD TEMP")
                context.problems.save(run)


def _run_steps(run: Run, parameters: LoadParameters, context: LoadContext, progress: Progress) -> LoadReport:
    *staging_step_names, last_step_name = STEPS
    checkpoint = read_checkpoint(run)
    for step_name in staging_step_names:
        with progress.run_step(step_name) as step:
            if checkpoint is None:
                _stage_files(parameters, context, step, progress_end=1)
    with progress.run_step(last_step_name) as step:
        applies_transactions = TRANSACTIONS.name in parameters.files and not context.options.dry_run
        if checkpoint is None:
            _stage_files(parameters, context, step, progress_end=MERGE_START)
            merge_end = APPLY_START if applies_transactions else PUBLISH_START
            report = merge_load(run, context, parameters.expected_fingerprints, step, MERGE_START, merge_end)
            checkpoint = read_checkpoint(run)
        if checkpoint is not None:
            step.detail = "Applying transactions"
            report = apply_pending_rows(run, checkpoint, step.create_range_callback(APPLY_START, PUBLISH_START))
            save_result(run, report)
        if CUSTOMERS.name in report.files and report.files[CUSTOMERS.name].changed_count:
            post_wallet_changes()
        _set_step_counts(progress, report)
        if context.options.dry_run:
            step.detail = "Checked only. Nothing was written."
        else:
            report.direct_keys = _publish_load(step)
        return report


def _stage_files(parameters: LoadParameters, context: LoadContext, step: Step, progress_end: float) -> None:
    file_type_names = [name for name in FILE_TYPE_NAMES_BY_STEP[step.name] if name in parameters.files]
    summaries = []
    for index, name in enumerate(file_type_names):
        step.detail = f"Reading {parameters.files[name].name}"
        progress_per_file = progress_end / len(file_type_names)
        report_progress = step.create_range_callback(index * progress_per_file, (index + 1) * progress_per_file)
        table = stage_file(FILE_TYPES[name], parameters, context.problems, report_progress)
        context.staging_tables[name] = table
        summaries.append(f"{table.row_count:,} row{pluralize(table.row_count)} in {table.file_name}")
    step.detail = ", ".join(summaries) or "No file"


def _set_step_counts(progress: Progress, report: LoadReport) -> None:
    """Give each step the counts of the first of its files."""
    for step_name, file_type_names in FILE_TYPE_NAMES_BY_STEP.items():
        if file_reports := [report.files[name] for name in file_type_names if name in report.files]:
            progress.steps[step_name].counts = file_reports[0].get_counts()


def _publish_load(step: Step) -> DirectKeySummary | None:
    """Publish the committed load to Redis and refresh the direct keys.

    A Redis error returns None instead of failing the run, because lookups fall back to PostgreSQL.
    """
    try:
        step.set_progress(PUBLISH_START, "Publishing to Redis")
        total_count = publisher.count_pending_entries() or 1
        report_progress = step.create_range_callback(PUBLISH_START, DIRECT_KEYS_START)
        publisher.publish_pending(lambda pending_count: report_progress(1 - min(1, pending_count / total_count)))
        step.set_progress(DIRECT_KEYS_START, "Writing direct keys")
        coverage = direct_keys.refresh_direct_keys(step.create_range_callback(DIRECT_KEYS_START, 1))
    except RedisError as error:
        step.detail = f"Saved. Redis failed ({type(error).__name__}), so lookups use PostgreSQL until it is up to date."
        return None
    step.detail = f"Both lookups show the result. Direct keys cover {coverage.customers:,} customers."
    return DirectKeySummary(coverage.customers, coverage.last_id, coverage.budget)


def _get_run_title(run: Run) -> str | None:
    return "Preview" if run.get_parameters(LoadParameters).options.dry_run else None


LOAD_JOB = JobType(
    kind="load",
    title="Load",
    steps=STEPS,
    handler=load_files,
    template="loader/report.html",
    get_report_context=reports.get_report_context,
    get_title=_get_run_title,
    failure_template="loader/retry.html",
    get_failure_context=reports.get_retry_context,
)
