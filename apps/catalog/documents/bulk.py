"""Bulk reads and writes of rows as dicts. Creating model instances would take longer than writing the rows."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from django.db import connection
from django.db.models import CheckConstraint, Model, Q
from django.db.models.expressions import RawSQL
from django.db.models.sql import Query

from apps.base import sql

ColumnValues = dict[str, Any]

BATCH_SIZE = 10_000
# A table is analyzed after an insert of more rows than this. Plans made for an empty table would take minutes.
ANALYZE_THRESHOLD = 1000


class CheckViolation(NamedTuple):
    row_index: int
    field_names: set[str]
    """The fields that the constraint uses."""
    message: str


def read_rows(model: type[Model], parent_field: str = "", parent_ids: Collection[int] = ()) -> list[ColumnValues]:
    """Return the rows whose `parent_field` is in `parent_ids`, or all rows if `parent_field` is empty."""
    queryset = model._default_manager.order_by("pk")
    if parent_field:
        ids = RawSQL("SELECT unnest(%s::bigint[])", [sql.to_numeric_array_literal(parent_ids)])
        queryset = queryset.filter(**{f"{parent_field}__in": ids})
    return list(queryset.values())


def find_check_violations(model: type[Model], rows: Sequence[ColumnValues]) -> Iterator[CheckViolation]:
    """Evaluate `model`'s check constraints on the unsaved `rows`, with one query for each constraint and batch."""
    for constraint in model._meta.constraints:
        if not (isinstance(constraint, CheckConstraint) and isinstance(constraint.condition, Q)):
            continue
        query = Query(model, alias_cols=False)
        condition, parameters = query.build_where(constraint.condition).as_sql(
            query.get_compiler(connection=connection), connection
        )
        statement = (
            f"SELECT ordinality - 1 FROM {_format_recordset(model._meta.db_table)} WITH ORDINALITY "
            f"WHERE NOT ({condition}) ORDER BY ordinality"
        )
        field_names = constraint.condition.referenced_base_fields
        columns = [field.attname for field in model._meta.concrete_fields if field.name in field_names]
        message = str(constraint.get_violation_error_message())
        for offset in range(0, len(rows), BATCH_SIZE):
            batch = [{column: row.get(column) for column in columns} for row in rows[offset : offset + BATCH_SIZE]]
            for (index,) in sql.fetch_all(statement, [_encode_rows(batch), *parameters]):
                yield CheckViolation(offset + index, field_names, message)


def insert_rows(model: type[Model], rows: Sequence[ColumnValues]) -> None:
    """Insert `rows` in order, and set the `id` of each."""
    table = model._meta.db_table
    for batch in itertools.batched(rows, BATCH_SIZE, strict=False):
        columns = _format_columns(batch[0])
        statement = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {_format_recordset(table)} RETURNING id"
        for row, (id_,) in zip(batch, sql.fetch_all(statement, [_encode_rows(batch)]), strict=True):
            row["id"] = id_
    if len(rows) > ANALYZE_THRESHOLD:
        sql.execute(f"ANALYZE {table}")


def update_rows(model: type[Model], rows: Sequence[ColumnValues]) -> None:
    table = model._meta.db_table
    for batch in itertools.batched(rows, BATCH_SIZE, strict=False):
        names = [name for name in batch[0] if name != "id"]
        sql.execute(
            f"UPDATE {table} target SET ({_format_columns(names)}) = ROW({_format_columns(names, 'source.')}) "
            f"FROM {_format_recordset(table)} source WHERE target.id = source.id",
            [_encode_rows(batch)],
        )


def _format_columns(names: Collection[str], prefix: str = "") -> str:
    return ", ".join(f'{prefix}"{name}"' for name in names)


def _format_recordset(table: str) -> str:
    return f"jsonb_populate_recordset(NULL::{table}, %s::jsonb)"


def _encode_rows(rows: Sequence[ColumnValues]) -> str:
    return msgspec.json.encode(rows).decode()
