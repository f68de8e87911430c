"""The planner settings of a merge."""

import contextlib
from collections.abc import Iterator

from apps.base import sql

MAX_NESTED_LOOP_ROW_COUNT = 200


def configure_planner(row_count: int) -> contextlib.AbstractContextManager[None]:
    """Choose the join methods for the block's statements, which start from `row_count` rows.

    The planner's statistics do not include the transaction's writes. A nested loop that expects one row and finds a
    million does not finish in practice, so only few rows may use one. Those need it to avoid scanning whole tables.
    """
    return enable_nested_loops(is_enabled=row_count <= MAX_NESTED_LOOP_ROW_COUNT)


@contextlib.contextmanager
def enable_nested_loops(*, is_enabled: bool = True) -> Iterator[None]:
    """Override the setting inside the block. After an exception, the transaction's rollback resets it."""
    previous_value = sql.fetch_value(f"SHOW enable_nestloop; SET LOCAL enable_nestloop = {is_enabled}")
    yield
    sql.execute(f"SET LOCAL enable_nestloop = {previous_value}")
