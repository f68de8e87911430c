from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from django.contrib import admin
from django.contrib.admin.utils import unquote
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst

from apps.base.admin.filters import ChoiceFilter
from apps.base.admin.options import BaseModelAdmin, ReadOnlyModelAdmin
from apps.base.admin.views import render_page
from apps.history.diff import RecordLabels, fetch_related_labels, get_audited_models, list_differences
from apps.history.inline_history import LabeledChange, iter_inline_changes
from apps.history.models import Change

ACTOR_FORMATS = {"user": "{}", "key": "API key {}", "sql": "SQL, as {}", "command": "the command line"}

_actor_renderers: dict[str, Callable[[str], str]] = {}


class HistoryRow(NamedTuple):
    changed_at: datetime
    actor: str
    differences: str


def register_actor_renderer(actor_type: str, renderer: Callable[[str], str]) -> None:
    """Display each actor `<actor_type>:<name>` as `renderer(name)`."""
    _actor_renderers[actor_type] = renderer


def render_actor(actor: str) -> str:
    """Return the display text of `actor`, from its type's registered renderer or else from `ACTOR_FORMATS`."""
    actor_type, _, name = actor.partition(":")
    if renderer := _actor_renderers.get(actor_type):
        return renderer(name)
    return ACTOR_FORMATS.get(actor_type, "{}").format(name or actor)


def render_differences(change: Change, related_labels: RecordLabels, inline_label: str = "") -> str:
    context = {"change": change, "differences": list_differences(change, related_labels), "inline_label": inline_label}
    return render_to_string("history/differences.html", context)


def can_view_model(request: HttpRequest, model: type[Model]) -> bool:
    return request.user.has_perm(f"{model._meta.app_label}.view_{model._meta.model_name}")


class AuditedModelAdmin(BaseModelAdmin):
    """A model admin whose history page lists the changes from every interface, instead of Django's admin log."""

    def history_view(self, request: HttpRequest, object_id: str, extra_context: object = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        record = self.get_object(request, unquote(object_id))
        if record is None:
            raise Http404
        page = Paginator(self.get_changes(request, record), self.list_per_page).get_page(request.GET.get("p"))
        related_labels = fetch_related_labels(entry.change for entry in page)
        rows = [
            HistoryRow(
                changed_at=change.changed_at,
                actor=render_actor(change.actor),
                differences=render_differences(change, related_labels, inline_label),
            )
            for change, inline_label in page
        ]
        return render_page(
            request,
            "history/history.html",
            f"History of {record}",
            opts=self.opts,
            original=record,
            page=page,
            rows=rows,
            creator=render_actor(record.created_by),
        )

    def get_changes(self, request: HttpRequest, record: Model) -> list[LabeledChange]:
        """Return the changes of `record` and of the inlines that the user can view, newest first."""
        record_changes = Change.objects.filter(table_name=self.opts.db_table, row_id=record.pk).order_by("-pk")
        entries = [LabeledChange(change) for change in record_changes]
        for inline in self.get_inline_instances(request, record):
            if inline.has_view_or_change_permission(request, record):
                entries += iter_inline_changes(record, inline.model, capfirst(inline.verbose_name))
        return sorted(entries, key=lambda entry: entry.change.changed_at, reverse=True)


class AuditedModelFilter(ChoiceFilter):
    title = "record type"
    parameter_name = "kind"
    field = "table_name"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, object]]:
        return [(table, capfirst(model._meta.verbose_name_plural)) for table, model in get_audited_models().items()]


@admin.register(Change)
class ChangeAdmin(ReadOnlyModelAdmin):
    fields = ["changed_at", "actor_label", "record_link", "differences"]
    list_display = fields
    list_display_links = None
    list_filter = [AuditedModelFilter, "action"]
    empty_list_message = "Edits and deletions appear here, whether they come from the admin, the API, a load or SQL."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Change]:
        """Return the changes of the models that the user can view, because a change contains field values."""
        visible_tables = [table for table, model in get_audited_models().items() if can_view_model(request, model)]
        return super().get_queryset(request).filter(table_name__in=visible_tables)

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        """Return the changelist, with the labels of the related records that the user can view set on its rows."""
        changelist = super().get_changelist_instance(request)
        related_labels = {
            (model, pk): label
            for (model, pk), label in fetch_related_labels(changelist.result_list).items()
            if can_view_model(request, model)
        }
        for change in changelist.result_list:
            change.related_labels = related_labels
        return changelist

    @admin.display(description="Who")
    def actor_label(self, change: Change) -> str:
        return render_actor(change.actor)

    @admin.display(description="Record")
    def record_link(self, change: Change) -> str:
        model = get_audited_models()[change.table_name]
        label = f"{capfirst(model._meta.verbose_name)} {change.row_id}"
        if change.action == Change.Action.DELETED or not admin.site.is_registered(model):
            return label
        url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_change", args=[change.row_id])
        return format_html('<a class="oe-link" href="{}">{}</a>', url, label)

    @admin.display(description="What")
    def differences(self, change: Change) -> str:
        return render_differences(change, getattr(change, "related_labels", {}))
