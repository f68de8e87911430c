"""Detection of a file's header row, and of the index of each field's column."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from apps.base.text import canonicalize_name
from apps.loader.columns import FileType
from apps.loader.exceptions import FileFormatError
from apps.loader.parsing.mapping import ColumnMapping
from apps.loader.parsing.parsers import clean_cell
from apps.loader.parsing.sheets import NATIVE_NUMBER_PREFIX, NumberedRow, Sheet

MAX_COLUMNS = 250
HEADER_SEARCH_ROW_COUNT = 50
SAMPLE_ROW_COUNT = 5000


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    line: int
    cells: list[str]
    field_indexes: dict[str, int]
    """The column index of each recognized field."""
    preceding_row_count: int
    """The number of non-empty rows above the header."""

    @property
    def labels(self) -> list[str]:
        """The cleaned cells, up to the last one that is not empty."""
        labels = [" ".join(clean_cell(cell).split()) for cell in self.cells]
        while labels and not labels[-1]:
            labels.pop()
        return labels

    @property
    def unknown_labels(self) -> dict[int, str]:
        """The non-empty labels that match no field, by column index."""
        known_indexes = set(self.field_indexes.values())
        return {index: label for index, label in enumerate(self.labels) if label and index not in known_indexes}


def find_header(sheets: Sequence[Sheet], file_type: FileType, mapping: ColumnMapping | None) -> Header:
    """Return the row, in any of `sheets`, that names the most columns of `file_type`, or raise FileFormatError."""
    constant_fields = mapping.constants if mapping else {}

    def is_complete(candidate: Header) -> bool:
        fields = {*candidate.field_indexes, *constant_fields}
        return bool(candidate.field_indexes) and not file_type.get_missing_groups(fields)

    candidates = _find_header_candidates(sheets, file_type, mapping)
    header = max(candidates, key=lambda candidate: (len(candidate.field_indexes), is_complete(candidate)))
    if not header.field_indexes:
        labels = ", ".join(mapping.columns.values() if mapping else (column.name for column in file_type.columns))
        hint = " The file looks like UTF-16: set the encoding option." if "\0" in "".join(header.cells) else ""
        message = f"No row names the columns of {file_type.name}: {labels}.{hint}"
        raise FileFormatError(message, header.line, code="no_header")
    matching_sheet_names = {candidate.sheet.name for candidate in candidates if is_complete(candidate)}
    if len(matching_sheet_names) > 1:
        quoted_names = " and ".join(f'"{name}"' for name in sorted(matching_sheet_names))
        message = f'The worksheets {quoted_names} could each be the one to load. Name one "{file_type.name}".'
        raise FileFormatError(message, code="ambiguous")
    if len(header.labels) > MAX_COLUMNS:
        raise FileFormatError(f"The file has more than {MAX_COLUMNS} columns.", header.line, code="too_large")
    return header


def sample_columns(sheets: Sequence[Sheet], file_type: FileType) -> dict[str, list[str]]:
    """Return the first distinct values of each column, by label, for a file whose labels need not be recognized.

    The header is taken to be the first of the widest rows.
    """
    candidates = _find_header_candidates(sheets, file_type, None)
    candidates_per_sheet = [list(group) for _, group in itertools.groupby(candidates, lambda row: id(row.sheet))]
    header = _get_widest_row(max(candidates_per_sheet, key=_score_sheet))
    rows = [cells for line, cells in _read_first_rows(header.sheet, SAMPLE_ROW_COUNT) if line > header.line]
    samples = {}
    for index, label in enumerate(header.labels[:MAX_COLUMNS]):
        if label:
            values = (clean_cell(row[index]).removeprefix(NATIVE_NUMBER_PREFIX) for row in rows if index < len(row))
            samples[label] = list(dict.fromkeys(filter(None, values)))
    return samples


def _find_header_candidates(
    sheets: Sequence[Sheet], file_type: FileType, mapping: ColumnMapping | None
) -> list[Header]:
    """Return the first non-empty rows of each sheet. A sheet that is named after `file_type` excludes the others."""
    if mapping:
        names_and_fields = [(canonicalize_name(label) or label, field) for field, label in mapping.columns.items()]
    else:
        names_and_fields = [(name, column.field) for name, column in file_type.columns_by_label.items()]
    named_sheets = [sheet for sheet in sheets if canonicalize_name(sheet.name) == file_type.name]
    candidates = []
    errors = []
    for sheet in named_sheets or sheets:
        sheet_candidates: list[Header] = []
        try:
            for line, cells in _read_first_rows(sheet, HEADER_SEARCH_ROW_COUNT):
                indexes_by_name = {
                    canonicalize_name(cell[:200]) or cell.strip(): index
                    for index, cell in enumerate(cells[: MAX_COLUMNS + 1])
                }
                field_indexes = {
                    field: indexes_by_name[name] for name, field in names_and_fields if name in indexes_by_name
                }
                sheet_candidates.append(
                    Header(sheet, line, cells, field_indexes, preceding_row_count=len(sheet_candidates))
                )
        except FileFormatError as error:
            # Valid quoting fails under the wrong delimiter. Under the right one, reading the rows raises again.
            errors.append(error)
            sheet_candidates = [candidate for candidate in sheet_candidates if candidate.field_indexes]
        candidates += sheet_candidates
    if not candidates:
        raise errors[0] if errors else FileFormatError("The file is empty.", code="empty")
    return candidates


def _read_first_rows(sheet: Sheet, row_count: int) -> Iterator[NumberedRow]:
    with contextlib.closing(sheet.read_rows()) as rows:
        non_empty_rows = ((line, cells) for line, cells in rows if any(map(clean_cell, cells)))
        yield from itertools.islice(non_empty_rows, row_count)


def _get_widest_row(rows: Sequence[Header]) -> Header:
    return max(rows, key=lambda row: len(row.labels))


def _score_sheet(rows: Sequence[Header]) -> tuple[bool, int, int]:
    """Return a sort key that is greatest for the right delimiter, under which most rows are as wide as the header."""
    header = _get_widest_row(rows)
    column_count = len(header.labels)
    matching_row_count = sum(len(row.cells) == len(header.cells) for row in rows)
    return column_count > 1, matching_row_count, column_count
