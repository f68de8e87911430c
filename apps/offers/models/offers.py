from decimal import Decimal
from typing import Any

import pgtrigger
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Case, F, OuterRef, Q, Subquery, Value, When
from django.db.models.functions import Greatest, Now

from apps.base import sql
from apps.base.models import check_constraint
from apps.base.money import ZERO, money_field
from apps.base.triggers import to_single_line
from apps.cache.models import build_invalidation_triggers
from apps.history.models import build_history_triggers
from apps.offers.cache_entries import MERCHANT_ENTRY
from apps.offers.choices import OfferStatus, RewardType, SpendMode
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID
from apps.offers.models.audiences import Audience, Membership
from apps.offers.models.base import MAX_NAME_LENGTH, ExternalIdModel, build_id_filter, external_id_constraint
from apps.offers.models.customers import Customer
from apps.offers.models.merchants import Merchant
from apps.offers.models.revisions import build_revision_triggers

load_sql = sql.create_sql_loader("apps.offers")

BUDGET_BELOW_SPENT_MESSAGE = "A budget cannot be less than the offer has already paid."
CHECK_BUDGET_SQL = (
    "IF NEW.budget < get_offer_spent(NEW.offer_id) THEN "
    f"RAISE check_violation USING MESSAGE = '{BUDGET_BELOW_SPENT_MESSAGE}'; END IF; RETURN NULL;"
)


def choice_constraint(field: str, choices: type[models.TextChoices]) -> models.CheckConstraint:
    return check_constraint(
        f"offer_{field}", field, Q(**{f"{field}__in": choices.values}), f"Use {' or '.join(choices.values)}."
    )


def date_range_constraint(model_name: str) -> models.CheckConstraint:
    is_ordered = Q(start_date=None) | Q(end_date=None) | Q(end_date__gt=F("start_date"))
    return check_constraint(f"{model_name}_window", "end_date", is_ordered, "The end must be after the start.")


class OfferQuerySet(models.QuerySet["Offer"]):
    def search(self, term: str) -> OfferQuerySet:
        merchants = Merchant.objects.filter(business_name__icontains=term)
        return self.filter(build_id_filter(term) | Q(title__icontains=term) | Q(merchant__in=merchants))

    def with_state(self) -> OfferQuerySet:
        """Annotate each offer with its current `state`, a key of `OFFER_STATES`."""
        is_listed = models.Func(
            *("offer_id", "listing", "budget", "min_reward"),
            function="is_offer_listed",
            output_field=models.BooleanField(),
        )
        return self.annotate(
            state=Case(
                When(end_date__lte=Now(), then=Value("ended")),
                When(status=OfferStatus.PAUSED, then=Value("paused")),
                When(~is_listed, then=Value("spent")),
                When(start_date__gt=Now(), then=Value("upcoming")),
                default=Value("live"),
            )
        )

    def in_state(self, state: str) -> OfferQuerySet:
        offers: Any = self.with_state()
        return offers.filter(state=state)

    def count_by_state(self) -> dict[str, int]:
        offers: Any = self.with_state()
        return dict(offers.order_by().values_list("state").annotate(count=models.Count("*")))

    def available_to(self, customer_id: int) -> OfferQuerySet:
        """Return the offers that the customer can redeem now.

        Each is annotated with the progress, uses and dates of its assignment that is closest to a reward.
        """
        view_rows = CustomerOffer.objects.filter(customer_id=customer_id, offer_id=OuterRef("pk"), status="AVAILABLE")
        closest_row = view_rows.order_by("-progress", "end_date")[:1]
        # The view is authoritative. Probing it once per candidate offer lets the query stop when a page is full.
        audience_ids = Membership.objects.filter(pk=customer_id).values_list("audience_ids", flat=True).first() or []
        assigned_offer_ids = Customer(pk=customer_id).assignments.values("offer")
        is_candidate = Q(audience__in=[EVERYONE_AUDIENCE_ID, *audience_ids]) | Q(pk__in=assigned_offer_ids)
        counted_spend = Case(When(spend_mode=SpendMode.CUMULATIVE, then="progress"), default=ZERO)
        return (
            self.filter(is_candidate)
            .in_state("live")
            .alias(view_status=Subquery(view_rows.values("status")[:1]))
            .filter(view_status__isnull=False)
            .annotate(
                progress=Subquery(closest_row.values("progress")),
                uses=Subquery(closest_row.values("uses")),
                available_from=Subquery(closest_row.values("start_date")),
                available_until=Subquery(closest_row.values("end_date")),
            )
            .annotate(
                left_to_spend=Greatest(F("min_spend") - counted_spend, ZERO),
                uses_left=F("uses_per_customer") - F("uses"),
            )
        )


class Offer(ExternalIdModel):
    offer_id = models.BigAutoField("id", primary_key=True)
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="offers", db_index=False)
    title = models.CharField(max_length=MAX_NAME_LENGTH, blank=True, default="", db_default="")
    reward_type = models.CharField(max_length=10, choices=RewardType)
    reward_value = money_field(help_text="An amount, or for a percentage 10 for 10%.")
    min_spend = money_field("minimum spend", default=ZERO, db_default=ZERO)
    max_cap = money_field("cap", null=True, blank=True, help_text="The largest single reward. Empty for no cap.")
    start_date = models.DateTimeField("starts")
    end_date = models.DateTimeField(
        "ends", null=True, blank=True, help_text="A date without a time includes that whole day. Empty for no end."
    )
    audience = models.ForeignKey(
        Audience,
        models.PROTECT,
        related_name="offers",
        default=EVERYONE_AUDIENCE_ID,
        db_default=EVERYONE_AUDIENCE_ID,
        help_text='"assigned" is only the customers who are given the offer.',
    )
    spend_mode = models.CharField(
        "minimum is reached", max_length=10, choices=SpendMode, default="SINGLE", db_default="SINGLE"
    )
    stackable = models.BooleanField(
        default=False, db_default=False, help_text="Paid on top of other offers. Otherwise only the best one is paid."
    )
    uses_per_customer = models.IntegerField(
        null=True, blank=True, default=1, db_default=1, help_text="Empty for no limit."
    )
    budget = money_field(null=True, blank=True, help_text="The most to pay in all. Empty for no limit.")
    status = models.CharField(max_length=6, choices=OfferStatus, default="ACTIVE", db_default="ACTIVE")
    # A trigger sets these two. `listing` is the offer's element of its merchant's cache entry, or NULL if it is paused.
    listing = models.TextField(null=True, editable=False)
    min_reward = money_field(null=True, editable=False)

    objects = OfferQuerySet.as_manager()

    class Meta:
        db_table = "offers"
        indexes = [models.Index(fields=["merchant", "offer_id"], name="offers_by_merchant")]
        constraints = [
            external_id_constraint("offer"),
            date_range_constraint("offer"),
            choice_constraint("reward_type", RewardType),
            choice_constraint("spend_mode", SpendMode),
            choice_constraint("status", OfferStatus),
            check_constraint("offer_reward", "reward_value", Q(reward_value__gt=0), "A reward must be above zero."),
            check_constraint(
                "offer_percentage",
                "reward_value",
                ~Q(reward_type=RewardType.PERCENTAGE, reward_value__gt=100),
                "A percentage can be at most 100.",
            ),
            check_constraint("offer_minimum", "min_spend", Q(min_spend__gte=0), "A minimum cannot be negative."),
            check_constraint(
                "offer_cap",
                "max_cap",
                Q(max_cap=None) | Q(max_cap__gt=0),
                "A cap must be above zero. Leave it empty for no cap.",
            ),
            check_constraint(
                "offer_uses",
                "uses_per_customer",
                Q(uses_per_customer=None) | Q(uses_per_customer__gte=1),
                "An offer must allow at least one use.",
            ),
            check_constraint(
                "offer_budget", "budget", Q(budget=None) | Q(budget__gte=0), "A budget cannot be negative."
            ),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="set_listing",
                when=pgtrigger.Before,
                operation=pgtrigger.Insert | pgtrigger.Update,
                func=to_single_line(load_sql("set_listing")),
            ),
            pgtrigger.Trigger(
                name="check_budget",
                when=pgtrigger.After,
                operation=pgtrigger.Update,
                condition=pgtrigger.AnyChange("budget"),
                func=CHECK_BUDGET_SQL,
            ),
            *build_revision_triggers(),
            *build_history_triggers("offer_id", ignored_columns=["listing", "min_reward"]),
            *build_invalidation_triggers(MERCHANT_ENTRY.name, "merchant_id", watched_columns=["listing", "budget"]),
        ]

    def __str__(self) -> str:
        return self.title or self.format_terms()

    def clean(self) -> None:
        super().clean()
        if self.reward_type == RewardType.FLAT and self.max_cap == 0:
            self.max_cap = None
        if isinstance(self.budget, Decimal) and 0 <= self.budget < self.spent:
            raise ValidationError({"budget": BUDGET_BELOW_SPENT_MESSAGE})

    @property
    def spent(self) -> Decimal:
        """The sum of the offer's ledger lines. A list should use `select_related("spend_counter")`."""
        return self.spend_counter.spent if hasattr(self, "spend_counter") else ZERO

    @property
    def is_listed(self) -> bool:
        """Whether the offer is active, with a budget that can pay its smallest reward."""
        return self.listing is not None and (self.budget is None or self.budget - self.spent >= self.min_reward)

    def format_reward(self) -> str:
        if self.reward_type == RewardType.PERCENTAGE:
            return f"{Decimal(self.reward_value).normalize():f}%"
        return f"{self.reward_value:,.2f}"

    def format_terms(self) -> str:
        qualifier = " in total" if self.spend_mode == SpendMode.CUMULATIVE else " or more"
        minimum = f" on {self.min_spend:,.2f}{qualifier}" if self.min_spend else ""
        return f"{self.format_reward()} back{minimum}" + (f", up to {self.max_cap:,.2f}" if self.max_cap else "")


class CustomerOffer(models.Model):
    """The `customer_offers` view. It can have hundreds of millions of rows: always filter it, and never count it."""

    assignment_id = models.BigIntegerField(primary_key=True)
    customer_id = models.BigIntegerField()
    offer_id = models.BigIntegerField()
    merchant_id = models.BigIntegerField()
    status = models.TextField()
    progress = money_field(max_digits=18)
    uses = models.IntegerField()
    start_date = models.DateTimeField()
    end_date = models.DateTimeField(null=True)

    class Meta:
        managed = False
        db_table = "customer_offers"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Offer {self.offer_id} for customer {self.customer_id}"
