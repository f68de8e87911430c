from decimal import Decimal
from typing import Any

from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from apps.base.models import check_constraint, unique_constraint
from apps.base.money import ZERO, money_field
from apps.base.triggers import build_changed_rows_query, build_statement_trigger
from apps.cache.models import build_invalidation_triggers
from apps.history.models import build_history_triggers
from apps.offers.cache_entries import CUSTOMER_ENTRY
from apps.offers.models.audiences import build_membership_trigger
from apps.offers.models.base import (
    MAX_NAME_LENGTH,
    PartyModel,
    build_id_filter,
    build_prefix_query,
    build_search_vector,
    external_id_constraint,
)


class CustomerQuerySet(models.QuerySet["Customer"]):
    def search(self, term: str) -> CustomerQuerySet:
        searchable = self.alias(name_vector=build_search_vector("name"), lower_email=Lower("email"))
        return searchable.filter(
            build_id_filter(term) | Q(name_vector=build_prefix_query(term)) | Q(lower_email__startswith=term.lower())
        )

    def in_audience(self, audience_id: int) -> CustomerQuerySet:
        return self.filter(membership__audience_ids__contains=[audience_id])

    def with_email(self, email: str) -> CustomerQuerySet:
        return self.alias(lower_email=Lower("email")).filter(lower_email=Lower(models.Value(email)))


class Customer(PartyModel):
    customer_id = models.BigAutoField("id", primary_key=True)
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, default="", db_default="")
    email = models.CharField("e-mail", max_length=254, null=True, blank=True)
    opening_balance = money_field(default=ZERO, db_default=ZERO)
    wallet_balance = money_field(
        max_digits=18, default=ZERO, db_default=ZERO, editable=False, help_text="The opening balance plus all rewards."
    )
    attributes = models.JSONField(blank=True, default=dict, db_default={})

    objects = CustomerQuerySet.as_manager()

    class Meta:
        db_table = "customers"
        indexes = [GinIndex(build_search_vector("name"), name="customers_by_name")]
        constraints = [
            external_id_constraint("customer"),
            unique_constraint(
                "customer_email",
                "email",
                OpClass(Lower("email"), name="text_pattern_ops"),
                message="Another customer has this e-mail address.",
            ),
            check_constraint(
                "customer_email_shape",
                "email",
                Q(email=None) | Q(email__regex=r"^[^@\s]+@[^@\s]+$"),
                "This is not an e-mail address. Write it like name@example.com.",
            ),
        ]
        triggers = [
            *build_history_triggers("customer_id", ignored_columns=["wallet_balance"]),
            *build_invalidation_triggers(CUSTOMER_ENTRY.name, "customer_id"),
            # The invalidation triggers above already cover a new customer.
            build_membership_trigger(
                "insert",
                customers="new_rows",
                audiences="(SELECT * FROM audiences WHERE audience_id > 0)",
                invalidate=False,
            ),
            build_membership_trigger(
                "update",
                customers=build_changed_rows_query("customer_id", "attributes"),
                audiences="(SELECT * FROM audiences WHERE audience_id > 0)",
            ),
            build_statement_trigger(
                "dependents",
                "delete",
                "; ".join(
                    f"DELETE FROM {table} WHERE customer_id IN (SELECT customer_id FROM old_rows)"
                    for table in ("memberships", "wallets", "assignment_progress")
                ),
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.email or self.external_id or f"Customer {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.wallet_balance = self.opening_balance
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        self.email = self.email or None

    @property
    def current_balance(self) -> Decimal:
        """The opening balance plus all ledger lines. Read the customer with `select_related("wallet_state")`."""
        return self.wallet_balance + (self.wallet_state.unposted_amount if hasattr(self, "wallet_state") else ZERO)
