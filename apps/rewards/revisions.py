"""Selects the offer revisions that a purchase is evaluated against. It does no I/O."""

import itertools
import operator
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

import msgspec

from apps.base.money import ZERO, calculate_percentage
from apps.offers.eligibility import MAX_TIMESTAMP_US, CustomerEntry, DeclineReason, OfferConditions

CUMULATIVE = "CUMULATIVE"


class RewardTerms(msgspec.Struct, frozen=True, rename="camel", gc=False):
    """The arithmetic of a reward. Each ledger line stores a copy."""

    reward_type: str
    reward_value: Decimal
    min_spend: Decimal
    max_cap: Decimal | None
    spend_mode: str

    @property
    def is_cumulative(self) -> bool:
        return self.spend_mode == CUMULATIVE

    def calculate_reward(self, spend: Decimal) -> Decimal:
        if spend < self.min_spend:
            return ZERO
        reward = self.reward_value if self.reward_type == "FLAT" else calculate_percentage(spend, self.reward_value)
        return min(reward, spend, self.max_cap or reward)

    def explain_zero_reward(self, spend: Decimal) -> DeclineReason:
        return ("below_minimum", self.min_spend - spend) if spend < self.min_spend else ("zero_reward", None)


class OfferState(OfferConditions, array_like=False):
    """One revision of an offer. Instances are shared between batches, and are not modified once they are linked."""

    revision_id: int
    merchant_id: int
    published_us: int
    terms: RewardTerms
    stackable: bool
    min_reward: Decimal
    current_budget: Decimal | None
    """The budget of the offer as it is now, which is the same in each of its revisions."""
    number: int = 1
    created_us: int = 0
    next_revision_id: int = MAX_TIMESTAMP_US
    next_published_us: int = MAX_TIMESTAMP_US


class ArrivalSnapshot(CustomerEntry, omit_defaults=True):
    """What applied when a purchase arrived, so that every replay of it uses the same offers. It is stored as JSON."""

    max_revision_id: int
    """Revision ids are in commit order, so this one identifies all that existed."""
    is_customer_known: bool = True
    """If not, the customer's audiences and assignments are read when the purchase is matched."""
    revision_ids: list[int] | None = None
    """The revisions that applied to a purchase, if they do not follow from its time. A migration sets them."""


class MerchantOffers:
    """Every revision that has been at one merchant, ordered by offer id."""

    __slots__ = ("audience_ids", "budgeted_revisions", "related_merchant_ids", "revisions")

    def __init__(self, revisions: Sequence[OfferState], related_merchant_ids: set[int]) -> None:
        self.revisions = revisions
        self.related_merchant_ids = related_merchant_ids
        """The merchants that one of the offers has moved from or to. Purchases there share its uses and progress."""
        self.audience_ids = frozenset(revision.audience_id for revision in revisions)
        self.budgeted_revisions = [revision for revision in revisions if revision.current_budget is not None]

    def select_published(self, timestamp_us: int, max_revision_id: int) -> list[OfferState]:
        """Return the revision of each offer that was published at `timestamp_us`, among those up to the id.

        For a time before an offer was created, return its latest revision: nobody was promised other terms.
        """
        return [
            revision
            for revision in self.revisions
            if revision.revision_id <= max_revision_id
            and (
                not revision.created_us <= timestamp_us < revision.published_us
                if revision.next_revision_id > max_revision_id
                else revision.published_us <= timestamp_us < revision.next_published_us
            )
        ]

    def select_for_purchase(self, timestamp_us: int, snapshot: ArrivalSnapshot) -> list[OfferState]:
        """Return the revisions that apply to a purchase: those whose windows contain its time."""
        if snapshot.revision_ids is not None:
            revision_ids = set(snapshot.revision_ids)
            return [revision for revision in self.revisions if revision.revision_id in revision_ids]
        revisions = self.select_published(timestamp_us, snapshot.max_revision_id)
        return [revision for revision in revisions if revision.start_us <= timestamp_us < revision.end_us]


def group_by_merchant(revisions: Iterable[OfferState], merchant_ids: Iterable[int]) -> dict[int, MerchantOffers]:
    """Link each revision to its successor, and return the offers of each of `merchant_ids`.

    `revisions` are ordered by offer id and revision id, and include those at other merchants.
    """
    revisions_by_merchant: dict[int, list[OfferState]] = {merchant_id: [] for merchant_id in merchant_ids}
    related_ids: dict[int, set[int]] = {merchant_id: set() for merchant_id in revisions_by_merchant}
    for _, group in itertools.groupby(revisions, operator.attrgetter("offer_id")):
        history = list(group)
        for revision, successor in itertools.pairwise(history):
            revision.next_revision_id = successor.revision_id
            revision.next_published_us = successor.published_us
            successor.number = revision.number + 1
        offer_merchant_ids = {revision.merchant_id for revision in history}
        for revision in history:
            revision.created_us = history[0].published_us
            if revision.merchant_id in revisions_by_merchant:
                revisions_by_merchant[revision.merchant_id].append(revision)
                related_ids[revision.merchant_id] |= offer_merchant_ids - {revision.merchant_id}
    return {id_: MerchantOffers(revisions, related_ids[id_]) for id_, revisions in revisions_by_merchant.items()}


def get_related_merchant_ids(merchant_ids: Iterable[int], merchants: Mapping[int, MerchantOffers]) -> set[int]:
    """Return `merchant_ids` and every merchant that shares an offer with them, directly or through `merchants`."""
    related_ids = set(merchant_ids)
    pending_ids = list(related_ids)
    while pending_ids:
        if offers := merchants.get(pending_ids.pop()):
            pending_ids += offers.related_merchant_ids - related_ids
            related_ids |= offers.related_merchant_ids
    return related_ids
