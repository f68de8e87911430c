"""Applies purchases, refunds and credits to the state that a batch has read. It does no I/O."""

import bisect
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from decimal import Decimal

import msgspec

from apps.base.exceptions import ErrorCode
from apps.base.money import ZERO
from apps.rewards import validation
from apps.rewards.accounts import Accounts
from apps.rewards.choices import CorrectionCause, UnmatchedReason
from apps.rewards.credits import allocate_credit, is_in_credit_window
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.parties import Parties
from apps.rewards.schemas import (
    LedgerLine,
    StoredResult,
    TransactionInput,
    TransactionRecord,
    TransactionResult,
    UnlinkedFields,
)

_UNMATCHED_REASONS = {
    ErrorCode.UNKNOWN_PURCHASE.value: UnmatchedReason.UNKNOWN_PURCHASE,
    ErrorCode.REFUND_TOO_LARGE.value: UnmatchedReason.REFUND_TOO_LARGE,
    ErrorCode.CONFLICT.value: UnmatchedReason.REFUND_CONFLICT,
}


@dataclass
class TransactionBatch:
    now: datetime
    time_zone: tzinfo
    parties: Parties
    accounts: Accounts
    records: dict[str, TransactionRecord] = field(default_factory=dict)
    unmatched_refunds: dict[str, list[TransactionRecord]] = field(default_factory=lambda: defaultdict(list))
    """By the id of the purchase that they refund."""
    unmatched_credits: dict[int, list[TransactionRecord]] = field(default_factory=lambda: defaultdict(list))
    """By customer id."""
    allocated_credit_ids: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By purchase id, the credits that are or were allocated to it."""

    changed_records: dict[str, TransactionRecord] = field(default_factory=dict)
    """The new ones are in arrival order."""
    ledger: list[LedgerLine] = field(default_factory=list)

    def apply(self, submitted: TransactionInput) -> TransactionResult | TransactionRejectedError:
        """Apply one transaction. A rejection leaves the batch unchanged."""
        if error := validation.check_input(submitted, self.parties, self.now):
            return error
        if stored := self.records.get(submitted.transaction_id):
            return self._apply_again(submitted, stored)
        customer_id, merchant_id = self.parties.find_ids(submitted.identifiers)
        record = TransactionRecord(
            submitted.transaction_id,
            submitted.identifiers,
            customer_id,
            merchant_id,
            -abs(submitted.amount) if submitted.refund_of else submitted.amount,
            submitted.occurred_at or self.now,
            submitted.history_only,
            submitted.refund_of,
        )
        if submitted.refund_of and (error := self._check_link(record, submitted)):
            return error
        self.records[record.transaction_id] = self.changed_records[record.transaction_id] = record
        if record.is_purchase:
            record.snapshot = self.accounts.take_snapshot(record, self.accounts.max_revision_id)
            self._apply_purchase(record)
        else:
            self._apply_refund(record, CorrectionCause.REFUND)
        return TransactionResult(record, is_repeat=False)

    def match(self, record: TransactionRecord) -> None:
        """Apply a stored unmatched transaction if it can be matched now, or else update its unmatched reason."""
        if not record.unmatched or (record.refund_of and record.allocations):
            return  # It was applied with its purchase, or will be.
        previous = msgspec.structs.replace(record)
        record.customer_id, record.merchant_id = self.parties.find_stored_ids(record)
        if record.is_purchase:
            self._update_snapshot(record)
            self._apply_purchase(record)
        else:
            self._apply_refund(record, CorrectionCause.MATCH)
        if record != previous:
            self.changed_records[record.transaction_id] = record

    def relink(self, refund: TransactionRecord, purchase_id: str | None) -> None:
        """Allocate a refund or a credit to another purchase or, without one, as if it had just arrived as a credit."""
        released_purchases = [self.records[each] for each in refund.allocations or ()]
        if refund.relinked_from is None:
            refund.relinked_from = refund.refund_of or ""
        refund.refund_of = purchase_id
        refund.history_only = refund.submitted_history_only
        refund.unlinked_fields = UnlinkedFields(refund.customer_id, refund.merchant_id, refund.history_only)
        refund.result = StoredResult()
        self.changed_records[refund.transaction_id] = refund
        if purchase_id is None:
            self._allocate(refund, {}, CorrectionCause.RELINK)
        self._apply_refund(refund, CorrectionCause.RELINK)
        for purchase in released_purchases:
            self._apply_unmatched_credits(purchase)

    def check_refund(self, refund: TransactionRecord, purchase_id: str) -> TransactionRejectedError | None:
        """Return the reason why `refund` cannot be allocated to `purchase_id` in full, if there is one."""
        credits = self._list_displaceable_credits(refund, purchase_id)
        return validation.check_refund(refund, purchase_id, self.records.get(purchase_id), credits)

    def _list_displaceable_credits(self, refund: TransactionRecord, purchase_id: str) -> list[TransactionRecord]:
        """Return the unlinked credits other than `refund` that are allocated to `purchase_id`, newest first."""
        credits = [
            credit
            for credit in map(self.records.__getitem__, self.allocated_credit_ids.get(purchase_id, ()))
            if credit is not refund and not credit.refund_of and credit.get_allocation(purchase_id)
        ]
        return sorted(credits, key=lambda credit: (credit.occurred_at, credit.transaction_id), reverse=True)

    def _apply_again(
        self, submitted: TransactionInput, stored: TransactionRecord
    ) -> TransactionResult | TransactionRejectedError:
        if error := validation.check_repeat(submitted, stored, self.parties):
            return error
        if validation.is_linked_as(stored, submitted.refund_of):
            return TransactionResult(stored, is_repeat=True)
        if error := self._check_link(stored, submitted):
            return error
        self.relink(stored, submitted.refund_of)
        return TransactionResult(stored, is_repeat=False)

    def _check_link(self, refund: TransactionRecord, submitted: TransactionInput) -> TransactionRejectedError | None:
        purchase_id = submitted.refund_of or ""
        if purchase_id not in self.records and not submitted.requires_purchase:
            return None
        return self.check_refund(refund, purchase_id)

    def _update_snapshot(self, purchase: TransactionRecord) -> None:
        """Add to the snapshot of a late match what could not be known when the purchase arrived."""
        assert purchase.snapshot
        assert purchase.created_at
        max_revision_id = purchase.snapshot.max_revision_id
        merchant = self.parties.merchants.stored.get(purchase.merchant_id or 0)
        if merchant and merchant.created_at and merchant.created_at > purchase.created_at:
            # The merchant had no revisions at arrival, so the purchase is a backfill that arrives now.
            purchase.snapshot = self.accounts.take_snapshot(purchase, self.accounts.max_revision_id)
        elif not purchase.snapshot.is_customer_known:
            purchase.snapshot = self.accounts.take_snapshot(purchase, max_revision_id)

    def _apply_purchase(self, purchase: TransactionRecord) -> None:
        """Apply the refunds that wait for `purchase` first, so that it is paid on its net amount."""
        purchase.unmatched = self.parties.get_unmatched_reason(purchase)
        if not purchase.unmatched:
            purchases = self.accounts.customers[purchase.customer_id or 0].purchases
            if purchase.arrival_id:
                bisect.insort(purchases, purchase, key=lambda each: each.arrival_id)
            else:
                purchases.append(purchase)
                is_awaited = (
                    purchase.transaction_id in self.unmatched_refunds or purchase.customer_id in self.unmatched_credits
                )
                if not (is_awaited or purchase.history_only):
                    self.ledger += self.accounts.pay_purchase(purchase)
                    return
        waiting_refunds = self.unmatched_refunds.pop(purchase.transaction_id, ())
        refunds = [refund for refund in waiting_refunds if refund.refund_of == purchase.transaction_id]
        for refund in refunds:
            self._apply_refund(refund, CorrectionCause.REFUND)
        self._apply_unmatched_credits(purchase)
        if purchase.outcome is None:
            self._replay([purchase], purchase, CorrectionCause.MATCH)
            for refund in refunds:
                refund.result.total_reward = purchase.result.total_reward if refund.allocations else ZERO

    def _apply_unmatched_credits(self, purchase: TransactionRecord) -> None:
        for credit in self.unmatched_credits.get(purchase.customer_id or 0, ()) if not purchase.unmatched else ():
            if (
                credit.unmatched == UnmatchedReason.CREDIT_WITHOUT_PURCHASE
                and credit.merchant_id == purchase.merchant_id
                and is_in_credit_window(purchase.occurred_at, credit.occurred_at, self.time_zone)
            ):
                self._apply_credit(credit, CorrectionCause.REFUND)

    def _apply_refund(self, refund: TransactionRecord, cause: CorrectionCause) -> None:
        """Allocate a negative transaction, and let whatever cannot be allocated wait."""
        if not refund.refund_of:
            self._apply_credit(refund, cause)
            if refund.unmatched and refund.customer_id and not refund.arrival_id:
                self.unmatched_credits[refund.customer_id].append(refund)
            return
        purchase = self.records.get(refund.refund_of)
        error = self.check_refund(refund, refund.refund_of)
        if error or purchase is None:
            refund.unmatched = _UNMATCHED_REASONS[error.code if error else ErrorCode.UNKNOWN_PURCHASE]
            self._allocate(refund, {}, cause)
        else:
            if refund.relinked_from is None:
                refund.identifiers = purchase.identifiers
            refund.customer_id = purchase.customer_id
            refund.merchant_id = purchase.merchant_id
            refund.history_only = purchase.history_only
            refund.unmatched = purchase.unmatched
            self._allocate_in_full(refund, purchase, cause)
        self.changed_records[refund.transaction_id] = refund
        if refund.unmatched and purchase is None:
            self.unmatched_refunds[refund.refund_of].append(refund)

    def _apply_credit(self, credit: TransactionRecord, cause: CorrectionCause) -> None:
        if credit.customer_id and credit.merchant_id:
            purchases = self.accounts.customers[credit.customer_id].purchases
            self._allocate(credit, allocate_credit(credit, purchases, self.time_zone), cause)
        credit.unmatched = UnmatchedReason.CREDIT_WITHOUT_PURCHASE if credit.unallocated_amount else None

    def _allocate_in_full(self, refund: TransactionRecord, purchase: TransactionRecord, cause: CorrectionCause) -> None:
        """Allocate `refund` to `purchase`, and reallocate the unlinked credits that this displaces."""
        purchase_id = purchase.transaction_id
        changed_purchases = self._set_allocations(refund, {purchase_id: -refund.amount})
        displaced_credits = []
        for credit in self._list_displaceable_credits(refund, purchase_id):
            if purchase.net_amount >= 0:
                break
            dismissed_amount = ZERO if credit.unmatched else credit.unallocated_amount
            displaced_credits.append((credit, dismissed_amount))
            allocations = {id_: amount for id_, amount in (credit.allocations or {}).items() if id_ != purchase_id}
            self._set_allocations(credit, allocations)
        for credit, dismissed_amount in reversed(displaced_credits):
            changed_purchases |= self._reallocate_credit(credit, dismissed_amount)
        # One replay for all the changes, so that the ledger has no line for an intermediate allocation.
        self._record_corrections(refund, changed_purchases.values(), cause)
        if displaced_credits:
            self._apply_unmatched_credits(purchase)

    def _reallocate_credit(self, credit: TransactionRecord, dismissed_amount: Decimal) -> dict[str, TransactionRecord]:
        """Allocate a displaced credit, except `dismissed_amount` of it, and return the changed purchases by id."""
        customer_id = credit.customer_id or 0
        purchases = self.accounts.customers[customer_id].purchases
        allocations = allocate_credit(credit, purchases, self.time_zone, dismissed_amount)
        changed_purchases = self._set_allocations(credit, allocations)
        if dismissed_amount:
            credit.history_only = credit.history_only or not allocations
        elif not credit.unallocated_amount:
            credit.unmatched = None
        elif not credit.unmatched:
            credit.unmatched = UnmatchedReason.CREDIT_WITHOUT_PURCHASE
            # New records have no arrival id, and `records` has them in arrival order.
            self.unmatched_credits[customer_id] = sorted(
                (
                    record
                    for record in self.records.values()
                    if record.customer_id == customer_id and record.unmatched == credit.unmatched
                ),
                key=lambda record: record.arrival_id or math.inf,
            )
        return changed_purchases

    def _allocate(self, refund: TransactionRecord, allocations: dict[str, Decimal], cause: CorrectionCause) -> None:
        """Replace the allocations of `refund`, and replay the purchases whose net amounts that changes."""
        self._record_corrections(refund, self._set_allocations(refund, allocations).values(), cause)

    def _set_allocations(
        self, refund: TransactionRecord, allocations: dict[str, Decimal]
    ) -> dict[str, TransactionRecord]:
        """Replace the allocations of `refund`, and return the purchases whose net amounts that changes, by id."""
        previous = refund.allocations or {}
        changed_purchases = {}
        for purchase_id in previous | allocations:
            if change := allocations.get(purchase_id, ZERO) - previous.get(purchase_id, ZERO):
                purchase = changed_purchases[purchase_id] = self.records[purchase_id]
                purchase.refunded += change
                if not refund.refund_of:
                    self.allocated_credit_ids[purchase_id].add(refund.transaction_id)
        if changed_purchases:
            refund.allocations = allocations or None
            self.changed_records |= changed_purchases
            self.changed_records[refund.transaction_id] = refund
        return changed_purchases

    def _record_corrections(
        self, refund: TransactionRecord, changed_purchases: Collection[TransactionRecord], cause: CorrectionCause
    ) -> None:
        """Replay `changed_purchases`, and add the corrections to the stored response of `refund`."""
        if not changed_purchases:
            return
        lines = self._replay(changed_purchases, refund, cause)
        outcomes = (self.records[purchase_id].outcome for purchase_id in refund.allocations or ())
        refund.result = StoredResult(
            [*refund.result.rewards, *((line.offer_id, line.amount) for line in lines if line.cause)],
            sum((outcome.total_reward for outcome in outcomes if outcome), ZERO),
        )

    def _replay(
        self, purchases: Collection[TransactionRecord], trigger: TransactionRecord, cause: CorrectionCause
    ) -> list[LedgerLine]:
        """Fold those of `purchases` that earn rewards, customer by customer, and return the new ledger lines."""
        line_count = len(self.ledger)
        purchases_by_customer = defaultdict(list)
        for purchase in purchases:
            if purchase.status == "APPLIED":
                purchases_by_customer[purchase.customer_id].append(purchase)
        for applied_purchases in purchases_by_customer.values():
            for record, lines in self.accounts.replay_purchases(applied_purchases, trigger, cause):
                self.changed_records[record.transaction_id] = record
                self.ledger += lines
        return self.ledger[line_count:]
