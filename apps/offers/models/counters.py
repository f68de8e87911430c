"""The rows that purchases write. Loads and edits never lock them, so a purchase never waits for those.

They have no foreign key constraints, whose checks would lock the rows of customers and offers. Triggers on those
tables delete them.
"""

from django.db import models
from django.db.models import Q

from apps.base.money import ZERO, money_field
from apps.cache.models import build_invalidation_triggers
from apps.offers.cache_entries import CUSTOMER_ENTRY


class Wallet(models.Model):
    """The row that a purchase locks for its customer."""

    customer = models.OneToOneField(
        "offers.Customer", models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="wallet_state"
    )
    # Ledger amounts that `customers.wallet_balance` does not include yet, because a load had locked that row.
    unposted_amount = money_field(max_digits=18, db_default=ZERO)

    class Meta:
        db_table = "wallets"
        default_permissions = ()
        indexes = [models.Index(fields=["customer"], condition=~Q(unposted_amount=0), name="wallets_unposted")]

    def __str__(self) -> str:
        return f"Wallet of customer {self.pk}"


class OfferSpend(models.Model):
    """The sum of an offer's ledger lines."""

    offer = models.OneToOneField(
        "offers.Offer", models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="spend_counter"
    )
    spent = money_field(max_digits=18, db_default=ZERO)

    class Meta:
        db_table = "offer_spend"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Spend of offer {self.pk}"


class AssignmentProgress(models.Model):
    """A customer's uses of an offer, and their spend towards its next cumulative reward."""

    pk = models.CompositePrimaryKey("customer_id", "offer_id", "slot")
    customer_id = models.BigIntegerField()
    offer_id = models.BigIntegerField()
    slot = models.BigIntegerField(help_text="0, or an assignment's id. The view assignment_slots says which.")
    uses = models.IntegerField()
    progress = money_field(max_digits=18)
    contributions = models.TextField(help_text="The purchases that make up the progress, as JSON.")

    class Meta:
        db_table = "assignment_progress"
        default_permissions = ()
        triggers = build_invalidation_triggers(
            CUSTOMER_ENTRY.name, "customer_id", ["uses"], fires_on_counter_updates=True
        )

    def __str__(self) -> str:
        return f"Progress of customer {self.customer_id} in offer {self.offer_id}"
