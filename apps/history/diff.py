"""Conversion of a `Change` to field labels and formatted values."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db import models
from django.utils import formats, timezone
from django.utils.text import capfirst

from apps.history.models import AuditedModel, Change

type RecordLabels = dict[tuple[type[models.Model], int], str]
"""The `str()` of records, by model and primary key."""


@dataclass(frozen=True)
class Difference:
    """The formatted values of one changed field. Run reports store these attribute names as JSON keys."""

    label: str
    before: str
    after: str


@functools.cache
def get_audited_models() -> dict[str, type[models.Model]]:
    """Return the subclasses of `AuditedModel` by table name."""
    return {model._meta.db_table: model for model in apps.get_models() if issubclass(model, AuditedModel)}


def list_differences(change: Change, related_labels: RecordLabels | None = None) -> list[Difference]:
    """Return a difference for each changed field, and for each changed key of a JSON object.

    A foreign key is formatted as its entry in `related_labels`, or else as the id.
    """
    differences = []
    for field, before, after in _iter_changed_fields(change):
        if isinstance(field, models.JSONField) and isinstance(before, dict | None) and isinstance(after, dict | None):
            differences += _diff_json_objects(before or {}, after or {})
            continue
        if related_labels and field.related_model:
            before = related_labels.get((field.related_model, before), before)
            after = related_labels.get((field.related_model, after), after)
        formatted_before = format_value(before, field)
        formatted_after = format_value(after, field)
        if formatted_before != formatted_after or (before and after):
            differences.append(Difference(capfirst(str(field.verbose_name)), formatted_before, formatted_after))
    return differences


def fetch_related_labels(changes: Iterable[Change]) -> RecordLabels:
    """Return the labels of the existing records that the changed foreign keys refer to."""
    ids_by_model: dict[type[models.Model], set[int | None]] = defaultdict(set)
    for change in changes:
        for field, before, after in _iter_changed_fields(change):
            if field.related_model:
                ids_by_model[field.related_model].update((before, after))
    return {
        (model, record.pk): str(record)
        for model, ids in ids_by_model.items()
        for record in model._base_manager.filter(pk__in=ids).fetch_mode(models.FETCH_PEERS)
    }


def _diff_json_objects(before: dict[str, object], after: dict[str, object]) -> list[Difference]:
    return [
        Difference(key, format_value(before.get(key)), format_value(after.get(key)))
        for key in sorted(before | after)
        if before.get(key) != after.get(key)
    ]


def _iter_changed_fields(change: Change) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each changed field with its old and new value, except the primary key and `AuditedModel`'s fields."""
    for field in get_audited_models()[change.table_name]._meta.concrete_fields:
        if field.column in change.changes and not field.primary_key and not hasattr(AuditedModel, field.name):
            before, after = change.changes[field.column]
            yield field, before, after


def format_value(value: object, field: models.Field | None = None) -> str:
    """Return `value` formatted for display according to `field`, or "" if it is None or an empty list."""
    if value is None or value == []:
        return ""
    if isinstance(field, models.DateTimeField):
        return formats.date_format(timezone.localtime(datetime.fromisoformat(str(value))), "j M Y, H:i:s")
    if isinstance(field, models.DecimalField):
        return f"{value:,.2f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(dict(field.flatchoices).get(value, value) if field and field.choices else value)
