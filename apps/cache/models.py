from collections.abc import Sequence

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now

from apps.base import sql
from apps.base.triggers import build_statement_trigger

load_sql = sql.create_sql_loader("apps.cache")


class EntryIdBatch(models.Model):
    """Ids of cache entries of one type. `kind` is the name of the `EntryType`."""

    kind = models.TextField()
    ids = ArrayField(models.BigIntegerField())

    class Meta:
        abstract = True
        default_permissions = ()

    def __str__(self) -> str:
        return f"{len(self.ids)} {self.kind} entries"


class Invalidation(EntryIdBatch):
    """Entries whose rows have changed and that are not yet published to Redis."""

    made_at = models.DateTimeField(db_default=Now())

    class Meta(EntryIdBatch.Meta):
        db_table = "cache_marks"


class PublishedChange(EntryIdBatch):
    """Entries that are published to Redis and whose direct keys are not yet updated."""

    class Meta(EntryIdBatch.Meta):
        db_table = "cache_changes"


class SyncState(models.Model):
    """A singleton row. Redis stores the same `sync_token` if and only if it has received every publish batch."""

    sync_token = models.TextField(db_column="position")

    class Meta:
        db_table = "cache_state"
        default_permissions = ()

    def __str__(self) -> str:
        return self.sync_token


def build_invalidation_sql(entry_type_name: str, ids_query: str) -> str:
    """Return a statement that invalidates the entries whose ids `ids_query` selects."""
    return load_sql("insert_invalidations").format(kind=entry_type_name, ids=ids_query)


def build_invalidation_triggers(
    entry_type_name: str, id_column: str, watched_columns: Sequence[str] = (), *, fires_on_counter_updates: bool = False
) -> list[pgtrigger.Trigger]:
    """Return triggers that invalidate a row's entry in the transaction that writes the row, whatever the client.

    An update invalidates the entry only if it changes `id_column` or one of `watched_columns`.
    """
    columns = ", ".join([id_column, *watched_columns])
    old_rows = f"SELECT {columns} FROM old_rows"
    new_rows = f"SELECT {columns} FROM new_rows"
    changed_rows_by_operation = {
        "insert": new_rows,
        "delete": old_rows,
        "update": f"({old_rows} EXCEPT ALL {new_rows}) UNION ALL ({new_rows} EXCEPT ALL {old_rows})",
    }
    return [
        build_statement_trigger(
            "mark",  # The migrations of other apps contain the trigger names.
            operation,
            build_invalidation_sql(entry_type_name, f"SELECT {id_column} FROM ({changed_rows}) r"),
            fires_on_counter_updates=fires_on_counter_updates,
        )
        for operation, changed_rows in changed_rows_by_operation.items()
    ]
