"""The state that the merges of one load share, and the base class that rejects staged rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from apps.base import sql
from apps.base.text import to_camel_case
from apps.history.actors import get_actor
from apps.loader import samples
from apps.loader.options import LoadOptions
from apps.loader.schemas import FileReport, RowSample
from apps.loader.staging import StagingTable
from apps.runs.problems import ProblemCollector

load_sql = sql.create_sql_loader("apps.loader.merging")


@dataclass
class LoadContext:
    options: LoadOptions
    problems: ProblemCollector
    staging_tables: dict[str, StagingTable] = field(default_factory=dict)
    """By file type name."""
    initial_max_ids: dict[str, int] = field(default_factory=dict)
    """The maximum stored id before the merge, by the name of each file type whose ids the load may allocate."""
    last_change_id: int = 0
    """The maximum id in the history before the merge. Only a preview and its confirmation read it."""

    @property
    def has_failed(self) -> bool:
        return self.problems.has_fatal or (self.problems.count > 0 and not self.options.skip_bad_rows)


class StagingValidator:
    """Reports problems in a staging table and marks their rows as invalid. In its SQL, the table's alias is `s`."""

    def __init__(self, staging_table: StagingTable, context: LoadContext) -> None:
        self.staging_table = staging_table
        self.context = context
        self.file_type = staging_table.file_type

    def has_field(self, field: str) -> bool:
        """Return whether the file has a column, or its mapping a constant, for `field`."""
        return field in self.staging_table.labels

    def update_rows(self, set_clause: str, parameters: sql.Parameters = None) -> int:
        """Update the staging table and return the row count. `set_clause` is everything after SET."""
        return sql.execute(f"UPDATE {self.staging_table.name} s SET {set_clause}", parameters)

    def reject_rows(self, query: str, field: str, code: str, format_message: Callable[..., str | None]) -> None:
        """Report the rows that `query` returns as (line, value, ...), and exclude them from the merge.

        `format_message` receives every column except the line. If it returns None, the row is excluded without a
        report, which suits a row that only fails because of a problem that is already reported.
        """
        lines = []
        for rows in sql.fetch_batches(query):
            for line, value, *details in rows:
                lines.append(line)
                if message := format_message(value, *details):
                    self.report_problem(line, field, value, code, message)
        self.mark_invalid(lines)

    def require_any_value(self, fields: Sequence[str], row_filter: str) -> None:
        """Reject the rows that match the SQL condition `row_filter` and have no value in any of `fields`."""
        column_names = " or ".join(map(to_camel_case, fields))
        present_field = next(filter(self.has_field, fields), None)
        if present_field:
            message = f"This row needs a value for {column_names}."
        else:
            verbose_name = self.file_type.verbose_name
            message = f"This {verbose_name} is not stored yet, so the file needs the column {column_names}."
        self.reject_rows(
            f"SELECT line, '' FROM {self.staging_table.name} s "
            f"WHERE NOT is_invalid AND num_nonnulls({', '.join(fields)}) = 0 AND {row_filter}",
            present_field or fields[0],
            "missing_value",
            lambda _: message,
        )

    def report_problem(self, line: int | None, field: str, value: object, code: str, message: str) -> None:
        label = self.staging_table.labels.get(field, to_camel_case(field))
        value_text = "" if value is None else str(value)
        self.context.problems.add(self.staging_table.file_name, line, label, value_text, code, message)

    def mark_invalid(self, lines: Sequence[int]) -> None:
        if lines:
            self.update_rows(
                "is_invalid = true WHERE line IN (SELECT unnest(%s::bigint[]))", [sql.to_numeric_array_literal(lines)]
            )


class BaseMerge(StagingValidator):
    """Merges one staging table into the stored data: the runner calls `validate` and then `write`."""

    references: Sequence[str] = ()
    """The verbose names of the models that the rows refer to by id."""
    dependencies: Sequence[str] = ()
    """The verbose names of any other models whose files must be written before this one is validated."""

    def validate(self) -> None:
        """Report the rows that cannot be written, and mark them as invalid."""
        raise NotImplementedError

    def write(self, report_progress: Callable[[float], None]) -> FileReport:
        """Write the valid rows that are new or differ from the stored ones, and return the row counts."""
        raise NotImplementedError

    def calculate_digest(self) -> str | None:
        """Return a hash of what `write` did, which tells two results apart even if their counts are equal."""
        return None

    def sample_rows(self, file_report: FileReport) -> RowSample:
        """Return some of the rows that `write` inserted and changed."""
        return samples.sample_written_rows(
            self.file_type, file_report, self.build_new_ids_query(), self.context.last_change_id
        )

    def build_new_ids_query(self) -> str:
        """Return a query for the ids of the rows that `write` inserted."""
        return (
            f"SELECT {self.file_type.id_field} FROM {self.file_type.table_name} "
            f"WHERE created_by = {sql.quote_literal(get_actor())}"
        )
