"""The base class of the admin pages that edit cached data."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import model_ngettext
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import capfirst

from apps.base.admin.forms import DateTimeFieldMixin
from apps.cache import deletion
from apps.cache.queries import find_dependents, has_delete_permission, lock_rows_in_transaction
from apps.cache.transactions import write_transaction
from apps.history.admin import AuditedModelAdmin

MAX_LISTED_DELETIONS = 20


def _get_selected_action(request: HttpRequest) -> str | None:
    """Return the action that Django will run for a change list's `request`: the one whose button was pressed."""
    try:
        index = int(request.POST.get("index", 0))
    except ValueError:
        index = 0
    try:
        return request.POST.getlist("action")[index]
    except IndexError:
        return request.POST.get("action")


class WriteThroughModelAdmin(DateTimeFieldMixin, AuditedModelAdmin):
    """Handles each POST in one write transaction.

    Deletions and bulk actions lock rows in no fixed order, so they take the write lock exclusively. Set `exclusive` to
    do the same for the change form. Rows that payments refer to are deleted in chunks, one transaction each.
    """

    exclusive = False

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self.call_in_write_transaction(super().changeform_view, self.exclusive, request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if deletion.is_payment_model(self.model):
            # Django's delete_view() calls this method in an atomic block, in which no chunk could be committed.
            return self._call_chunked_deletion(self._delete_view, request, object_id, extra_context)
        return self.call_in_write_transaction(super().delete_view, True, request, object_id, extra_context)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if deletion.is_payment_model(self.model) and _get_selected_action(request) == "delete_selected":
            return self._call_chunked_deletion(super().changelist_view, request, *args, **kwargs)
        return self.call_in_write_transaction(super().changelist_view, True, request, *args, **kwargs)

    def _call_chunked_deletion(
        self, view: Callable[..., HttpResponse], request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except deletion.IncompleteDeletionError as error:
            # The error page would say that nothing was changed.
            self.message_user(request, error.message, messages.ERROR)
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def delete_model(self, request: HttpRequest, obj: models.Model) -> None:
        if deletion.is_payment_model(self.model):
            self.delete_queryset(request, self.model._base_manager.filter(pk=obj.pk))
        else:
            super().delete_model(request, obj)

    def delete_queryset(self, request: HttpRequest, queryset: models.QuerySet) -> None:
        if deletion.is_payment_model(self.model):
            deletion.delete_in_chunks(queryset, functools.partial(deletion.validate_deletion, user=request.user))
        else:
            super().delete_queryset(request, queryset)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Skip the admin's log if no transaction could roll it back. The history table records each deleted row."""
        return [] if deletion.is_payment_model(self.model) else super().log_deletions(request, queryset)

    def call_in_write_transaction(
        self, view: Callable[..., HttpResponse], exclusive: bool, request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        """Call `view`, in a write transaction if `request` can write."""
        if not self.is_write_request(request):
            return view(request, *args, **kwargs)
        try:
            with write_transaction(exclusive=exclusive):
                return view(request, *args, **kwargs)
        except Exception:
            # The commit can fail after `view` has queued its success message. Iterating discards the messages.
            list(messages.get_messages(request))
            raise

    def is_write_request(self, request: HttpRequest) -> bool:
        """Return whether `request` is a POST by a user with any permission on the model. No other request may lock."""
        return request.method == "POST" and any(self.get_model_perms(request).values())

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        instance = super().get_object(request, object_id, from_field)
        if instance and request.method == "POST":
            return lock_rows_in_transaction(self.get_queryset(request)).filter(pk=instance.pk).first()
        return instance

    def get_deleted_objects(
        self, objs: models.QuerySet | list[models.Model], request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Summarize a deletion with row counts. Django's implementation loads every related row."""
        if isinstance(objs, models.QuerySet):
            selected = objs
        else:
            selected = self.model.objects.filter(pk__in=[instance.pk for instance in objs])
        cascaded = list(find_dependents(selected, models.CASCADE))
        row_counts = {rows.model._meta.verbose_name_plural: rows.count() for rows in (selected, *cascaded)}
        missing_permissions = {
            rows.model._meta.verbose_name for rows in cascaded if not has_delete_permission(request.user, rows.model)
        }
        protected = [
            f"{(row_count := rows.count()):,} {model_ngettext(rows, row_count)}"
            for rows in find_dependents(selected, models.PROTECT)
        ]
        labels = [f"{capfirst(self.opts.verbose_name)}: {instance}" for instance in selected[:MAX_LISTED_DELETIONS]]
        return labels, row_counts, missing_permissions, protected
