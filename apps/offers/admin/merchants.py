from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import TabularInline

from apps.base.admin.filters import ChoiceFilter
from apps.cache.admin import WriteThroughModelAdmin
from apps.offers.admin.links import build_offer_count, render_changelist_link
from apps.offers.admin.parties import PartyAdmin
from apps.offers.mcc import get_category_name
from apps.offers.models import Alias, Merchant, Offer


class CategoryFilter(ChoiceFilter):
    title = parameter_name = "category"
    field = "mcc_code"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        codes = Merchant.objects.order_by("mcc_code").values_list("mcc_code", flat=True).distinct()
        return [(code, f"{code} {get_category_name(code)}") for code in codes]


class AliasInline(TabularInline):
    model = Alias
    fields = ["alias", "match_type"]
    extra = 0
    show_title = False
    ordering = ["pk"]
    per_page = 20
    verbose_name_plural = "Aliases: store ids and card descriptors by which purchases may name this merchant"


@admin.register(Merchant)
class MerchantAdmin(PartyAdmin):
    export_file_type = "merchants"
    list_display = ["merchant_id", "business_name", "mcc_code", "category", "offers", "external_id"]
    list_display_links = ["merchant_id", "business_name"]
    list_filter = [CategoryFilter]
    search_fields = ["business_name"]
    search_help_text = "Name, MCC or id"
    ordering = ["merchant_id"]
    fields = ["business_name", "mcc_code", "external_id"]
    inlines = [AliasInline]
    empty_list_message = "A merchant is where purchases are made. Each offer belongs to one."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(offer_count=build_offer_count("merchant"))

    def get_readonly_fields(self, request: HttpRequest, obj: Merchant | None = None) -> list[str]:
        return ["merchant_id", "category", "offers"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Merchant | None = None) -> list[str]:
        return [*self.fields, *(self.get_readonly_fields(request, obj) if obj else ["id"])]

    def get_autocomplete_label(self, merchant: Merchant) -> str:
        return f"{merchant} ({merchant.pk})"

    def category(self, merchant: Merchant) -> str:
        return get_category_name(merchant.mcc_code)

    def offers(self, merchant: Any) -> str:
        return render_changelist_link(Offer, merchant.offer_count, merchant__merchant_id__exact=merchant.pk)


@admin.register(Alias)
class AliasAdmin(WriteThroughModelAdmin):
    export_file_type = "aliases"
    list_display = fields = ["alias", "match_type", "merchant"]
    list_filter = ["match_type"]
    list_select_related = ["merchant"]
    search_fields = ["alias", "merchant__business_name"]
    search_help_text = "Alias or merchant"
    autocomplete_fields = ["merchant"]
    ordering = ["-pk"]
    empty_list_message = "An alias is a store id or card descriptor by which purchases may name a merchant."
