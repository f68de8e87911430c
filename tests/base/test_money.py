from decimal import Decimal

import pytest

from apps.base.exceptions import InvalidValueError
from apps.base.money import calculate_percentage, validate_amount


@pytest.mark.parametrize(
    ("amount", "percent", "expected"), [("100", "10", "10.00"), ("0.05", "50", "0.03"), ("0.04", "10", "0.00")]
)
def test_calculate_percentage_rounds_half_up_to_cents(amount, percent, expected):
    assert str(calculate_percentage(Decimal(amount), Decimal(percent))) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("10", "10.00"),
        ("10.500", "10.50"),
        ("1E+2", "100.00"),
        ("-5", "-5.00"),
        ("-0", "0.00"),
        ("999999999999.99", "999999999999.99"),
    ],
)
def test_validate_amount_returns_two_decimals(value, expected):
    assert str(validate_amount(Decimal(value))) == expected


@pytest.mark.parametrize(
    ("value", "expected_message"),
    [
        ("NaN", "is not a number"),
        ("Infinity", "is not a number"),
        ("1E+12", "at most 12 digits"),
        ("-1E+12", "at most 12 digits"),
        ("1E+999999", "at most 12 digits"),
        ("10.001", "more than two decimals"),
    ],
)
def test_validate_amount_raises_for_invalid_value(value, expected_message):
    with pytest.raises(InvalidValueError, match=expected_message):
        validate_amount(Decimal(value))


def test_validate_amount_raises_above_max_digits():
    with pytest.raises(InvalidValueError, match="at most 3 digits"):
        validate_amount(Decimal(1000), max_digits=5)


def test_validate_amount_rounds_within_tolerance():
    assert validate_amount(Decimal("0.30000000000000004"), tolerance=Decimal("1E-6")) == Decimal("0.30")


def test_validate_amount_raises_outside_tolerance():
    with pytest.raises(InvalidValueError, match="more than two decimals"):
        validate_amount(Decimal("0.30001"), tolerance=Decimal("1E-6"))
