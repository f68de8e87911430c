"""Explains a purchase, hypothetical or stored: the reward or the decline reasons of each offer at a merchant."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

import msgspec

from apps.base import sql
from apps.base.datetimes import to_timestamp_us
from apps.base.exceptions import NotFoundError
from apps.base.money import ZERO
from apps.offers.eligibility import IMPLICIT_ASSIGNMENTS, CustomerEntry, DeclineReason, get_unmet_conditions
from apps.offers.models import Offer
from apps.rewards.batch_reader import PLANNER_SETTINGS_SQL, load_batch
from apps.rewards.calculation import UNLIMITED, Purchase, PurchaseEvaluation, fold_purchases
from apps.rewards.reasons import Reason, build_reason
from apps.rewards.revisions import OfferState
from apps.rewards.schemas import PartyIdentifiers, TransactionInput

# An offer that is declined only with these codes is still available to the customer.
PURCHASE_DEPENDENT_CODES = {"below_minimum", "better_offer", "zero_reward", "purchase_exhausted", "budget_exceeded"}


class ExplainedOffer(msgspec.Struct, rename="camel"):
    offer_id: int
    title: str
    available: bool
    reward: Decimal | None
    reasons: list[Reason]


class Explanation(msgspec.Struct, rename="camel"):
    """`available` tells whether a lookup lists the offer. Without an amount, only that is explained."""

    offers: list[ExplainedOffer]
    total_reward: Decimal | None


class OfferExplanation(msgspec.Struct):
    """What one revision of an offer pays for a purchase."""

    offer: OfferState
    reward: Decimal | None
    reasons: list[DeclineReason]


class PurchaseExplanation(msgspec.Struct):
    audience_ids: frozenset[int]
    """Those of the merchant's audiences that the customer was in when the purchase arrived."""
    offers: list[OfferExplanation]


def explain_offers(
    customer_id: int, merchant_id: int, amount: Decimal | None, occurred_at: datetime | None
) -> Explanation:
    """Explain a purchase that would arrive now. Without `amount`, explain only which offers are available."""
    identifiers = PartyIdentifiers(customer_id=customer_id, merchant_id=merchant_id)
    with sql.snapshot_transaction():
        sql.execute(PLANNER_SETTINGS_SQL)
        batch = load_batch([TransactionInput("", identifiers, ZERO, occurred_at)], reads_all_budgets=True)
        accounts = batch.accounts
        if customer_id not in accounts.customers:
            raise NotFoundError(f"There is no customer {customer_id}.")
        if merchant_id not in accounts.merchants:
            raise NotFoundError(f"There is no merchant {merchant_id}.")
        timestamp_us = to_timestamp_us(occurred_at or batch.now)
        offers = accounts.merchants[merchant_id].select_published(timestamp_us, accounts.max_revision_id)
        titles = {id_: str(offer) for id_, offer in Offer.objects.in_bulk([each.offer_id for each in offers]).items()}
    account = accounts.customers[customer_id]
    customer = CustomerEntry(account.audience_ids, account.granted_assignments)
    purchase = Purchase("", amount or ZERO, timestamp_us, offers, customer, max_explained_offers=None)
    exhausted_ids = {
        each.offer_id for each in offers if accounts.remaining_budgets.get(each.offer_id, UNLIMITED) < each.min_reward
    }
    evaluation = next(fold_purchases([purchase], account.progress, accounts.remaining_budgets))
    explained_offers = []
    for explained in _explain_each_offer(offers, evaluation):
        offer_id = explained.offer.offer_id
        availability_reasons = [
            (code, detail)
            for code, detail in explained.reasons
            if code not in PURCHASE_DEPENDENT_CODES or (code == "budget_exceeded" and offer_id in exhausted_ids)
        ]
        reasons = availability_reasons if amount is None else explained.reasons
        explained_offers.append(
            ExplainedOffer(
                offer_id,
                titles[offer_id],
                available=not availability_reasons,
                reward=None if amount is None else explained.reward,
                reasons=[build_reason(reason, batch.time_zone) for reason in reasons],
            )
        )
    return Explanation(explained_offers, None if amount is None else evaluation.outcome.total_reward)


def explain_purchase(transaction_id: str) -> PurchaseExplanation | None:
    """Explain what a stored purchase earns after its refunds, or return None if it is not an applied purchase."""
    with sql.snapshot_transaction():
        sql.execute(PLANNER_SETTINGS_SQL)
        batch = load_batch(stored_ids=[transaction_id])
    record = batch.records.get(transaction_id)
    if not (record and record.snapshot and record.outcome and record.customer_id and record.merchant_id):
        return None
    accounts = batch.accounts
    purchase, *later_purchases = map(accounts.build_purchase, accounts.select_affected([record]))
    purchase.max_explained_offers = None
    progress = accounts.customers[record.customer_id].progress
    # The outcome has the budgets that limited the purchase, so the current ones are left out.
    evaluation = next(fold_purchases([purchase, *later_purchases], progress, {}))
    explained_offers = _explain_each_offer(purchase.offers, evaluation)
    for explained in explained_offers if record.outcome.is_migrated else ():
        amounts = [reward.amount for reward in record.outcome.rewards if reward.offer_id == explained.offer.offer_id]
        explained.reward = sum(amounts, ZERO) or None
        explained.reasons = [] if amounts else list(dict(record.result.declined).get(explained.offer.offer_id, ()))
    met_offer_ids = {offer.offer_id for offer in purchase.offers}
    merchant = accounts.merchants[record.merchant_id]
    for offer in merchant.select_published(purchase.timestamp_us, record.snapshot.max_revision_id):
        if offer.offer_id not in met_offer_ids:
            # The purchase keeps no assignments of these offers, so only their own conditions are known.
            is_excluded = record.outcome.is_migrated and offer.start_us <= purchase.timestamp_us < offer.end_us
            assignment = None if is_excluded else IMPLICIT_ASSIGNMENTS[0]
            reasons = get_unmet_conditions(offer, assignment, 0, purchase.timestamp_us)
            explained_offers.append(OfferExplanation(offer, None, reasons))
    return PurchaseExplanation(record.snapshot.audience_ids, explained_offers)


def _explain_each_offer(offers: Sequence[OfferState], evaluation: PurchaseEvaluation) -> list[OfferExplanation]:
    rewards: dict[int, Decimal] = {}
    for reward in evaluation.outcome.rewards:
        rewards[reward.offer_id] = rewards.get(reward.offer_id, ZERO) + reward.amount
    return [
        OfferExplanation(offer, rewards.get(offer.offer_id), evaluation.declined.get(offer.offer_id, []))
        for offer in offers
    ]
