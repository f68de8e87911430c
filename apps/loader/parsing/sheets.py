"""The representation that CSV files and workbooks share: rows of text with line numbers."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 2048 * MEGABYTE
# Prefixes a fractional number whose decimal mark is a point, whichever mark the column's text cells use.
NATIVE_NUMBER_PREFIX = "\ufdd0"
# Replaces a formula that has no cached result, as in a workbook that a program generated.
NOT_CALCULATED = "#NOT_CALCULATED"

type NumberedRow = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """One interpretation of a file: a named worksheet, or the file's text split by one delimiter."""

    name: str
    read_rows: Callable[[], Generator[NumberedRow]]
    get_fraction_read: Callable[[int], float]
    """Returns the fraction of the sheet that has been read when the reader is at the given line."""
