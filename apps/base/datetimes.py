"""Parsing and conversion of dates and datetimes, shared by the admin, the API and the loader."""

import contextlib
import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal

from apps.base.exceptions import InvalidValueError

DateOrder = Literal["dmy", "mdy"]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
MIN_YEAR = 1900
MAX_YEAR = 9998

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)}
_YEAR_REGEX = r"(?P<year>\d{4}|\d\d)"
_TIME_REGEX = (
    r"(?:(?:T|,? +| at )(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?[AP]))"
    r"\s*(?:(?P<meridiem>[AP])\.?M\.?)? ?(?P<utc>Z|UTC|GMT)?(?P<offset>[+-]\d\d(?::?\d\d)?)?(?:\[[\w/+-]+\])?)?"
)
_FORMAT_PATTERNS = [
    re.compile(r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?" + date_regex + _TIME_REGEX, re.IGNORECASE)
    for date_regex in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>[12]\d{3})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})[-/ ](?P<month>[a-z]{3,9})[-/ ](?P<day>\d\d?)",
        rf"(?P<leading>\d\d?)(?:[-/]|\. ?)(?P<middle>\d\d?)(?:[-/]|\. ?){_YEAR_REGEX}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{{3,9}})\.?,?[-/ ]?{_YEAR_REGEX}",
        rf"(?P<month>[a-z]{{3,9}})\.?[-/ ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ]{_YEAR_REGEX}",
    )
]
_ISO_DATETIME_PATTERN = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?")
_INVALID_DATE_MESSAGE = "is not a date. Write it like 2027-03-14 or 2027-03-14T09:30:00Z."


def parse_date_or_datetime(text: str, date_order: DateOrder | None = None) -> date | datetime:
    """Return the date, naive datetime or aware datetime that `text` specifies.

    Raise `InvalidValueError` if `text` has no known format, or has one like `03/04/2027` and `date_order` is None.
    """
    if _ISO_DATETIME_PATTERN.fullmatch(text):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(text)
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _FORMAT_PATTERNS)), None)
    if not match:
        raise InvalidValueError(_INVALID_DATE_MESSAGE)
    groups = match.groupdict()
    if "leading" in groups:
        if date_order is None:
            raise InvalidValueError(_INVALID_DATE_MESSAGE)
        groups["day"] = groups["leading" if date_order == "dmy" else "middle"]
        groups["month"] = groups["middle" if date_order == "dmy" else "leading"]
    try:
        year = int(groups["year"]) + (2000 if len(groups["year"]) == 2 else 0)
        month = _MONTH_NUMBERS.get(groups["month"].lower()) or int(groups["month"])
        parsed_date = date(year, month, int(groups["day"]))
        return _combine_with_time(parsed_date, groups) if groups["hour"] else parsed_date
    except ValueError:
        raise InvalidValueError(_INVALID_DATE_MESSAGE) from None


def _combine_with_time(parsed_date: date, groups: dict[str, str]) -> datetime:
    hour = int(groups["hour"])
    if groups["meridiem"]:
        if hour > 12:
            raise ValueError(f"hour is {hour}; the maximum with AM or PM is 12.")
        hour = hour % 12 + (12 if groups["meridiem"].upper() == "P" else 0)
    iso_time = f"{hour:02}:{groups['minute'] or '00'}:{groups['second'] or '00'}.{groups['fraction'] or 0}"
    utc_offset = groups["offset"] or ("Z" if groups["utc"] else "")
    return datetime.fromisoformat(f"{parsed_date}T{iso_time}{utc_offset}")


def to_utc_datetime(value: date | datetime, default_timezone: tzinfo, *, is_end: bool = False) -> datetime:
    """Return `value` as a datetime in UTC. A date or a naive datetime is interpreted in `default_timezone`.

    A date becomes its midnight. With `is_end`, it becomes the next midnight, because ends are exclusive.
    """
    if value.year < MIN_YEAR:
        raise InvalidValueError(f"is before the year {MIN_YEAR}.")
    if value.year > MAX_YEAR:
        # Other systems export 9999-12-31 for "no end". In some time zones, that exceeds `datetime.max` in UTC.
        return datetime(MAX_YEAR, 12, 31, tzinfo=UTC)
    if not isinstance(value, datetime):
        value = datetime.combine(value + timedelta(days=is_end), time())
    return (value if value.tzinfo else value.replace(tzinfo=default_timezone)).astimezone(UTC)


def to_timestamp_us(value: datetime) -> int:
    """Return the number of microseconds from the Unix epoch to the aware datetime `value`."""
    return (value - EPOCH) // MICROSECOND


def from_timestamp_us(timestamp_us: int) -> datetime:
    """Return the datetime in UTC that is `timestamp_us` microseconds after the Unix epoch."""
    return EPOCH + timestamp_us * MICROSECOND
