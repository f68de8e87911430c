"""The single transaction in which a load's staging tables are validated and merged."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

import msgspec
from django.db import transaction
from django.db.models import Max
from django.template.defaultfilters import pluralize
from redis import RedisError

from apps.base import sql
from apps.base.exceptions import InvalidInputError
from apps.cache.transactions import write_transaction
from apps.evaluation import direct_keys
from apps.history.actors import audited_transaction
from apps.history.models import Change
from apps.loader import preview
from apps.loader.file_types import FILE_TYPES, TRANSACTIONS
from apps.loader.merging import impact, records
from apps.loader.merging.audiences import AudienceMerge
from apps.loader.merging.context import BaseMerge, LoadContext
from apps.loader.merging.planner import configure_planner
from apps.loader.merging.transactions import TransactionMerge
from apps.loader.schemas import FileReport, LoadReport
from apps.offers.models.base import reserve_ids
from apps.runs.models import Result, Run
from apps.runs.progress import Step

# In dependency order.
MERGE_CLASSES: dict[str, type[BaseMerge]] = {
    "merchants": records.MerchantMerge,
    "aliases": records.AliasMerge,
    "customers": records.CustomerMerge,
    "audiences": AudienceMerge,
    "offers": records.OfferMerge,
    "assignments": records.AssignmentMerge,
    "transactions": TransactionMerge,
}


def merge_load(
    run: Run,
    context: LoadContext,
    expected_fingerprints: Mapping[str, list[str]] | None,
    step: Step,
    progress_start: float,
    progress_end: float,
) -> LoadReport:
    """Merge the definition files atomically, and validate the transactions file. A dry run is rolled back.

    The commit includes the run's result or, if there are transactions to apply, its first checkpoint.
    Raise InvalidInputError if the files have problems, or if the result differs from `expected_fingerprints`.
    """
    dry_run = context.options.dry_run
    merges = {
        name: merge_class(staging_table, context)
        for name, merge_class in MERGE_CLASSES.items()
        if (staging_table := context.staging_tables.get(name)) and staging_table.is_readable
    }
    step.detail = "Waiting for other changes to finish"
    with _open_transaction(context):
        sql.execute("SET LOCAL work_mem = '64MB'; SET LOCAL cursor_tuple_fraction = 1")
        needs_impact = dry_run and bool(merges.keys() - {"merchants", "aliases", "transactions"})
        if needs_impact:
            impact.create_tables()
        needs_digests = dry_run or expected_fingerprints is not None
        if needs_digests:
            context.last_change_id = Change.objects.aggregate(max_id=Max("pk", default=0))["max_id"]
        file_reports = _merge_files(list(merges.values()), context, step, progress_start, progress_end)
        if context.has_failed:
            problem_count = context.problems.count
            raise InvalidInputError(f"Found {problem_count:,} problem{pluralize(problem_count)}. Nothing was written.")
        report = LoadReport(dry_run, file_reports, warnings=[])
        for name, merge in merges.items():
            with configure_planner(merge.staging_table.row_count):
                report.warnings += preview.find_warnings(merge.staging_table)
                if needs_digests:
                    file_reports[name].digest = merge.calculate_digest()
                if dry_run:
                    file_reports[name].sample = merge.sample_rows(file_reports[name])
        if expected_fingerprints is not None and report.get_fingerprints() != expected_fingerprints:
            raise InvalidInputError(
                "The stored data has changed since the preview, so nothing was written. Preview the files again."
            )
        with contextlib.suppress(RedisError):
            direct_keys.check_redis_capacity()
        if dry_run:
            step.detail = "Calculating who gains or loses an offer"
            report.impact = impact.calculate_impact() if needs_impact else impact.NO_IMPACT
            transaction.set_rollback(True)
        else:
            _prepare_commit(run, context, report, merges.get(TRANSACTIONS.name))
    return report


def save_result(run: Run, report: LoadReport) -> None:
    """Record that all of the load is written, so that a later failure neither repeats it nor fails the run."""
    report.direct_keys = None
    Result.objects.create(run=run, report=msgspec.to_builtins(report, builtin_types=[Decimal]))


@contextlib.contextmanager
def _open_transaction(context: LoadContext) -> Iterator[None]:
    """Open the merge's transaction. It takes the write lock only if the load has a definition file."""
    if context.staging_tables.keys() - {TRANSACTIONS.name}:
        with write_transaction(exclusive=True, lock_timeout_seconds=0):
            yield
        return
    with transaction.atomic():
        if context.options.dry_run:
            # Without the write lock, only a snapshot gives all rows the same definitions.
            sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        with audited_transaction():
            yield


def _prepare_commit(run: Run, context: LoadContext, report: LoadReport, transaction_merge: BaseMerge | None) -> None:
    for name in context.initial_max_ids:
        reserve_ids(FILE_TYPES[name].model)
    context.problems.save(run)
    if isinstance(transaction_merge, TransactionMerge):
        transaction_merge.save_pending_rows(run, report)
    else:
        save_result(run, report)


def _merge_files(
    merges: Sequence[BaseMerge], context: LoadContext, step: Step, progress_start: float, progress_end: float
) -> dict[str, FileReport]:
    total_row_count = sum(merge.staging_table.row_count for merge in merges)
    progress_per_row = (progress_end - progress_start) / (total_row_count or 1)
    file_reports = {}
    file_start = progress_start
    for index, merge in enumerate(merges):
        file_type = merge.file_type
        row_count = merge.staging_table.row_count
        file_end = file_start + progress_per_row * row_count
        is_dependency = any(
            file_type.verbose_name in (*later_merge.references, *later_merge.dependencies)
            for later_merge in merges[index + 1 :]
        )
        step.set_progress(file_start, f"Checking {file_type.name}")
        with configure_planner(row_count):
            merge.validate()
            # After a failure, a file is written only if that can reveal further problems.
            if not context.has_failed or is_dependency or file_type is TRANSACTIONS:
                if file_type is not TRANSACTIONS:
                    step.detail = f"Saving {file_type.name}"
                file_reports[file_type.name] = merge.write(step.create_range_callback(file_start, file_end))
        file_start = file_end
    return file_reports
