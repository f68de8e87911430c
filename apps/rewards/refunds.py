"""Relinks, dismisses and restores refunds. Each function is one transaction under the exclusive payment lock."""

import msgspec
from django.utils import timezone

from apps.base.exceptions import ConflictError, NotFoundError
from apps.history.actors import get_actor
from apps.offers.models import Customer, Merchant
from apps.rewards.batch_reader import load_batch
from apps.rewards.batch_writer import save_batch
from apps.rewards.choices import UnmatchedReason
from apps.rewards.locking import payment_transaction
from apps.rewards.models import Dismissal, Transaction
from apps.rewards.schemas import TransactionRecord, UnlinkedFields


def relink_refund(refund_id: str, purchase_id: str | None) -> TransactionRecord:
    """Allocate a credit or an unmatched refund to `purchase_id`. With None, allocate it as a credit.

    A dismissed one is restored first. Repeating a call changes nothing.
    """
    with payment_transaction(exclusive=True):
        stored = _get_refund(refund_id)
        _restore_if_dismissed(stored)
        if stored.refund_of != purchase_id:
            _restore_unlinked_fields(stored)
        batch = load_batch(stored_ids=[refund_id, *filter(None, [purchase_id])])
        refund = batch.records[refund_id]
        if purchase_id and refund.refund_of == purchase_id and refund.allocations:
            return refund
        if refund.refund_of and refund.relinked_from is None and refund.allocations:
            raise ConflictError(f'"{refund_id}" was sent as a refund of "{refund.refund_of}", and cannot be relinked.')
        if not (purchase_id or refund.refund_of):
            batch.match(refund)
        else:
            refund.customer_id, refund.merchant_id = batch.parties.find_stored_ids(refund)
            if not purchase_id:
                _validate_credit(refund)
            elif error := batch.check_refund(refund, purchase_id):
                raise error
            batch.relink(refund, purchase_id)
        save_batch(batch)
    return refund


def dismiss_refund(refund_id: str) -> None:
    """Exclude the unallocated amount of `refund_id` from matching. Idempotent.

    It stops being unmatched, so no batch tries it again. Unless part of it was applied, it becomes history.
    """
    with payment_transaction(exclusive=True):
        refund = _get_refund(refund_id)
        if refund.is_dismissed:
            return
        if not (refund.unmatched and refund.unallocated_amount):
            raise ConflictError(f'All of "{refund_id}" is allocated to purchases, so it cannot be dismissed.')
        previous = refund.get_dismissal()
        history_only = previous.history_only if previous else refund.history_only
        dismissal = Dismissal(timezone.now(), get_actor(), UnmatchedReason(refund.unmatched), history_only)
        refund.dismissal = msgspec.to_builtins(dismissal)
        refund.unmatched = None
        refund.history_only = history_only or not refund.allocations
        refund.save(update_fields=["dismissal", "unmatched", "history_only"])


def restore_refund(refund_id: str) -> None:
    """Undo the dismissal of a refund or a credit, and apply it if it can be matched now."""
    with payment_transaction(exclusive=True):
        _restore_if_dismissed(_get_refund(refund_id))
        batch = load_batch(stored_ids=[refund_id])
        batch.match(batch.records[refund_id])
        save_batch(batch)


def _get_refund(refund_id: str) -> Transaction:
    refund = Transaction.objects.filter(transaction_id=refund_id).first()
    if refund is None or refund.is_purchase:
        raise NotFoundError(f'There is no credit or refund "{refund_id}".')
    return refund


def _restore_if_dismissed(refund: Transaction) -> None:
    # A resend with refundOf relinks a dismissed credit, and leaves its dismissal behind.
    if (dismissal := refund.get_dismissal()) and refund.unallocated_amount:
        refund.unmatched = refund.unmatched or dismissal.unmatched
        refund.history_only = dismissal.history_only
        refund.dismissal = None
        refund.save(update_fields=["dismissal", "unmatched", "history_only"])


def _restore_unlinked_fields(refund: Transaction) -> None:
    """Undo the changes that the current link of `refund` made to its customer, merchant and `history_only`."""
    if not (refund.unlinked_fields and refund.refund_of and refund.allocations):
        return
    fields = msgspec.convert(refund.unlinked_fields, UnlinkedFields)
    refund.history_only = fields.history_only
    # Without `names`, the columns are the submitted ids. With it, the previous parties may have been deleted.
    if refund.names is not None:
        refund.customer = Customer.objects.filter(pk=fields.customer_id or 0).first()
        refund.merchant = Merchant.objects.filter(pk=fields.merchant_id or 0).first()
    refund.save(update_fields=["customer", "merchant", "history_only"])


def _validate_credit(refund: TransactionRecord) -> None:
    identifiers = refund.identifiers
    if not ((refund.customer_id or identifiers.customer_key) and (refund.merchant_id or identifiers.merchant_key)):
        raise ConflictError(
            f'"{refund.transaction_id}" was sent without a customer or a merchant, so it cannot be applied as a credit.'
        )
