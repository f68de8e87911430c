"""The base model of merchants, customers and offers, and their search and id sequence helpers."""

import re
from typing import Any

from django.contrib.postgres.search import SearchQuery, SearchVector
from django.db import models
from django.db.models import Q

from apps.base import sql
from apps.base.models import unique_constraint
from apps.base.text import parse_id
from apps.history.models import AuditedModel

MAX_NAME_LENGTH = 255
# The sequence is never advanced past explicit ids above this value, so it cannot be exhausted.
MAX_SEQUENCE_ID = 9 * 10**18


class ExternalIdModel(AuditedModel):
    """A model with an optional id from an external system."""

    external_id = models.CharField(
        "external id", max_length=MAX_NAME_LENGTH, null=True, blank=True, help_text="Its id in your own system."
    )

    class Meta:
        abstract = True

    def clean(self) -> None:
        self.external_id = self.external_id or None


class PartyModel(ExternalIdModel):
    """A customer or a merchant, which transactions can name by id before it exists."""

    # An unmatched transaction cannot have meant a row whose id this installation allocated later.
    is_id_supplied = models.BooleanField(default=False, db_default=False, editable=False)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.is_id_supplied = self.pk is not None
        super().save(*args, **kwargs)


def external_id_constraint(model_name: str) -> models.UniqueConstraint:
    return unique_constraint(
        f"{model_name}_external_id",
        "external_id",
        fields=["external_id"],
        condition=Q(external_id__isnull=False),
        message=f"Another {model_name} has this external id.",
    )


def build_id_filter(term: str) -> Q:
    """Return a filter that matches `term` as an external id or a primary key."""
    parsed_id = parse_id(term)
    return Q(external_id=term) if parsed_id is None else Q(external_id=term) | Q(pk=parsed_id)


def build_search_vector(field: str) -> SearchVector:
    return SearchVector(field, config="simple")


def build_prefix_query(term: str) -> SearchQuery:
    """Return a full-text query that matches each of the first ten words of `term` as a prefix."""
    words = re.findall(r"[^\s'\\]+", term)[:10] or ["-"]
    return SearchQuery(" & ".join(f"'{word[:100]}':*" for word in words), search_type="raw", config="simple")


def get_max_id(model: type[models.Model]) -> int:
    """Return the highest id of `model` that is stored or reserved, ignoring ids above `MAX_SEQUENCE_ID`."""
    table = model._meta.db_table
    column = model._meta.pk.column
    return sql.fetch_value(
        f"SELECT coalesce(greatest(pg_sequence_last_value(pg_get_serial_sequence(%s, %s)), max({column})), 0) "
        f"FROM {table} WHERE {column} BETWEEN 1 AND {MAX_SEQUENCE_ID}",
        [table, column],
    )


def reserve_ids(model: type[models.Model], min_last_id: int = 0) -> None:
    """Advance the id sequence past every stored id and past `min_last_id`. A rollback does not undo this.

    A sequence that is already past them is not written, because concurrent inserts may be drawing from it.
    """
    sql.execute(
        "SELECT setval(sequence, %(last_id)s) FROM pg_get_serial_sequence(%(table)s, %(column)s) sequence "
        "WHERE %(last_id)s > coalesce(pg_sequence_last_value(sequence), 0)",
        {
            "table": model._meta.db_table,
            "column": model._meta.pk.column,
            "last_id": max(get_max_id(model), min_last_id),
        },
    )
