"""The change history. Triggers write it, so that it includes the changes from every interface and from direct SQL.

An insert is recorded in the row's own `created_at` and `created_by`. A history row would double a bulk load's writes.
"""

from collections.abc import Sequence

import pgtrigger
from django.db import models
from django.db.models.functions import Now

from apps.base import sql
from apps.base.models import ValidatedModel
from apps.base.triggers import build_statement_trigger

load_sql = sql.create_sql_loader("apps.history")


class CurrentActor(models.Func):
    template = "coalesce(nullif(current_setting('offerengine.actor', true), ''), 'sql:' || session_user)"
    output_field = models.TextField()
    allowed_default = True


class AuditedModel(ValidatedModel):
    """A model that records its creation. Its `Meta.triggers` must include `build_history_triggers`."""

    created_at = models.DateTimeField("created", db_default=Now(), editable=False)
    created_by = models.TextField(db_default=CurrentActor(), editable=False)

    class Meta:
        abstract = True


def build_history_triggers(id_column: str, ignored_columns: Sequence[str] = ()) -> list[pgtrigger.Trigger]:
    """Return the triggers that record updates and deletions as `Change` rows, without `ignored_columns`."""
    ignored_array = f"ARRAY[{', '.join(map(repr, ignored_columns))}]::text[]"
    placeholders = {"id": id_column, "ignored": ignored_array}
    return [
        build_statement_trigger("history", "update", load_sql("record_updates").format(**placeholders)),
        build_statement_trigger("history", "delete", load_sql("record_deletions").format(**placeholders)),
    ]


class Change(models.Model):
    class Action(models.TextChoices):
        CHANGED = "CHANGED"
        DELETED = "DELETED"

    table_name = models.TextField()
    row_id = models.BigIntegerField()
    action = models.TextField(choices=Action)
    changes = models.JSONField(help_text="Each column that differs, as [before, after].")
    actor = models.TextField(db_default=CurrentActor())
    changed_at = models.DateTimeField("when", db_default=Now())

    class Meta:
        db_table = "history"
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["row_id", "table_name"], name="history_by_row"),
            models.Index(fields=["table_name"], name="history_deletions", condition=models.Q(action="DELETED")),
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"
