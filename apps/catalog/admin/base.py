"""Base classes of the catalog's model admins and inlines."""

import contextlib
from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.contrib.admin import helpers
from django.contrib.admin.options import IS_POPUP_VAR, SOURCE_MODEL_VAR, TO_FIELD_VAR
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminTextareaWidget

from apps.base.admin.forms import DateTimeFieldMixin
from apps.base.admin.options import render_label
from apps.cache.admin import WriteThroughModelAdmin
from apps.catalog import services
from apps.catalog.conflicts import Conflict
from apps.catalog.constants import DRAFT
from apps.catalog.exceptions import CatalogConflictError
from apps.catalog.models import RuleAssignment
from apps.catalog.models.base import DatedModel

CONTENT_FIELDSET = (
    "Description, attributes and attachments",
    {"fields": ["description", "attributes", "attachments", "extra"], "classes": ["collapse"]},
)


class BaseCatalogAdmin(WriteThroughModelAdmin):
    end_field_names = ("ends",)
    formfield_overrides = {
        field_class: {"widget": UnfoldAdminTextareaWidget(attrs={"rows": 2})}
        for field_class in (models.TextField, models.JSONField)
    }

    def call_in_write_transaction(
        self, view: Any, exclusive: bool, request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """Call `view` under the catalog lock. `exclusive` is ignored, so that catalog writes never block purchases."""
        is_write = request.method == "POST" and self.has_view_or_change_permission(request)
        with services.catalog_write_lock() if is_write else contextlib.nullcontext():
            return view(request, *args, **kwargs)

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: dict[str, Any] | None = None,
    ) -> HttpResponse:
        try:
            return super().changeform_view(request, object_id, form_url, extra_context)
        except CatalogConflictError as error:
            return self.render_conflicts(request, object_id, form_url, error.conflicts)

    def render_conflicts(
        self, request: HttpRequest, object_id: str | None, form_url: str, conflicts: Sequence[Conflict]
    ) -> HttpResponse:
        """Render the submitted form with `conflicts` as its errors.

        Conflicts are found only after saving, when Django's view can no longer display errors. The save has been
        rolled back, but it modified the forms' instances, so this binds new forms to the request.
        """
        is_add = object_id is None
        obj = None if object_id is None else self.get_object(request, unquote(object_id))
        fieldsets = self.get_fieldsets(request, obj)
        form_class = self.get_form(request, obj, change=not is_add, fields=flatten_fieldsets(fieldsets))
        form = form_class(request.POST, request.FILES, instance=obj)
        formsets, inlines = self._create_formsets(request, form.instance, change=not is_add)
        form.add_error(None, [conflict.message for conflict in conflicts])
        admin_form = helpers.AdminForm(form, list(fieldsets), {}, self.get_readonly_fields(request, obj), self)
        inline_formsets = self.get_inline_formsets(request, formsets, inlines, obj)
        context = self.admin_site.each_context(request) | {
            "title": f"{'Add' if is_add else 'Change'} {self.opts.verbose_name}",
            "subtitle": obj and str(obj),
            "adminform": admin_form,
            "inline_admin_formsets": inline_formsets,
            "errors": helpers.AdminErrorList(form, formsets),
            "media": sum((formset.media for formset in inline_formsets), self.media + admin_form.media),
            "object_id": object_id,
            "original": obj,
            "is_popup": IS_POPUP_VAR in request.POST,
            "to_field": request.POST.get(TO_FIELD_VAR),
            "source_model": request.GET.get(SOURCE_MODEL_VAR),
            "preserved_filters": self.get_preserved_filters(request),
        }
        return self.render_change_form(request, context, add=is_add, change=not is_add, obj=obj, form_url=form_url)

    def save_model(self, request: HttpRequest, obj: models.Model, form: Any, change: bool) -> None:
        """Do nothing. `save_related` saves `obj` with its inlines, so that they are validated together."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        with services.catalog_edit_transaction():
            form.instance.save()
            super().save_related(request, form, formsets, change)

    def delete_model(self, request: HttpRequest, obj: models.Model) -> None:
        with services.catalog_edit_transaction():
            super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: models.QuerySet) -> None:
        with services.catalog_edit_transaction():
            super().delete_queryset(request, queryset)


class BaseCatalogInline(DateTimeFieldMixin, TabularInline):
    end_field_names = ("ends",)
    classes = ["oe-rows"]
    extra = 0
    show_title = False
    ordering = ["pk"]
    select_related_fields: tuple[str, ...] = ()

    def get_queryset(self, request: HttpRequest) -> models.QuerySet:
        queryset = super().get_queryset(request)
        return queryset.select_related(*self.select_related_fields) if self.select_related_fields else queryset


class RuleAssignmentInline(BaseCatalogInline):
    model = RuleAssignment
    fields = autocomplete_fields = ["rule_set"]
    select_related_fields = ("rule_set",)
    verbose_name = "rule set"
    verbose_name_plural = "Rule sets: it is offered where all of them pass"


@admin.display(description="State")
def render_state(record: DatedModel) -> str:
    """Return a label that compares the record's period with the current time, or "Draft"."""
    now = timezone.now()
    if getattr(record, "status", None) == DRAFT:
        return render_label("Draft", "warning")
    if record.starts and now < record.starts:
        return render_label("Upcoming", "info")
    if record.ends and record.ends <= now:
        return render_label("Ended", None)
    return render_label("In effect", "success")
