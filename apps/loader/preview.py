"""Warnings about a load's rows, which are queried inside its transaction after its writes."""

from collections.abc import Iterator
from typing import NamedTuple

from apps.base import sql
from apps.history.actors import get_actor
from apps.loader.file_types import ASSIGNMENTS, OFFERS
from apps.loader.schemas import LoadWarning
from apps.loader.staging import IS_VALID_ROW_SQL, StagingTable
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID

load_sql = sql.create_sql_loader("apps.loader")

MAX_WARNING_LINES = 5
_NEAR_DUPLICATE_TERMS = ("reward_value", "min_spend", "max_cap", "start_date", "end_date")


class WarningRule(NamedTuple):
    code: str
    query: str
    """Returns the line and a value of each affected row."""
    message_template: str
    """`{value}` is the value of the first affected row."""


def find_warnings(staging_table: StagingTable) -> Iterator[LoadWarning]:
    """Yield the warnings about the rows that the current transaction inserted or changed from `staging_table`."""
    if staging_table.file_type not in (OFFERS, ASSIGNMENTS):
        return
    for rule in _build_warning_rules(staging_table):
        query = load_sql("summarize_warning").format(query=rule.query, max_lines=MAX_WARNING_LINES)
        [(row_count, first_lines, first_value)] = sql.fetch_all(query, {"actor": get_actor()})
        if row_count:
            message = rule.message_template.format(value=first_value)
            yield LoadWarning(rule.code, staging_table.file_name, row_count, first_lines, message)


def _build_warning_rules(staging_table: StagingTable) -> Iterator[WarningRule]:
    file_type = staging_table.file_type
    derived_fields = [field for field in ("reward_unit", "ends_at_midnight") if field in staging_table.labels]
    select_list = ", ".join(["s.line", "t.*", *(f"s.{field}" for field in derived_fields)])
    written_rows_query = (
        f"SELECT {select_list} FROM {staging_table.name} s JOIN {file_type.table_name} t USING ({file_type.id_field}) "
        f"WHERE {IS_VALID_ROW_SQL} AND t.xmin = pg_current_xact_id()::xid"
    )

    def build_query(condition: str, value_sql: str = "NULL::text") -> str:
        return f"SELECT line, {value_sql} FROM ({written_rows_query}) t WHERE {condition}"

    if "ends_at_midnight" in derived_fields:
        yield WarningRule(
            "midnight_ends",
            build_query(f"ends_at_midnight AND (SELECT bool_and(ends_at_midnight) FROM {staging_table.name})"),
            "Every end is at 00:00, so its day is left out. To include the day, write the date without a time.",
        )
    if file_type is ASSIGNMENTS:
        return
    if "reward_unit" in derived_fields:
        yield WarningRule(
            "fraction",
            build_query("reward_type = 'PERCENTAGE' AND reward_value < 1 AND reward_unit IS NULL", "reward_value"),
            "{value} is read as {value}%. For 10%, write 10.",
        )
    yield WarningRule("ended", build_query("end_date <= now()"), "The offer has already ended.")
    yield WarningRule(
        "empty_audience",
        build_query(
            f"audience_id = ANY({sql.quote_literal(_find_empty_audience_ids(written_rows_query))}::bigint[]) "
            "AND NOT EXISTS (SELECT FROM assignments a WHERE a.offer_id = t.offer_id AND granted)",
            "(SELECT name FROM audiences a WHERE a.audience_id = t.audience_id)",
        ),
        'Nobody has the offer: its audience, "{value}", is empty.',
    )
    difference_count = " + ".join(f"(n.{term} IS DISTINCT FROM s.{term})::int" for term in _NEAR_DUPLICATE_TERMS)
    yield WarningRule(
        "near_duplicate",
        load_sql("find_near_duplicates").format(
            written_rows_query=written_rows_query, difference_count=difference_count
        ),
        "This adds an offer that is nearly the same as offer {value}. To change that one, give its offerId.",
    )


def _find_empty_audience_ids(offers_query: str) -> list[int]:
    """Return the audiences of the offers in `offers_query` that have no members."""
    query = f"SELECT DISTINCT audience_id FROM ({offers_query}) t WHERE audience_id <> {EVERYONE_AUDIENCE_ID}"
    return [
        audience_id
        for (audience_id,) in sql.fetch_all(query)
        if not sql.fetch_value(load_sql("check_audience_has_members"), {"audience_id": audience_id})
    ]
