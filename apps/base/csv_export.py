"""CSV output in which a spreadsheet evaluates no formulas, and which the loader reads back unchanged."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

BYTE_ORDER_MARK = "\ufeff"

# Leading apostrophes also match, so that unescaping is the exact inverse of escaping.
_FORMULA_PATTERN = re.compile(r"'*[=+\-@\t\r]")
# Matches such a cell anywhere in CSV text, in which a cell that contains a carriage return is quoted.
_FORMULA_IN_CSV_PATTERN = re.compile(r"""[,\n](?:"'*[=+\-@\t\r]|'*[=+\-@\t])""")
_NEGATIVE_NUMBER_PATTERN = re.compile(r"-\d+(\.\d+)?")


def escape_formula(cell: object) -> object:
    """Return `cell`, prefixed with an apostrophe if a spreadsheet would evaluate it as a formula."""
    if isinstance(cell, str) and _FORMULA_PATTERN.match(cell) and not _NEGATIVE_NUMBER_PATTERN.fullmatch(cell):
        return f"'{cell}"
    return cell


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` added."""
    return cell[1:] if cell.startswith("'") and escape_formula(cell[1:]) == cell else cell


def render_csv(header: Sequence[str], batches: Iterable[Iterable[Sequence[object]]]) -> Iterator[str]:
    """Yield the CSV text of `header` and then of each batch of rows, with formulas escaped."""
    for rows in map(list, itertools.chain([[header]], batches)):
        text = _format_rows(rows)
        # Few batches contain a formula, and one search of the text is faster than a match for each cell.
        if _FORMULA_IN_CSV_PATTERN.search(f"\n{text}"):
            text = _format_rows(map(escape_formula, row) for row in rows)
        yield text


def _format_rows(rows: Iterable[Iterable[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def build_csv_response(filename: str, chunks: Iterable[str]) -> StreamingHttpResponse:
    """Return a download of `chunks`. It starts with a byte order mark, which Excel requires to detect UTF-8."""
    headers = {"Content-Disposition": content_disposition_header(True, filename) or "", "Cache-Control": "no-store"}

    def stream_content() -> Iterator[str]:  # Unlike itertools.chain, a generator has the close() that Django calls.
        yield BYTE_ORDER_MARK
        yield from chunks

    return StreamingHttpResponse(stream_content(), content_type="text/csv; charset=utf-8", headers=headers)
