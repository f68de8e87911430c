"""Offer eligibility in Python, for lookups from either store, direct keys, purchases, explanations and backtests.

sql/customer_offers_view.sql is the same definition in SQL, and a property test keeps the two equal. Timestamps are
microseconds since the Unix epoch, and an open end is MAX_TIMESTAMP_US, so a condition is an integer comparison.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

EVERYONE_AUDIENCE_ID = 0
ASSIGNED_AUDIENCE_ID = -1
MAX_TIMESTAMP_US = 2**62

# A stable code, and the amount, timestamp or id that its message names.
type DeclineReason = tuple[str, Any]


class OptionalConditions(msgspec.Struct, array_like=True, kw_only=True, gc=False):
    """The conditions that most offers lack. Keyword-only fields come last in the JSON array, which can omit them."""

    is_paused: bool = False


class OfferConditions(OptionalConditions):
    offer_id: int
    start_us: int
    end_us: int
    audience_id: int
    max_uses: int


class CachedOffer(OfferConditions):
    """An offer in its merchant's cache entry, with its rendered JSON. The entry omits exhausted offers."""

    rendered: msgspec.Raw


class AssignmentState(msgspec.Struct, array_like=True, gc=False):
    """An assignment in its customer's cache entry, or in the snapshot that a purchase stores."""

    start_us: int = -MAX_TIMESTAMP_US
    end_us: int = MAX_TIMESTAMP_US
    granted: bool = False
    uses: int = 0
    """Only in a cache entry. A purchase reads the counter of `slot`."""
    slot: int = 0
    assignment_id: int | None = None


class CustomerEntry(msgspec.Struct, array_like=True, gc=False):
    """A customer's audience ids, and their assignments by offer id."""

    audience_ids: frozenset[int]
    assignments: dict[int, list[AssignmentState]]


IMPLICIT_ASSIGNMENTS = (AssignmentState(),)
decode_merchant_entry = msgspec.json.Decoder(list[CachedOffer]).decode
decode_customer_entry = msgspec.json.Decoder(CustomerEntry).decode


def get_candidate_assignments(offer: OfferConditions, customer: CustomerEntry) -> Sequence[AssignmentState]:
    """Return the assignments through which `customer` could redeem `offer`, ignoring dates and usage.

    Assignments with `granted=True` override the offer's audience.
    """
    assignments = customer.assignments.get(offer.offer_id)
    if assignments and (granted := [assignment for assignment in assignments if assignment.granted]):
        return granted
    if offer.audience_id == EVERYONE_AUDIENCE_ID or offer.audience_id in customer.audience_ids:
        return assignments or IMPLICIT_ASSIGNMENTS
    return ()


def get_unmet_conditions(
    offer: OfferConditions, assignment: AssignmentState | None, use_count: int, timestamp_us: int
) -> list[DeclineReason]:
    """Return every reason why `offer` cannot be redeemed through `assignment`. It is available if there is none.

    `assignment` is None for a customer who has no candidate assignment.
    """
    reasons: list[DeclineReason] = []
    if offer.is_paused:
        reasons.append(("paused", None))
    if timestamp_us < offer.start_us:
        reasons.append(("not_started", offer.start_us))
    if timestamp_us >= offer.end_us:
        reasons.append(("ended", offer.end_us))
    if assignment is None:
        reasons.append(("not_assigned" if offer.audience_id == ASSIGNED_AUDIENCE_ID else "not_in_audience", None))
        return reasons
    if timestamp_us < assignment.start_us:
        reasons.append(("assignment_not_started", assignment.start_us))
    if timestamp_us >= assignment.end_us:
        reasons.append(("assignment_ended", assignment.end_us))
    if use_count >= offer.max_uses:
        reasons.append(("used_up", None))
    return reasons


def render_available_offers(offers: Iterable[CachedOffer], customer: CustomerEntry, timestamp_us: int) -> bytes:
    """Return the lookup response body: a JSON array of the offers redeemable at `timestamp_us`."""
    available = []
    for offer in offers:
        for assignment in get_candidate_assignments(offer, customer):
            if not get_unmet_conditions(offer, assignment, assignment.uses, timestamp_us):
                available.append(offer.rendered)
                break
    return b"[%b]" % b",".join(available)


def get_next_transition_us(offers: Iterable[CachedOffer], customer: CustomerEntry, timestamp_us: int) -> int:
    """Return the first timestamp after `timestamp_us` at which an offer or assignment starts or ends."""
    boundaries = (
        boundary
        for offer in offers
        for assignment in get_candidate_assignments(offer, customer)
        for boundary in (offer.start_us, offer.end_us, assignment.start_us, assignment.end_us)
    )
    return min((boundary for boundary in boundaries if boundary > timestamp_us), default=MAX_TIMESTAMP_US)
