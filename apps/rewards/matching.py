"""Resolves unmatched transactions. Each function is one short transaction under the exclusive payment lock."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from apps.base.exceptions import NotFoundError
from apps.rewards.batch_reader import load_batch
from apps.rewards.batch_writer import save_batch
from apps.rewards.identifiers import SubmittedIdentifier
from apps.rewards.locking import payment_transaction
from apps.rewards.models import Transaction
from apps.rewards.schemas import LedgerLine, TransactionRecord


class MatchedBatch(NamedTuple):
    tried_records: list[TransactionRecord]
    resolved_records: list[TransactionRecord]
    """Those that are no longer unmatched, including the refunds and credits that waited for a tried purchase."""
    ledger: list[LedgerLine]


def match_transactions(
    transaction_ids: Sequence[str],
    time_limit_seconds: float = math.inf,
    before_commit: Callable[[MatchedBatch], None] | None = None,
) -> list[TransactionRecord]:
    """Apply those of the stored transactions that can be matched now, and update the reasons of the others.

    Return the records that were tried, in the order given. After `time_limit_seconds`, the rest are not tried.
    """
    records = []
    with payment_transaction(exclusive=True):
        batch = load_batch(stored_ids=transaction_ids)
        unmatched_records = [record for record in batch.records.values() if record.unmatched]
        deadline = time.monotonic() + time_limit_seconds
        for record in filter(None, map(batch.records.get, transaction_ids)):
            batch.match(record)
            records.append(record)
            if time.monotonic() > deadline:
                break
        save_batch(batch)
        if before_commit:
            resolved_records = [record for record in unmatched_records if not record.unmatched]
            before_commit(MatchedBatch(records, resolved_records, batch.ledger))
    return records


def assign_party(identifier: SubmittedIdentifier, party_id: int, arrival_ids: Sequence[int]) -> int:
    """Set the party of those rows that `identifier` selected in which it is still unknown, and return their count.

    They stay unmatched until `match_transactions` tries them.
    """
    party_name = identifier.field.party_name
    column = f"{party_name}_id"
    with payment_transaction(exclusive=True):
        if not identifier.field.party_model.objects.filter(pk=party_id).exists():
            raise NotFoundError(f"There is no {party_name} {party_id}.")
        # The rows are checked here, so that the planner cannot choose an index that covers the whole group.
        unassigned_ids = [
            row.pk
            for row in Transaction.objects.filter(pk__in=arrival_ids).only(party_name, "unmatched", "allocations")
            if row.unmatched and not row.allocations and getattr(row, column) is None
        ]
        return Transaction.objects.filter(pk__in=unassigned_ids).update(**{column: party_id})
