"""Tries every unmatched transaction again, in short batches between which payments get the lock."""

import itertools
import time
from collections.abc import Callable
from decimal import Decimal

import msgspec
from django.db.models import Count, Max, QuerySet

from apps.base.money import ZERO
from apps.rewards.batch_size import TARGET_SECONDS, AdaptiveBatchSize
from apps.rewards.identifiers import SubmittedIdentifier
from apps.rewards.matching import MatchedBatch, assign_party, match_transactions
from apps.rewards.models import IS_UNMATCHED_REFUND, STATUS_FILTERS, Transaction
from apps.rewards.unmatched import count_unmatched_by_cause
from apps.runs.progress import Step

PAUSE_SECONDS = 0.05
# Rows that stay unmatched are far cheaper than rows that pay, so their rate must not size a batch without limit.
MAX_MATCH_BATCH_SIZE = 1000
ASSIGNMENT_BATCH_SIZE = 1000


class PartyAssignment(msgspec.Struct, rename="camel"):
    """The stored customer or merchant that the unmatched transactions with `identifier` mean."""

    identifier: SubmittedIdentifier
    party_id: int


class MatchParameters(msgspec.Struct, rename="camel", omit_defaults=True):
    assignment: PartyAssignment | None = None


class MatchReport(msgspec.Struct, rename="camel"):
    applied_purchase_count: int = msgspec.field(name="appliedPurchases", default=0)
    applied_refund_count: int = msgspec.field(name="appliedRefunds", default=0)
    """Refunds and credits."""
    history_count: int = msgspec.field(name="keptAsHistory", default=0)
    reward_count: int = msgspec.field(name="rewards", default=0)
    total_reward: Decimal = ZERO
    correction_count: int = msgspec.field(name="corrections", default=0)
    total_correction: Decimal = ZERO
    unmatched_counts: dict[str, int] = msgspec.field(name="unmatched", default_factory=dict)
    """By cause, when the run ended."""

    def add_batch(self, batch: MatchedBatch) -> None:
        for record in batch.resolved_records:
            if record.history_only:
                self.history_count += 1
            elif record.is_purchase:
                self.applied_purchase_count += 1
            else:
                self.applied_refund_count += 1
        for line in batch.ledger:
            if line.cause:
                self.correction_count += 1
                self.total_correction += line.amount
            else:
                self.reward_count += 1
                self.total_reward += line.amount


class MatchCheckpoint(msgspec.Struct, rename="camel"):
    """How far a run has come. It is saved with each batch, so a restarted run neither repeats nor miscounts one."""

    report: MatchReport = msgspec.field(default_factory=MatchReport)
    last_arrival_ids: dict[str, int] = {}
    """By step name."""


def apply_assignment(assignment: PartyAssignment, step: Step) -> None:
    transactions = assignment.identifier.select_transactions()
    total_count = transactions.count()
    assigned_count = 0
    arrival_ids = transactions.values_list("pk", flat=True).iterator(ASSIGNMENT_BATCH_SIZE)
    for batch in itertools.batched(arrival_ids, ASSIGNMENT_BATCH_SIZE, strict=False):
        assigned_count += assign_party(assignment.identifier, assignment.party_id, batch)
        step.set_progress(assigned_count / max(total_count, 1), f"{assigned_count:,} of {total_count:,}")
        time.sleep(PAUSE_SECONDS)


class Rematcher:
    """Matches from `checkpoint` on, and calls `save_checkpoint` in the database transaction of each batch."""

    def __init__(self, checkpoint: MatchCheckpoint, save_checkpoint: Callable[[MatchCheckpoint], object]) -> None:
        self.checkpoint = checkpoint
        self.save_checkpoint = save_checkpoint
        self.batch_size = AdaptiveBatchSize()

    def match_purchases(self, step: Step) -> None:
        self._match_all(Transaction.objects.filter(STATUS_FILTERS["UNMATCHED"], amount__gte=0), step)

    def match_refunds(self, step: Step) -> None:
        self._match_all(Transaction.objects.filter(IS_UNMATCHED_REFUND), step)

    def build_report(self) -> MatchReport:
        return msgspec.structs.replace(self.checkpoint.report, unmatched_counts=count_unmatched_by_cause())

    def _match_all(self, transactions: QuerySet[Transaction], step: Step) -> None:
        """Try `transactions` in arrival order. Those that arrive meanwhile have just been tried, and are left out."""
        last_ids = self.checkpoint.last_arrival_ids
        last_ids.setdefault(step.name, 0)
        totals = transactions.filter(pk__gt=last_ids[step.name]).aggregate(
            count=Count("pk"), max_id=Max("pk", default=0)
        )
        transaction_ids = transactions.order_by("pk").values_list("transaction_id", flat=True)

        def record_batch(batch: MatchedBatch) -> None:
            if batch.tried_records:
                last_ids[step.name] = batch.tried_records[-1].arrival_id
            self.checkpoint.report.add_batch(batch)
            self.save_checkpoint(self.checkpoint)

        tried_count = 0
        while True:
            remaining_ids = transaction_ids.filter(pk__gt=last_ids[step.name], pk__lte=totals["max_id"])
            page = list(remaining_ids[: min(self.batch_size.value, MAX_MATCH_BATCH_SIZE)])
            if not page:
                return
            with self.batch_size.measure():
                tried_count += len(match_transactions(page, TARGET_SECONDS, record_batch))
            step.set_progress(tried_count / totals["count"], f"{tried_count:,} of {totals['count']:,}")
            time.sleep(PAUSE_SECONDS)
