"""Detection of a file's format, and the CSV reader."""

import contextlib
import csv
import functools
import io
import itertools
from collections.abc import Generator, Iterator
from typing import IO

from apps.loader.exceptions import FileFormatError
from apps.loader.options import format_option_hint
from apps.loader.parsing.sheets import MAX_FILE_BYTES, MEGABYTE, NumberedRow, Sheet
from apps.loader.parsing.workbooks import open_worksheets

MAX_LINE_LENGTH = MEGABYTE
DELIMITERS = ",;\t|"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
ZIP_SIGNATURE = b"PK\x03\x04"


def open_sheets(file: IO[bytes], encoding: str) -> list[Sheet]:
    """Return a workbook's visible worksheets or, for a text file, one sheet per delimiter."""
    file_size = file.seek(0, io.SEEK_END)
    if file_size > MAX_FILE_BYTES:
        raise FileFormatError(f"The file is larger than {MAX_FILE_BYTES // MEGABYTE:,} MB. Split it.", code="too_large")
    file.seek(0)
    signature = file.read(4)
    if signature == OLE_SIGNATURE:
        raise FileFormatError(
            "This is an old .xls workbook, or one with a password. Save it as .xlsx without one, or as CSV."
        )
    if signature == ZIP_SIGNATURE:
        return open_worksheets(file)
    return [
        Sheet(
            name="",
            read_rows=functools.partial(_read_csv_rows, file, encoding, delimiter),
            get_fraction_read=lambda line: file.tell() / (file_size or 1),
        )
        for delimiter in DELIMITERS
    ]


def _read_csv_rows(file: IO[bytes], encoding: str, delimiter: str) -> Generator[NumberedRow]:
    file.seek(0)
    text_stream = io.TextIOWrapper(file, encoding or "utf-8", newline="")
    line = 1
    line_text = ""

    def read_lines() -> Iterator[str]:
        nonlocal line_text
        lines = iter(functools.partial(text_stream.readline, MAX_LINE_LENGTH), "")
        for line_text in itertools.chain([next(lines, "").removeprefix("\ufeff")], lines):
            if len(line_text) >= MAX_LINE_LENGTH - 1:
                message = f"The line is longer than {MAX_LINE_LENGTH:,} characters."
                raise FileFormatError(message, line, code="too_large")
            yield line_text

    # Without `strict`, an unclosed quote would make all following rows part of one cell.
    reader = csv.reader(read_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        while True:
            try:
                for cells in reader:
                    yield line, cells
                    line = reader.line_num + 1
                return
            except csv.Error as error:
                if "expected after" not in str(error) or reader.line_num != line or line_text.count('"') % 2:
                    message = f"A quoted value is not closed, or a cell is too long ({error})."
                    raise FileFormatError(message, line) from None
                # The row is on one line and only has characters after a closing quote, which spreadsheets accept.
                yield line, next(csv.reader([line_text], delimiter=delimiter, skipinitialspace=True))
                line += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise FileFormatError(
            f'The file is not {encoding or "UTF-8"} text. Save it as "CSV UTF-8", or {format_option_hint("encoding")}, '
            "for example to windows-1252 or utf-16.",
            line,
            code="encoding",
        ) from None
    finally:
        with contextlib.suppress(ValueError):
            text_stream.detach()
