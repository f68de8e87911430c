"""Identifies the customer and the merchant of a transaction, among those that a batch has read. It does no I/O."""

from dataclasses import dataclass, field
from datetime import datetime

import msgspec

from apps.rewards.choices import UnmatchedReason
from apps.rewards.schemas import PartyIdentifiers, PartyKey, TransactionRecord

AMBIGUOUS_ID = -1


class StoredParty(msgspec.Struct, gc=False):
    is_id_supplied: bool
    created_at: datetime | None = None


@dataclass
class PartyIndex:
    """The customers, or the merchants, that a batch refers to."""

    ids_by_key: dict[PartyKey | None, int] = field(default_factory=dict)
    """By external id and by name."""
    stored: dict[int, StoredParty] = field(default_factory=dict)

    def is_contradictory(self, party_id: int | None, external_id: str) -> bool:
        return bool(party_id and self.ids_by_key.get(("external", external_id), party_id) != party_id)


@dataclass
class Parties:
    customers: PartyIndex = field(default_factory=PartyIndex)
    merchants: PartyIndex = field(default_factory=PartyIndex)

    def get_candidate_ids(self, identifiers: PartyIdentifiers) -> tuple[int | None, int | None]:
        """Return the customer id and the merchant id that a sender means, whether or not rows have them."""
        return (
            identifiers.customer_id or self.customers.ids_by_key.get(identifiers.customer_key),
            identifiers.merchant_id or self.merchants.ids_by_key.get(identifiers.merchant_key),
        )

    def find_ids(self, identifiers: PartyIdentifiers) -> tuple[int | None, int | None]:
        """Return the customer id and the merchant id of a new transaction, or None for one that is unknown."""
        customer_id, merchant_id = self.get_candidate_ids(identifiers)
        return (
            customer_id if customer_id in self.customers.stored else None,
            merchant_id if merchant_id in self.merchants.stored else None,
        )

    def find_stored_ids(self, record: TransactionRecord) -> tuple[int | None, int | None]:
        """Return the customer id and the merchant id of a stored transaction, identifying any that it lacks.

        An id that this installation allocated after the transaction arrived cannot be the one that the sender meant.
        """
        customer_id, merchant_id = self.find_ids(record.identifiers)
        if customer_id and record.identifiers.customer_id and not self.customers.stored[customer_id].is_id_supplied:
            customer_id = None
        if merchant_id and record.identifiers.merchant_id and not self.merchants.stored[merchant_id].is_id_supplied:
            merchant_id = None
        return record.customer_id or customer_id, record.merchant_id or merchant_id

    def get_unmatched_reason(self, purchase: TransactionRecord) -> UnmatchedReason | None:
        if purchase.customer_id is None:
            return UnmatchedReason.UNKNOWN_CUSTOMER
        if purchase.merchant_id is not None:
            return None
        is_ambiguous = self.merchants.ids_by_key.get(purchase.identifiers.merchant_key) == AMBIGUOUS_ID
        return UnmatchedReason.AMBIGUOUS_MERCHANT if is_ambiguous else UnmatchedReason.UNKNOWN_MERCHANT
