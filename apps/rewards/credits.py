"""Allocates a credit that names no purchase to the purchases that it most likely refunds. It does no I/O."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta, tzinfo
from decimal import Decimal

from apps.base.money import ZERO
from apps.rewards.schemas import TransactionRecord

CREDIT_WINDOW = timedelta(days=180)


def get_credit_window(occurred_at: datetime, time_zone: tzinfo) -> tuple[datetime, datetime]:
    """Return the start and the exclusive end of the period whose purchases a credit can refund.

    It ends with the credit's day, because feeds often send a credit with a date and no time.
    """
    next_day = occurred_at.astimezone(time_zone).date() + timedelta(days=1)
    end = datetime.combine(next_day, time(), time_zone)
    return end - CREDIT_WINDOW, end


def is_in_credit_window(purchased_at: datetime, credited_at: datetime, time_zone: tzinfo) -> bool:
    start, end = get_credit_window(credited_at, time_zone)
    return start <= purchased_at < end


def allocate_credit(
    credit: TransactionRecord,
    purchases: Iterable[TransactionRecord],
    time_zone: tzinfo,
    excluded_amount: Decimal = ZERO,
) -> dict[str, Decimal]:
    """Return the credit's allocations by purchase id, extended by as much of its unallocated amount as fits.

    That goes to the newest purchase with exactly that amount left, or else to the newest purchases in turn.
    `purchases` are the customer's, in arrival order. `excluded_amount` of the credit stays unallocated.
    """
    start, end = get_credit_window(credit.occurred_at, time_zone)
    candidates = [
        purchase
        for purchase in purchases
        if purchase.merchant_id == credit.merchant_id
        and start <= purchase.occurred_at < end
        and purchase.net_amount
        and (purchase.history_only or not credit.history_only)
    ]
    candidates.sort(key=lambda purchase: purchase.occurred_at)
    candidates.reverse()
    unallocated_amount = credit.unallocated_amount - excluded_amount
    exact_matches = [purchase for purchase in candidates if purchase.net_amount == unallocated_amount]
    allocations = dict(credit.allocations or {})
    for purchase in exact_matches or candidates:
        if not unallocated_amount:
            break
        amount = min(unallocated_amount, purchase.net_amount)
        allocations[purchase.transaction_id] = allocations.get(purchase.transaction_id, ZERO) + amount
        unallocated_amount -= amount
    return allocations
