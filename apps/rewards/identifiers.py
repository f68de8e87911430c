"""The identifier by which a sender named a customer or a merchant, which groups unmatched transactions."""

from typing import Literal

import msgspec
from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse

from apps.offers.models import Customer, Merchant
from apps.rewards.models import Transaction


class IdentifierField(models.TextChoices):
    """The keys of `Transaction.names`. For each party, the first that is present counts."""

    CUSTOMER_ID = "customerId", "Customer id"
    CUSTOMER_EXTERNAL_ID = "customerExternalId", "Customer's external id"
    MERCHANT_ID = "merchantId", "Merchant id"
    MERCHANT_EXTERNAL_ID = "merchantExternalId", "Merchant's external id"
    BUSINESS_NAME = "businessName", "Descriptor"

    @property
    def party_name(self) -> Literal["customer", "merchant"]:
        return "customer" if self.startswith("customer") else "merchant"

    @property
    def party_model(self) -> type[Customer | Merchant]:
        return Customer if self.party_name == "customer" else Merchant

    @property
    def is_id(self) -> bool:
        return self in (IdentifierField.CUSTOMER_ID, IdentifierField.MERCHANT_ID)

    @property
    def is_descriptor(self) -> bool:
        return self == IdentifierField.BUSINESS_NAME


class SubmittedIdentifier(msgspec.Struct, frozen=True):
    field: IdentifierField
    value: str

    def get_absolute_url(self) -> str:
        return reverse("unmatched_group", query={"field": self.field.value, "value": self.value})

    def select_transactions(self) -> QuerySet[Transaction]:
        """Return the unmatched transactions whose party has this identifier, and is still unknown.

        A refund that is allocated to an unmatched purchase is left out, because it follows that purchase.
        """
        party_fields = [field.value for field in IdentifierField if field.party_name == self.field.party_name]
        preferred_fields = party_fields[: party_fields.index(self.field.value)]
        return Transaction.objects.filter(
            *(~Q(names__has_key=field) for field in preferred_fields),
            Q((self.field.party_name, None)),
            names__contains={self.field.value: int(self.value) if self.field.is_id else self.value},
            unmatched__isnull=False,
            allocations__isnull=True,
        )


def list_unknown_identifiers(transaction: Transaction) -> list[SubmittedIdentifier]:
    """Return the submitted identifiers of those parties of `transaction` that are unknown."""
    names = transaction.names or {}
    identifiers: dict[str, SubmittedIdentifier] = {}
    for field in IdentifierField:
        if field.value in names and getattr(transaction, f"{field.party_name}_id") is None:
            identifiers.setdefault(field.party_name, SubmittedIdentifier(field, str(names[field.value])))
    return list(identifiers.values())
