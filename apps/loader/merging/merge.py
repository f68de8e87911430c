"""The set-based merge, which validates a staging table against the stored rows and writes the differences.

In the SQL, `s` is the source row in the staging table and `t` is its target row in the model's table, if there is one.
An SQL template has the placeholder `{row}` for either alias.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from django.db import connection, models

from apps.base import sql
from apps.base.text import to_camel_case
from apps.history.actors import get_actor
from apps.loader.constants import MOCK_EXTERNAL_ID_PREFIX
from apps.loader.merging.context import BaseMerge, LoadContext, load_sql
from apps.loader.merging.references import ReferenceResolver
from apps.loader.schemas import FileReport
from apps.loader.staging import IS_VALID_ROW_SQL, StagingTable
from apps.offers.models.base import MAX_SEQUENCE_ID, PartyModel, get_max_id
from apps.runs.problems import quote_value


def _render_templates(templates: Sequence[str], alias: str) -> str:
    return ", ".join(template.format(row=alias) for template in templates)


class RecordMerge(BaseMerge):
    natural_key: Sequence[str] = ()
    """The SQL templates whose values identify a row that has no id."""
    natural_key_label = ""
    match_filter_sql = "true"
    """Selects the stored rows that a natural key can match."""
    unique_fields: Mapping[str, str] = {"external_id": "{row}.external_id"}
    """For each unique field, the SQL template by which its values are compared."""

    def __init__(self, staging_table: StagingTable, context: LoadContext) -> None:
        super().__init__(staging_table, context)
        self.model = self.file_type.model
        self.id_field = self.file_type.id_field
        self.target_table = self.file_type.table_name
        self.has_no_id_sql = f"s.{self.id_field} IS NULL"
        if "external_id" in self.file_type.columns_by_field:
            self.has_no_id_sql += " AND s.external_id IS NULL"
        self.join_sql = (
            f"{staging_table.name} s LEFT JOIN {self.target_table} t ON t.{self.id_field} = s.{self.id_field}"
        )
        self.duplicate_count = 0
        self.allocated_ids = range(0)

    # Hooks for subclasses

    def prepare_rows(self) -> None:
        """Run after references and external ids are resolved, and before natural keys are matched."""

    def get_value_expressions(self) -> dict[str, str]:
        """Return the SQL expression for each column of the target table that the file sets."""
        target_columns = {field.column for field in self.model._meta.concrete_fields} - {self.id_field}
        expressions = {field: f"s.{field}" for field in self.staging_table.labels if field in target_columns}
        if "external_id" in expressions:
            expressions["external_id"] = "coalesce(s.external_id, t.external_id)"
        return expressions | {f"{name}_id": f"coalesce(s.{name}_id, t.{name}_id)" for name in self.references}

    def get_insert_only_expressions(self) -> dict[str, str]:
        """Return the SQL expression for each column that the file sets only in new rows."""
        return {}

    def get_comparison_templates(self) -> list[str]:
        """Return the SQL templates on which two rows for the same record must agree."""
        derived_fields = [column.derived_column.field for column in self.file_type.columns if column.derived_column]
        ignored_fields = {self.id_field, *derived_fields}
        return [f"{{row}}.{field}" for field in self.staging_table.labels if field not in ignored_fields]

    def allows_ambiguous_match(self) -> bool:
        """Return whether a natural key may match several stored rows, which is safe if the match updates nothing."""
        return True

    def record_eligibility(self) -> None:
        """Record, in a preview, the state that the write can change. Every valid row has its id by now."""

    # Validation

    def validate(self) -> None:
        # Rows are validated before they are compared, so that an invalid row cannot exclude its own correction.
        self.validate_rows()
        self.mark_duplicates()
        if self.duplicate_count:
            self.reject_conflicting_duplicates()
        for field in filter(self.has_field, self.unique_fields):
            self.validate_unique_field(field)

    def validate_rows(self) -> None:
        """Match each row to its stored row, and run the validations that do not involve other staged rows."""
        resolver = ReferenceResolver(self.staging_table, self.context)
        for model_name in self.references:
            resolver.resolve_references(model_name)
        if self.has_field("external_id"):
            self.match_external_ids()
        self.prepare_rows()
        self.match_natural_keys()
        self.validate_new_rows()
        self.validate_constraints()

    def match_external_ids(self) -> None:
        id_field = self.id_field
        self.reject_rows(
            f"SELECT s.line, s.{id_field} FROM {self.join_sql} WHERE t.{id_field} IS NOT NULL "
            f"AND starts_with(s.external_id, '{MOCK_EXTERNAL_ID_PREFIX}') "
            "AND t.external_id IS DISTINCT FROM s.external_id",
            id_field,
            "conflict",
            lambda pk: f"This is mock data, and {self.file_type.verbose_name} {pk} is not. Generate the files again.",
        )
        self.update_rows(
            f"{id_field} = t.{id_field} FROM {self.target_table} t "
            f"WHERE s.{id_field} IS NULL AND t.external_id = s.external_id"
        )

    def match_natural_keys(self) -> None:
        conditions = [f"{template.format(row='s')} = {template.format(row='t')}" for template in self.natural_key]
        query = self.render_sql(
            "match_natural_keys",
            join_condition=" AND ".join([*conditions, self.match_filter_sql]),
            row_filter=f"{self.has_no_id_sql} AND NOT s.is_invalid",
        )
        ambiguous_matches = sql.fetch_all(query)
        if self.allows_ambiguous_match():
            return
        for line, match_count in ambiguous_matches:
            message = (
                f"{match_count} stored {self.file_type.name} have the same {self.natural_key_label}. "
                f"Give an {to_camel_case(self.id_field)}."
            )
            self.report_problem(line, "", "", "ambiguous", message)
        self.mark_invalid([line for line, _ in ambiguous_matches])

    def validate_new_rows(self) -> None:
        is_new_sql = f"NOT EXISTS (SELECT FROM {self.target_table} t WHERE t.{self.id_field} = s.{self.id_field})"
        for group in self.file_type.required_groups:
            self.require_any_value(group, is_new_sql)
        for column in self.file_type.columns:
            if column.required and not self.has_field(column.field):
                self.require_any_value([column.field], is_new_sql)

    def validate_constraints(self) -> None:
        """Evaluate the model's check constraints on the rows as they would be stored."""
        constraints = [
            constraint for constraint in self.model._meta.constraints if isinstance(constraint, models.CheckConstraint)
        ]
        if not constraints:
            return
        lines = []
        for rows in sql.fetch_batches(self.build_violations_query(constraints)):
            for line, *values in rows:
                lines.append(line)
                for constraint, value in zip(constraints, values, strict=True):
                    if value is not None:
                        message = f"{quote_value(value)} is not valid. {constraint.violation_error_message}"
                        self.report_problem(line, constraint.violation_error_code or "", value, "bad_value", message)
        self.mark_invalid(lines)

    def build_violations_query(self, constraints: Sequence[models.CheckConstraint]) -> str:
        """Return a query for each violating row's line and, per constraint, the offending value or NULL.

        A constraint's `violation_error_code` is the name of the column that it validates.
        """
        schema_editor = connection.schema_editor()
        violations = [
            f"({constraint._get_check_sql(self.model, schema_editor)}) IS FALSE"  # type: ignore[attr-defined]
            for constraint in constraints
        ]
        offending_values = ", ".join(
            f"CASE WHEN {violation} THEN coalesce({constraint.violation_error_code}::text, '') END"
            for violation, constraint in zip(violations, constraints, strict=True)
        )
        expressions = self.get_fallback_expressions() | self.get_value_expressions()
        select_list = ", ".join(f"{expression} AS {column}" for column, expression in expressions.items())
        return (
            f"SELECT line, {offending_values} FROM (SELECT s.line, {select_list} FROM {self.join_sql}) merged "
            f"WHERE {' OR '.join(violations)}"
        )

    def get_fallback_expressions(self) -> dict[str, str]:
        """Return the SQL expression for each column if the file omits it: the stored value, or a new row's default."""
        expressions = {}
        for field in self.model._meta.concrete_fields:
            if not field.editable:
                continue
            expression = f"t.{field.column}"
            if field.has_default() and not callable(field.default):
                default = sql.quote_literal(field.get_default())
                expression = f"CASE WHEN t.{self.id_field} IS NULL THEN {default} ELSE {expression} END"
            expressions[str(field.column)] = expression
        return expressions

    def mark_duplicates(self) -> None:
        """Set `duplicate_of_line` in each row that identifies the same record as an earlier row."""
        keys_and_filters = [
            ([f"{{row}}.{self.id_field}"], f"s.{self.id_field} IS NOT NULL"),
            (self.natural_key, self.has_no_id_sql),
        ]
        if self.has_field("external_id"):
            keys_and_filters.append((["{row}.external_id"], f"s.{self.id_field} IS NULL AND s.external_id IS NOT NULL"))
        for key, row_filter in keys_and_filters:
            query = self.build_duplicates_query(key, f"{row_filter} AND NOT s.is_invalid")
            self.duplicate_count += self.update_rows(
                f"duplicate_of_line = first_line FROM ({query}) duplicates WHERE duplicates.line = s.line"
            )

    def reject_conflicting_duplicates(self) -> None:
        """Reject the duplicates whose values differ from those of the first row for the same record."""
        table_name = self.staging_table.name
        templates = self.get_comparison_templates()
        field = next(filter(self.has_field, (self.id_field, "external_id")), "")
        value_sql = f"s.{field}" if field else "NULL"
        key_label = to_camel_case(field) or self.natural_key_label
        self.reject_rows(
            f"SELECT s.line, {value_sql}, original.line "
            f"FROM {table_name} s JOIN {table_name} original ON original.line = s.duplicate_of_line "
            f"WHERE ROW({_render_templates(templates, 's')}) "
            f"IS DISTINCT FROM ROW({_render_templates(templates, 'original')})",
            field,
            "conflict",
            lambda _, first_line: f"Line {first_line} has the same {key_label}, but other values. Keep one of them.",
        )

    def validate_unique_field(self, field: str) -> None:
        """Reject the rows whose value of `field` belongs to another record, in the file or in the database."""
        template = self.unique_fields[field]
        table_name = self.staging_table.name
        verbose_name = self.file_type.verbose_name
        query = self.build_duplicates_query([template], f"s.{field} IS NOT NULL AND {IS_VALID_ROW_SQL}")
        self.reject_rows(
            f"SELECT line, s.{field}, first_line FROM ({query}) duplicates JOIN {table_name} s USING (line)",
            field,
            "conflict",
            lambda value, first_line: f"{quote_value(value)} is also on line {first_line}, for another {verbose_name}.",
        )
        self.reject_rows(
            f"SELECT s.line, s.{field}, t.{self.id_field} FROM {table_name} s "
            f"JOIN {self.target_table} t ON {template.format(row='s')} = {template.format(row='t')} "
            f"WHERE t.{self.id_field} IS DISTINCT FROM s.{self.id_field} AND {IS_VALID_ROW_SQL}",
            field,
            "conflict",
            lambda value, pk: f"{quote_value(value)} belongs to {verbose_name} {pk}.",
        )

    def build_duplicates_query(self, key: Sequence[str], row_filter: str) -> str:
        key_columns = [f"key_{index}" for index in range(len(key))]
        return self.render_sql(
            "find_duplicates",
            key=_render_templates(key, "s"),
            key_columns=", ".join(key_columns),
            original_key=", ".join(f"original.{column}" for column in key_columns),
            row_filter=row_filter,
        )

    # Writing

    def write(self, report_progress: Callable[[float], None]) -> FileReport:
        if self.allocate_ids() and self.duplicate_count:
            self.update_rows(
                f"{self.id_field} = original.{self.id_field} FROM {self.staging_table.name} original "
                "WHERE original.line = s.duplicate_of_line"
            )
        if self.context.options.dry_run:
            self.record_eligibility()
        changed_count = self.update_changed_rows()
        new_count = self.insert_new_rows()
        [(skipped_count, duplicate_count)] = sql.fetch_all(self.render_sql("count_excluded_rows"))
        row_count = self.staging_table.row_count
        return FileReport(
            file_name=self.staging_table.file_name,
            notes=self.staging_table.notes,
            row_count=row_count,
            new_count=new_count,
            changed_count=changed_count,
            unchanged_count=row_count - new_count - changed_count - duplicate_count - skipped_count,
            duplicate_count=duplicate_count,
            skipped_count=skipped_count,
        )

    def allocate_ids(self) -> int:
        """Assign ids to the rows that have none, and return their number.

        The sequence is not used, so that a rollback consumes no ids. The runner advances it before the commit.
        """
        id_field = self.id_field
        table_name = self.staging_table.name
        max_staged_id = sql.fetch_value(
            f"SELECT coalesce(max({id_field}), 0) FROM {table_name} WHERE {id_field} <= {MAX_SEQUENCE_ID}"
        )
        max_stored_id = self.context.initial_max_ids[self.file_type.name] = get_max_id(self.model)
        max_id = max(max_staged_id, max_stored_id)
        allocated_count = sql.execute(self.render_sql("allocate_ids"), {"max_id": max_id})
        self.allocated_ids = range(max_id + 1, max_id + 1 + allocated_count)
        return allocated_count

    def update_changed_rows(self) -> int:
        expressions = self.get_value_expressions()
        if not expressions:
            return 0
        statement = self.render_sql(
            "update_changed_rows",
            columns=", ".join(expressions),
            values=", ".join(expressions.values()),
            stored_values=", ".join(f"t.{column}" for column in expressions),
        )
        return sql.execute(statement)

    def insert_new_rows(self) -> int:
        expressions = {self.id_field: f"s.{self.id_field}"}
        expressions |= self.get_value_expressions()
        expressions |= self.get_insert_only_expressions()
        if issubclass(self.model, PartyModel):
            expressions["is_id_supplied"] = (
                f"s.{self.id_field} NOT BETWEEN {self.allocated_ids.start} AND {self.allocated_ids.stop - 1}"
            )
        statement = self.render_sql(
            "insert_new_rows", columns=", ".join(expressions), values=", ".join(expressions.values())
        )
        return sql.execute(statement)

    def calculate_digest(self) -> str:
        return sql.fetch_value(load_sql("hash_changes"), [self.context.last_change_id, self.target_table])

    def build_changing_ids_query(self, columns: Collection[str]) -> str:
        """Return a query for the ids of the rows that are about to be inserted, or changed in any of `columns`."""
        conditions = [f"t.{self.id_field} IS NULL"]
        conditions += [
            f"t.{column} IS DISTINCT FROM {expression}"
            for column, expression in self.get_value_expressions().items()
            if column in columns
        ]
        return f"SELECT s.{self.id_field} FROM {self.join_sql} WHERE {IS_VALID_ROW_SQL} AND ({' OR '.join(conditions)})"

    def build_new_ids_query(self) -> str:
        return (
            f"SELECT s.{self.id_field} FROM {self.join_sql} "
            f"WHERE {IS_VALID_ROW_SQL} AND t.created_by = {sql.quote_literal(get_actor())}"
        )

    def render_sql(self, name: str, **fragments: str) -> str:
        """Return the SQL file `name` with this merge's identifiers and `fragments` substituted."""
        return load_sql(name).format(
            staging_table=self.staging_table.name,
            target_table=self.target_table,
            id_field=self.id_field,
            is_valid_row=IS_VALID_ROW_SQL,
            **fragments,
        )
