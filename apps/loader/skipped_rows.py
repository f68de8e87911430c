"""The download of a file's skipped rows, which the user can correct and load again."""

import itertools
from collections.abc import Iterator

from apps.base import csv_export
from apps.base.exceptions import InvalidInputError
from apps.loader.columns import FileType
from apps.loader.exceptions import FileFormatError
from apps.loader.parameters import LoadParameters
from apps.loader.parsing.files import open_sheets
from apps.loader.parsing.headers import find_header
from apps.loader.parsing.parsers import clean_cell
from apps.loader.parsing.sheets import NATIVE_NUMBER_PREFIX
from apps.runs.models import Run

BATCH_SIZE = 1000


def render_skipped_rows(run: Run, parameters: LoadParameters, file_type: FileType) -> Iterator[str]:
    """Return the CSV of the unparsed rows that have a problem in `run`.

    Raise InvalidInputError before iteration starts if the file is missing or unreadable.
    """
    source = parameters.files[file_type.name]
    problem_lines = set(run.problems.filter(file=source.name).values_list("line", flat=True).iterator())
    file = source.open()
    try:
        sheets = open_sheets(file, parameters.options.encoding)
        header = find_header(sheets, file_type, parameters.mappings.get(file_type.name))
    except FileFormatError as error:
        file.close()
        raise InvalidInputError(str(error)) from None

    def read_batches() -> Iterator[list[list[str]]]:
        with file:
            rows = (cells for line, cells in header.sheet.read_rows() if line in problem_lines and line > header.line)
            for batch in itertools.batched(rows, BATCH_SIZE, strict=False):
                yield [[clean_cell(cell).removeprefix(NATIVE_NUMBER_PREFIX) for cell in cells] for cells in batch]

    return csv_export.render_csv(header.labels, read_batches())
