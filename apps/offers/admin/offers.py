from typing import Any

from django.contrib import admin
from django.db.models import Field, Q, QuerySet
from django.db.models.functions import Now
from django.http import HttpRequest
from unfold.contrib.filters.admin import AutocompleteSelectFilter, ChoicesDropdownFilter, RelatedDropdownFilter
from unfold.decorators import display

from apps.base.admin.filters import ChoiceFilter, DayRangeFilter
from apps.base.admin.options import render_label
from apps.base.templatetags.admin_extras import admin_link, format_amount
from apps.cache.admin import WriteThroughModelAdmin
from apps.offers.admin.links import render_changelist_link
from apps.offers.admin.merchants import CategoryFilter
from apps.offers.choices import OFFER_STATES, OfferStatus
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID
from apps.offers.models import Assignment, Offer

STATE_COLORS = {"live": "success", "upcoming": "info", "paused": "warning", "spent": "danger"}
STATUS_COLORS = {"AVAILABLE": "success", "UPCOMING": "info", "REDEEMED": "primary"}


class StateFilter(ChoiceFilter):
    title = parameter_name = field = "state"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return list(OFFER_STATES.items())


class OfferCategoryFilter(CategoryFilter):
    field = "merchant__mcc_code"


@admin.register(Offer)
class OfferAdmin(WriteThroughModelAdmin):
    export_file_type = "offers"
    list_display = ["offer_id", "offer", "merchant_link", "state_label", "audience", "start_date", "end_date"]
    list_display_links = ["offer_id", "offer"]
    list_filter = [
        StateFilter,
        ("merchant", AutocompleteSelectFilter),
        OfferCategoryFilter,
        ("reward_type", ChoicesDropdownFilter),
        ("audience", RelatedDropdownFilter),
        ("start_date", DayRangeFilter),
        ("end_date", DayRangeFilter),
    ]
    search_fields = ["title"]
    search_help_text = "Title, merchant or id"
    ordering = ["offer_id"]
    autocomplete_fields = ["merchant"]
    actions = ["pause", "resume", "end_now"]
    empty_list_message = "An offer rewards purchases at one merchant, so its merchant comes first."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Offer.objects.with_state().select_related("merchant", "audience").order_by(*self.ordering)

    def get_readonly_fields(self, request: HttpRequest, obj: Offer | None = None) -> list[str]:
        return ["offer_id", "state_label", "assignments"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Offer | None = None) -> list[Any]:
        audience = "audience" if not obj or self.has_change_permission(request, obj) else "audience_name"
        return [
            (None, {"fields": ["merchant", "title", *self.get_readonly_fields(request, obj)]}),
            ("Reward", {"fields": ["reward_type", "reward_value", "min_spend", "spend_mode", "max_cap", "stackable"]}),
            ("Who and when", {"fields": [audience, "start_date", "end_date", "status"]}),
            ("Limits", {"fields": ["uses_per_customer", "budget"]}),
            ("Your own system", {"fields": ["external_id"]}),
        ]

    def formfield_for_dbfield(self, db_field: Field, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "audience":
            # Unwrap the related-object menu: the built-in audiences have no page.
            field.widget = field.widget.widget
        return field

    def get_autocomplete_label(self, offer: Offer) -> str:
        return f"{offer} at {offer.merchant} ({offer.pk})"

    def offer(self, offer: Offer) -> str:
        return str(offer)

    @admin.display(description="Merchant")
    def merchant_link(self, offer: Offer) -> str:
        return admin_link(offer.merchant)

    @admin.display(description="State")
    def state_label(self, offer: Any) -> str:
        return render_label(OFFER_STATES[offer.state], STATE_COLORS.get(offer.state))

    @admin.display(description="Audience")
    def audience_name(self, offer: Offer) -> str:
        return admin_link(offer.audience) if offer.audience_id > EVERYONE_AUDIENCE_ID else str(offer.audience)

    def assignments(self, offer: Offer) -> str:
        return render_changelist_link(Assignment, "Show", offer__offer_id__exact=offer.pk)

    @admin.action(description="Pause the selected offers", permissions=["change"])
    def pause(self, request: HttpRequest, offers: QuerySet[Offer]) -> None:
        self.update_offers(request, "Paused", offers.filter(status=OfferStatus.ACTIVE), status=OfferStatus.PAUSED)

    @admin.action(description="Resume the selected offers", permissions=["change"])
    def resume(self, request: HttpRequest, offers: QuerySet[Offer]) -> None:
        self.update_offers(request, "Resumed", offers.filter(status=OfferStatus.PAUSED), status=OfferStatus.ACTIVE)

    @admin.action(description="End the selected offers now", permissions=["change"])
    def end_now(self, request: HttpRequest, offers: QuerySet[Offer]) -> None:
        if upcoming_count := offers.filter(start_date__gte=Now()).count():
            self.message_user(
                request, f"Not ended, because they have not started: {upcoming_count:,}. Pause them.", "warning"
            )
        started_offers = offers.filter(Q(end_date=None) | Q(end_date__gt=Now()), start_date__lt=Now())
        self.update_offers(request, "Ended", started_offers, end_date=Now())

    def update_offers(self, request: HttpRequest, verb: str, offers: QuerySet[Offer], **values: Any) -> None:
        count = offers.update(**values)
        self.message_user(request, f"{verb} {count:,} offer{'' if count == 1 else 's'}.")


@admin.register(Assignment)
class AssignmentAdmin(WriteThroughModelAdmin):
    export_file_type = "assignments"
    list_display = [
        "assignment_id",
        "customer_link",
        "offer_link",
        "status_label",
        "start_date",
        "end_date",
        "progress_amount",
        "uses",
    ]
    list_filter = [("offer", AutocompleteSelectFilter), ("customer", AutocompleteSelectFilter)]
    search_fields = ["customer__name"]
    search_help_text = "Customer's name, e-mail or id"
    sortable_by = ["assignment_id"]
    ordering = ["-assignment_id"]
    autocomplete_fields = ["customer", "offer"]
    empty_list_message = (
        "An assignment gives an offer to one customer. Offers for everyone or for an audience need none."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Assignment.objects.with_status().prefetch_related("customer", "offer").order_by(*self.ordering)

    def get_readonly_fields(self, request: HttpRequest, obj: Assignment | None = None) -> list[str]:
        return ["customer", "offer", "status_label", "progress_amount", "uses"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Assignment | None = None) -> list[str]:
        return [
            "customer",
            "offer",
            "start_date",
            "end_date",
            *(["status_label", "progress_amount", "uses"] if obj else []),
        ]

    @admin.display(description="Customer")
    def customer_link(self, assignment: Assignment) -> str:
        return admin_link(assignment.customer)

    @admin.display(description="Offer")
    def offer_link(self, assignment: Assignment) -> str:
        return admin_link(assignment.offer)

    @admin.display(description="Status")
    def status_label(self, assignment: Any) -> str:
        return render_label(assignment.status, STATUS_COLORS.get(assignment.status))

    @display(description="Progress", formatting="price")
    def progress_amount(self, assignment: Any) -> str:
        return format_amount(assignment.progress)

    def uses(self, assignment: Any) -> int:
        return assignment.uses
