from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join
from unfold.contrib.filters.admin import DropdownFilter
from unfold.decorators import display

from apps.base.admin import panels
from apps.base.admin.options import CappedPaginator
from apps.base.templatetags.admin_extras import format_amount
from apps.offers.admin.parties import PartyAdmin
from apps.offers.forms import ATTRIBUTE_PREFIX, CustomerForm
from apps.offers.models import Attribute, Audience, Customer, Membership, Offer


class AudienceFilter(DropdownFilter):
    title = parameter_name = "audience"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(str(audience.pk), audience.name) for audience in Audience.objects.with_rules()]

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet:
        return queryset.in_audience(int(self.value())) if self.value() in dict(self.lookup_choices) else queryset


@admin.register(Customer)
class CustomerAdmin(PartyAdmin):
    export_file_type = "customers"
    form = CustomerForm
    list_display = ["customer_id", "name", "email", "wallet", "external_id"]
    list_display_links = ["customer_id", "name"]
    list_filter = [AudienceFilter]
    search_fields = ["name"]
    search_help_text = "Name, e-mail or id"
    sortable_by = ["customer_id"]
    ordering = ["customer_id"]
    empty_list_message = "A customer redeems offers and earns rewards."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("wallet_state")

    def get_autocomplete_label(self, customer: Customer) -> str:
        return f"{customer} ({customer.email or customer.pk})"

    @display(description="Wallet", formatting="price")
    def wallet(self, customer: Customer) -> str:
        return format_amount(customer.current_balance)

    def audiences(self, customer: Customer) -> str:
        audience_ids = Membership.objects.filter(pk=customer.pk).values_list("audience_ids", flat=True).first() or []
        return ", ".join(Audience.objects.filter(pk__in=audience_ids).values_list("name", flat=True)) or "-"

    @admin.display(description="Attributes")
    def attribute_values(self, customer: Customer) -> str:
        return format_html_join("", "<div><code>{}</code> {}</div>", customer.attributes.items()) or "-"

    def get_readonly_fields(self, request: HttpRequest, obj: Customer | None = None) -> list[str]:
        return ["customer_id", "wallet", "audiences"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Customer | None = None) -> list[Any]:
        extra_fields = self.get_readonly_fields(request, obj) if obj else ["id", "opening_balance"]
        base_fields = ["name", "email", "external_id", *extra_fields]
        if obj and not self.has_change_permission(request, obj):
            return [(None, {"fields": [*base_fields, "attribute_values"]})]
        names = [ATTRIBUTE_PREFIX + name for name in Attribute.objects.get_types()]
        return [(None, {"fields": base_fields}), *([("Attributes", {"fields": names})] if names else [])]

    def get_form(self, request: HttpRequest, obj: Customer | None = None, change: bool = False, **kwargs: Any) -> Any:
        # CustomerForm adds the attribute fields itself, and the form factory would reject them as unknown.
        field_names = flatten_fieldsets(self.get_fieldsets(request, obj))
        kwargs["fields"] = [name for name in field_names if not name.startswith(ATTRIBUTE_PREFIX)]
        return super().get_form(request, obj, change, **kwargs)


@panels.register(Customer, "offers/customer_offers.html", "offers.view_offer")
def get_available_offers_context(request: HttpRequest, customer: Customer) -> dict[str, Any]:
    offers = Offer.objects.available_to(customer.pk).select_related("merchant").order_by("pk")
    term = request.GET.get("offers", "").replace("\0", "").strip()
    paginator = CappedPaginator(offers.search(term) if term else offers, 10)
    return {"offer_page": paginator.get_page(request.GET.get("p")), "offer_search": term}
