"""The XLSX reader, which returns each cell as the text that a spreadsheet displays.

calamine reads the values. It does not expose number formats, so those are read from the workbook's XML.
"""

import contextlib
import functools
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping
from datetime import date
from typing import IO, cast
from xml.etree import ElementTree
from xml.parsers import expat

import python_calamine
lazy from openpyxl.styles.numbers import BUILTIN_FORMATS
lazy from openpyxl.utils import column_index_from_string

from apps.loader.exceptions import FileFormatError
from apps.loader.parsing.sheets import MEGABYTE, NATIVE_NUMBER_PREFIX, NOT_CALCULATED, NumberedRow, Sheet

MAX_UNCOMPRESSED_BYTES = 1024 * MEGABYTE
MAX_SHEET_AREA = 100_000_000
# Matches a non-empty cell in column CA or beyond, and captures its column letters.
_DISTANT_CELL_PATTERN = re.compile(rb'<c r="([A-Z]{3}|[C-Z][A-Z])[0-9]+"[^>]*(?<!/)>')
# Matches up to the last non-empty cell, and captures its row number.
_LAST_CELL_PATTERN = re.compile(rb'.*<c r="[A-Z]+([0-9]+)"[^>]*(?<!/)>', re.DOTALL)
_EMPTY_FORMULA_RESULT_PATTERN = re.compile(rb"</f>(?:<v ?/>|<v></v>|</c>)")
_FORMAT_LITERAL_PATTERN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
# The tokens of a number format that change a cell's text: 10% for 0.1, 00123 for 123, and a date with its time.
_FORMAT_TOKEN_PATTERN = re.compile(r"%|^0{3,}$|h")
_FORMULA_TOKEN = "="

# For each line, the column index and format token of each cell that has one.
type CellFormats = Mapping[int, list[tuple[int, str]]]


def open_worksheets(file: IO[bytes]) -> list[Sheet]:
    """Return the workbook's visible worksheets, each of which is loaded on first use."""
    with _translate_workbook_errors():
        archive = zipfile.ZipFile(file)
        _check_workbook_size(archive)
        paths_by_name = _read_worksheet_paths(archive)
        tokens_by_style = _read_format_tokens(archive)
        file.seek(0)
        workbook = python_calamine.load_workbook(file)
        return [
            _open_worksheet(workbook, metadata.name, archive, paths_by_name[metadata.name], tokens_by_style)
            for metadata in workbook.sheets_metadata
            if metadata.visible == python_calamine.SheetVisibleEnum.Visible
            and metadata.typ == python_calamine.SheetTypeEnum.WorkSheet
        ]


@contextlib.contextmanager
def _translate_workbook_errors() -> Iterator[None]:
    try:
        yield
    except (
        python_calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        expat.ExpatError,
        KeyError,
        ValueError,
    ):
        raise FileFormatError("The file is not a readable XLSX workbook. Save it again as .xlsx or as CSV.") from None


def _check_workbook_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
        message = f"The workbook unpacks to more than {MAX_UNCOMPRESSED_BYTES // MEGABYTE:,} MB. Save it as CSV."
        raise FileFormatError(message, code="too_large")
    # calamine allocates a sheet's whole bounding rectangle, so a single distant cell can exhaust the memory.
    for path in archive.namelist():
        if not path.startswith("xl/worksheets/"):
            continue
        max_column = 1
        max_row = 0
        for chunk in _read_chunks(archive, path):
            for column_letters in set(_DISTANT_CELL_PATTERN.findall(chunk)):
                max_column = max(max_column, column_index_from_string(column_letters.decode()))
            if match := _LAST_CELL_PATTERN.match(chunk):
                max_row = int(match[1])
        if max_column * max_row > MAX_SHEET_AREA:
            message = "A sheet has values far to the right of its table. Clear them, or save it as CSV."
            raise FileFormatError(message, code="too_large")


def _read_chunks(archive: zipfile.ZipFile, path: str) -> Iterator[bytes]:
    with archive.open(path) as member:
        yield from iter(functools.partial(member.read, 4 * MEGABYTE), b"")


def _read_worksheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return each worksheet's path in `archive`, by worksheet name."""
    paths_by_id = {
        relationship.get("Id"): "xl/" + relationship.attrib["Target"].removeprefix("/").removeprefix("xl/")
        for relationship in ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    return {
        sheet.attrib["name"]: paths_by_id[value]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        for attribute_name, value in sheet.items()
        if attribute_name.endswith("}id") and value in paths_by_id
    }


def _read_format_tokens(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the format token of each cell style that has one, by style index."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    stylesheet = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom_formats = {
        int(element.attrib["numFmtId"]): element.attrib["formatCode"] for element in stylesheet.iterfind("{*}numFmts/*")
    }
    number_formats = BUILTIN_FORMATS | custom_formats
    tokens_by_style = {}
    for style_index, style in enumerate(stylesheet.iterfind("{*}cellXfs/*")):
        number_format = number_formats.get(int(style.get("numFmtId", 0)), "")
        if match := _FORMAT_TOKEN_PATTERN.search(_FORMAT_LITERAL_PATTERN.sub("", number_format).lower()):
            tokens_by_style[str(style_index)] = match[0]
    return tokens_by_style


def _read_cell_formats(worksheet_xml: IO[bytes], tokens_by_style: Mapping[str, str]) -> CellFormats:
    """Return the cells that have a format token. A formula whose result is not text has `_FORMULA_TOKEN`."""
    cell_formats = defaultdict(list)
    line = 0
    column_number = 0
    is_text = False

    def handle_start_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal line, column_number, is_text
        match tag.rpartition(":")[2]:
            case "c":
                is_text = attributes.get("t") in ("str", "s", "inlineStr")
                if reference := attributes.get("r"):
                    column_number = column_index_from_string(reference.rstrip("0123456789"))
                else:
                    column_number += 1
                if token := tokens_by_style.get(attributes.get("s", "0")):
                    cell_formats[line].append((column_number - 1, token))
            case "f" if not is_text:
                cell_formats[line].append((column_number - 1, _FORMULA_TOKEN))
            case "row":
                line = int(attributes.get("r", line + 1))
                column_number = 0

    xml_parser = expat.ParserCreate()
    xml_parser.StartElementHandler = handle_start_element
    xml_parser.ParseFile(worksheet_xml)
    return cell_formats


def _open_worksheet(
    workbook: python_calamine.CalamineWorkbook,
    name: str,
    archive: zipfile.ZipFile,
    path: str,
    tokens_by_style: Mapping[str, str],
) -> Sheet:
    @functools.cache
    def load_worksheet() -> tuple[python_calamine.CalamineSheet, CellFormats]:
        with _translate_workbook_errors(), archive.open(path) as worksheet_xml:
            worksheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            if tokens_by_style or any(map(_EMPTY_FORMULA_RESULT_PATTERN.search, _read_chunks(archive, path))):
                return worksheet, _read_cell_formats(worksheet_xml, tokens_by_style)
            return worksheet, {}

    def get_fraction_read(line: int) -> float:
        worksheet, _ = load_worksheet()
        last_row_index, _ = worksheet.end or (0, 0)
        return line / (last_row_index + 1)

    return Sheet(name, lambda: _read_worksheet_rows(*load_worksheet()), get_fraction_read)


def _read_worksheet_rows(worksheet: python_calamine.CalamineSheet, cell_formats: CellFormats) -> Generator[NumberedRow]:
    """Yield the rows of `worksheet`. The value of a vertically merged cell is repeated in each of its rows."""
    if not worksheet.start or not worksheet.end:
        return
    _, first_column = worksheet.start
    _, last_column = worksheet.end
    merges_by_first_line = defaultdict(list)
    for (top, left), (bottom, _) in worksheet.merged_cell_ranges or ():
        if bottom > top and first_column <= left <= last_column:
            merges_by_first_line[top + 1].append((left - first_column, bottom + 1))
    merges_by_index: dict[int, tuple[int, str]] = {}
    rows = cast("Iterator[list[object]]", worksheet.iter_rows(preserve_errors=True))
    for line, values in enumerate(rows, 1):
        cells = [value if type(value) is str else _format_cell(value) for value in values]
        for column, token in cell_formats.get(line, ()):
            if 0 <= (index := column - first_column) < len(cells):
                cells[index] = _apply_format_token(token, values[index]) or cells[index]
        if any(cells):
            for index, (last_line, text) in merges_by_index.items():
                if line <= last_line:
                    cells[index] = text
        for index, last_line in merges_by_first_line.get(line, ()):
            merges_by_index[index] = (last_line, cells[index])
        yield line, cells


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        # A spreadsheet stores 15 significant digits. Further digits are rounding error, and a longer id is truncated.
        text = f"{value:.15G}"
        return NATIVE_NUMBER_PREFIX + text if "." in text else text
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, python_calamine.CellError):
        return value.value
    return value.isoformat() if isinstance(value, date) else str(value)


def _apply_format_token(token: str, value: object) -> str | None:
    """Return the text of `value` under the format `token`, or None if the token does not affect it."""
    if token == _FORMULA_TOKEN:
        return NOT_CALCULATED if value == "" else None
    if token == "h":
        return f"{value}T00:00:00" if type(value) is date else None
    if type(value) is not int and type(value) is not float:
        return None
    if token == "%":
        return f"{_format_cell(value * 100)}%"
    digits = _format_cell(value)
    return digits.zfill(len(token)) if digits.isdigit() else None
