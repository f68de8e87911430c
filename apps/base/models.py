"""Base model, constraint factories and fields that the apps share."""

from collections.abc import Collection
from decimal import Decimal
from json import JSONDecoder, JSONEncoder
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from apps.base.api import json
from apps.base.text import normalize_text


def check_constraint(name: str, field: str, condition: models.Q, message: str) -> models.CheckConstraint:
    """Return a check constraint whose violation the admin, the API and the loader report on `field`."""
    return models.CheckConstraint(
        name=name, condition=condition, violation_error_code=field, violation_error_message=message
    )


def unique_constraint(
    name: str, field: str, *expressions: object, message: str, **options: object
) -> models.UniqueConstraint:
    """Return a unique constraint whose violation the admin, the API and the loader report on `field`."""
    return models.UniqueConstraint(  # type: ignore[call-overload]
        *expressions, name=name, violation_error_code=field, violation_error_message=message, **options
    )


class ValidatedModel(models.Model):
    """A model whose `full_clean` normalizes text, and reports constraint violations by field."""

    class Meta:
        abstract = True

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        for field in self._meta.concrete_fields:
            if isinstance(field, models.CharField) and isinstance(text := getattr(self, field.attname), str):
                setattr(self, field.attname, normalize_text(text))
        super().clean_fields(exclude)

    def validate_constraints(self, exclude: Collection[str] | None = None) -> None:
        """Raise `ValidationError` with each violation under the field that its `violation_error_code` names."""
        # Forms exclude non-editable fields, but the constraints that refer to those fields still apply.
        excluded_fields = {name for name in exclude or () if getattr(self._meta.get_field(name), "editable", True)}
        errors: dict[str, list[ValidationError]] = {}
        for constraint in self._meta.constraints:
            try:
                constraint.validate(type(self), self, exclude=excluded_fields)
            except ValidationError:
                error = ValidationError(constraint.get_violation_error_message())
                errors.setdefault(constraint.violation_error_code or "__all__", []).append(error)
        if errors:
            raise ValidationError(errors)


class DecimalJSONEncoder(JSONEncoder):
    def encode(self, o: object) -> str:
        return json.encode(o).decode()


class DecimalJSONDecoder(JSONDecoder):
    def __init__(self) -> None:
        super().__init__(parse_float=Decimal)


def decimal_json_field(**options: Any) -> Any:
    """Return a `JSONField` that encodes and decodes fractional numbers as `Decimal`."""
    return models.JSONField(encoder=DecimalJSONEncoder, decoder=DecimalJSONDecoder, **options)
