from typing import Any

from django.contrib import admin
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse

from apps.base.admin import panels
from apps.catalog import services
from apps.catalog.admin.base import (
    CONTENT_FIELDSET,
    BaseCatalogAdmin,
    BaseCatalogInline,
    RuleAssignmentInline,
    render_state,
)
from apps.catalog.constants import RELEASED
from apps.catalog.models import Child, Override, Price, Product, Version

MAX_PARENT_COUNT = 50


@admin.register(Product)
class ProductAdmin(BaseCatalogAdmin):
    fields = ["code", "virtual"]
    list_display = ["code", "current_name", "current_version", "version_count", "product_type"]
    list_filter = ["virtual"]
    search_fields = ["code", "versions__name"]
    search_help_text = "Code or name"
    ordering = ["code"]
    empty_list_message = "Add a product and then its first version, or import a catalog document."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        versions = Version.objects.filter(product=OuterRef("pk"))
        current_versions = versions.filter(status=RELEASED).exclude(starts__gt=Now()).exclude(ends__lte=Now())
        return Product.objects.annotate(
            name=Subquery(current_versions.values("name")[:1]),
            number=Subquery(current_versions.values("number")[:1]),
            count=Subquery(versions.values("product").annotate(count=Count("*")).values("count")),
        ).order_by(*self.ordering)

    @admin.display(description="Name")
    def current_name(self, product: Any) -> str:
        return product.name

    @admin.display(description="Current version")
    def current_version(self, product: Any) -> int:
        return product.number

    @admin.display(description="Versions")
    def version_count(self, product: Any) -> int:
        return product.count or 0

    @admin.display(description="Type")
    def product_type(self, product: Product) -> str:
        return "Virtual" if product.virtual else "Sold"


@panels.register(Product, "catalog/product_versions.html", "catalog.view_version")
def get_versions_panel_context(request: HttpRequest, product: Product) -> dict[str, Any]:
    return {
        "versions": [(version, render_state(version)) for version in product.versions.order_by("-number")],
        "parent_versions": Version.objects.filter(children__product=product).select_related("product")[
            :MAX_PARENT_COUNT
        ],
    }


class PriceInline(BaseCatalogInline):
    model = Price
    fields = ["charge", "amount", "starts", "ends", "price_list"]


class ChildInline(BaseCatalogInline):
    model = Child
    fields = ["product", "minimum", "maximum", "default"]
    autocomplete_fields = ["product"]
    select_related_fields = ("product",)


class OverrideInline(BaseCatalogInline):
    model = Override
    fields = ["path", "minimum", "maximum", "default", "charge", "amount"]
    verbose_name_plural = "Overrides of its descendants"


@admin.register(Version)
class VersionAdmin(BaseCatalogAdmin):
    fieldsets = [(None, {"fields": ["product", "number", "name", "status", "starts", "ends"]}), CONTENT_FIELDSET]
    inlines = [PriceInline, ChildInline, OverrideInline, RuleAssignmentInline]
    list_display = ["__str__", "name", render_state, "starts", "ends"]
    list_filter = ["status"]
    list_select_related = autocomplete_fields = ["product"]
    search_fields = ["product__code", "name"]
    search_help_text = "Code or name"
    ordering = ["product__code", "number"]
    change_form_outer_before_template = "catalog/version_actions.html"
    empty_list_message = "A version defines a product's name, children and prices for a period."

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if version := kwargs.get("obj"):
            # The form's instance has the submitted values, which may have failed validation.
            stored_version = Version.objects.select_related("product").get(pk=version.pk)
            context["stored_version"] = stored_version
            context["state_label"] = render_state(stored_version)
            context["predecessor"] = services.find_predecessor(stored_version)
        return super().render_change_form(request, context, *args, **kwargs)
