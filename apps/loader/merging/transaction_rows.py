"""The rows of a transactions file and the counts of their results, for both its simulation and its application."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

from apps.base import sql
from apps.base.money import ZERO
from apps.base.text import to_camel_case
from apps.history.actors import get_actor
from apps.loader.schemas import FileReport
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.schemas import PartyIdentifiers, TransactionInput
from apps.rewards.services import AppliedBatch
from apps.runs.problems import ProblemCollector

ROWS_PER_CHUNK = 1000


class TransactionRow(msgspec.Struct, array_like=True, gc=False):
    """An element of a chunk from select_transaction_chunks.sql."""

    line: int
    transaction_id: str
    customer_id: int | None
    customer_external_id: str | None
    merchant_id: int | None
    merchant_external_id: str | None
    business_name: str | None
    amount: Decimal
    occurred_at: datetime
    refund_of: str | None
    history_only: bool

    def build_input(self) -> TransactionInput:
        identifiers = PartyIdentifiers(
            self.customer_id, self.customer_external_id, self.merchant_id, self.merchant_external_id, self.business_name
        )
        return TransactionInput(
            self.transaction_id, identifiers, self.amount, self.occurred_at, self.refund_of, self.history_only
        )


decode_chunk = msgspec.json.Decoder(list[TransactionRow]).decode


class TransactionCounts(msgspec.Struct):
    new_count: int = 0
    relinked_count: int = 0
    unchanged_count: int = 0
    reward_count: int = 0
    total_reward: Decimal = ZERO

    def add_batch(self, rows: Sequence[TransactionRow], applied: AppliedBatch) -> None:
        for row, result in zip(rows, applied.results, strict=False):
            if isinstance(result, TransactionRejectedError):
                continue
            if result.is_repeat:
                self.unchanged_count += 1
            elif row.refund_of and result.record.relinked_from is not None:
                self.relinked_count += 1
            else:
                self.new_count += 1
        self.reward_count += sum(line.cause is None for line in applied.ledger)
        self.total_reward += sum(line.amount for line in applied.ledger)


def report_rejections(
    rows: Sequence[TransactionRow],
    applied: AppliedBatch,
    problems: ProblemCollector,
    file_name: str,
    labels: Mapping[str, str],
) -> None:
    """Add a problem for each of `rows` that was rejected. `labels` has the header label of each field."""
    for row, result in zip(rows, applied.results, strict=False):
        if isinstance(result, TransactionRejectedError):
            label = labels.get(result.field, to_camel_case(result.field))
            value = getattr(row, result.field)
            problems.add(file_name, row.line, label, "" if value is None else str(value), result.code, result.message)


def set_row_counts(file_report: FileReport, counts: TransactionCounts) -> None:
    file_report.new_count = counts.new_count
    file_report.changed_count = counts.relinked_count
    file_report.unchanged_count = counts.unchanged_count
    accepted_count = counts.new_count + counts.relinked_count + counts.unchanged_count
    file_report.skipped_count = file_report.row_count - accepted_count


def complete_file_report(file_report: FileReport, counts: TransactionCounts) -> None:
    """Set the counts and the notes of `file_report`, once the current run has applied or simulated every row."""
    set_row_counts(file_report, counts)
    file_report.reward_count = counts.reward_count
    file_report.total_reward = counts.total_reward
    file_report.notes.append(f"Rewards: {counts.reward_count:,}, worth {counts.total_reward:,.2f} after any refunds.")
    # Counted last, because a later batch can match the credit of an earlier one.
    unmatched_count = sql.fetch_value(
        "SELECT count(*) FROM transactions WHERE unmatched IS NOT NULL AND created_by = %s", [get_actor()]
    )
    file_report.unmatched_count = unmatched_count
    if unmatched_count:
        file_report.notes.append(
            f"Unmatched: {unmatched_count:,}. They are kept and pay nothing; the admin lists them."
        )
