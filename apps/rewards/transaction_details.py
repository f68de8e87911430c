"""Reads what a transaction's page shows: the offers it was evaluated against, and its refunds or purchases."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

import msgspec
from django.db.models import Q
from django.utils import timezone

from apps.base.datetimes import from_timestamp_us
from apps.base.money import ZERO
from apps.offers.models import Audience, Offer
from apps.rewards.explanations import PURCHASE_DEPENDENT_CODES, OfferExplanation, explain_purchase
from apps.rewards.models import Transaction
from apps.rewards.reasons import Reason, build_reason
from apps.rewards.revisions import RewardTerms

MAX_LISTED_OFFERS = 50
MAX_LISTED_ALLOCATIONS = 200


class OfferResult(NamedTuple):
    """What one revision of an offer pays for a purchase."""

    offer_id: int
    offer: Offer | None
    """None if it has been deleted."""
    revision_number: int
    published_at: datetime
    terms: str
    stackable: bool
    audience: Audience | None
    reward: Decimal | None
    reasons: list[Reason]


class PurchaseDetails(NamedTuple):
    offers: list[OfferResult]
    """At most MAX_LISTED_OFFERS of `offer_count`: those that paid, then those that were available, then the rest."""
    offer_count: int
    audiences: list[Audience]
    """Those of the merchant's audiences that the customer was in."""


class Allocation(NamedTuple):
    """The amount that a refund or a credit takes from a purchase. `transaction` is the other one of the two."""

    transaction: Transaction
    amount: Decimal


def format_reward_terms(terms: RewardTerms) -> str:
    return Offer(**msgspec.structs.asdict(terms)).format_terms()


def get_purchase_details(purchase: Transaction) -> PurchaseDetails | None:
    """Return the offers and audiences that `purchase` was evaluated against, or None if it is not applied."""
    explanation = explain_purchase(purchase.transaction_id) if purchase.outcome else None
    if explanation is None:
        return None
    listed = sorted(explanation.offers, key=_get_relevance_rank)[:MAX_LISTED_OFFERS]
    offers = Offer.objects.in_bulk([each.offer.offer_id for each in listed])
    audiences = Audience.objects.in_bulk(explanation.audience_ids.union(each.offer.audience_id for each in listed))
    time_zone = timezone.get_default_timezone()
    results = [
        OfferResult(
            offer_id=each.offer.offer_id,
            offer=offers.get(each.offer.offer_id),
            revision_number=each.offer.number,
            published_at=from_timestamp_us(each.offer.published_us),
            terms=format_reward_terms(each.offer.terms),
            stackable=each.offer.stackable,
            audience=audiences.get(each.offer.audience_id),
            reward=each.reward,
            reasons=[build_reason(reason, time_zone) for reason in each.reasons],
        )
        for each in listed
    ]
    customer_audiences = [audiences[id_] for id_ in sorted(explanation.audience_ids) if id_ in audiences]
    return PurchaseDetails(results, len(explanation.offers), customer_audiences)


def list_allocations(transaction: Transaction) -> list[Allocation]:
    """Return the refunds and credits of a purchase, or the purchases that a refund or a credit went to.

    A refund that names the purchase and could not be applied is included, with an amount of 0.
    """
    transactions = Transaction.objects.order_by("pk")
    if not transaction.is_purchase:
        amounts = transaction.allocations or {}
        purchases = transactions.filter(transaction_id__in=amounts)[:MAX_LISTED_ALLOCATIONS]
        return [Allocation(purchase, amounts[purchase.transaction_id]) for purchase in purchases]
    purchase_id = transaction.transaction_id
    is_related = Q(refund_of=purchase_id)
    if transaction.refunded and not transaction.unmatched:
        is_related |= Q(
            customer=transaction.customer_id, merchant=transaction.merchant_id, allocations__has_key=purchase_id
        )
    refunds = transactions.filter(is_related)[:MAX_LISTED_ALLOCATIONS]
    return [Allocation(refund, (refund.allocations or {}).get(purchase_id, ZERO)) for refund in refunds]


def _get_relevance_rank(explained: OfferExplanation) -> tuple[bool, bool, int]:
    is_unavailable = any(code not in PURCHASE_DEPENDENT_CODES for code, _ in explained.reasons)
    return not explained.reward, is_unavailable, explained.offer.offer_id
