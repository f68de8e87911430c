from datetime import UTC, datetime

from django.db import models
from django.db.models import Exists, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from apps.base.models import unique_constraint
from apps.base.sql import create_sql_loader
from apps.base.triggers import build_statement_trigger
from apps.cache.models import build_invalidation_triggers
from apps.history.models import AuditedModel, build_history_triggers
from apps.offers.cache_entries import CUSTOMER_ENTRY
from apps.offers.models.customers import Customer
from apps.offers.models.offers import CustomerOffer, Offer, date_range_constraint

load_sql = create_sql_loader("apps.offers")


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def search(self, term: str) -> AssignmentQuerySet:
        return self.filter(customer__in=Customer.objects.search(term))

    def with_status(self) -> AssignmentQuerySet:
        """Annotate each assignment with its `status`, `progress` and `uses` in the `customer_offers` view.

        An assignment that was made at first use is omitted once a granted one has replaced it.
        """
        view_rows = CustomerOffer.objects.filter(assignment_id=OuterRef("pk"))
        replacements = Assignment.objects.filter(customer=OuterRef("customer"), offer=OuterRef("offer"), granted=True)
        return self.filter(Q(granted=True) | ~Exists(replacements)).annotate(
            **{column: Subquery(view_rows.values(column)) for column in ("status", "progress", "uses")}
        )


class Assignment(AuditedModel):
    """An offer that is granted to one customer, or that they have begun to use through its audience."""

    assignment_id = models.BigAutoField("id", primary_key=True)
    customer = models.ForeignKey(Customer, models.CASCADE, related_name="assignments", db_index=False)
    offer = models.ForeignKey(Offer, models.CASCADE, related_name="assignments")
    start_date = models.DateTimeField("starts", null=True, blank=True, help_text="Empty for the offer's own start.")
    end_date = models.DateTimeField("ends", null=True, blank=True, help_text="Empty for the offer's own end.")
    granted = models.BooleanField(
        default=True, db_default=True, editable=False, help_text="Given to the customer, not made at their first use."
    )

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        db_table = "assignments"
        constraints = [
            unique_constraint(
                "assignment_start",
                "start_date",
                *("customer", "offer", "granted"),
                # With an expression in the index, an update takes no lock that blocks the ledger's foreign key check.
                Coalesce("start_date", Value(datetime.min.replace(tzinfo=UTC))),
                message="The customer already has this offer with this start.",
            ),
            date_range_constraint("assignment"),
        ]
        triggers = [
            *build_history_triggers("assignment_id"),
            *build_invalidation_triggers(
                CUSTOMER_ENTRY.name,
                "customer_id",
                watched_columns=["offer_id", "start_date", "end_date", "granted"],
            ),
            build_statement_trigger("keep_slots", "delete", load_sql("keep_assignment_slots")),
        ]

    def __str__(self) -> str:
        return f"Offer {self.offer_id} for customer {self.customer_id}"

    def clean(self) -> None:
        self.granted = self.granted or self.start_date is not None or self.end_date is not None
