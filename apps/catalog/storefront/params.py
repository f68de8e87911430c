"""Parses the query string of a storefront request."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from apps.base.api import json
from apps.base.datetimes import to_timestamp_us
from apps.base.exceptions import ApplicationError, ErrorCode, InvalidInputError, InvalidValueError
from apps.base.sql import MAX_ID
from apps.base.text import canonicalize_name, parse_id
from apps.catalog.builders.contexts import Context
from apps.catalog.constants import DEFAULT_SORT_ORDER, SORT_ORDERS
from apps.catalog.snapshot import DimensionData
from apps.catalog.validators import parse_datetime, validate_dimension_value
from apps.offers.attributes import parse_attribute_value

DEFAULT_PAGE_SIZE = 20
MAX_PAGE_SIZE = 1000
MAX_OFFSET = 10**9
MAX_QUERY_BYTES = 8192
COMMON_PARAMS = ("context", "customerId", "referencedatetime", "store")
LIST_PARAMS = (*COMMON_PARAMS, "pagesize", "offset", "sortby", "contains")


@dataclass(frozen=True, eq=False)
class StorefrontQuery:
    """Compared by identity, which is fast. `parse_query` returns the same instance for the same query string."""

    context: Mapping[str, object] = field(default_factory=dict)
    customer_id: int | None = None
    timestamp_us: int | None = None
    page_size: int = DEFAULT_PAGE_SIZE
    offset: int = 0
    sort_order: str = DEFAULT_SORT_ORDER
    contains: str | None = None
    bypass_cache: bool = False
    base_query_string: str = ""
    """The query without `offset` and `store`, so that the link to the next page is the same from both stores."""


@functools.lru_cache(maxsize=4096)
def parse_query(query_string: bytes, is_list: bool) -> StorefrontQuery:
    """Return the parsed query, or raise `InvalidInputError`.

    An unknown parameter is an error, because ignoring a misspelled one would select the wrong time or context.
    """
    if len(query_string) > MAX_QUERY_BYTES:
        raise InvalidInputError(f"The query is longer than {MAX_QUERY_BYTES:,} bytes.", code=ErrorCode.TOO_LARGE)
    allowed_names = {canonicalize_name(name): name for name in (LIST_PARAMS if is_list else COMMON_PARAMS)}
    params: dict[str, str] = {}
    for raw_name, value in parse_qsl(query_string.decode(errors="replace"), keep_blank_values=True):
        name = allowed_names.get(canonicalize_name(raw_name))
        if name is None:
            names = ", ".join(allowed_names.values())
            raise InvalidInputError(f"{raw_name[:100]}: This parameter is unknown. Use {names}.")
        if name in params or not value.strip():
            raise InvalidInputError(f"{name}: Send exactly one value, or omit this parameter.")
        params[name] = value.strip()
    sort_order = params.get("sortby", DEFAULT_SORT_ORDER)
    if sort_order.lower() not in SORT_ORDERS:
        raise InvalidInputError(f'sortby: "{sort_order[:40]}" is not a sort order. Use {", ".join(SORT_ORDERS)}.')
    store = params.get("store", "redis")
    if store not in ("db", "redis"):
        raise InvalidInputError(f'store: "{store[:40]}" is not a store. Use db or redis.')
    return StorefrontQuery(
        context=_parse_context(params.get("context", "{}")),
        customer_id=_parse_integer(params, "customerId", 1, MAX_ID),
        timestamp_us=_parse_timestamp(params.get("referencedatetime")),
        page_size=_parse_integer(params, "pagesize", 1, MAX_PAGE_SIZE) or DEFAULT_PAGE_SIZE,
        offset=_parse_integer(params, "offset", 0, MAX_OFFSET) or 0,
        sort_order=sort_order.lower(),
        contains=params.get("contains"),
        bypass_cache=store == "db",
        base_query_string=urlencode({name: value for name, value in params.items() if name not in ("offset", "store")}),
    )


def _parse_context(text: str) -> dict[str, object]:
    try:
        context = json.decode(text)
    except ApplicationError:
        context = None
    if not isinstance(context, dict):
        raise InvalidInputError('context: Send a JSON object, like {"channel": "web"}.')
    return context


def _parse_integer(params: Mapping[str, str], name: str, min_value: int, max_value: int) -> int | None:
    text = params.get(name)
    if text is None:
        return None
    value = None if text.startswith("-") else parse_id(text)
    if value is None or not min_value <= value <= max_value:
        raise InvalidInputError(f'{name}: "{text[:40]}" is not a whole number from {min_value} to {max_value:,}.')
    return value


def _parse_timestamp(text: str | None) -> int | None:
    if text is None:
        return None
    try:
        return to_timestamp_us(parse_datetime(text))
    except InvalidValueError as error:
        hint = " In a URL, write + as %2B." if " " in text else ""
        raise InvalidInputError(f'referencedatetime: "{text[:40]}" {error}{hint}') from None


def resolve_context(
    dimensions: Sequence[DimensionData],
    requested_context: Mapping[str, object],
    customer_attributes: Mapping[str, object],
) -> Context:
    """Return the validated `requested_context`. `customer_attributes` supply the dimensions that it omits."""
    dimensions_by_name = {canonicalize_name(dimension.code): dimension for dimension in dimensions}
    context = {}
    for name, value in customer_attributes.items():
        if (dimension := dimensions_by_name.get(canonicalize_name(name))) and value is not None:
            try:
                context[dimension.code] = parse_attribute_value(value, dimension.type)
            except InvalidValueError as error:
                raise InvalidInputError(f"customerId: The customer's {name} {error}") from None
    for name, value in requested_context.items():
        dimension = dimensions_by_name.get(canonicalize_name(name))
        if dimension is None:
            codes = ", ".join(known_dimension.code for known_dimension in dimensions) or "none"
            raise InvalidInputError(f'context: There is no dimension "{name[:60]}". Known: {codes}.')
        if value is None:
            continue
        try:
            parsed_value = parse_attribute_value(value, dimension.type)
        except InvalidValueError as error:
            raise InvalidInputError(f"context: {dimension.code} {error}") from None
        try:
            validate_dimension_value(dimension.code, dimension.type, dimension.values, parsed_value)
        except InvalidValueError as error:
            raise InvalidInputError(f"context: {error}") from None
        context[dimension.code] = parsed_value
    return context
