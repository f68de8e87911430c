"""Customer attributes. Values are coerced to the attribute's type, so a rule never compares text with a number."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from django.core.exceptions import ValidationError

from apps.base import sql
from apps.base.exceptions import InvalidValueError
from apps.base.text import canonicalize_name, normalize_text
from apps.offers.models import Attribute, Audience
from apps.offers.models.audiences import MAX_ATTRIBUTE_NAME_LENGTH
from apps.rules.compiler import RuleError, ValueType, compile_rule

type AttributeValue = str | int | float

MAX_ATTRIBUTE_COUNT = 200
MAX_TEXT_LENGTH = 10_000
# A double represents 15 decimal digits exactly, so no JSON parser loses precision.
MAX_DIGITS = 15
# The canonical names of the built-in columns of a customers file.
RESERVED_NAMES = {
    *("customerid", "externalid", "customerexternalid", "name", "email", "emailaddress"),
    *("walletbalance", "openingbalance"),
}
_NUMBER_PATTERN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_DATE_PATTERN = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def normalize_attribute_name(label: str) -> str:
    """Return the identifier that rules use for the column `label`: `Member since` becomes `memberSince`."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", label))
    if not canonicalize_name(label) or canonicalize_name(label) in RESERVED_NAMES:
        raise InvalidValueError("cannot be the name of an attribute.")
    words = [word.lower() if word.isupper() else word for word in words]
    name = words[0][0].lower() + words[0][1:] + "".join(word[0].upper() + word[1:] for word in words[1:])
    if len(name) >= MAX_ATTRIBUTE_NAME_LENGTH:
        raise InvalidValueError(
            f"is too long for the name of an attribute. Use fewer than {MAX_ATTRIBUTE_NAME_LENGTH} characters."
        )
    return f"_{name}" if name[0].isdigit() or name == "not" else name


def parse_attribute_value(value: object, value_type: str) -> AttributeValue:
    """Return `value` converted to `value_type` for storage in JSON, or raise InvalidValueError."""
    if isinstance(value, bool):
        value = str(value).lower()
    if not isinstance(value, str | int | float | Decimal):
        raise InvalidValueError("must be text, a number or a date.")
    text = normalize_text(str(value))
    if value_type == ValueType.NUMBER:
        if not isinstance(value, str) and abs(Decimal(text).adjusted()) < 30:
            text = f"{Decimal(text):f}"
        if not _NUMBER_PATTERN.fullmatch(text) or len(text.replace(".", "").strip("-0")) > MAX_DIGITS or len(text) > 40:
            raise InvalidValueError(f"is not a number of at most {MAX_DIGITS} digits.")
        return int(Decimal(text)) if Decimal(text) == int(Decimal(text)) else float(text)
    if value_type == ValueType.DATE and not _is_date(text):
        raise InvalidValueError("is not a date. Write it like 2027-03-14.")
    if "\0" in text or len(text) > MAX_TEXT_LENGTH:
        raise InvalidValueError(f"must be text of at most {MAX_TEXT_LENGTH:,} characters, without NUL.")
    return text


def _is_date(text: str) -> bool:
    try:
        return bool(_DATE_PATTERN.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False


def merge_attributes(current: Mapping[str, AttributeValue], changes: Mapping[str, object]) -> dict[str, AttributeValue]:
    """Return `current` with `changes` applied.

    An empty value removes the attribute. An unknown name creates an attribute whose type is inferred from the value.
    """
    merged = dict(current)
    attributes = _get_attributes_by_canonical_name()
    for label, value in changes.items():
        canonical_name = canonicalize_name(label)
        if value is None or (isinstance(value, str) and not value.strip()):
            if canonical_name in attributes:
                merged.pop(attributes[canonical_name].name, None)
            continue
        try:
            if canonical_name not in attributes:
                attributes[canonical_name] = get_or_create_attribute(
                    normalize_attribute_name(label), _infer_type(value)
                )
            attribute = attributes[canonical_name]
            merged[attribute.name] = parse_attribute_value(value, attribute.type)
        except InvalidValueError as error:
            raise ValidationError({"attributes": f"{label[:80]} {error}"}) from None
    return merged


def _get_attributes_by_canonical_name() -> dict[str, Attribute]:
    return {canonicalize_name(attribute.name): attribute for attribute in Attribute.objects.all()}


def _infer_type(value: object) -> ValueType:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return ValueType.NUMBER
    return ValueType.DATE if isinstance(value, str) and _is_date(value) else ValueType.TEXT


def get_or_create_attribute(name: str, value_type: str) -> Attribute:
    """Return the attribute with the same canonical name as `name`, creating it with `value_type` if there is none."""
    # Concurrent writers may create the same canonical name with different spellings and types.
    sql.execute("LOCK TABLE attributes IN SHARE ROW EXCLUSIVE MODE")
    stored = _get_attributes_by_canonical_name()
    if canonicalize_name(name) not in stored and len(stored) >= MAX_ATTRIBUTE_COUNT:
        raise InvalidValueError(f"would exceed the limit of {MAX_ATTRIBUTE_COUNT} attributes.")
    return stored.get(canonicalize_name(name)) or Attribute.objects.create(name=name, type=value_type)


def validate_type_change(attribute: Attribute, value_type: str) -> None:
    """Raise ValidationError if an audience rule or a stored value is incompatible with `value_type`."""
    if audiences := find_invalid_audiences(Attribute.objects.get_types() | {attribute.name: value_type}):
        raise ValidationError(
            f"The rule of {', '.join(audiences)} depends on the type of {attribute.name}. Change the rule first."
        )
    if value_type == ValueType.TEXT:
        return
    query = "SELECT attributes ->> %(name)s, min(customer_id) FROM customers WHERE attributes ? %(name)s GROUP BY 1"
    for rows in sql.fetch_batches(query, {"name": attribute.name}):
        for value, customer_id in rows:
            try:
                parse_attribute_value(value, value_type)
            except InvalidValueError as error:
                raise ValidationError(f'Customer {customer_id} has "{value[:80]}", which {error}') from None


def find_invalid_audiences(types: Mapping[str, str]) -> list[str]:
    """Return the names of the audiences whose rules do not compile with the attribute `types`."""
    audience_names = []
    for audience in Audience.objects.with_rules():
        try:
            compile_rule(audience.rule, types)
        except RuleError:
            audience_names.append(audience.name)
    return audience_names


def save_attribute(attribute: Attribute) -> None:
    """Save `attribute`, convert its stored values to its type, and recompile the audience rules."""
    attribute.save()
    value = f"to_jsonb((attributes ->> %(name)s)::{'numeric' if attribute.type == ValueType.NUMBER else 'text'})"
    sql.execute(
        f"UPDATE customers SET attributes = attributes || jsonb_build_object(%(name)s, {value}) "
        f"WHERE attributes ? %(name)s AND attributes -> %(name)s <> {value}",
        {"name": attribute.name},
    )
    Audience.objects.save_all(Audience.objects.with_rules())


def delete_attribute(attribute: Attribute) -> None:
    """Delete `attribute` and remove its value from every customer."""
    sql.execute(
        "UPDATE customers SET attributes = attributes - %(name)s WHERE attributes ? %(name)s", {"name": attribute.name}
    )
    attribute.delete()
