from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from apps.base.datetimes import from_timestamp_us, parse_date_or_datetime, to_timestamp_us, to_utc_datetime
from apps.base.exceptions import InvalidValueError

NEW_YORK = ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    "text",
    ["2027-03-14", "2027/3/14", "20270314", "2027-Mar-14", "14 March 2027", "14-Mar-27", "Sun, March 14th, 2027"],
)
def test_parse_date_or_datetime_returns_date(text):
    assert parse_date_or_datetime(text) == date(2027, 3, 14)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2027-03-14T09:30:00Z", datetime(2027, 3, 14, 9, 30, tzinfo=UTC)),
        ("2027-03-14 09:30 UTC", datetime(2027, 3, 14, 9, 30, tzinfo=UTC)),
        ("2027-03-14 09:30:00 -0500", datetime(2027, 3, 14, 9, 30, tzinfo=timezone(timedelta(hours=-5)))),
        ("2027-03-14T09:30+05:30[Asia/Kolkata]", datetime(2027, 3, 14, 4, tzinfo=UTC)),
        ("2027-03-14T09:30:00.123456789", datetime(2027, 3, 14, 9, 30, 0, 123456)),
        ("2027-03-14 12:05 AM", datetime(2027, 3, 14, 0, 5)),
        ("2027-03-14 12:05 p.m.", datetime(2027, 3, 14, 12, 5)),
        ("March 14, 2027 at 9 PM", datetime(2027, 3, 14, 21)),
    ],
)
def test_parse_date_or_datetime_returns_datetime(text, expected):
    assert parse_date_or_datetime(text) == expected


@pytest.mark.parametrize(("date_order", "expected"), [("dmy", date(2027, 4, 3)), ("mdy", date(2027, 3, 4))])
def test_parse_date_or_datetime_applies_date_order(date_order, expected):
    assert parse_date_or_datetime("03/04/2027", date_order) == expected


@pytest.mark.parametrize(
    "text", ["", "tomorrow", "03/04/2027", "2027-02-30", "14 Foo 2027", "2027-03-14T25:00:00Z", "2027-03-14 13:00 PM"]
)
def test_parse_date_or_datetime_raises_for_invalid_or_ambiguous_text(text):
    with pytest.raises(InvalidValueError, match="is not a date"):
        parse_date_or_datetime(text)


@pytest.mark.parametrize(
    ("value", "is_end", "expected"),
    [
        (date(2027, 3, 14), False, datetime(2027, 3, 14, 5, tzinfo=UTC)),
        (date(2027, 3, 14), True, datetime(2027, 3, 15, 4, tzinfo=UTC)),  # Daylight saving time starts on this date.
        (datetime(2027, 1, 1, 9), True, datetime(2027, 1, 1, 14, tzinfo=UTC)),
        (datetime(2027, 1, 1, 9, tzinfo=UTC), False, datetime(2027, 1, 1, 9, tzinfo=UTC)),
        (date(9999, 12, 31), True, datetime(9998, 12, 31, tzinfo=UTC)),
    ],
)
def test_to_utc_datetime_returns_datetime_in_utc(value, is_end, expected):
    result = to_utc_datetime(value, NEW_YORK, is_end=is_end)

    assert result == expected
    assert result.tzinfo is UTC


def test_to_utc_datetime_raises_for_year_below_minimum():
    with pytest.raises(InvalidValueError, match="before the year 1900"):
        to_utc_datetime(date(1899, 12, 31), UTC)


@pytest.mark.parametrize(
    ("value", "timestamp_us"),
    [
        (datetime(1969, 12, 31, 23, 59, 59, 999_999, tzinfo=UTC), -1),
        (datetime(9998, 12, 31, 0, 0, 0, 1, tzinfo=UTC), 253_370_678_400_000_001),
    ],
)
def test_timestamp_conversions_preserve_microseconds(value, timestamp_us):
    assert to_timestamp_us(value) == timestamp_us
    assert from_timestamp_us(timestamp_us) == value
