"""Folds the purchases of a batch's customers, and records the differences as ledger lines. It does no I/O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import msgspec

from apps.base.datetimes import to_timestamp_us
from apps.base.money import ZERO
from apps.offers.eligibility import AssignmentState
from apps.rewards.calculation import Purchase, PurchaseEvaluation, fold_purchases
from apps.rewards.choices import CorrectionCause
from apps.rewards.progress import CustomerProgress, PaidReward, PurchaseOutcome
from apps.rewards.revisions import ArrivalSnapshot, MerchantOffers, RewardTerms, get_related_merchant_ids
from apps.rewards.schemas import LedgerLine, TransactionRecord

# A purchase's decline reasons are stored with it. At a merchant with 5,000 offers they would take 130 kB.
MAX_EXPLAINED_OFFERS = 100


class CustomerAccount(msgspec.Struct, gc=False):
    audience_ids: frozenset[int]
    granted_assignments: dict[int, list[AssignmentState]] = {}
    assignment_ids: dict[int, list[int]] = {}
    """By offer id, those made at first use included."""
    progress: CustomerProgress = msgspec.field(default_factory=CustomerProgress)
    purchases: list[TransactionRecord] = []
    """In arrival order. If it has one at a merchant, it has every later one there and at the related merchants."""


@dataclass
class Accounts:
    max_revision_id: int = 0
    customers: dict[int, CustomerAccount] = field(default_factory=dict)
    merchants: dict[int, MerchantOffers] = field(default_factory=dict)
    remaining_budgets: dict[int, Decimal] = field(default_factory=dict)

    def take_snapshot(self, purchase: TransactionRecord, max_revision_id: int) -> ArrivalSnapshot:
        """Return the customer's audiences and assignments as they are now, as far as `purchase` can need them."""
        if purchase.customer_id is None:
            return ArrivalSnapshot(frozenset(), {}, max_revision_id, is_customer_known=False)
        account = self.customers[purchase.customer_id]
        snapshot = ArrivalSnapshot(account.audience_ids, {}, max_revision_id)
        merchant = self.merchants.get(purchase.merchant_id or 0)
        if merchant and account.audience_ids:
            snapshot.audience_ids &= merchant.audience_ids
        if not account.granted_assignments:
            return snapshot
        timestamp_us = to_timestamp_us(purchase.occurred_at)
        offer_ids: Collection[int] = account.granted_assignments
        if merchant:
            offer_ids = [offer.offer_id for offer in merchant.select_for_purchase(timestamp_us, snapshot)]
        for offer_id in offer_ids:
            if assignments := account.granted_assignments.get(offer_id):
                current = [each for each in assignments if each.start_us <= timestamp_us < each.end_us]
                snapshot.assignments[offer_id] = current or assignments
        return snapshot

    def select_affected(self, changed: Sequence[TransactionRecord]) -> list[TransactionRecord]:
        """Return the `changed` purchases of one customer, and the later ones that can share an offer with them."""
        pending_ids = {purchase.transaction_id for purchase in changed}
        purchases = self.customers[changed[0].customer_id or 0].purchases
        index = len(purchases)
        while pending_ids:
            index -= 1
            pending_ids.discard(purchases[index].transaction_id)
        if len(purchases) - index == len(changed):
            return purchases[index:]
        merchant_ids = get_related_merchant_ids((each.merchant_id or 0 for each in changed), self.merchants)
        return [each for each in purchases[index:] if each.merchant_id in merchant_ids and not each.history_only]

    def _exclude_deleted_offers(self, record: TransactionRecord) -> PurchaseOutcome | None:
        """Return the outcome without what it consumed from offers that were deleted, whose ids can be in use again."""
        if not (record.outcome and record.outcome.consumed and record.snapshot):
            return record.outcome
        offer_ids = {
            revision.offer_id
            for merchant_id in get_related_merchant_ids([record.merchant_id or 0], self.merchants)
            for revision in self.merchants[merchant_id].revisions
            if revision.revision_id <= record.snapshot.max_revision_id
        }
        consumed = [each for each in record.outcome.consumed if each.offer_id in offer_ids]
        return msgspec.structs.replace(record.outcome, consumed=consumed)

    def build_purchase(self, record: TransactionRecord) -> Purchase:
        assert record.snapshot
        timestamp_us = to_timestamp_us(record.occurred_at)
        return Purchase(
            record.transaction_id,
            record.net_amount,
            timestamp_us,
            self.merchants[record.merchant_id or 0].select_for_purchase(timestamp_us, record.snapshot),
            record.snapshot,
            self._exclude_deleted_offers(record),
            max_explained_offers=0 if record.outcome else MAX_EXPLAINED_OFFERS,
        )

    def pay_purchase(self, record: TransactionRecord) -> list[LedgerLine]:
        """Fold a new purchase, which is its customer's latest, and return its ledger lines."""
        purchase = self.build_purchase(record)
        progress = self.customers[record.customer_id or 0].progress
        [evaluation] = fold_purchases([purchase], progress, self.remaining_budgets)
        return _record_first_outcome(record, evaluation)

    def replay_purchases(
        self, changed: Sequence[TransactionRecord], trigger: TransactionRecord, cause: CorrectionCause
    ) -> Iterator[tuple[TransactionRecord, list[LedgerLine]]]:
        """Fold the purchases that `changed` affect, and yield each whose outcome differs, with its new ledger lines.

        A purchase that has no outcome yet gets its rewards. The others get corrections, attributed to `trigger`.
        """
        records = self.select_affected(changed)
        purchases = [self.build_purchase(record) for record in records]
        progress = self.customers[records[0].customer_id or 0].progress
        evaluations = fold_purchases(purchases, progress, self.remaining_budgets)
        for record, purchase, evaluation in zip(records, purchases, evaluations, strict=True):
            if record.outcome is None:
                yield record, _record_first_outcome(record, evaluation)
            elif record.outcome != evaluation.outcome:
                terms = {offer.offer_id: offer.terms for offer in purchase.offers}
                lines = [
                    _build_line(record, outcome, change, terms[change.offer_id], trigger, cause)
                    for outcome, change in _diff_outcomes(record.outcome, evaluation.outcome)
                ]
                record.outcome = evaluation.outcome
                yield record, lines


def _record_first_outcome(record: TransactionRecord, evaluation: PurchaseEvaluation) -> list[LedgerLine]:
    """Set the outcome and the stored response of a purchase, and return the ledger lines of its rewards."""
    outcome = record.outcome = evaluation.outcome
    result = record.result
    result.declined = sorted(evaluation.declined.items())
    lines = []
    for candidate, reward in zip(evaluation.rewards, outcome.rewards, strict=True):
        result.rewards.append((reward.offer_id, reward.amount))
        result.total_reward += reward.amount
        lines.append(_build_line(record, outcome, reward, candidate.offer.terms, record, None))
    return lines


def _diff_outcomes(previous: PurchaseOutcome, current: PurchaseOutcome) -> Iterator[tuple[PurchaseOutcome, PaidReward]]:
    """Yield the change of each reward that differs, with the later of the outcomes that has the reward."""
    previous_amounts = {(reward.offer_id, reward.slot): reward.amount for reward in previous.rewards}
    current_keys = {(reward.offer_id, reward.slot) for reward in current.rewards}
    for reward in previous.rewards:
        if (reward.offer_id, reward.slot) not in current_keys:
            yield previous, msgspec.structs.replace(reward, amount=-reward.amount)
    for reward in current.rewards:
        if amount := reward.amount - previous_amounts.get((reward.offer_id, reward.slot), ZERO):
            yield current, msgspec.structs.replace(reward, amount=amount)


def _build_line(
    record: TransactionRecord,
    outcome: PurchaseOutcome,
    change: PaidReward,
    terms: RewardTerms,
    trigger: TransactionRecord,
    cause: CorrectionCause | None,
) -> LedgerLine:
    contributions = outcome.get_consumed(change.offer_id, change.slot) if terms.is_cumulative else {}
    return LedgerLine(
        trigger.transaction_id,
        record,
        change.offer_id,
        change.assignment_id,
        change.amount,
        sum([each.amount for each in contributions.values()], record.net_amount),
        terms,
        [*contributions, record.transaction_id],
        max(trigger.occurred_at, record.occurred_at),
        cause,
    )
