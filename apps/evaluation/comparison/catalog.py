"""Storefront requests for comparing a catalog's tables with its cached build."""

from typing import NamedTuple

from apps.catalog.storefront.params import parse_query
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.storefront.service import get_storefront_service
from apps.evaluation.constants import STORE_URL_NAMES


class CatalogRequest(NamedTuple):
    catalog_code: str
    offer_code: str | None
    """None requests the list of offers."""
    query_string: str

    def build_path(self, store: str) -> str:
        """Return the API path and query string that send this request to `store`."""
        offer_segment = f"/{self.offer_code}" if self.offer_code else ""
        return f"/api/v1/catalogs/{self.catalog_code}/offers{offer_segment}?{self.build_query_string(store)}"

    def build_query_string(self, store: str) -> str:
        return f"{self.query_string}&store={STORE_URL_NAMES[store]}".lstrip("&")


async def fetch_catalog_body(store: str, request: CatalogRequest) -> bytes | None:
    """Return the response body for `request`, or None if a store other than `store` served it."""
    query = parse_query(request.build_query_string(store).encode(), request.offer_code is None)
    storefront_request = StorefrontRequest(request.catalog_code, request.offer_code, False, query)
    _, headers, body = await get_storefront_service().get_response(storefront_request)
    return body if (b"x-served-from", store.encode()) in headers else None
