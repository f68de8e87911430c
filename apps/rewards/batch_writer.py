"""Writes what a batch of transactions has changed to PostgreSQL."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

from apps.base import sql
from apps.base.api import json
from apps.base.locks import LockId
from apps.cache.models import build_invalidation_sql
from apps.offers.cache_entries import MERCHANT_ENTRY
from apps.rewards.batch import TransactionBatch
from apps.rewards.progress import Contribution
from apps.rewards.schemas import LedgerLine, PartyIdentifiers, TransactionRecord

load_sql = sql.create_sql_loader("apps.rewards")

# Held until the commit, so that ledger ids become visible in order, and a reader that follows them misses none.
LOCK_LEDGER_SQL = f"SELECT FROM pg_advisory_xact_lock({LockId.LEDGER:d})"


class _ProgressRow(msgspec.Struct, gc=False):
    customer_id: int
    offer_id: int
    slot: int
    uses: int
    progress: Decimal
    contributions: dict[str, Contribution]


class _TransactionRow(msgspec.Struct, gc=False):
    transaction_id: str
    customer_id: int | None
    merchant_id: int | None
    names: str | None
    amount: Decimal
    occurred_at: datetime
    refund_of: str | None
    refunded: Decimal
    history_only: bool
    unmatched: str | None
    answer: str
    snapshot: str | None
    outcome: str | None
    allocations: str | None
    relinked_from: str | None
    unlinked_fields: str | None


class _LedgerRow(msgspec.Struct, gc=False):
    transaction_id: str
    purchase_id: str
    assignment_id: int
    customer_id: int | None
    merchant_id: int | None
    offer_id: int
    kind: str
    cause: str | None
    amount: Decimal
    qualifying_spend: Decimal
    terms: str
    purchase_ids: str
    occurred_at: datetime


def save_batch(batch: TransactionBatch) -> None:
    """Write the transactions, the counters and the ledger, inside the caller's payment transaction."""
    _create_first_use_assignments(batch)
    if not batch.ledger:
        save_fold_state(batch)
        return
    scripts = [load_sql("add_to_wallets")]
    if any(line.offer_id in batch.accounts.remaining_budgets for line in batch.ledger):
        scripts.append(build_invalidation_sql(MERCHANT_ENTRY.name, load_sql("select_exhaustion_changes")))
    wallet_changes = ((line.purchase.customer_id or 0, line.amount) for line in batch.ledger)
    save_fold_state(batch, [*scripts, LOCK_LEDGER_SQL], build_amount_parameters("customer", wallet_changes))
    _copy_rows("rewards", _LedgerRow, (_build_ledger_row(batch, line) for line in batch.ledger))


def save_fold_state(
    batch: TransactionBatch, extra_scripts: Sequence[str] = (), extra_parameters: dict[str, str] | None = None
) -> None:
    """Write what a later batch reads: transactions, progress and spend. `extra_scripts` share the round trip."""
    records = batch.changed_records.values()
    if new_records := [record for record in records if not record.arrival_id]:
        _copy_rows("transactions", _TransactionRow, map(_build_transaction_row, new_records))
    updated_rows = [_build_transaction_row(record) for record in records if record.arrival_id]
    progress_rows = [
        _ProgressRow(customer_id, *key, counter.uses, counter.amount, counter.contributions)
        for customer_id, account in batch.accounts.customers.items()
        for key in account.progress.changed_keys
        for counter in [account.progress.counters[key]]
    ]
    rows_by_script: dict[str, Sequence[object]] = {
        "update_transactions": updated_rows,
        "upsert_progress": progress_rows,
        "add_to_spend": batch.ledger,
    }
    if scripts := [load_sql(name) for name, rows in rows_by_script.items() if rows]:
        parameters = {
            "transactions": _encode(updated_rows),
            "transaction_ids": sql.to_text_array_literal(row.transaction_id for row in updated_rows),
            "progress": _encode(progress_rows),
            **build_amount_parameters("offer", ((line.offer_id, line.amount) for line in batch.ledger)),
            **(extra_parameters or {}),
        }
        sql.fetch_result_sets([*scripts, *extra_scripts], parameters)


def _create_first_use_assignments(batch: TransactionBatch) -> None:
    """Give each customer an assignment of every offer that they now have progress in or a reward from."""
    missing = {
        (customer_id, offer_id): account
        for customer_id, account in batch.accounts.customers.items()
        for offer_id, _ in account.progress.changed_keys
        if offer_id not in account.assignment_ids
    }
    if missing:
        parameters = {
            "customer_ids": sql.to_numeric_array_literal(customer_id for customer_id, _ in missing),
            "offer_ids": sql.to_numeric_array_literal(offer_id for _, offer_id in missing),
        }
        [rows] = sql.fetch_result_sets([load_sql("insert_first_uses")], parameters)
        for customer_id, offer_id, assignment_id in rows:
            missing[customer_id, offer_id].assignment_ids[offer_id] = [assignment_id]


def _build_transaction_row(record: TransactionRecord) -> _TransactionRow:
    is_identified_by_ids = record.identifiers == PartyIdentifiers(record.customer_id, None, record.merchant_id)
    return _TransactionRow(
        record.transaction_id,
        record.customer_id,
        record.merchant_id,
        None if is_identified_by_ids else _encode(record.identifiers),
        record.amount,
        record.occurred_at,
        record.refund_of,
        record.refunded,
        record.history_only,
        record.unmatched and record.unmatched.value,
        _encode(record.result),
        _encode(record.snapshot) if record.snapshot else None,
        _encode(record.outcome) if record.outcome else None,
        _encode(record.allocations) if record.allocations else None,
        record.relinked_from,
        _encode(record.unlinked_fields) if record.unlinked_fields else None,
    )


def _build_ledger_row(batch: TransactionBatch, line: LedgerLine) -> _LedgerRow:
    purchase = line.purchase
    # The assignment that paid the purchase may have been deleted since.
    assignment_ids = batch.accounts.customers[purchase.customer_id or 0].assignment_ids[line.offer_id]
    return _LedgerRow(
        line.transaction_id,
        purchase.transaction_id,
        line.assignment_id if line.assignment_id and line.assignment_id in assignment_ids else min(assignment_ids),
        purchase.customer_id,
        purchase.merchant_id,
        line.offer_id,
        "CORRECTION" if line.cause else "REWARD",
        line.cause and line.cause.value,
        line.amount,
        line.qualifying_spend,
        _encode(line.terms),
        sql.to_text_array_literal(line.purchase_ids),
        line.occurred_at,
    )


def build_amount_parameters(noun: str, amounts: Iterable[tuple[int, Decimal]]) -> dict[str, str]:
    """Sum `amounts` by id, and return the SQL parameters `{noun}_ids` and `{noun}_amounts`."""
    totals: dict[int, Decimal] = defaultdict(Decimal)
    for id_, amount in amounts:
        totals[id_] += amount
    return {
        f"{noun}_ids": sql.to_numeric_array_literal(totals),
        f"{noun}_amounts": sql.to_numeric_array_literal(totals.values()),
    }


def _encode(value: object) -> str:
    return json.encode(value).decode()


def _copy_rows[Row: msgspec.Struct](table: str, row_type: type[Row], rows: Iterable[Row]) -> None:
    with sql.copy(f"COPY {table} ({', '.join(row_type.__struct_fields__)}) FROM STDIN") as stream:
        for row in map(msgspec.structs.astuple, rows):
            stream.write_row(row)
