"""The checks that reject a transaction. Each returns the error instead of raising it, and does no I/O."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from apps.base.exceptions import ErrorCode
from apps.rewards.exceptions import (
    TransactionConflictError,
    TransactionRejectedError,
    UnknownPurchaseError,
)
from apps.rewards.parties import Parties
from apps.rewards.schemas import PartyKey, TransactionInput, TransactionRecord

MAX_CLOCK_SKEW = timedelta(minutes=5)


def check_input(submitted: TransactionInput, parties: Parties, now: datetime) -> TransactionRejectedError | None:
    if submitted.occurred_at and submitted.occurred_at > now + MAX_CLOCK_SKEW:
        message = "This is more than five minutes in the future."
        return TransactionRejectedError("occurred_at", message, code=ErrorCode.IN_THE_FUTURE)
    identifiers = submitted.identifiers
    if identifiers.customer_external_id and parties.customers.is_contradictory(
        identifiers.customer_id, identifiers.customer_external_id
    ):
        return TransactionConflictError("customer_external_id", "This is another customer than the customerId.")
    if identifiers.merchant_external_id and parties.merchants.is_contradictory(
        identifiers.merchant_id, identifiers.merchant_external_id
    ):
        return TransactionConflictError("merchant_external_id", "This is another merchant than the merchantId.")
    if submitted.refund_of and not submitted.amount:
        return TransactionRejectedError("amount", "A refund cannot be 0.00.", code=ErrorCode.REFUND_TOO_LARGE)
    if submitted.refund_of == submitted.transaction_id:
        return TransactionConflictError("refund_of", f'"{submitted.refund_of}" cannot be a refund of itself.')
    return None


def check_repeat(
    submitted: TransactionInput, stored: TransactionRecord, parties: Parties
) -> TransactionRejectedError | None:
    """Return an error if `submitted` reuses the id of `stored` for other content. A credit may gain a `refund_of`."""
    customer_id, merchant_id = parties.find_ids(submitted.identifiers)
    customer_key = submitted.identifiers.customer_key
    merchant_key = submitted.identifiers.merchant_key
    is_unlinked_credit = not (stored.is_purchase or stored.refund_of)
    if not is_unlinked_credit and not is_linked_as(stored, submitted.refund_of):
        difference = "refundOf"
    elif stored.amount != (-abs(submitted.amount) if submitted.refund_of else submitted.amount):
        difference = "amount"
    elif submitted.occurred_at not in (None, stored.occurred_at):
        difference = "occurredAt"
    elif customer_key and _are_different(
        customer_key, customer_id, stored.identifiers.customer_key, stored.customer_id
    ):
        difference = "customer"
    elif not submitted.refund_of and _are_different(
        merchant_key, merchant_id, stored.identifiers.merchant_key, stored.merchant_id
    ):
        difference = "merchant"
    else:
        return None
    message = f'"{submitted.transaction_id}" is already a transaction with another {difference}. Use a new id.'
    return TransactionConflictError("transaction_id", message)


def is_linked_as(stored: TransactionRecord, refund_of: str | None) -> bool:
    """Return whether `refund_of` is the purchase that `stored` refunds now, or the one that it was sent with."""
    return refund_of == stored.refund_of or (refund_of or "") == stored.relinked_from


def check_refund(
    refund: TransactionRecord,
    purchase_id: str,
    purchase: TransactionRecord | None,
    credits: Iterable[TransactionRecord],
) -> TransactionRejectedError | None:
    """Return the reason why `refund` cannot be allocated to `purchase` in full, if there is one.

    `credits` are the other unlinked credits that are allocated to `purchase`, which `refund` can displace.
    """
    if purchase is None or not purchase.is_purchase:
        return UnknownPurchaseError("refund_of", f'There is no purchase "{purchase_id}".')
    customer_key = refund.identifiers.customer_key
    if customer_key and _are_different(
        customer_key, refund.customer_id, purchase.identifiers.customer_key, purchase.customer_id
    ):
        return TransactionConflictError("refund_of", f'"{purchase_id}" is a purchase by another customer.')
    if refund.submitted_history_only and purchase.status == "APPLIED":
        message = f'"{purchase_id}" was applied, so its refund cannot be kept as history only.'
        return TransactionConflictError("refund_of", message)
    refundable_amount = purchase.net_amount + sum(each.get_allocation(purchase_id) for each in (refund, *credits))
    if -refund.amount > refundable_amount:
        message = (
            f"{-refund.amount:,.2f} cannot be refunded: "
            f"{refundable_amount:,.2f} of the purchase's {purchase.amount:,.2f} is left to refund."
        )
        return TransactionRejectedError("amount", message, code=ErrorCode.REFUND_TOO_LARGE)
    return None


def _are_different(
    key: PartyKey | None, party_id: int | None, other_key: PartyKey | None, other_id: int | None
) -> bool:
    return key != other_key and (party_id is None or party_id != other_id)
