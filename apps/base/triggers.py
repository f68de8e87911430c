"""Builders of statement-level triggers. Migrations contain their SQL, so a change to it requires new migrations."""

import pgtrigger

_OPERATIONS = {
    "insert": (pgtrigger.Insert, pgtrigger.Referencing(new="new_rows")),
    "update": (pgtrigger.Update, pgtrigger.Referencing(old="old_rows", new="new_rows")),
    "delete": (pgtrigger.Delete, pgtrigger.Referencing(old="old_rows")),
}
# A transaction that only updates counters, such as wallet balances, executes this to skip the triggers
# that ignore counters.
COUNTERS_ONLY_SQL = "SET LOCAL offerengine.counting = on"
_NOT_COUNTERS_ONLY_SQL = "current_setting('offerengine.counting', true) IS DISTINCT FROM 'on'"


def build_statement_trigger(
    name: str, operation: str, statement: str, *, fires_on_counter_updates: bool = False
) -> pgtrigger.Trigger:
    """Return a trigger that executes `statement` once after each `operation`, with `old_rows` and `new_rows` defined.

    `statement` is planned at every execution, because a join planned for one row would take hours on a million.
    With `fires_on_counter_updates`, the trigger also fires after `COUNTERS_ONLY_SQL`. That is too frequent for
    replanning, so the plan is cached and `statement` must not contain a join.
    """
    event, transition_tables = _OPERATIONS[operation]
    one_line_statement = to_single_line(statement)
    body = (
        one_line_statement
        if fires_on_counter_updates
        else f"EXECUTE $sql${one_line_statement}$sql$ USING TG_TABLE_NAME"
    )
    return pgtrigger.Trigger(
        name=f"{name}_{operation}",
        level=pgtrigger.Statement,
        when=pgtrigger.After,
        operation=event,
        referencing=transition_tables,
        condition=None if fires_on_counter_updates else pgtrigger.Condition(_NOT_COUNTERS_ONLY_SQL),
        func=f"{body}; RETURN NULL;",
    )


def build_changed_rows_query(id_column: str, column: str) -> str:
    """Return a subquery for an update trigger that selects the new rows in which `column` changed."""
    return f"(SELECT n.* FROM new_rows n JOIN old_rows o USING ({id_column}) WHERE n.{column} <> o.{column})"


def to_single_line(statement: str) -> str:
    """Return `statement` without its comment lines, because migrations store a trigger's body on one line."""
    return " ".join(line.strip() for line in statement.splitlines() if not line.lstrip().startswith("--"))
