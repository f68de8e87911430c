"""Reads what a batch of transactions needs from PostgreSQL. It locks wallets and then budgets, each in id order."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal

import msgspec
from django.utils import timezone

from apps.base import sql
from apps.base.api import json
from apps.base.datetimes import to_timestamp_us
from apps.offers.eligibility import AssignmentState
from apps.offers.matching import match_merchant_names
from apps.rewards.accounts import Accounts, CustomerAccount
from apps.rewards.batch import TransactionBatch
from apps.rewards.credits import get_credit_window, is_in_credit_window
from apps.rewards.exceptions import ExclusiveLockRequiredError
from apps.rewards.parties import AMBIGUOUS_ID, Parties, StoredParty
from apps.rewards.progress import Counter, decode_contributions
from apps.rewards.revision_cache import get_merchant_offers
from apps.rewards.revisions import get_related_merchant_ids
from apps.rewards.schemas import PartyIdentifiers, TransactionInput, TransactionRecord
from apps.rewards.validation import is_linked_as

load_sql = sql.create_sql_loader("apps.rewards")

# Every row is read by its key. These keep the plans to that, whatever the planner assumes about a growing table.
PLANNER_SETTINGS_SQL = "SET LOCAL enable_seqscan = off; SET LOCAL enable_nestloop = off"

_decode_records = msgspec.json.Decoder(list[TransactionRecord], float_hook=Decimal).decode


class _Visit(msgspec.Struct, gc=False):
    """A customer's transaction at a merchant."""

    customer_id: int | None
    merchant_id: int | None
    occurred_at: datetime


class _ReplayScope(msgspec.Struct):
    """A customer's purchases at some merchants, from an arrival id or from the first that occurred since a time."""

    customer_id: int | None
    merchant_ids: Collection[int]
    first_id: int | None = None
    since: datetime | None = None


def load_batch(
    inputs: Sequence[TransactionInput] = (),
    stored_ids: Collection[str] = (),
    *,
    lock_rows: bool = False,
    reads_all_budgets: bool = False,
) -> TransactionBatch:
    """Return a batch that can apply `inputs`, and can match, relink or replay the transactions with `stored_ids`.

    Without `lock_rows`, the caller holds the payment lock exclusively, or writes nothing. With it, raise
    `ExclusiveLockRequiredError` if row locks are not enough. `reads_all_budgets` includes the offers whose windows
    contain no purchase of the batch.
    """
    refund_ids = {id_ for each in inputs if each.refund_of for id_ in (each.transaction_id, each.refund_of)}
    # The customer of a stored transaction changes only under the exclusive lock, so it can be read before row locks.
    referenced = _read_records(refund_ids.union(stored_ids))
    referenced += _read_records({each.refund_of for each in referenced if each.refund_of} - refund_ids)
    identifiers = [each.identifiers for each in inputs] + [each.identifiers for each in referenced if each.unmatched]
    parties = _resolve_identifiers(identifiers)
    pairs = {
        *map(parties.get_candidate_ids, identifiers),
        *((each.customer_id, each.merchant_id) for each in referenced),
    }
    transaction_ids = refund_ids.union(
        (each.transaction_id for each in inputs), (each.transaction_id for each in referenced)
    )

    statements = [load_sql("lock_wallets")] if lock_rows else []
    statements += [load_sql("read_parties"), _select_records(load_sql("filter_batch_transactions"))]
    [(now, version, max_revision_id)], customer_rows, merchant_rows, [(records,)] = sql.fetch_result_sets(
        statements,
        {
            "customer_ids": sql.to_numeric_array_literal({customer_id for customer_id, _ in pairs if customer_id}),
            "merchant_ids": sql.to_numeric_array_literal({merchant_id for _, merchant_id in pairs if merchant_id}),
            "transaction_ids": sql.to_text_array_literal(transaction_ids),
        },
    )
    accounts = Accounts(max_revision_id)
    for customer_id, is_id_supplied, audience_ids in customer_rows:
        parties.customers.stored[customer_id] = StoredParty(is_id_supplied)
        accounts.customers[customer_id] = CustomerAccount(frozenset(audience_ids or ()))
    for merchant_id, is_id_supplied, created_at in merchant_rows:
        parties.merchants.stored[merchant_id] = StoredParty(is_id_supplied, created_at)
    # Revisions are timed by PostgreSQL's clock. A purchase without a time must not precede one that is committed.
    batch = TransactionBatch(max(now, timezone.now()), timezone.get_default_timezone(), parties, accounts)
    _add_records(batch, _decode_records(records))
    if lock_rows and refund_ids:
        input_ids = {each.transaction_id for each in inputs}
        if any(_needs_exclusive_lock(batch, each, input_ids) for each in inputs if each.refund_of):
            raise ExclusiveLockRequiredError

    visits, scopes = _plan_replays(batch, inputs, stored_ids)
    scope_merchant_ids = {merchant_id for scope in scopes for merchant_id in scope.merchant_ids}
    accounts.merchants = get_merchant_offers(parties.merchants.stored, version)
    while unread_ids := get_related_merchant_ids(scope_merchant_ids, accounts.merchants) - accounts.merchants.keys():
        accounts.merchants |= get_merchant_offers(unread_ids, version)
    if scopes:
        visits += _read_replayed_purchases(batch, scopes)
    _read_counters(accounts, visits, lock_rows=lock_rows, reads_all_budgets=reads_all_budgets)
    return batch


def _select_records(row_filter: str) -> str:
    return load_sql("read_transactions").format(row_filter=row_filter)


def _read_records(transaction_ids: Collection[str]) -> list[TransactionRecord]:
    if not transaction_ids:
        return []
    return _fetch_records("transaction_id = ANY(%s::text[])", sql.to_text_array_literal(transaction_ids))


def _fetch_records(row_filter: str, parameter: str) -> list[TransactionRecord]:
    [[(records,)]] = sql.fetch_result_sets([_select_records(row_filter)], [parameter])
    return _decode_records(records)


def _resolve_identifiers(identifiers: Sequence[PartyIdentifiers]) -> Parties:
    parties = Parties()
    for noun, index, external_ids in (
        ("customer", parties.customers, {each.customer_external_id for each in identifiers}),
        ("merchant", parties.merchants, {each.merchant_external_id for each in identifiers}),
    ):
        if external_ids - {None}:
            query = f"SELECT external_id, {noun}_id FROM {noun}s WHERE external_id = ANY(%s::text[])"
            for external_id, party_id in sql.fetch_all(query, [sql.to_text_array_literal(filter(None, external_ids))]):
                index.ids_by_key["external", external_id] = party_id
    if names := {each.business_name for each in identifiers if each.business_name and not each.merchant_id}:
        for name, merchant_ids in match_merchant_names(names).items():
            parties.merchants.ids_by_key["name", name] = merchant_ids[0] if len(merchant_ids) == 1 else AMBIGUOUS_ID
    return parties


def _add_records(batch: TransactionBatch, records: Iterable[TransactionRecord]) -> None:
    for record in records:
        batch.records[record.transaction_id] = record
        if record.unmatched and record.refund_of:
            batch.unmatched_refunds[record.refund_of].append(record)
        elif record.unmatched and record.customer_id and not record.is_purchase:
            batch.unmatched_credits[record.customer_id].append(record)


def _needs_exclusive_lock(batch: TransactionBatch, refund: TransactionInput, input_ids: set[str]) -> bool:
    stored = batch.records.get(refund.transaction_id)
    if stored and is_linked_as(stored, refund.refund_of):
        return False
    purchase = batch.records.get(refund.refund_of or "")
    if any(record and record.customer_id not in batch.accounts.customers for record in (stored, purchase)):
        return True
    # A refund that is stored to wait, and its purchase arriving at the same time, would not see each other.
    return not (purchase or refund.requires_purchase or refund.refund_of in input_ids)


def _plan_replays(
    batch: TransactionBatch, inputs: Sequence[TransactionInput], stored_ids: Collection[str]
) -> tuple[list[_Visit], list[_ReplayScope]]:
    """Return the purchases that the batch can add or change, and the stored purchases that it may have to replay."""
    visits: list[_Visit] = []
    credits: list[_Visit] = []
    records = [batch.records[id_] for id_ in stored_ids if id_ in batch.records]
    purchase_ids: set[str | None] = set()
    for submitted in inputs:
        stored = batch.records.get(submitted.transaction_id)
        if stored is None and not submitted.refund_of:
            visit = _Visit(*batch.parties.find_ids(submitted.identifiers), submitted.occurred_at or batch.now)
            (credits if submitted.amount < 0 else visits).append(visit)
        elif stored is None or not is_linked_as(stored, submitted.refund_of):
            purchase_ids.add(submitted.refund_of)
            purchase_ids.update((stored and stored.allocations) or ())
    for record in records:
        if record.is_purchase:
            purchase_ids.add(record.transaction_id)
        else:
            purchase_ids.update([record.refund_of, *(record.allocations or ())])
            credits.append(_Visit(*batch.parties.find_stored_ids(record), record.occurred_at))
    unread_ids = {id_ for id_ in purchase_ids if id_ and id_ not in batch.records}
    _add_records(batch, _read_records(unread_ids - {submitted.refund_of for submitted in inputs}))

    purchases = list(filter(None, (batch.records.get(id_ or "") for id_ in purchase_ids)))
    credits += _read_allocated_credits(batch, purchases)

    scopes = []
    for purchase in purchases:
        visit = _Visit(*batch.parties.find_stored_ids(purchase), purchase.occurred_at)
        visits.append(visit)
        if visit.customer_id and visit.merchant_id:
            scopes.append(_ReplayScope(visit.customer_id, [visit.merchant_id], first_id=purchase.arrival_id))
    for credit in (*credits, *_find_applicable_credits(batch, visits)):
        if credit.customer_id and credit.merchant_id:
            since, _ = get_credit_window(credit.occurred_at, batch.time_zone)
            scopes.append(_ReplayScope(credit.customer_id, [credit.merchant_id], since=since))
    return visits, scopes


def _read_allocated_credits(batch: TransactionBatch, purchases: Iterable[TransactionRecord]) -> list[_Visit]:
    """Read the unlinked credits that a refund of one of `purchases` can displace."""
    purchase_ids = [purchase.transaction_id for purchase in purchases if purchase.refunded]
    if not purchase_ids:
        return []
    credits = _fetch_records(load_sql("filter_allocated_credits"), sql.to_text_array_literal(purchase_ids))
    for credit in credits:
        batch.records.setdefault(credit.transaction_id, credit)
        for purchase_id in credit.allocations or ():
            batch.allocated_credit_ids[purchase_id].add(credit.transaction_id)
    return [_Visit(credit.customer_id, credit.merchant_id, credit.occurred_at) for credit in credits]


def _find_applicable_credits(batch: TransactionBatch, purchases: Iterable[_Visit]) -> Iterator[_Visit]:
    for purchase in purchases if batch.unmatched_credits else ():
        for credit in batch.unmatched_credits.get(purchase.customer_id or 0, ()):
            if credit.merchant_id == purchase.merchant_id and is_in_credit_window(
                purchase.occurred_at, credit.occurred_at, batch.time_zone
            ):
                yield _Visit(credit.customer_id, credit.merchant_id, credit.occurred_at)


def _read_replayed_purchases(batch: TransactionBatch, scopes: Sequence[_ReplayScope]) -> list[_Visit]:
    for scope in scopes:
        scope.merchant_ids = get_related_merchant_ids(scope.merchant_ids, batch.accounts.merchants)
    visits = []
    for record in _fetch_records(load_sql("filter_replayed_purchases"), json.encode(scopes).decode()):
        purchase = batch.records.setdefault(record.transaction_id, record)
        batch.accounts.customers[purchase.customer_id or 0].purchases.append(purchase)
        visits.append(_Visit(purchase.customer_id, purchase.merchant_id, purchase.occurred_at))
    return visits


def _read_counters(
    accounts: Accounts, purchases: Sequence[_Visit], *, lock_rows: bool, reads_all_budgets: bool
) -> None:
    """Read the assignments, progress and budgets that `purchases` can use."""
    pairs = {(each.customer_id, each.merchant_id or 0) for each in purchases if each.customer_id}
    if not pairs:
        return
    # A reward removes its purchases from the progress of other offers, which may be where its own offer was before.
    pairs |= {
        (customer_id, related_id)
        for customer_id, merchant_id in pairs
        if merchant_id
        for related_id in accounts.merchants[merchant_id].related_merchant_ids
    }
    earliest_us = to_timestamp_us(min(each.occurred_at for each in purchases))
    latest_us = to_timestamp_us(max(each.occurred_at for each in purchases))
    budgets = {
        revision.offer_id: revision.current_budget
        for merchant in accounts.merchants.values()
        for revision in merchant.budgeted_revisions
        if revision.current_budget is not None
        and (reads_all_budgets or (revision.start_us <= latest_us and earliest_us < revision.end_us))
    }
    statements = [load_sql("lock_budgets")] if budgets and lock_rows else []
    assignment_rows, progress_rows, spend_rows = sql.fetch_result_sets(
        [*statements, load_sql("read_counters")],
        {
            "customer_ids": sql.to_numeric_array_literal(customer_id for customer_id, _ in pairs),
            "merchant_ids": sql.to_numeric_array_literal(merchant_id for _, merchant_id in pairs),
            "offer_ids": sql.to_numeric_array_literal(budgets),
        },
    )
    for customer_id, offer_id, assignment_id, granted, slot, start_us, end_us in assignment_rows:
        account = accounts.customers[customer_id]
        account.assignment_ids.setdefault(offer_id, []).append(assignment_id)
        if granted:
            assignment = AssignmentState(start_us, end_us, granted=True, slot=slot, assignment_id=assignment_id)
            account.granted_assignments.setdefault(offer_id, []).append(assignment)
    for customer_id, offer_id, slot, uses, amount, contributions in progress_rows:
        counter = Counter(uses, amount, decode_contributions(contributions))
        accounts.customers[customer_id].progress.counters[offer_id, slot] = counter
    for offer_id, spent in spend_rows:
        budgets[offer_id] -= spent
    accounts.remaining_budgets = budgets
