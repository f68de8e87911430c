from django.contrib import admin
from django.utils.html import format_html, format_html_join

from apps.catalog.admin.base import BaseCatalogAdmin
from apps.catalog.forms import DimensionForm
from apps.catalog.models import Dimension, RuleSet
from apps.catalog.snapshot import DimensionValue

MAX_DISPLAYED_VALUE_COUNT = 12


@admin.register(Dimension)
class DimensionAdmin(BaseCatalogAdmin):
    form = DimensionForm
    fields = ["code", "type", "values", "default", "cacheable"]
    list_display = ["code", "type", "values_preview", "default_value", "cacheable"]
    search_fields = ["code"]
    ordering = ["code"]
    empty_list_message = "A dimension is an attribute of a storefront's visitor, such as the channel or the region."

    @admin.display(description="Values")
    def values_preview(self, dimension: Dimension) -> str:
        text = ", ".join(map(str, dimension.values[:MAX_DISPLAYED_VALUE_COUNT])) or "Any"
        return f"{text}, ..." if len(dimension.values) > MAX_DISPLAYED_VALUE_COUNT else text

    @admin.display(description="Default")
    def default_value(self, dimension: Dimension) -> DimensionValue | None:
        return dimension.default


@admin.register(RuleSet)
class RuleSetAdmin(BaseCatalogAdmin):
    fields = ["code", "type", "rule", "dimensions"]
    readonly_fields = ["dimensions"]
    list_display = ["code", "type", "rule_preview"]
    search_fields = ["code", "rule"]
    search_help_text = "Code or rule"
    ordering = ["code"]
    empty_list_message = "A rule set, such as channel = 'web', limits who is offered a product version or a promotion."

    @admin.display(description="Rule")
    def rule_preview(self, rule_set: RuleSet) -> str:
        return format_html("<code>{}</code>", rule_set.rule[:200])

    def dimensions(self, rule_set: RuleSet) -> str:
        rows = ((dimension.code, dimension.type.lower()) for dimension in Dimension.objects.order_by("code"))
        return format_html_join(", ", "<code>{}</code> ({})", rows) or "None yet. Add a dimension first."
