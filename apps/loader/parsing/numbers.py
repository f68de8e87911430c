"""Parsing of formatted numbers, such as `1,250.50`, `1.250,50 €`, `(12.00)` and `10%`."""

import re
from dataclasses import dataclass
from decimal import Decimal

from apps.base.exceptions import InvalidValueError

NOT_A_NUMBER_MESSAGE = "is not a number. Write it like 10.00."
MAX_NUMBER_LENGTH = 59
_CURRENCY = r"(?:[A-Z]{0,3}[$£¥€\u20a0-\u20c0]|USD|EUR|GBP|CAD|AUD|NZD|CHF|INR|JPY|SEK|NOK|DKK|PLN|ZAR|kr\.?|zł|Rs\.?)"


def _build_number_pattern(decimal_mark: str, group_separator: str) -> re.Pattern[str]:
    grouped_digits = (
        rf"[1-9]\d{{0,2}}(?P<separator>[{group_separator} '\u2019])"
        # The second alternative is the Indian grouping: 12,34,567.
        r"(?:(?:\d{3}(?P=separator))*|(?:\d\d(?P=separator))+)\d{3}"
    )
    return re.compile(
        rf"(?P<leading_sign>[-+\u2212(]?) ?(?P<prefix>{_CURRENCY})? *(?P<inner_sign>[-\u2212(]?)"
        rf"(?=[{decimal_mark}]?\d)(?P<integer>{grouped_digits}|\d*)"
        rf"(?:[{decimal_mark}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d\d?)?"
        rf" *(?P<suffix>%|{_CURRENCY})?(?P<trailing_sign>[-)]?)"
    )


_PATTERNS_BY_DECIMAL_MARK = {"point": _build_number_pattern(".", ","), "comma": _build_number_pattern(",", ".")}
_ACCOUNTING_ZERO_PATTERN = re.compile(rf"{_CURRENCY} *-|- +{_CURRENCY}")
_IS_NEGATIVE_BY_SIGN = {"": False, "+": False, "-": True, "\u2212": True, "()": True}


@dataclass(frozen=True)
class ParsedNumber:
    value: Decimal
    unit: str
    """`%`, a currency, or the empty string."""


def parse_number(text: str, decimal_mark: str) -> ParsedNumber:
    """Return the value and unit of `text`, or raise InvalidValueError. `decimal_mark` is "point" or "comma"."""
    if _ACCOUNTING_ZERO_PATTERN.fullmatch(text):
        return ParsedNumber(Decimal(0), text.strip(" -"))
    match = _PATTERNS_BY_DECIMAL_MARK[decimal_mark].fullmatch(text) if len(text) <= MAX_NUMBER_LENGTH else None
    if not match:
        raise InvalidValueError(NOT_A_NUMBER_MESSAGE)
    sign = match["leading_sign"] + match["inner_sign"] + match["trailing_sign"]
    if sign not in _IS_NEGATIVE_BY_SIGN or (match["prefix"] and match["suffix"]):
        raise InvalidValueError(NOT_A_NUMBER_MESSAGE)
    integer = match["integer"].replace(match["separator"], "") if match["separator"] else match["integer"]
    fraction = f".{match['fraction']}" if match["fraction"] else ""
    value = Decimal(f"{integer or 0}{fraction}{match['exponent'] or ''}")
    if value and _IS_NEGATIVE_BY_SIGN[sign]:
        value = value.copy_negate()
    return ParsedNumber(value, match["prefix"] or match["suffix"] or "")
