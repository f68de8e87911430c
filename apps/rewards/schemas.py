"""A transaction as it is submitted, as it is stored, and as the API returns it."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Literal, NamedTuple

import msgspec

from apps.base.money import ZERO
from apps.offers.eligibility import DeclineReason
from apps.rewards.choices import CorrectionCause, UnmatchedReason
from apps.rewards.progress import PurchaseOutcome
from apps.rewards.reasons import Reason, build_reason
from apps.rewards.revisions import ArrivalSnapshot, RewardTerms

type TransactionStatus = Literal["APPLIED", "UNMATCHED", "HISTORY"]
type PartyKey = tuple[Literal["id", "external", "name"], int | str]


class PartyIdentifiers(msgspec.Struct, frozen=True, omit_defaults=True, rename="camel", gc=False):
    """How the sender identifies the customer and the merchant. For each, the first field that is set counts."""

    customer_id: int | None = None
    customer_external_id: str | None = None
    merchant_id: int | None = None
    merchant_external_id: str | None = None
    business_name: str | None = None

    @property
    def customer_key(self) -> PartyKey | None:
        if self.customer_id:
            return "id", self.customer_id
        return ("external", self.customer_external_id) if self.customer_external_id else None

    @property
    def merchant_key(self) -> PartyKey | None:
        if self.merchant_id:
            return "id", self.merchant_id
        if self.merchant_external_id:
            return "external", self.merchant_external_id
        return ("name", self.business_name) if self.business_name else None


class TransactionInput(msgspec.Struct, frozen=True, gc=False):
    transaction_id: str
    identifiers: PartyIdentifiers
    amount: Decimal
    """With `refund_of`, the sign is ignored. Without it, a negative amount is a credit."""
    occurred_at: datetime | None = None
    refund_of: str | None = None
    history_only: bool = False
    requires_purchase: bool = False
    """Whether a refund of a purchase that has not arrived is rejected. Otherwise it waits as unmatched."""


class StoredResult(msgspec.Struct, array_like=True, gc=False):
    """The response to a transaction, in the form that is stored for its retries."""

    rewards: list[tuple[int, Decimal]] = []
    total_reward: Decimal = ZERO
    declined: Sequence[tuple[int, Sequence[DeclineReason]]] = ()


class UnlinkedFields(msgspec.Struct, rename="camel", gc=False):
    """The fields of a refund or a credit that a link overwrites with those of the purchase."""

    customer_id: int | None
    merchant_id: int | None
    history_only: bool


class TransactionRecord(msgspec.Struct, gc=False):
    """A row of `transactions`: a purchase or, with a negative amount, a refund or a credit."""

    transaction_id: str
    identifiers: PartyIdentifiers
    customer_id: int | None
    merchant_id: int | None
    amount: Decimal
    occurred_at: datetime
    history_only: bool
    refund_of: str | None = None
    unmatched: UnmatchedReason | None = None
    refunded: Decimal = ZERO
    result: StoredResult = msgspec.field(default_factory=StoredResult)
    snapshot: ArrivalSnapshot | None = None
    outcome: PurchaseOutcome | None = None
    allocations: dict[str, Decimal] | None = None
    relinked_from: str | None = None
    unlinked_fields: UnlinkedFields | None = None
    history_only_before_dismissal: bool | None = None
    arrival_id: int = 0
    """The row's primary key, which orders a customer's purchases. It is 0 until the row is stored."""
    created_at: datetime | None = None

    @property
    def status(self) -> TransactionStatus:
        return "UNMATCHED" if self.unmatched else "HISTORY" if self.history_only else "APPLIED"

    @property
    def submitted_history_only(self) -> bool:
        """`history_only`, disregarding a dismissal, which also sets it."""
        return self.history_only if self.history_only_before_dismissal is None else self.history_only_before_dismissal

    @property
    def is_purchase(self) -> bool:
        return self.amount >= 0

    @property
    def net_amount(self) -> Decimal:
        """What is left of a purchase after its refunds."""
        return self.amount - self.refunded

    @property
    def unallocated_amount(self) -> Decimal:
        """The part of a refund or a credit that no purchase has taken."""
        return -self.amount - sum((self.allocations or {}).values(), ZERO)

    def get_allocation(self, purchase_id: str) -> Decimal:
        return (self.allocations or {}).get(purchase_id, ZERO)


class TransactionResult(NamedTuple):
    record: TransactionRecord
    is_repeat: bool


class LedgerLine(msgspec.Struct, gc=False):
    transaction_id: str
    """The transaction that caused the line."""
    purchase: TransactionRecord
    offer_id: int
    assignment_id: int | None
    amount: Decimal
    qualifying_spend: Decimal
    terms: RewardTerms
    purchase_ids: list[str]
    occurred_at: datetime
    cause: CorrectionCause | None
    """None for a purchase's own reward."""


class RewardLine(msgspec.Struct, rename="camel", gc=False):
    offer_id: int
    amount: Decimal


class RefusedOffer(msgspec.Struct, rename="camel", gc=False):
    offer_id: int
    reasons: list[Reason]


class TransactionResponse(msgspec.Struct, rename="camel"):
    """For a refund, `rewards` are the corrections, and `totalReward` is what the purchase has earned after them."""

    transaction_id: str
    status: TransactionStatus
    unmatched: UnmatchedReason | None
    rewards: list[RewardLine]
    total_reward: Decimal
    refused: list[RefusedOffer]


def build_transaction_response(record: TransactionRecord, time_zone: tzinfo) -> TransactionResponse:
    result = record.result
    rewards = [RewardLine(offer_id, amount) for offer_id, amount in result.rewards]
    refused = [
        RefusedOffer(offer_id, [build_reason(reason, time_zone) for reason in reasons])
        for offer_id, reasons in result.declined
    ]
    return TransactionResponse(
        record.transaction_id, record.status, record.unmatched, rewards, result.total_reward, refused
    )
