"""Applies a validated transactions file in short batches. Each commits a checkpoint, from which the run can resume."""

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence

import msgspec

from apps.loader.file_types import TRANSACTIONS
from apps.loader.merging.transaction_rows import (
    ROWS_PER_CHUNK,
    TransactionCounts,
    TransactionRow,
    complete_file_report,
    decode_chunk,
    report_rejections,
)
from apps.loader.schemas import LoadReport
from apps.rewards.batch_size import AdaptiveBatchSize
from apps.rewards.services import AppliedBatch, commit_transactions
from apps.runs.models import Checkpoint, InputChunk, Run
from apps.runs.problems import ProblemCollector

# Ends a batch whose rows take much longer than those from which its size was estimated.
BATCH_TIME_LIMIT_SECONDS = 0.3


class LoadCheckpoint(msgspec.Struct):
    """The state of a load whose definitions are committed, and whose transactions are stored as input chunks."""

    report: LoadReport
    labels: dict[str, str]
    """The header label of each field in the transactions file."""
    row_count: int
    """The number of rows in the chunks."""
    counts: TransactionCounts
    position: int = 0
    """The number of those rows that are applied or rejected."""


def read_checkpoint(run: Run) -> LoadCheckpoint | None:
    stored = Checkpoint.objects.filter(run=run).first()
    return msgspec.json.decode(stored.state, type=LoadCheckpoint) if stored else None


def save_checkpoint(run: Run, checkpoint: LoadCheckpoint) -> None:
    summary = (
        f"Any other files are loaded, and so are {checkpoint.position:,} of {checkpoint.row_count:,} transactions. "
        "Load the transactions file again to apply the rest."
    )
    Checkpoint(run=run, state=msgspec.json.encode(checkpoint).decode(), attempt=run.attempt, summary=summary).save()


def apply_pending_rows(run: Run, checkpoint: LoadCheckpoint, report_progress: Callable[[float], None]) -> LoadReport:
    """Apply the rows after `checkpoint`, and return the report of the whole load."""
    pending_rows = _read_pending_rows(run, checkpoint)
    batch_size = AdaptiveBatchSize()
    rows: list[TransactionRow] = []
    while checkpoint.position < checkpoint.row_count:
        rows += itertools.islice(pending_rows, max(0, batch_size.value - len(rows)))
        start_position = checkpoint.position
        with batch_size.measure():
            checkpoint = _commit_batch(run, checkpoint, rows[: batch_size.value])
        del rows[: checkpoint.position - start_position]
        report_progress(checkpoint.position / checkpoint.row_count)
    complete_file_report(checkpoint.report.files[TRANSACTIONS.name], checkpoint.counts)
    return checkpoint.report


def _read_pending_rows(run: Run, checkpoint: LoadCheckpoint) -> Iterator[TransactionRow]:
    position = checkpoint.position
    while position < checkpoint.row_count:
        index, offset = divmod(position, ROWS_PER_CHUNK)
        rows = decode_chunk(InputChunk.objects.get(checkpoint=run.pk, index=index).content)
        yield from rows[offset:]
        position += ROWS_PER_CHUNK - offset


def _commit_batch(run: Run, checkpoint: LoadCheckpoint, rows: Sequence[TransactionRow]) -> LoadCheckpoint:
    """Apply as many of `rows` as the time limit allows, and return the checkpoint that was committed with them."""
    next_checkpoint = copy.copy(checkpoint)
    file_name = checkpoint.report.files[TRANSACTIONS.name].file_name

    def save_results(applied: AppliedBatch) -> None:
        # A batch that is rolled back is attempted again, so each call starts from `checkpoint`.
        next_checkpoint.position = checkpoint.position + len(applied.results)
        next_checkpoint.counts = copy.copy(checkpoint.counts)
        next_checkpoint.counts.add_batch(rows, applied)
        save_checkpoint(run, next_checkpoint)
        problems = ProblemCollector()
        with problems.spool:
            report_rejections(rows, applied, problems, file_name, checkpoint.labels)
            if problems.count:
                problems.insert(run)

    inputs = [row.build_input() for row in rows]
    # The load publishes before it reports success.
    commit_transactions(
        inputs, defers_publish=True, time_limit_seconds=BATCH_TIME_LIMIT_SECONDS, before_commit=save_results
    )
    return next_checkpoint
