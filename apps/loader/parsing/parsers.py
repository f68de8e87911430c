"""Cell parsers. Each converts a cell's raw text to PostgreSQL's input syntax, or raises InvalidValueError."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import cast

from django.utils import timezone

from apps.base import csv_export, datetimes, money
from apps.base.exceptions import InvalidValueError
from apps.base.sql import MAX_ID
from apps.base.text import DECIMAL_SUFFIX_PATTERN, canonicalize_name, strip_decimal_suffix, trim_text
from apps.loader.parsing.numbers import ParsedNumber, parse_number
from apps.loader.parsing.sheets import NATIVE_NUMBER_PREFIX, NOT_CALCULATED
from apps.offers.attributes import parse_attribute_value
from apps.rules.compiler import ValueType

# Includes the names that German, French, Spanish and Dutch spreadsheets use.
_SPREADSHEET_ERROR_PATTERN = re.compile(
    rf"NaN|nan|Err:5[0-9][0-9]|{NOT_CALCULATED}|#(?:N/[ABD]|NV|GETTING_DATA|###+|¿?(?:NAME|NOM|NOMBRE|NAAM)\?"
    r"|¡?(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON"
    r"|WERT|BEZUG|ZAHL|VALEUR|NOMBRE|VALOR|WAARDE)!)"
)
_TOTALS_LABEL_PATTERN = re.compile(
    r"(?i:\W*(?:(?:grand|sub)\W?)?totals?(?:\W*| ?(?:\(|: )[0-9].*| général)"
    r"|(?:sum|summe|gesamt(?:summe|ergebnis)?)\W*)"
)
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_ISO_DATE_REGEX = (
    r"(?:19|20)[0-9]{2}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    r"|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
)
_MATCH_NOTHING_REGEX = r"(?!)"
_TOTALS_ROW_MESSAGE = "looks like a totals row, not data. Remove the row."
_TRUNCATED_ID_MESSAGE = (
    "looks like a long id that a spreadsheet has shortened. Format the column as text and export it again."
)


def clean_cell(raw_value: str) -> str:
    """Return `raw_value` without padding and without a spreadsheet's text escapes, as in `="007"` and `'=A1`."""
    text = trim_text(trim_text(raw_value).strip("\0"))
    is_text_formula = text.startswith('="') and text.find('"', 2) == len(text) - 1
    return text[2:-1] if is_text_formula else csv_export.unescape_formula(text)


def is_spreadsheet_error(text: str) -> bool:
    return bool(_SPREADSHEET_ERROR_PATTERN.fullmatch(text))


class CellParser:
    sql_type = "text"
    fast_path_regex = _MATCH_NOTHING_REGEX
    """Matches raw values that PostgreSQL accepts unchanged. Nearly all values match, and skip `parse`."""
    notation_option = ""
    """The load option that selects one of `notations`, if a value can have more than one interpretation."""
    notations: tuple[str, ...] = ("",)
    """The decimal marks or date orders that a column can use. The first is the default."""
    notation_dependent_pattern = re.compile(_MATCH_NOTHING_REGEX)
    """Matches raw values whose interpretation may depend on the notation."""

    def get_fast_path_pattern(self, notation: str) -> re.Pattern[str]:
        return re.compile(self.fast_path_regex)

    def parse(self, raw_value: str, notation: str) -> str | None:
        """Return `raw_value` in PostgreSQL's input syntax, or None if the cell is empty."""
        text = clean_cell(raw_value)
        if text == NOT_CALCULATED:
            raise InvalidValueError(
                "stands for a formula without a result. Open the workbook in a spreadsheet, and save it."
            )
        if is_spreadsheet_error(text):
            raise InvalidValueError("is a spreadsheet error, not a value. Correct it, or leave the cell empty.")
        return self.convert_text(text, notation) if text else None

    def convert_text(self, text: str, notation: str) -> str | None:
        """Validate the cleaned, non-empty `text` and return it in PostgreSQL's input syntax."""
        raise NotImplementedError

    def parse_value(self, text: str, notation: str) -> object:
        """Return the Python value of `text` under `notation`, without validating its range."""
        raise NotImplementedError

    def format_value(self, text: str, notation: str) -> str:
        """Return the value of `text` under `notation` in an unambiguous form, for a problem message."""
        raise NotImplementedError


class TextParser(CellParser):
    reserved_pattern = _SPREADSHEET_ERROR_PATTERN
    """Matches text that is loaded literally only if it is escaped with a leading apostrophe, as exports do."""

    def __init__(self, max_length: int) -> None:
        self.max_length = max_length
        self.fast_path_regex = (
            rf"(?!(?:{self.reserved_pattern.pattern})$)[A-Za-z0-9](?:[ -~]{{0,{max_length - 2}}}[!-~])?"
        )

    def escape_text(self, text: str) -> str:
        """Return `text` with a leading apostrophe if it would not otherwise be loaded literally."""
        if self.reserved_pattern.fullmatch(text.lstrip("'")) or _CONTROL_CHARACTER_PATTERN.search(text):
            return f"'{text}"
        return text

    def is_escaped(self, text: str) -> bool:
        return text.startswith("'") and self.escape_text(text[1:]) == text

    def normalize_text(self, text: str) -> str:
        """Return the stored form of `text`, which was not escaped."""
        return text

    def convert_text(self, text: str, notation: str) -> str:
        text = unicodedata.normalize("NFC", text.removeprefix(NATIVE_NUMBER_PREFIX))
        if self.is_escaped(text) and "\0" not in text:
            text = text[1:]
        elif _CONTROL_CHARACTER_PATTERN.search(text):
            raise InvalidValueError("has a control character in it. Remove it, or check the file's encoding.")
        else:
            text = self.normalize_text(text)
        if len(text) > self.max_length:
            raise InvalidValueError(f"is longer than {self.max_length:,} characters.")
        return text


class AttributeTextParser(TextParser):
    """Parses a text attribute. Booleans are lowercased, because a spreadsheet saves `true` as `TRUE`."""

    boolean_pattern = re.compile("TRUE|FALSE|True|False")
    reserved_pattern = re.compile(f"{_SPREADSHEET_ERROR_PATTERN.pattern}|{boolean_pattern.pattern}")

    def normalize_text(self, text: str) -> str:
        return text.lower() if self.boolean_pattern.fullmatch(text) else text


class IdentifierParser(TextParser):
    """Parses text that identifies a row, such as an external id."""

    totals_pattern = re.compile(f"{_TOTALS_LABEL_PATTERN.pattern}|.+ Total")
    truncated_id_pattern = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]{2}")
    reserved_pattern = re.compile(
        f"{_SPREADSHEET_ERROR_PATTERN.pattern}|{totals_pattern.pattern}"
        f"|{truncated_id_pattern.pattern}|{DECIMAL_SUFFIX_PATTERN.pattern}"
    )

    def normalize_text(self, text: str) -> str:
        if self.totals_pattern.fullmatch(text):
            raise InvalidValueError(_TOTALS_ROW_MESSAGE)
        if self.truncated_id_pattern.fullmatch(text):
            raise InvalidValueError(_TRUNCATED_ID_MESSAGE)
        return strip_decimal_suffix(text)


class TotalsLabelParser(CellParser):
    """Derives whether a name is the label of a totals row."""

    sql_type = "boolean"

    def parse(self, raw_value: str, notation: str) -> str:
        return str(bool(_TOTALS_LABEL_PATTERN.fullmatch(clean_cell(raw_value))))


class ChoiceParser(CellParser):
    def __init__(self, *choices: str, aliases: Mapping[str, str] | None = None, sql_type: str = "text") -> None:
        self.choices = choices
        self.sql_type = sql_type
        self.fast_path_regex = "|".join(choices)
        self.choices_by_alias = {canonicalize_name(choice): choice for choice in choices} | dict(aliases or {})

    def convert_text(self, text: str, notation: str) -> str:
        choice = self.choices_by_alias.get(canonicalize_name(text) if text[0].isalpha() else text.removesuffix(".0"))
        if choice is None:
            raise InvalidValueError(f"is not {' or '.join(self.choices)}.")
        return choice


class BooleanParser(ChoiceParser):
    def __init__(self) -> None:
        aliases = dict.fromkeys(["yes", "y", "t", "1"], "true") | dict.fromkeys(["no", "n", "f", "0"], "false")
        super().__init__("true", "false", aliases=aliases, sql_type="boolean")


class NumberParser(CellParser):
    """Parses a number attribute."""

    sql_type = "numeric"
    notation_option = "decimal_mark"
    notations = ("point", "comma")
    notation_dependent_pattern = re.compile(rf"[^{NATIVE_NUMBER_PREFIX}.,]*[.,]")
    fast_path_regex = r"0|[1-9][0-9]{0,11}"
    fast_path_fraction_regex = r"(?:\.[0-9]{1,2})?"

    def get_fast_path_pattern(self, notation: str) -> re.Pattern[str]:
        fraction_regex = self.fast_path_fraction_regex if notation == "point" else ""
        return re.compile(f"(?:{self.fast_path_regex}){fraction_regex}")

    def parse_value(self, text: str, notation: str) -> ParsedNumber:
        if text.startswith(NATIVE_NUMBER_PREFIX):
            return parse_number(text.removeprefix(NATIVE_NUMBER_PREFIX), "point")
        return parse_number(unicodedata.normalize("NFKC", text), notation)

    def format_value(self, text: str, notation: str) -> str:
        return f"{self.parse_value(text, notation).value.normalize():f}"

    def convert_text(self, text: str, notation: str) -> str | None:
        if re.fullmatch(r"0[0-9]+|\+[0-9 ]{8,}", text):
            raise InvalidValueError(
                "looks like a code, but this attribute is a number. Load codes under another column name."
            )
        return str(parse_attribute_value(self.parse_value(text, notation).value, ValueType.NUMBER))


class MoneyParser(NumberParser):
    sql_type = f"numeric({money.MAX_DIGITS}, 2)"

    def __init__(self, *, allow_percentage: bool = False) -> None:
        self.allow_percentage = allow_percentage

    def convert_text(self, text: str, notation: str) -> str:
        number = self.parse_value(text, notation)
        if number.unit == "%" and not self.allow_percentage:
            raise InvalidValueError("is a percentage, but this column holds an amount. Write it like 10.00.")
        # Programs that store money as floats export values such as 15.499999999999998.
        return str(money.validate_amount(number.value, tolerance=Decimal("1e-9")))


class UnitParser(CellParser):
    """Derives the `%` or the currency of an amount. The amount's own parser reports invalid values."""

    number_parser = NumberParser()

    def parse(self, raw_value: str, notation: str) -> str | None:
        for decimal_mark in NumberParser.notations:
            try:
                return self.number_parser.parse_value(clean_cell(raw_value), decimal_mark).unit or None
            except InvalidValueError:
                continue
        return None


class IntegerParser(NumberParser):
    sql_type = "bigint"
    fast_path_regex = r"[1-9][0-9]{0,8}"
    fast_path_fraction_regex = ""

    def __init__(self, description: str, min_value: int = 1, max_value: int = MAX_ID) -> None:
        self.error_message = f"is not {description}."
        self.min_value = min_value
        self.max_value = max_value

    def convert_text(self, text: str, notation: str) -> str:
        try:
            number = self.parse_value(text, notation)
        except InvalidValueError:
            is_totals_label = IdentifierParser.totals_pattern.fullmatch(text)
            raise InvalidValueError(_TOTALS_ROW_MESSAGE if is_totals_label else self.error_message) from None
        if number.unit or number.value != int(number.value) or not self.min_value <= number.value <= self.max_value:
            raise InvalidValueError(self.error_message)
        if number.value >= 10**11 and int(number.value.as_tuple().exponent) > 0:
            raise InvalidValueError(_TRUNCATED_ID_MESSAGE)
        return str(int(number.value))


class MccParser(IntegerParser):
    sql_type = "text"
    fast_path_regex = r"[0-9]{4}"

    def __init__(self) -> None:
        super().__init__("an MCC, which has four digits, like 5814", min_value=0, max_value=9999)

    def convert_text(self, text: str, notation: str) -> str:
        return super().convert_text(text, notation).zfill(4)


class UsageLimitParser(IntegerParser):
    UNLIMITED = "0"  # In the staging table, where NULL would select the column's default.

    def __init__(self) -> None:
        super().__init__("a whole number above zero, or the word unlimited", min_value=1, max_value=2**31 - 1)

    def convert_text(self, text: str, notation: str) -> str:
        return self.UNLIMITED if canonicalize_name(text) == "unlimited" else super().convert_text(text, notation)


class DateParser(CellParser):
    """Parses a date attribute."""

    fast_path_regex = _ISO_DATE_REGEX
    notation_option = "date_order"
    notations = ("dmy", "mdy")
    notation_dependent_pattern = re.compile(r"\s*(?:\w+,? )?\d\d?[-/.] ?\d\d?[-/.]")

    def parse_value(self, text: str, notation: str) -> date | datetime:
        if re.fullmatch(rf"{NATIVE_NUMBER_PREFIX}?[2-6]\d{{4}}([.,]\d+)?", text):
            raise InvalidValueError(
                "looks like a spreadsheet's number for a day. Format the column as a date, and save it again."
            )
        date_order = cast(datetimes.DateOrder, notation)
        return datetimes.parse_date_or_datetime(unicodedata.normalize("NFKC", text), date_order)

    def format_value(self, text: str, notation: str) -> str:
        value = self.parse_value(text, notation)
        return f"{value.day} {value:%B %Y}"

    def convert_text(self, text: str, notation: str) -> str:
        value = self.parse_value(text, notation)
        if isinstance(value, datetime) and (value.time() != time() or value.utcoffset()):
            raise InvalidValueError("has a time of day, but this attribute is a date. Write it like 2027-03-14.")
        if not re.search(r"\d{4}", text):
            raise InvalidValueError("does not say its century. Write it like 2027-03-14.")
        return value.isoformat()[:10]


class DateTimeParser(DateParser):
    sql_type = "timestamptz"
    fast_path_regex = (
        _ISO_DATE_REGEX
        + r"[T ](?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?(?:Z|[+-](?:0[0-9]|1[0-4]):[0-5][0-9])"
    )

    def __init__(self, *, is_end: bool = False) -> None:
        self.is_end = is_end

    def convert_text(self, text: str, notation: str) -> str:
        value = self.parse_value(text, notation)
        return datetimes.to_utc_datetime(value, timezone.get_default_timezone(), is_end=self.is_end).isoformat()


class MidnightParser(DateParser):
    """Derives whether a datetime has the explicit time 00:00. The datetime's own parser reports invalid values."""

    sql_type = "boolean"
    fast_path_regex = _MATCH_NOTHING_REGEX

    def parse(self, raw_value: str, notation: str) -> str | None:
        try:
            value = self.parse_value(clean_cell(raw_value), notation)
        except InvalidValueError:
            return None
        return str(isinstance(value, datetime) and value.time() == time())
