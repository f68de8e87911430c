"""Parsing and validation of free-form values, shared by the admin, the API and the importer."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.utils import timezone

from apps.base import datetimes
from apps.base.exceptions import InvalidValueError
from apps.catalog.constants import MAX_DIMENSION_VALUE_COUNT, MAX_JSON_DEPTH
from apps.catalog.exceptions import LocatedMessage
from apps.catalog.snapshot import DimensionValue
from apps.offers.attributes import parse_attribute_value
from apps.rules.compiler import ValueType

_INVALID_CHARACTER_PATTERN = re.compile("[\0\ud800-\udfff]")


def find_json_errors(value: object, location: str = "", depth: int = 0) -> Iterator[LocatedMessage]:
    """Yield an error for each part of `value` that PostgreSQL cannot store or a JSON client cannot parse."""
    if isinstance(value, str):
        if _INVALID_CHARACTER_PATTERN.search(value):
            yield LocatedMessage(location, "Text cannot contain NUL or an unpaired surrogate.")
    elif isinstance(value, float | int):
        if not (math.isfinite(value) if isinstance(value, float) else abs(value) < 2**63):
            yield LocatedMessage(location, "This number is too large, or not a number. Write it as text.")
    elif depth > MAX_JSON_DEPTH:
        yield LocatedMessage(location, f"This is nested more than {MAX_JSON_DEPTH} levels deep.")
    elif isinstance(value, dict):
        for key, item in value.items():
            if _INVALID_CHARACTER_PATTERN.search(key):
                yield from find_json_errors(key, location)
            elif item is not None:
                yield from find_json_errors(item, f"{location}.{key}".removeprefix("."), depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from find_json_errors(item, f"{location}[{index}]", depth + 1)


def infer_value_type(values: Sequence[object]) -> str:
    """Return `NUMBER` if `values` is not empty and contains only numbers, and otherwise `TEXT`."""
    is_numeric = values and all(type(value) in (int, float) for value in values)
    return (ValueType.NUMBER if is_numeric else ValueType.TEXT).value


def parse_dimension_values(
    value_type: str, values: object, default: object
) -> tuple[list[DimensionValue], DimensionValue | None]:
    """Return a dimension's distinct `values` and its `default` in their stored form."""

    def parse_value(value: object) -> DimensionValue:
        try:
            return parse_attribute_value(value, value_type)
        except InvalidValueError as error:
            raise InvalidValueError(f'The value "{str(value)[:60]}" {error}') from None

    if not isinstance(values, list) or len(values) > MAX_DIMENSION_VALUE_COUNT:
        raise InvalidValueError(f"The values must be a list of at most {MAX_DIMENSION_VALUE_COUNT:,}.")
    parsed_values = list(dict.fromkeys(map(parse_value, values)))
    parsed_default = None if default is None else parse_value(default)
    if parsed_values and parsed_default is not None and parsed_default not in parsed_values:
        raise InvalidValueError(f'The default, "{str(parsed_default)[:60]}", is not among the values.')
    return parsed_values, parsed_default


def validate_dimension_value(code: str, value_type: str, values: Sequence[DimensionValue], value: object) -> None:
    """Raise `InvalidValueError` if a text dimension lists `values` and `value` is not among them.

    A number or a date is not restricted to `values`.
    """
    if value_type == ValueType.TEXT and values and value not in values:
        allowed_values = ", ".join(map(str, values[:20]))
        raise InvalidValueError(f'"{str(value)[:60]}" is not a value of {code}. It has {allowed_values}.')


def parse_datetime(text: str, *, is_end: bool = False) -> datetime:
    """Return `text` as a UTC datetime, in the default time zone if it has none. With `is_end`, a date is inclusive."""
    value = datetimes.parse_date_or_datetime(text.strip())
    return datetimes.to_utc_datetime(value, timezone.get_default_timezone(), is_end=is_end)
