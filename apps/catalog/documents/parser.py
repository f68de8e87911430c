"""Parses a document's bytes into records and column values, and reports each error with its location."""

import json
import re
from collections import Counter
from decimal import Decimal
from typing import Any, get_args

import msgspec

from apps.base import money
from apps.base.exceptions import InvalidValueError, RequestTooLargeError
from apps.catalog import constants
from apps.catalog.documents import schemas
from apps.catalog.documents.bulk import ColumnValues
from apps.catalog.exceptions import InvalidDocumentError, LocatedMessage
from apps.catalog.validators import find_json_errors, infer_value_type, parse_datetime, parse_dimension_values
from apps.runs.problems import quote_value

MAX_ERROR_COUNT = 200
# The levels above a version's `attributes`, which do not count towards `MAX_JSON_DEPTH`.
_RECORD_DEPTH = 5
_ENUM_TYPES = {"charge": schemas.ChargeName, "status": schemas.StatusName, "type": schemas.ValueTypeName}
_UNSIGNED_DECIMAL_PATTERN = re.compile(r"[0-9]{1,40}(\.[0-9]{1,40})?")


class DocumentErrorCollector:
    """Collects errors, and raises `InvalidDocumentError` as soon as there are `MAX_ERROR_COUNT`."""

    def __init__(self) -> None:
        self.messages: list[LocatedMessage] = []

    def add(self, location: str, message: str) -> None:
        self.messages.append(LocatedMessage(location[:300], message[:500]))
        if len(self.messages) >= MAX_ERROR_COUNT:
            self.raise_if_any()

    def raise_if_any(self) -> None:
        if self.messages:
            raise InvalidDocumentError(self.messages)


def parse_document(content: bytes) -> schemas.DocumentSchema:
    """Return the records of `content`, or raise `InvalidDocumentError` if it is not JSON that matches the schema."""
    if len(content) > constants.MAX_DOCUMENT_BYTES:
        max_megabytes = constants.MAX_DOCUMENT_BYTES >> 20
        raise RequestTooLargeError(f"The document is larger than {max_megabytes} MB. Import it in parts.")
    try:
        data = json.loads(content, object_pairs_hook=_reject_duplicate_keys)
    except UnicodeError:
        raise _build_error("The file is not UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise _build_error(f"This is not JSON: {error.msg}.", f"line {error.lineno}, column {error.colno}") from None
    except RecursionError, ValueError:
        raise _build_error("The JSON is nested too deeply, or has a number that is too long.") from None
    errors = DocumentErrorCollector()
    for location, message in find_json_errors(data, depth=-_RECORD_DEPTH):
        errors.add(location, message)
    errors.raise_if_any()
    try:
        return msgspec.convert(data, schemas.DocumentSchema, strict=False)
    except msgspec.ValidationError as error:
        _collect_schema_errors(data, errors)
        raise InvalidDocumentError(errors.messages or [_locate_schema_error(error, "")]) from None


def _build_error(message: str, location: str = "") -> InvalidDocumentError:
    return InvalidDocumentError([LocatedMessage(location, message)])


def _reject_duplicate_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Return `pairs` as a dict. By default the last duplicate wins, which could silently drop a list of records."""
    record = dict(pairs)
    if len(record) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise _build_error(f"An object has the field {name[:60]!a} twice.")
    return record


def _collect_schema_errors(data: object, errors: DocumentErrorCollector) -> None:
    """Validate each top-level record separately, because msgspec stops at the first error."""
    for section in msgspec.structs.fields(schemas.DocumentSchema):
        records = data.get(section.encode_name) if isinstance(data, dict) else None
        for index, record in enumerate(records if isinstance(records, list) else ()):
            try:
                msgspec.convert(record, get_args(section.type)[0], strict=False)
            except msgspec.ValidationError as error:
                errors.add(*_locate_schema_error(error, f"{section.encode_name}[{index}]"))


def _locate_schema_error(error: msgspec.ValidationError, record_location: str) -> LocatedMessage:
    message, _, path = str(error).partition(" - at `$")
    path = path.removesuffix("`")
    if message.startswith("Invalid enum value"):
        *choices, last_choice = get_args(_ENUM_TYPES[path.rpartition(".")[2]])
        message += f". Use {', '.join(choices)} or {last_choice}"
    return LocatedMessage((record_location + path).removeprefix("."), f"{message}.")


def parse_columns(record: schemas.RecordSchema, location: str, errors: DocumentErrorCollector) -> ColumnValues:
    """Return `record`'s column values, with None for invalid ones. References to other records remain codes."""
    columns = {}
    for name, document_name in zip(record.__struct_fields__, record.__struct_encode_fields__, strict=True):
        if name not in schemas.NESTED_FIELDS:
            value = getattr(record, name)
            try:
                columns[name] = _parse_value(record, name, value)
            except InvalidValueError as error:
                errors.add(f"{location}.{document_name}", f"{quote_value(str(value))} {error}")
                columns[name] = None
    try:
        columns |= _get_derived_columns(record)
    except InvalidValueError as error:
        errors.add(location, str(error))
    return columns


def _parse_value(record: schemas.RecordSchema, name: str, value: Any) -> object:
    if name in ("charge", "price_list") and not value:
        return ""
    if value is None:
        return None
    if name in ("starts", "ends"):
        return parse_datetime(value, is_end=name == "ends")
    if name in ("amount", "amount_off", "percent_off"):
        text = str(value).strip()
        if not _UNSIGNED_DECIMAL_PATTERN.fullmatch(text):
            raise InvalidValueError("is not an amount of zero or more with at most two decimals. Write it like 10.50.")
        max_digits = constants.PERCENT_DIGITS if name == "percent_off" else money.MAX_DIGITS
        return money.validate_amount(Decimal(text), max_digits=max_digits)
    if name == "code" and isinstance(record, schemas.DimensionSchema):
        if not re.fullmatch(constants.DIMENSION_CODE_PATTERN, value):
            raise InvalidValueError(f"is not a dimension code. {constants.DIMENSION_CODE_HELP}")
    elif name in ("code", "price_list", "type") and not re.fullmatch(constants.CODE_PATTERN, value):
        raise InvalidValueError(f"is not a code. {constants.CODE_HELP}")
    return value


def _get_derived_columns(record: schemas.RecordSchema) -> ColumnValues:
    """Return the columns whose values or defaults depend on other fields of `record`."""
    if isinstance(record, schemas.DimensionSchema):
        value_type = record.type or infer_value_type(record.values or [record.default])
        values, default_value = parse_dimension_values(value_type, record.values, record.default)
        return {"type": value_type, "values": values, "default": default_value}
    if isinstance(record, schemas.ChildSchema):
        minimum = record.minimum or 0
        maximum = max(1, minimum, record.default or 0) if record.maximum is None else record.maximum
        default = min(max(1, minimum), maximum) if record.default is None else record.default
        return {"minimum": minimum, "maximum": maximum, "default": default}
    return {}
