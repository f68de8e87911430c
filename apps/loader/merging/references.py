"""Resolution of a file's references to merchants, customers and offers into their ids."""

from collections.abc import Sequence

from apps.base import sql
from apps.base.text import to_camel_case
from apps.loader.columns import FileType
from apps.loader.file_types import FILE_TYPES, MERCHANTS
from apps.loader.merging.context import StagingValidator
from apps.loader.options import format_option_hint
from apps.loader.staging import StagingTable
from apps.runs.problems import quote_value

load_offers_sql = sql.create_sql_loader("apps.offers")

MAX_LISTED_MERCHANT_IDS = 5


class ReferenceResolver(StagingValidator):
    is_suppressed_sql = "false"
    """Selects the rows whose unknown references are rejected without being reported."""

    def resolve_references(self, model_name: str) -> None:
        """Set each row's `<model_name>_id` from its id, external id or name, and reject unknown references."""
        target = FILE_TYPES[f"{model_name}s"]
        id_field = target.id_field
        external_id_field = f"{model_name}_external_id"
        if self.has_field(id_field):
            if target is MERCHANTS:
                self.resolve_merchant_row_numbers()
            is_unknown_sql = f"NOT EXISTS (SELECT FROM {target.table_name} t WHERE t.{id_field} = s.{id_field})"
            self.reject_unknown_references(target, id_field, id_field, is_unknown_sql)
        if self.has_field(external_id_field):
            self.resolve_external_ids(target, external_id_field)
        if target is MERCHANTS and self.has_field("business_name"):
            self.resolve_merchant_names()

    def resolve_external_ids(self, target: FileType, field: str) -> None:
        id_field = target.id_field
        self.reject_rows(
            f"SELECT s.line, s.{field}, s.{id_field} "
            f"FROM {self.staging_table.name} s JOIN {target.table_name} t USING ({id_field}) "
            f"WHERE t.external_id IS DISTINCT FROM s.{field} AND s.{field} IS NOT NULL",
            field,
            "conflict",
            lambda value, pk: f"{quote_value(value)} is not the external id of {target.verbose_name} {pk}.",
        )
        self.update_rows(
            f"{id_field} = t.{id_field} FROM {target.table_name} t "
            f"WHERE s.{id_field} IS NULL AND t.external_id = s.{field}"
        )
        self.reject_unknown_references(target, field, "external_id", f"s.{id_field} IS NULL")

    def resolve_merchant_names(self) -> None:
        table_name = self.staging_table.name
        is_unresolved_sql = "s.merchant_id IS NULL AND s.merchant_external_id IS NULL"
        matches_query = load_offers_sql("match_merchants_by_name").format(
            names=f"SELECT DISTINCT business_name FROM {table_name}"
        )

        def format_ambiguous_name(name: str, merchant_ids: Sequence[int]) -> str:
            listed_ids = ", ".join(map(str, merchant_ids[:MAX_LISTED_MERCHANT_IDS]))
            return f"{quote_value(name)} is the name of merchants {listed_ids}. Give a merchantId."

        self.reject_rows(
            f"SELECT line, name, ids FROM {table_name} s JOIN ({matches_query}) matches ON name = s.business_name "
            f"WHERE cardinality(ids) > 1 AND {is_unresolved_sql}",
            "business_name",
            "ambiguous",
            format_ambiguous_name,
        )
        self.update_rows(
            f"merchant_id = ids[1] FROM ({matches_query}) matches WHERE name = s.business_name AND {is_unresolved_sql}"
        )
        self.reject_unknown_references(MERCHANTS, "business_name", "business_name", is_unresolved_sql)

    def reject_unknown_references(self, target: FileType, field: str, target_field: str, is_unknown_sql: str) -> None:
        """Reject the rows that match `is_unknown_sql`.

        A row is not reported if its target is in this load and has a reported problem that fails the load.
        """
        target_staging_table = self.context.staging_tables.get(target.name)
        is_suppressed_sql = self.is_suppressed_sql
        if target_staging_table and not target_staging_table.is_readable:
            is_suppressed_sql = "true"
        elif target_staging_table and not self.context.options.skip_bad_rows:
            invalid_targets_query = f"SELECT {target_field} FROM {target_staging_table.name} WHERE is_invalid"
            is_suppressed_sql += f" OR s.{field} IN ({invalid_targets_query})"

        def format_unknown_reference(value: str, is_suppressed: bool | None) -> str | None:
            if is_suppressed:
                return None
            return f"There is no {target.verbose_name} with the {to_camel_case(target_field)} {quote_value(value)}."

        self.reject_rows(
            f"SELECT line, {field}::text, {is_suppressed_sql} FROM {self.staging_table.name} s "
            f"WHERE {field} IS NOT NULL AND {is_unknown_sql}",
            field,
            "unknown_reference",
            format_unknown_reference,
        )

    def resolve_merchant_row_numbers(self) -> None:
        """If the load's merchants file has no id column, treat each `merchant_id` as a row number in that file."""
        options = self.context.options
        merchants = self.context.staging_tables.get(MERCHANTS.name)
        if not merchants or not merchants.is_readable:
            return
        if "merchant_id" in merchants.labels or options.merchant_ids == "stored":
            return
        join_sql = f"{self.staging_table.name} s LEFT JOIN {merchants.name} m ON m.ordinal = s.merchant_id"
        ambiguous_numbers = set() if options.merchant_ids else self.reject_ambiguous_row_numbers(merchants, join_sql)

        def format_missing_row(row_number: int, is_invalid: bool | None) -> str | None:
            if is_invalid:
                return f"Row {row_number} of {merchants.file_name} was skipped." if options.skip_bad_rows else None
            if row_number in ambiguous_numbers:
                return None
            return (
                f"{row_number} is a row number in {merchants.file_name}, which has only {merchants.row_count:,} rows."
            )

        self.reject_rows(
            f"SELECT s.line, s.merchant_id, m.is_invalid FROM {join_sql} "
            "WHERE s.merchant_id IS NOT NULL AND m.is_invalid IS NOT FALSE",
            "merchant_id",
            "unknown_reference",
            format_missing_row,
        )
        self.update_rows(
            "merchant_id = resolved.id "
            f"FROM (SELECT s.line, CASE WHEN NOT m.is_invalid THEN m.merchant_id END AS id FROM {join_sql}) resolved "
            "WHERE resolved.line = s.line AND s.merchant_id IS DISTINCT FROM resolved.id"
        )

    def reject_ambiguous_row_numbers(self, merchants: StagingTable, join_sql: str) -> set[int]:
        """Reject and return the row numbers that are also the id of another stored merchant. Each is reported once."""
        ambiguous_numbers: set[int] = set()

        def format_ambiguous_number(row_number: int, stored_name: str, staged_name: str | None) -> str | None:
            if row_number in ambiguous_numbers:
                return None
            ambiguous_numbers.add(row_number)
            return (
                f"{row_number} could be row {row_number} of {merchants.file_name} "
                f"({staged_name or 'which has no such row'}) or stored merchant {row_number} ({stored_name}). "
                f"To say which, {format_option_hint('merchant_ids')}."
            )

        self.reject_rows(
            f"SELECT s.line, s.merchant_id, t.business_name, m.business_name FROM {join_sql} "
            "JOIN merchants t ON t.merchant_id = s.merchant_id "
            f"WHERE t.merchant_id <= {self.context.initial_max_ids[MERCHANTS.name]} "
            "AND t.merchant_id IS DISTINCT FROM m.merchant_id AND m.is_invalid IS NOT TRUE ORDER BY s.line",
            "merchant_id",
            "ambiguous",
            format_ambiguous_number,
        )
        if ambiguous_numbers:
            self.context.problems.has_fatal = True
        return ambiguous_numbers
