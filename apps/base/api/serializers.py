"""Base serializers and fields."""

import copy
import difflib
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils import timezone
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail
from rest_framework.validators import UniqueValidator

from apps.base import datetimes, money
from apps.base.exceptions import InvalidInputError, InvalidValueError
from apps.base.sql import MAX_ID
from apps.base.text import parse_id, to_camel_case


def parse_path_id(name: str, text: str) -> int:
    """Return `text` as an id. Raise `InvalidInputError` for the path parameter `name` if it is not one."""
    parsed_id = parse_id(text)
    if parsed_id is None:
        raise InvalidInputError(f'{name}: "{text[:40]}" is not an id. An id is a whole number of up to 64 bits.')
    return parsed_id


class IdField(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_ID, **options)


class MoneyField(serializers.DecimalField):
    def __init__(self, max_digits: int = money.MAX_DIGITS, decimal_places: int = 2, **options: Any) -> None:
        super().__init__(max_digits, decimal_places, **options)

    def validate_precision(self, value: Decimal) -> Decimal:
        try:
            return money.validate_amount(value, max_digits=self.max_digits or money.MAX_DIGITS)
        except InvalidValueError as error:
            raise serializers.ValidationError(f'"{str(value)[:40]}" {error}') from None


class FlexibleDateTimeField(serializers.DateTimeField):
    """A datetime field that accepts every format of `parse_date_or_datetime`, including dates."""

    def __init__(self, *, is_end: bool = False, **options: Any) -> None:
        super().__init__(**options)
        self.is_end = is_end

    def to_internal_value(self, value: object) -> datetime:
        try:
            parsed_value = datetimes.parse_date_or_datetime(str(value))
            return datetimes.to_utc_datetime(parsed_value, timezone.get_default_timezone(), is_end=self.is_end)
        except InvalidValueError as error:
            raise serializers.ValidationError(f'"{str(value)[:40]}" {error}') from None


# Fields are declared in snake_case, and exposed in camelCase. A docstring would describe every subclass in OpenAPI.
class CamelCaseSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        fields = {}
        for name, field in super().get_fields().items():
            if to_camel_case(name) != name and field.source is None:
                field.source = name
            fields[to_camel_case(name)] = field
        return fields

    def to_internal_value(self, data: Any) -> Any:
        """Reject unknown fields, so that a misspelled `maxCap` does not create an offer without a cap."""
        unknown_names = [name for name in data if name not in self.fields] if isinstance(data, Mapping) else []
        if unknown_names:
            errors = {name[:100]: [self._build_unknown_field_error(name)] for name in unknown_names[:20]}
            raise serializers.ValidationError(errors)
        return super().to_internal_value(data)

    def _build_unknown_field_error(self, name: str) -> ErrorDetail:
        suggestions = difflib.get_close_matches(to_camel_case(name[:100]), list(self.fields), 1)
        hint = f" Did you mean {suggestions[0]}?" if suggestions else ""
        return ErrorDetail(f"This field is unknown.{hint}", "unknown")

    @classmethod
    def validate_data(cls, data: object) -> Any:
        """Return the validated `data`, or raise `ValidationError`."""
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


class ValidatedModelSerializer(CamelCaseSerializer, serializers.ModelSerializer):
    """A model serializer that validates with `full_clean`, as the admin does.

    `validate` sets `candidate` to an unsaved instance that has the submitted values, and `save` saves that instance.
    """

    Meta: Any
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.DecimalField: MoneyField,
        models.DateTimeField: FlexibleDateTimeField,
    }

    def get_validators(self) -> list[Any]:
        return []

    def get_uniqueness_extra_kwargs(self, *args: object) -> tuple[dict, dict]:
        return {}, {}

    def build_standard_field(self, field_name: str, model_field: models.Field) -> Any:
        field_class, options = super().build_standard_field(field_name, model_field)
        validators = options.get("validators", [])
        options["validators"] = [validator for validator in validators if not isinstance(validator, UniqueValidator)]
        return field_class, options

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        self.candidate = copy.copy(self.instance) if self.instance else self.Meta.model()
        for name, value in attrs.items():
            setattr(self.candidate, name, value)
        self.candidate.full_clean()
        return attrs

    def save(self, **kwargs: Any) -> models.Model:
        self.candidate.save(force_insert=self.candidate._state.adding)
        self.candidate.refresh_from_db()
        self.instance = self.candidate
        return self.candidate
