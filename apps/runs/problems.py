"""Collection and export of the problems that a run finds in its input."""

import csv
import tempfile
from collections.abc import Iterator

from django.db import transaction

from apps.base import csv_export, sql
from apps.runs.models import Run

PROBLEM_COLUMNS = ["file", "line", "column", "value", "code", "message"]
_COLUMNS_SQL = ", ".join(f'"{name}"' for name in PROBLEM_COLUMNS)
MAX_QUOTED_LENGTH = 80
MAX_STORED_VALUE_LENGTH = 1000
BUFFER_SIZE = 2**20


def quote_value(value: str) -> str:
    """Return `value` in double quotes for a message, truncated to `MAX_QUOTED_LENGTH` characters."""
    return f'"{value}"' if len(value) <= MAX_QUOTED_LENGTH else f'"{value[:MAX_QUOTED_LENGTH]}..."'


class ProblemCollector:
    """Buffers problems in a temporary file, so that they survive the rollback that they cause."""

    def __init__(self) -> None:
        self.count = 0
        self.has_fatal = False
        """Whether any problem affects more than one row, so that skipping rows cannot resolve it."""
        self.spool = tempfile.SpooledTemporaryFile(BUFFER_SIZE, "w+", encoding="utf-8", newline="")  # noqa: SIM115
        self.writer = csv.writer(self.spool, quoting=csv.QUOTE_ALL)

    def add(
        self, file: str, line: int | None, column: str, value: str, code: str, message: str, *, fatal: bool = False
    ) -> None:
        self.count += 1
        self.has_fatal |= fatal
        fields = (file, str(line or ""), column, value[:MAX_STORED_VALUE_LENGTH], code, message)
        self.writer.writerow([field.replace("\0", "\ufffd") for field in fields])

    @transaction.atomic
    def save(self, run: Run) -> None:
        """Insert the problems that are not yet committed, and empty the buffer when they are."""
        self.insert(run)
        transaction.on_commit(lambda: self.spool.truncate(0))

    def insert(self, run: Run) -> None:
        """Insert the buffered problems, ordered by file and line, in the caller's transaction."""
        self.spool.seek(0)
        sql.execute(
            f"CREATE TEMP TABLE new_problems ON COMMIT DROP AS SELECT {_COLUMNS_SQL} FROM run_problems WITH NO DATA"
        )
        with sql.copy("COPY new_problems FROM STDIN (FORMAT csv, FORCE_NULL (line))") as stream:
            while chunk := self.spool.read(BUFFER_SIZE):
                stream.write(chunk)
        sql.execute(
            f"INSERT INTO run_problems (run_id, {_COLUMNS_SQL}) SELECT %s, {_COLUMNS_SQL} FROM new_problems "
            "ORDER BY min(ctid) OVER (PARTITION BY file), line NULLS FIRST, ctid",
            [run.id],
        )


def render_problems_csv(run: Run) -> Iterator[str]:
    query = f"SELECT {_COLUMNS_SQL} FROM run_problems WHERE run_id = %s ORDER BY id"
    return csv_export.render_csv(PROBLEM_COLUMNS, sql.fetch_batches(query, [run.id]))
