"""Counts the customers who gain or lose an offer in a preview, from the view `offer_eligibility`.

Before each write, a merge records the state that the write can change. The first record of a row is kept, so the
tables have its state before the load. A customer's level in an offer is 2 if it is available, 1 if it is upcoming, and
otherwise 0. A higher level is a gain, and a lower one is a loss.

Only the pairs of a customer and an offer that have an assignment are evaluated one by one. All other members of an
offer's audience have the same level, which is read for one representative.
"""

from collections.abc import Collection

from django.db import transaction

from apps.base import sql
from apps.history.actors import get_actor
from apps.loader.merging.context import load_sql
from apps.loader.merging.planner import enable_nested_loops
from apps.loader.schemas import EligibilityImpact

NO_IMPACT = EligibilityImpact(customers_gaining=0, customers_losing=0)
REPRESENTATIVE_ID = -sql.MAX_ID
_LEVEL_SQL = "CASE e.status WHEN 'AVAILABLE' THEN 2 WHEN 'UPCOMING' THEN 1 ELSE 0 END"
# Above this number of assignments, one pass over all stored ones replaces a probe of the view for each.
MAX_PROBED_ASSIGNMENTS = 20_000


def create_tables() -> None:
    sql.execute(load_sql("create_impact_tables"))


def record_customers(ids_query: str) -> None:
    """Record the customers of `ids_query`, who are new or whose attributes are about to change."""
    _record_memberships(ids_query)
    record_assignments(f"SELECT customer_id, offer_id FROM assignments WHERE customer_id IN ({ids_query})")


def record_audiences(audience_ids: Collection[int]) -> None:
    """Record what a change of the rules of `audience_ids` can affect, which includes every customer."""
    _record_memberships("SELECT customer_id FROM customers")
    record_assignments(
        "SELECT customer_id, offer_id FROM assignments JOIN offers USING (offer_id) "
        f"WHERE audience_id = ANY('{sql.to_numeric_array_literal(audience_ids)}')"
    )


def record_offers(ids_query: str) -> None:
    """Record the offers of `ids_query`, which are new or are about to change."""
    offer_ids = _fetch_id_array(ids_query)
    _evaluate_offers(offer_ids, "old_offers")
    record_assignments(f"SELECT customer_id, offer_id FROM assignments WHERE offer_id = ANY('{offer_ids}')")


def record_assignments(pairs_query: str) -> None:
    """Record the level of each customer_id and offer_id of `pairs_query`."""
    sql.execute(f"CREATE TEMP TABLE pairs AS SELECT DISTINCT customer_id, offer_id FROM ({pairs_query}) pair")
    _evaluate_assignments("pairs", "old_assignments")
    sql.execute("DROP TABLE pairs")


def calculate_impact() -> EligibilityImpact:
    """Return the gains and losses between the recorded state and the current one."""
    _evaluate_assignments("old_assignments", "new_assignments")
    with enable_nested_loops(is_enabled=False):
        sql.execute(load_sql("compare_customers"))
        _evaluate_offers(_fetch_id_array(load_sql("select_affected_offers")), "new_offers")
        sql.execute(load_sql("compare_offers"))
        audience_ids = sql.fetch_value(load_sql("select_changed_audiences"))
        query = load_sql("count_eligibility_changes")
        [(gaining_count, losing_count)] = sql.fetch_all(query, {"audience_ids": audience_ids})
    return EligibilityImpact(customers_gaining=gaining_count, customers_losing=losing_count)


def _record_memberships(ids_query: str) -> None:
    sql.execute(load_sql("record_memberships").format(ids_query=ids_query, actor=sql.quote_literal(get_actor())))


def _fetch_id_array(ids_query: str) -> str:
    return sql.fetch_value(f"SELECT ARRAY({ids_query})::text")


def _evaluate_assignments(pairs_table: str, table_name: str) -> None:
    """Insert into `table_name` the level of each row of `pairs_table`, or NULL if it has no assignment."""
    sql.execute(f"ANALYZE {pairs_table}")
    uses_probes = sql.fetch_value(f"SELECT count(*) FROM {pairs_table}") <= MAX_PROBED_ASSIGNMENTS
    query = load_sql("probe_assignments" if uses_probes else "join_assignments")
    with enable_nested_loops(is_enabled=uses_probes):
        sql.execute(
            f"INSERT INTO {table_name} {query.format(pairs=pairs_table, level=_LEVEL_SQL)} ON CONFLICT DO NOTHING"
        )


def _evaluate_offers(offer_ids: str, table_name: str) -> None:
    """Insert into `table_name` the audience of each offer of `offer_ids`, and the level of its members."""
    with transaction.atomic():
        sql.execute("SET LOCAL enable_nestloop = on")
        sql.execute(load_sql("insert_representative"), {"customer_id": REPRESENTATIVE_ID})
        offers_json = sql.fetch_value(
            load_sql("evaluate_offers").format(level=_LEVEL_SQL),
            {"customer_id": REPRESENTATIVE_ID, "offer_ids": offer_ids},
        )
        transaction.set_rollback(True)
    sql.execute(
        f"INSERT INTO {table_name} SELECT * FROM json_populate_recordset(NULL::{table_name}, %s); ANALYZE {table_name}",
        [offers_json],
    )
