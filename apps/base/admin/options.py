"""Model admins whose changelists cost the same at any table size."""

from functools import cached_property
from typing import Any

from django.contrib.admin import ShowFacets
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth.context_processors import PermWrapper
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from unfold import admin as unfold

from apps.base import sql
from apps.base.admin import panels
from apps.base.text import normalize_text

COUNT_LIMIT = 10_000


def estimate_row_count(model: type[Model]) -> int:
    """Return the row count of `model`: exact up to `COUNT_LIMIT`, and PostgreSQL's estimate above it."""
    capped_count = model._default_manager.order_by()[: COUNT_LIMIT + 1].count()
    if capped_count <= COUNT_LIMIT:
        return capped_count
    estimate = sql.fetch_value(
        "SELECT reltuples::bigint FROM pg_class WHERE oid = %s::regclass", [model._meta.db_table]
    )
    return max(capped_count, estimate)


def render_label(text: str, color: str | None) -> str:
    """Return the HTML of a badge. `color` is one of Unfold's label variants."""
    return render_to_string("unfold/helpers/label.html", {"text": text, "variant": color})


class CappedPaginator(Paginator):
    """A paginator that stops counting at `COUNT_LIMIT` rows."""

    template_name = "admin/capped_pagination.html"

    @cached_property
    def capped_count(self) -> int:
        """The row count, capped at `COUNT_LIMIT + 1`. It exceeds `count` if rows are omitted."""
        return self.object_list.order_by().values("pk")[: COUNT_LIMIT + 1].count()  # type: ignore[attr-defined]

    @cached_property
    def count(self) -> int:
        return min(self.capped_count, COUNT_LIMIT)


class BaseModelAdmin(unfold.ModelAdmin):
    """A model admin with capped counts and panels. It searches with the queryset's indexed `search` method, if any."""

    paginator = CappedPaginator
    show_full_result_count = False
    show_facets = ShowFacets.NEVER
    list_per_page = 50
    list_max_show_all = 0
    list_filter_submit = True
    empty_list_message = ""
    export_file_type = ""
    """The name of the file type that the changelist exports, or "" for no export link."""
    change_form_outer_after_template = "admin/panels.html"

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if record := kwargs.get("obj"):
            context["panels"] = panels.render_panels(request, record)
        return super().render_change_form(request, context, *args, **kwargs)

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        """Return the changelist with `perms` set, because Unfold renders `empty_results.html` without the request."""
        changelist = super().get_changelist_instance(request)
        changelist.perms = PermWrapper(request.user)
        return changelist

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[QuerySet, bool]:
        normalized_term = normalize_text(search_term.replace("\0", ""))
        if normalized_term and hasattr(queryset, "search"):
            return queryset.search(normalized_term), False
        return super().get_search_results(request, queryset, normalized_term)


class ReadOnlyModelAdmin(BaseModelAdmin):
    actions = None

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        return super().render_change_form(request, context | {"show_history": False}, *args, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False
