"""The history of the rows that a change form edits as inlines, such as the prices of a product version."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import models

from apps.history.models import Change


class LabeledChange(NamedTuple):
    change: Change
    inline_label: str = ""
    """The label of the changed inline row, or "" for a change of the parent record."""


def iter_inline_changes(parent: models.Model, inline_model: Any, verbose_name: str) -> Iterator[LabeledChange]:
    """Yield the changes of the current and deleted `inline_model` rows of `parent`, then an addition for each row.

    The history does not store inserts. A row's initial values are reconstructed by reverting its changes.
    """
    opts = inline_model._meta
    foreign_key = next(field for field in opts.concrete_fields if field.related_model is type(parent))
    instances = inline_model.objects.filter(**{foreign_key.name: parent}).fetch_mode(models.FETCH_PEERS)
    labels_by_id = {instance.pk: f"{verbose_name} {instance}" for instance in instances}
    values_by_id = {
        instance.pk: {field.column: getattr(instance, field.attname) for field in opts.fields} for instance in instances
    }

    table_changes = Change.objects.filter(table_name=opts.db_table)
    deletions = table_changes.filter(action=Change.Action.DELETED, changes__contains={foreign_key.column: [parent.pk]})
    row_ids = [*values_by_id, *deletions.values_list("row_id", flat=True)]
    for change in table_changes.filter(row_id__in=row_ids).order_by("-pk"):
        old_values = {column: before for column, (before, _) in change.changes.items()}
        values_by_id.setdefault(change.row_id, {}).update(old_values)
        if change.action == Change.Action.DELETED:
            del change.changes[foreign_key.column]
        yield LabeledChange(change, labels_by_id.get(change.row_id, verbose_name))

    for row_id, initial_values in values_by_id.items():
        addition = Change(
            table_name=opts.db_table,
            row_id=row_id,
            action="ADDED",
            changes={column: [None, value] for column, value in initial_values.items() if column != foreign_key.column},
            actor=initial_values["created_by"],
            changed_at=Change._meta.get_field("changed_at").to_python(initial_values["created_at"]),
        )
        yield LabeledChange(addition, labels_by_id.get(row_id, verbose_name))
