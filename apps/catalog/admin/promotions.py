from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from apps.catalog.admin.base import (
    CONTENT_FIELDSET,
    BaseCatalogAdmin,
    BaseCatalogInline,
    RuleAssignmentInline,
    render_state,
)
from apps.catalog.models import Adjustment, Item, Promotion


class ItemInline(BaseCatalogInline):
    model = Item
    fields = ["product", "starts", "ends", "adjustments_link"]
    readonly_fields = ["adjustments_link"]
    autocomplete_fields = ["product"]
    select_related_fields = ("product", "promotion")

    @admin.display(description="Adjustments")
    def adjustments_link(self, item: Item) -> str:
        if not item.pk:
            return "Save first"
        return format_html(
            '<a class="oe-link" href="{}">Edit</a>', reverse("admin:catalog_item_change", args=[item.pk])
        )


@admin.register(Promotion)
class PromotionAdmin(BaseCatalogAdmin):
    fieldsets = [(None, {"fields": ["code", "name", "status", "starts", "ends"]}), CONTENT_FIELDSET]
    inlines = [ItemInline, RuleAssignmentInline]
    list_display = ["code", "name", render_state, "starts", "ends"]
    list_filter = ["status"]
    search_fields = ["code", "name"]
    search_help_text = "Code or name"
    ordering = ["code"]
    empty_list_message = "A promotion offers some products together, at adjusted prices or quantities."


class AdjustmentInline(BaseCatalogInline):
    model = Adjustment
    fields = ["path", "charge", "percent_off", "amount_off", "amount", "months", "minimum", "maximum", "default"]


@admin.register(Item)
class ItemAdmin(BaseCatalogAdmin):
    fields = ["promotion", "product", "name", "starts", "ends"]
    inlines = [AdjustmentInline]
    list_display = ["__str__", "product", render_state, "starts", "ends"]
    list_select_related = autocomplete_fields = ["promotion", "product"]
    search_fields = ["promotion__code", "product__code", "name"]
    search_help_text = "Promotion or product"
    ordering = ["promotion__code", "pk"]
    empty_list_message = "Items are added on a promotion's page."
