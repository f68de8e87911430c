"""Validation, rounding and storage of monetary amounts."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db import models

from apps.base.exceptions import InvalidValueError

CENT = Decimal("0.01")
ZERO = Decimal("0.00")
MAX_DIGITS = 14


def calculate_percentage(amount: Decimal, percent: Decimal) -> Decimal:
    """Return `percent` percent of `amount`, rounded half up to whole cents."""
    return (amount * percent / 100).quantize(CENT, ROUND_HALF_UP)


def validate_amount(value: Decimal, *, max_digits: int = MAX_DIGITS, tolerance: Decimal = ZERO) -> Decimal:
    """Return `value` with two decimals. Every interface validates amounts with this function.

    Raise `InvalidValueError` if it has more than `max_digits` digits, or is more than `tolerance` from a whole cent.
    """
    if not value.is_finite():
        raise InvalidValueError("is not a number. Write it like 10.00.")
    if value.copy_abs() > 10 ** (max_digits - 2) - CENT:
        raise InvalidValueError(f"is too large. An amount has at most {max_digits - 2} digits before the decimal mark.")
    amount = value.quantize(CENT)
    if not amount - tolerance <= value <= amount + tolerance:
        raise InvalidValueError("has more than two decimals. Round it to whole cents.")
    return amount or ZERO  # Never -0.00.


def money_field(verbose_name: str | None = None, *, max_digits: int = MAX_DIGITS, **options: Any) -> Any:
    """Return a `DecimalField` with two decimal places."""
    return models.DecimalField(verbose_name, max_digits=max_digits, decimal_places=2, **options)
