"""CSV exports that load back unchanged, and the template files."""

from collections.abc import Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from apps.base import csv_export, sql
from apps.loader.columns import Column, FileType
from apps.loader.parsing.inference import ATTRIBUTE_PARSERS
from apps.loader.parsing.parsers import CellParser, TextParser
from apps.offers.models import Attribute
from apps.rules.compiler import ValueType

type ExportRow = tuple[str | None, ...]

EXPORT_FILTERS_SQL = {
    # Loading an assignment that was created at first use would grant the offer to the customer.
    "assignments": "granted",
    # The built-in audiences cannot be loaded.
    "audiences": "audience_id > 0",
}


def render_export(file_type: FileType, queryset: QuerySet | None = None) -> Iterator[str]:
    """Yield the CSV of the rows in `queryset`, or of all rows if it is None."""
    # Outside a transaction, PostgreSQL materializes the whole cursor before it returns the first row.
    with transaction.atomic():
        column_names, batches = fetch_export_rows(file_type, queryset)
        parsers_by_name = {column.name: column.parser for column in file_type.columns}
        parsers = [parsers_by_name.get(name, ATTRIBUTE_PARSERS[ValueType.TEXT]) for name in column_names]
        yield from csv_export.render_csv(column_names, (_escape_text_columns(parsers, rows) for rows in batches))


def fetch_export_rows(file_type: FileType, queryset: QuerySet | None) -> tuple[list[str], Iterator[list[ExportRow]]]:
    """Return the export's column names and its rows in batches, ordered by id and not yet escaped."""
    expressions = {
        column.name: _build_column_expression(column) for column in file_type.columns if column.export_sql is not None
    }
    if file_type.has_attributes:
        for name, value_type in Attribute.objects.get_types().items():
            expressions[name] = _build_attribute_expression(name, value_type)
    conditions = [EXPORT_FILTERS_SQL.get(file_type.name, "true")]
    parameters = None
    if queryset is not None:
        ids_query, parameters = queryset.order_by().values("pk").query.sql_with_params()
        conditions.append(f"{file_type.id_field} IN ({ids_query})")
    query = (
        f"SELECT {', '.join(expressions.values())} FROM {file_type.table_name} t "
        f"WHERE {' AND '.join(conditions)} ORDER BY t.{file_type.id_field}"
    )
    return list(expressions), sql.fetch_batches(query, parameters)


def render_template_file(file_type: FileType) -> Iterator[str]:
    """Yield a CSV with a header and one example row."""
    examples = {column.name: column.example for column in file_type.columns if column.example is not None}
    if file_type.has_attributes:
        examples["tier"] = "gold"
    return csv_export.render_csv(list(examples), [[list(examples.values())]])


def _escape_text_columns(parsers: Sequence[CellParser], rows: Sequence[ExportRow]) -> Iterator[ExportRow]:
    columns = (
        [value and parser.escape_text(value) for value in values] if isinstance(parser, TextParser) else values
        for parser, values in zip(parsers, zip(*rows, strict=True), strict=True)
    )
    return zip(*columns, strict=True)


def _build_column_expression(column: Column) -> str:
    if column.export_sql:
        return column.export_sql
    if column.parser.sql_type == "timestamptz":
        return f"(to_json({column.field} AT TIME ZONE 'UTC') #>> '{{}}') || 'Z'"
    return f"{column.field}::text"


def _build_attribute_expression(name: str, value_type: str) -> str:
    expression = f"attributes ->> {sql.quote_literal(name)}"
    if value_type != ValueType.NUMBER:
        return expression
    # A zero is appended to exactly three decimals, because the point in 1.125 could be a thousands separator.
    return rf"regexp_replace({expression}, '(\.[0-9]{{3}})$', '\10')"
