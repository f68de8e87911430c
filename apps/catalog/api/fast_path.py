"""The storefront handler that the server calls in front of Django."""

import re
from collections.abc import Awaitable

from apps.base.api.responses import RawResponse
from apps.catalog.constants import CODE_PATTERN
from apps.catalog.storefront.params import parse_query
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.storefront.service import get_storefront_service

PATH_PATTERN = re.compile(rf"/api/v1/catalogs/({CODE_PATTERN})/offers(?:/({CODE_PATTERN})(/prices)?)?")


def handle_fast_path(path_match: re.Match[str], query_string: bytes) -> Awaitable[RawResponse]:
    catalog_code, offer_code, prices_suffix = path_match.groups()
    query = parse_query(query_string, offer_code is None)
    request = StorefrontRequest(catalog_code, offer_code, prices_suffix is not None, query)
    return get_storefront_service().get_response(request)
