from decimal import Decimal

import pytest

from apps.base.exceptions import InvalidValueError
from apps.loader.parsing.numbers import parse_number


@pytest.mark.parametrize(
    ("text", "decimal_mark", "expected_value", "expected_unit"),
    [
        ("1,250.50", "point", "1250.50", ""),
        ("1.250,50 €", "comma", "1250.50", "€"),
        ("12,34,567", "point", "1234567", ""),
        ("($12.00)", "point", "-12", "$"),
        ("5-", "point", "-5", ""),
        ("10%", "point", "10", "%"),
    ],
)
def test_parse_number_returns_value_and_unit(text, decimal_mark, expected_value, expected_unit):
    number = parse_number(text, decimal_mark)

    assert number.value == Decimal(expected_value)
    assert number.unit == expected_unit


@pytest.mark.parametrize("text", ["1,25", "(5", "--5", "$5%", "1" * 60])
def test_parse_number_raises_for_malformed_text(text):
    with pytest.raises(InvalidValueError, match="is not a number"):
        parse_number(text, "point")
