"""Inference of a column's notation (decimal mark or date order) and of a new attribute's type, in a first pass."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from apps.base.exceptions import InvalidValueError
from apps.base.text import canonicalize_name
from apps.loader.parsing.parsers import (
    AttributeTextParser,
    CellParser,
    DateParser,
    NumberParser,
    clean_cell,
    is_spreadsheet_error,
)
from apps.offers.attributes import MAX_TEXT_LENGTH
from apps.rules.compiler import ValueType

ATTRIBUTE_PARSERS: dict[str, CellParser] = {
    ValueType.NUMBER: NumberParser(),
    ValueType.DATE: DateParser(),
    ValueType.TEXT: AttributeTextParser(MAX_TEXT_LENGTH),
}
# After this many values that are valid in only one notation, the rest of the column is not examined.
CONCLUSIVE_VALUE_COUNT = 1000
# These denote a missing value. They are reported as problems, and do not make a numeric column a text column.
_NULL_PLACEHOLDERS = {"", "na", "nan", "null", "none", "inf", "infinity"}
# Matches digit strings that are not quantities, such as postal codes and phone numbers.
_NUMERIC_CODE_PATTERN = re.compile(r"0[0-9]|\+|[0-9]+ [0-9]+ ?[0-9]*$")


def parse_in_each_notation(parser: CellParser, raw_value: str) -> dict[str, object]:
    """Return the value of `raw_value` under each of the parser's notations in which it is valid."""
    values = {}
    for notation in parser.notations:
        try:
            values[notation] = parser.parse_value(clean_cell(raw_value), notation)
        except InvalidValueError:
            continue
    return values


class NotationInferrer:
    def __init__(self, parser: CellParser) -> None:
        self.parser = parser
        self.value_counts: Counter[str] = Counter()
        """For each notation, the number of values that are valid in no other."""
        self.first_ambiguous_cell: tuple[int, str] | None = None
        """The line and raw value of the first cell whose value depends on the notation."""

    def add_values(self, lines: Sequence[int], raw_values: Sequence[str]) -> None:
        if self.value_counts.total() >= CONCLUSIVE_VALUE_COUNT:
            return
        default_notation = self.parser.notations[0]
        fast_path_pattern = self.parser.get_fast_path_pattern(default_notation)
        dependent_values = set(filter(self.parser.notation_dependent_pattern.match, set(raw_values)))
        slow_path_values = list(itertools.filterfalse(fast_path_pattern.fullmatch, dependent_values))
        self.value_counts[default_notation] += len(dependent_values) - len(slow_path_values)
        ambiguous_values = set()
        for raw_value in slow_path_values:
            values_by_notation = parse_in_each_notation(self.parser, raw_value)
            if len(values_by_notation) == 1:
                self.value_counts.update(values_by_notation.keys())
            elif len(set(values_by_notation.values())) > 1:
                ambiguous_values.add(raw_value)
        if ambiguous_values and not self.first_ambiguous_cell:
            self.first_ambiguous_cell = next(
                (line, value) for line, value in zip(lines, raw_values, strict=True) if value in ambiguous_values
            )

    def infer_notation(self) -> str | None:
        """Return the notation of most values, or None if a value is ambiguous and no other value is conclusive."""
        if self.value_counts.total():
            [(notation, _)] = self.value_counts.most_common(1)
            return notation
        return None if self.first_ambiguous_cell else self.parser.notations[0]


class TypeInferrer:
    def __init__(self) -> None:
        self.candidates = {
            value_type: NotationInferrer(parser)
            for value_type, parser in ATTRIBUTE_PARSERS.items()
            if parser.notation_option
        }
        """The types other than text with which all values so far are compatible."""
        self.has_values = False
        self.has_placeholders = False

    def add_values(self, lines: Sequence[int], raw_values: Sequence[str]) -> None:
        for value_type, notation_inferrer in list(self.candidates.items()):
            parser = notation_inferrer.parser
            fast_path_pattern = parser.get_fast_path_pattern(parser.notations[0])
            distinct_values = set(raw_values)
            slow_path_values = set(itertools.filterfalse(fast_path_pattern.fullmatch, distinct_values))
            self.has_values |= len(slow_path_values) < len(distinct_values)
            if all(self._check_value(value_type, parser, clean_cell(value)) for value in slow_path_values):
                notation_inferrer.add_values(lines, raw_values)
            else:
                del self.candidates[value_type]

    def infer_type(self) -> str | None:
        """Return the attribute's value type, or None if the column is empty."""
        if not self.has_values:
            return ValueType.TEXT if self.has_placeholders else None
        return next(iter(self.candidates), ValueType.TEXT)

    def _check_value(self, value_type: str, parser: CellParser, text: str) -> bool:
        """Record whether `text` is a value or a placeholder, and return whether it is compatible with `value_type`."""
        if (canonicalize_name(text) in _NULL_PLACEHOLDERS and not text.startswith("'")) or is_spreadsheet_error(text):
            self.has_placeholders |= bool(text)
            return True
        self.has_values = True
        if value_type == ValueType.NUMBER and _NUMERIC_CODE_PATTERN.match(text):
            return False
        for notation in parser.notations:
            try:
                return bool(parser.convert_text(text, notation))
            except InvalidValueError:
                continue
        return False
