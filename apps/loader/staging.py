"""Copying of a file into a temporary table, which requires no lock on the stored data."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from apps.base import sql
from apps.loader.columns import Column, FileType
from apps.loader.exceptions import ReadAborted
from apps.loader.parameters import LoadParameters
from apps.loader.parsing.table import AttributeDefinition, TableReader
from apps.offers.models import Attribute
from apps.runs.problems import ProblemCollector

# Selects the rows of the staging table `s` that have no problem and do not duplicate an earlier row.
IS_VALID_ROW_SQL = "NOT s.is_invalid AND s.duplicate_of_line IS NULL"


@dataclass(frozen=True)
class StagingTable:
    file_type: FileType
    file_name: str
    row_count: int = 0
    labels: Mapping[str, str] = field(default_factory=dict)
    """The header label of each field in the file."""
    attributes: Mapping[str, AttributeDefinition] = field(default_factory=dict)
    """The attributes in the file, by field."""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return _get_table_name(self.file_type)

    @property
    def is_readable(self) -> bool:
        """Whether the file could be read. If not, the table must not be queried."""
        return bool(self.labels)


def stage_file(
    file_type: FileType,
    parameters: LoadParameters,
    problems: ProblemCollector,
    report_progress: Callable[[float], None],
) -> StagingTable:
    """Copy the load's file of `file_type` into a new staging table, and add its parsing problems to `problems`."""
    source = parameters.files[file_type.name]
    table_name = _get_table_name(file_type)
    table_reader = TableReader(file_type, parameters, problems, report_progress)
    row_count = 0
    try:
        with source.open() as file:
            batches = table_reader.read(file, Attribute.objects.get_types())
            file_columns = [reader.column for reader in table_reader.column_readers]
            _create_table(file_type, file_columns)
            fields = ", ".join(["line", "ordinal", "is_invalid", *(column.field for column in file_columns)])
            with sql.copy(f"COPY {table_name} ({fields}) FROM STDIN") as stream:
                for batch in batches:
                    ordinals = itertools.count(row_count + 1)
                    invalid_flags = map(batch.invalid_lines.__contains__, batch.lines)
                    for row in zip(batch.lines, ordinals, invalid_flags, *batch.columns, strict=False):
                        stream.write_row(row)
                    row_count += len(batch.lines)
    except ReadAborted:
        return StagingTable(file_type, source.name)
    sql.execute(f"SET default_statistics_target = 10; ANALYZE {table_name}; RESET default_statistics_target")
    return StagingTable(
        file_type,
        source.name,
        row_count,
        labels={reader.column.field: reader.label for reader in table_reader.column_readers},
        attributes=table_reader.attributes,
        notes=table_reader.notes if row_count else [*table_reader.notes, "The file has no rows."],
    )


def _get_table_name(file_type: FileType) -> str:
    return f"pg_temp.staging_{file_type.name}"


def _create_table(file_type: FileType, file_columns: Sequence[Column]) -> None:
    """Create the staging table with every column of `file_type`, so that the same statements work for any file."""
    sql_types = {"line": "bigint", "ordinal": "bigint", "is_invalid": "boolean"}
    sql_types |= {column.field: column.parser.sql_type for column in [*file_type.columns, *file_columns]}
    sql_types |= {
        file_type.id_field: "bigint",
        "is_matched_by_key": "boolean NOT NULL DEFAULT false",
        "duplicate_of_line": "bigint",
    }
    definitions = ", ".join(f"{name} {sql_type}" for name, sql_type in sql_types.items())
    sql.execute(f"CREATE TABLE {_get_table_name(file_type)} ({definitions})")
