"""Reading of a file's rows as batches of validated values."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import IO, NamedTuple

from apps.base.exceptions import InvalidValueError
from apps.base.text import canonicalize_name
from apps.loader.columns import Column, FileType
from apps.loader.exceptions import FileFormatError, ReadAborted
from apps.loader.options import format_option_hint
from apps.loader.parameters import LoadParameters
from apps.loader.parsing.files import open_sheets
from apps.loader.parsing.header_validation import find_header_errors
from apps.loader.parsing.headers import Header, find_header
from apps.loader.parsing.inference import ATTRIBUTE_PARSERS, NotationInferrer, TypeInferrer, parse_in_each_notation
from apps.loader.parsing.parsers import MoneyParser, clean_cell
from apps.loader.parsing.sheets import NATIVE_NUMBER_PREFIX
from apps.offers.attributes import normalize_attribute_name
from apps.runs.problems import ProblemCollector, quote_value

BATCH_SIZE = 5000
# The inference pass reads the whole file, and takes about this fraction of the total reading time.
INFERENCE_TIME_FRACTION = 0.25
_DECIMAL_AMOUNT_PATTERN = re.compile(r"[0-9]+\.[0-9]{1,2}")


class AttributeDefinition(NamedTuple):
    name: str
    value_type: str


@dataclass
class ColumnReader:
    """Parses the cells at one column index of the file into the values of `column`."""

    index: int
    label: str
    column: Column
    notation: str = ""
    translations: Mapping[str, str] = field(default_factory=dict)
    is_negated: bool = False

    def get_slow_path_values(self, raw_values: Sequence[str]) -> Iterable[str]:
        """Return the distinct values that PostgreSQL cannot receive unchanged."""
        if self.translations or self.is_negated:
            return set(raw_values)
        fast_path_pattern = self.column.parser.get_fast_path_pattern(self.notation)
        return itertools.filterfalse(fast_path_pattern.fullmatch, set(raw_values))

    def parse(self, raw_value: str) -> str | None:
        if self.translations:
            raw_value = self.translations.get(clean_cell(raw_value).lower(), raw_value)
        value = self.column.parser.parse(raw_value, self.notation)
        if not value:
            return self.column.default
        return str(0 - Decimal(value)) if self.is_negated else value

    def format_error(self, raw_value: str, error: InvalidValueError) -> str:
        parser = self.column.parser
        quoted_value = quote_value(raw_value.replace(NATIVE_NUMBER_PREFIX, ""))
        valid_notations = parse_in_each_notation(parser, raw_value) if parser.notation_option else {}
        if valid_notations and self.notation not in valid_notations:
            option_label = parser.notation_option.replace("_", " ")
            return f"{quoted_value} does not have this column's {option_label} ({self.notation})."
        return f"{quoted_value} {error}"


@dataclass(frozen=True)
class RawBatch:
    lines: Sequence[int]
    columns: Sequence[Sequence[str]]
    """The raw values by column index, followed by one column for each of the mapping's constants."""
    wrong_cell_counts: Mapping[int, int]
    """The number of cells on each line that is wider or narrower than the header."""


@dataclass(frozen=True)
class ParsedBatch:
    lines: Sequence[int]
    columns: Sequence[Sequence[str | None]]
    """The parsed values, in the order of `TableReader.column_readers`."""
    invalid_lines: set[int]


class TableReader:
    """Reads one file of a load, and adds the problems in its header and cells to `problems`."""

    header: Header

    def __init__(
        self,
        file_type: FileType,
        parameters: LoadParameters,
        problems: ProblemCollector,
        report_progress: Callable[[float], None],
    ) -> None:
        self.file_type = file_type
        self.problems = problems
        self.report_progress = report_progress
        self.file_name = parameters.files[file_type.name].name
        self.options = parameters.options
        self.mapping = parameters.mappings.get(file_type.name)
        self.constants = self._get_constants()
        self.column_readers: list[ColumnReader] = []
        self.attributes: dict[str, AttributeDefinition] = {}
        """The attributes in the file, by staging field."""
        self.notes: list[str] = []

    def read(self, file: IO[bytes], attribute_types: Mapping[str, str]) -> Iterator[ParsedBatch]:
        """Read the header, populate `column_readers`, and return an iterator over the rows.

        Both the call and the iterator raise ReadAborted after reporting a format error.
        """
        existing_attributes = {
            canonicalize_name(name): AttributeDefinition(name, value_type)
            for name, value_type in attribute_types.items()
        }
        try:
            self.header = find_header(open_sheets(file, self.options.encoding), self.file_type, self.mapping)
            errors = find_header_errors(self.header, self.file_type, self.mapping, existing_attributes)
            if not errors:
                self._create_column_readers(existing_attributes)
        except FileFormatError as error:
            errors = [error]
        for format_error in errors:
            self._report_format_error(format_error)
        if errors:
            raise ReadAborted
        return self._parse_batches()

    def _get_constants(self) -> dict[str, str]:
        """Return the mapping's constants. An amount keeps its decimal point, whichever mark the file uses."""
        constants = dict(self.mapping.constants) if self.mapping else {}
        for field_name, value in constants.items():
            parser = self.file_type.columns_by_field[field_name].parser
            if isinstance(parser, MoneyParser) and _DECIMAL_AMOUNT_PATTERN.fullmatch(value):
                constants[field_name] = NATIVE_NUMBER_PREFIX + value
        return constants

    def _report_format_error(self, error: FileFormatError) -> None:
        self.problems.add(self.file_name, error.line, error.column, "", error.code, str(error), fatal=True)

    def _create_column_readers(self, existing_attributes: Mapping[str, AttributeDefinition]) -> None:
        self._add_field_readers()
        ignored_labels = []
        new_attribute_names = {}
        for index, label in self.header.unknown_labels.items():
            if not self._is_attribute(label):
                ignored_labels.append(label)
            elif attribute := existing_attributes.get(canonicalize_name(label)):
                self._add_attribute_reader(index, attribute)
            else:
                new_attribute_names[index] = self._get_attribute_name(label)
        if self.header.preceding_row_count:
            self.notes.append(f"The column names are on line {self.header.line}. The lines above it were not read.")
        if ignored_labels:
            self.notes.append(f"These columns are unknown and were not read: {', '.join(ignored_labels)}.")
        if "" in self.header.labels:
            self.notes.append("Columns without a name were not read.")
        self._infer_types_and_notations(new_attribute_names)
        self.column_readers += [
            ColumnReader(reader.index, reader.label, reader.column.derived_column, reader.notation)
            for reader in self.column_readers
            if reader.column.derived_column
        ]

    def _add_field_readers(self) -> None:
        labels = self.header.labels
        columns = self.file_type.columns_by_field
        for field_name, index in self.header.field_indexes.items():
            self.column_readers.append(ColumnReader(index, labels[index], columns[field_name]))
        for index, field_name in enumerate(self.constants, len(labels)):
            self.column_readers.append(ColumnReader(index, columns[field_name].name, columns[field_name]))
        if self.mapping:
            for reader in self.column_readers:
                reader.translations = self.mapping.translations.get(reader.column.field, {})
                reader.is_negated = reader.column.field in self.mapping.negated_fields

    def _is_attribute(self, label: str) -> bool:
        if not self.file_type.has_attributes:
            return False
        return not self.mapping or canonicalize_name(label) in map(canonicalize_name, self.mapping.attribute_labels)

    def _get_attribute_name(self, label: str) -> str:
        try:
            return normalize_attribute_name(label)
        except InvalidValueError as error:
            message = f"{quote_value(label)} {error}"
            raise FileFormatError(message, self.header.line, column=label[:80], code="bad_column") from None

    def _add_attribute_reader(self, index: int, attribute: AttributeDefinition) -> None:
        column = Column(f"attribute_{index}", ATTRIBUTE_PARSERS[attribute.value_type])
        self.attributes[column.field] = attribute
        self.column_readers.append(ColumnReader(index, self.header.labels[index], column))

    def _infer_types_and_notations(self, new_attribute_names: Mapping[int, str]) -> None:
        """Read the file once to add a reader for each new attribute and to set each reader's notation."""
        notation_inferrers = {
            reader.index: NotationInferrer(reader.column.parser)
            for reader in self.column_readers
            if reader.column.parser.notation_option
        }
        type_inferrers = {index: TypeInferrer() for index in new_attribute_names}
        if inferrers := notation_inferrers | type_inferrers:
            for batch in self._read_raw_batches(0, INFERENCE_TIME_FRACTION):
                for index, inferrer in inferrers.items():
                    inferrer.add_values(batch.lines, batch.columns[index])
        for index, name in new_attribute_names.items():
            type_inferrer = type_inferrers[index]
            if value_type := type_inferrer.infer_type():
                self._add_attribute_reader(index, AttributeDefinition(name, value_type))
                self.notes.append(f"New attribute: {name} ({value_type.lower()}).")
                if value_type in type_inferrer.candidates:
                    notation_inferrers[index] = type_inferrer.candidates[value_type]
        for reader in self.column_readers:
            if reader.index in notation_inferrers:
                reader.notation = self._choose_notation(reader, notation_inferrers[reader.index])

    def _choose_notation(self, reader: ColumnReader, inferrer: NotationInferrer) -> str:
        """Return the notation that the options set, or else the inferred one. Report a column that is ambiguous."""
        parser = reader.column.parser
        notation = getattr(self.options, parser.notation_option) or inferrer.infer_notation()
        if notation is None and inferrer.first_ambiguous_cell:
            line, raw_value = inferrer.first_ambiguous_cell
            alternatives = " or ".join(
                parser.format_value(clean_cell(raw_value), candidate)
                for candidate in parse_in_each_notation(parser, raw_value)
            )
            message = (
                f"{quote_value(raw_value)} could be {alternatives}, and nothing else in the column tells. "
                f"To say which, {format_option_hint(parser.notation_option)}."
            )
            self.problems.add(self.file_name, line, reader.label, raw_value, "ambiguous", message, fatal=True)
        return notation or parser.notations[0]

    def _read_raw_batches(self, progress_start: float, progress_end: float) -> Iterator[RawBatch]:
        """Yield the rows below the header, except empty rows and repetitions of the header."""
        header = self.header
        column_count = len(header.labels)
        numbered_rows = header.sheet.read_rows()
        for line, _ in numbered_rows:
            if line >= header.line:
                break
        for batch in itertools.batched(numbered_rows, BATCH_SIZE, strict=False):
            lines = []
            rows = []
            wrong_cell_counts = {}
            for line, cells in batch:
                if not "".join(cells).strip() or cells == header.cells:
                    continue
                if len(cells) != column_count:
                    if len(cells) < column_count or any(map(clean_cell, cells[column_count:])):
                        wrong_cell_counts[line] = len(cells)
                        cells = [""] * column_count
                    cells = cells[:column_count]
                lines.append(line)
                rows.append(cells)
            if rows:
                constant_columns = [[value] * len(rows) for value in self.constants.values()]
                yield RawBatch(lines, [*zip(*rows, strict=True), *constant_columns], wrong_cell_counts)
            fraction_read = header.sheet.get_fraction_read(line)
            self.report_progress(progress_start + (progress_end - progress_start) * fraction_read)

    def _parse_batches(self) -> Iterator[ParsedBatch]:
        try:
            for batch in self._read_raw_batches(INFERENCE_TIME_FRACTION, 1):
                self._report_wrong_cell_counts(batch)
                invalid_lines = set(batch.wrong_cell_counts)
                columns = [self._parse_column(reader, batch, invalid_lines) for reader in self.column_readers]
                yield ParsedBatch(batch.lines, columns, invalid_lines)
        except FileFormatError as error:
            self._report_format_error(error)
            raise ReadAborted from None

    def _report_wrong_cell_counts(self, batch: RawBatch) -> None:
        column_count = len(self.header.labels)
        for line, cell_count in batch.wrong_cell_counts.items():
            is_too_wide = cell_count > column_count
            hint = "Put quotes around a value with a separator in it." if is_too_wide else "Is it cut short?"
            message = f"The row has {cell_count} cells, and the header has {column_count}. {hint}"
            self.problems.add(self.file_name, line, "", "", "wrong_cell_count", message)

    def _parse_column(self, reader: ColumnReader, batch: RawBatch, invalid_lines: set[int]) -> Sequence[str | None]:
        """Return the parsed values of one column. Report each invalid cell, and add its line to `invalid_lines`."""
        raw_values = batch.columns[reader.index]
        parsed_values: dict[str, str | None] = {}
        errors = {}
        for raw_value in reader.get_slow_path_values(raw_values):
            try:
                parsed_values[raw_value] = reader.parse(raw_value)
                if parsed_values[raw_value] is None and reader.column.required:
                    errors[raw_value] = ("missing_value", "This cell needs a value.")
            except InvalidValueError as error:
                parsed_values[raw_value] = None
                errors[raw_value] = ("bad_value", reader.format_error(raw_value, error))
        if errors:
            for line, raw_value in zip(batch.lines, raw_values, strict=True):
                if raw_value in errors and line not in batch.wrong_cell_counts:
                    invalid_lines.add(line)
                    code, message = errors[raw_value]
                    displayed_value = raw_value.replace(NATIVE_NUMBER_PREFIX, "")
                    self.problems.add(self.file_name, line, reader.label, displayed_value, code, message)
        return [parsed_values.get(value, value) for value in raw_values] if parsed_values else raw_values
