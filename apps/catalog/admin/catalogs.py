from typing import Any

import msgspec
from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from apps.base.admin import panels
from apps.base.admin.filters import ChoiceFilter
from apps.base.admin.options import ReadOnlyModelAdmin, render_label
from apps.catalog.admin.base import BaseCatalogAdmin, render_state
from apps.catalog.cache.keys import build_redis_key
from apps.catalog.constants import JOB_TITLES
from apps.catalog.forms import BuildWindowForm
from apps.catalog.models import Build, Catalog, Edit, Entry, Listing
from apps.offers.admin.links import render_changelist_link

MAX_BODY_LENGTH = 100_000


@admin.display(description="Cache")
def render_cache_status(catalog: Any) -> str:
    return render_label("Built", "success") if catalog.is_fresh else render_label("Waiting for a build", "warning")


@admin.register(Catalog)
class CatalogAdmin(BaseCatalogAdmin):
    fields = ["code", "name", "price_list"]
    list_display = ["code", "name", "price_list", "listings_link", render_cache_status, "page_links"]
    search_fields = ["code", "name"]
    ordering = ["code"]
    empty_list_message = "A catalog lists the products and promotions that one storefront offers."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        listings = Listing.objects.filter(catalog=OuterRef("pk")).values("catalog").annotate(count=Count("*"))
        has_newer_edit = Exists(Edit.objects.filter(id__gt=OuterRef("last_edit")))
        return Catalog.objects.annotate(
            listing_count=Subquery(listings.values("count")),
            is_fresh=Exists(Build.objects.filter(~has_newer_edit, catalog=OuterRef("pk"), is_current=True)),
        ).order_by(*self.ordering)

    @admin.display(description="Listings")
    def listings_link(self, catalog: Any) -> str:
        return render_changelist_link(Listing, catalog.listing_count or 0, catalog__id__exact=catalog.pk)

    @admin.display(description="")
    def page_links(self, catalog: Catalog) -> str:
        preview_url = reverse("catalog-preview", query={"catalog": catalog.code})
        timeline_url = reverse("catalog-timeline", query={"catalog": catalog.code})
        return format_html(
            '<a class="oe-link" href="{}">Preview</a> · <a class="oe-link" href="{}">Timeline</a>',
            preview_url,
            timeline_url,
        )


@panels.register(Catalog, "catalog/catalog_cache.html", "catalog.view_catalog")
def get_cache_panel_context(request: HttpRequest, catalog: Catalog) -> dict[str, Any]:
    counts = dict(Entry.objects.served().filter(catalog=catalog).values_list("job").annotate(count=Count("*")))
    return {
        "build": catalog.builds.filter(is_current=True).first(),
        "cache_status": render_cache_status(catalog),
        "jobs": [(job, title, counts.get(job, 0)) for job, title in JOB_TITLES.items() if job != "switch"],
        "window_form": BuildWindowForm(),
    }


@admin.register(Listing)
class ListingAdmin(BaseCatalogAdmin):
    fields = ["catalog", "product", "promotion", "sequence", "starts", "ends"]
    list_display = ["offer", "catalog", "sequence", render_state, "starts", "ends"]
    list_filter = ["catalog"]
    list_select_related = autocomplete_fields = ["catalog", "product", "promotion"]
    search_fields = ["product__code", "promotion__code"]
    search_help_text = "Code"
    ordering = ["catalog", "sequence", "pk"]
    empty_list_message = "A listing puts a product or a promotion in a catalog, for a period."

    def offer(self, listing: Listing) -> str:
        return str(listing.product or listing.promotion)


class EntryJobFilter(ChoiceFilter):
    title = "type"
    parameter_name = field = "job"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return list(JOB_TITLES.items())


@admin.register(Entry)
class EntryAdmin(ReadOnlyModelAdmin):
    list_display = ["key", "type", "catalog", "starts", "ends", "body_preview"]
    list_filter = ["catalog", EntryJobFilter]
    search_fields = ["key__startswith"]
    search_help_text = "The start of a key"
    ordering = ["job", "key", "starts"]
    fields = ["catalog", "type", "key", "starts", "ends", "redis_key", "formatted_body"]
    empty_list_message = "Each catalog's build writes its entries here and to Redis."

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return Entry.objects.served().select_related("catalog").defer("body").annotate(body_prefix=Left("body", 40))

    def type(self, entry: Entry) -> str:
        return JOB_TITLES[entry.job]

    @admin.display(description="Body")
    def body_preview(self, entry: Any) -> str:
        return format_html('<code class="oe-faint oe-nowrap">{}</code>', Truncator(entry.body_prefix).chars(39))

    def redis_key(self, entry: Entry) -> str:
        return build_redis_key((entry.build_id, entry.job, entry.key)).decode()

    @admin.display(description="Body")
    def formatted_body(self, entry: Entry) -> str:
        text = msgspec.json.format(entry.body)
        suffix = f"\n... and {len(text) - MAX_BODY_LENGTH:,} more characters" if len(text) > MAX_BODY_LENGTH else ""
        return format_html('<pre class="oe-code wrap">{}{}</pre>', text[:MAX_BODY_LENGTH], suffix)
