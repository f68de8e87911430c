"""Helpers that execute raw SQL on Django's default connection."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

import psycopg
from django.db import connection, transaction
from psycopg.sql import quote

Parameters = Mapping[str, Any] | Sequence[Any] | None
MAX_ID = 2**63 - 1


def create_sql_loader(package: str) -> Callable[[str], str]:
    """Return a cached function that reads `sql/<name>.sql` in `package`."""

    @functools.cache
    def load_sql(name: str) -> str:
        return resources.files(package).joinpath("sql", f"{name}.sql").read_text(encoding="utf-8")

    return load_sql


def execute(statement: str, parameters: Parameters = None) -> int:
    """Execute `statement` and return its row count."""
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.rowcount


def fetch_all(statement: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall()


def fetch_value(statement: str, parameters: Parameters = None) -> Any:
    """Return the first column of the first row, or None if there are no rows."""
    rows = fetch_all(statement, parameters)
    return rows[0][0] if rows else None


def fetch_result_sets(scripts: Iterable[str], parameters: Parameters = None) -> list[list[tuple[Any, ...]]]:
    """Execute `scripts` in one round trip, and return the rows of each statement that can have any.

    A semicolon at the end of a line separates two statements of a script. Each statement takes its own snapshot.
    """
    connection.ensure_connection()
    statements = [statement for script in scripts for statement in script.split(";\n")]
    with connection.wrap_database_errors:
        with connection.connection.pipeline():
            cursors = [psycopg.Cursor(connection.connection).execute(each, parameters) for each in statements]
        return [cursor.fetchall() for cursor in cursors if cursor.pgresult and cursor.pgresult.nfields]


@contextlib.contextmanager
def prepared_statements() -> Iterator[None]:
    """Make `fetch_result_sets` reuse the session's plans in the block, which must not create tables."""
    connection.ensure_connection()
    session = connection.connection
    session.prepare_threshold = 0
    try:
        yield
    finally:
        session.prepare_threshold = None


def fetch_batches(
    statement: str, parameters: Parameters = None, batch_size: int = 5000
) -> Iterator[list[tuple[Any, ...]]]:
    """Yield the rows in lists of at most `batch_size`, from a server-side cursor."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(statement, parameters)
        while rows := cursor.fetchmany(batch_size):
            yield rows


@contextlib.contextmanager
def copy(statement: str) -> Iterator[psycopg.Copy]:
    """Start the COPY `statement` and yield its stream."""
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.cursor.copy(statement) as stream:
        yield stream


def quote_literal(value: object) -> str:
    return quote(value, connection.connection)


def to_numeric_array_literal(numbers: Iterable[object]) -> str:
    """Return `numbers` as a PostgreSQL array literal. psycopg takes ten times as long to adapt a list."""
    return "{" + ",".join(map(str, numbers)) + "}"


def to_text_array_literal(texts: Iterable[str]) -> str:
    """Return `texts` as a PostgreSQL `text[]` literal."""
    return "{" + ",".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts) + "}"


@contextlib.contextmanager
def snapshot_transaction() -> Iterator[None]:
    """Open a read-only transaction in which all statements use the same snapshot."""
    with transaction.atomic():
        execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield
