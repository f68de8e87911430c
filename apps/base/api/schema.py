from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter

from apps.base.api.exception_handlers import ErrorSerializer

ERROR_DESCRIPTIONS = {
    "4XX": "The request was rejected, and changed nothing.",
    "503": "Busy or unavailable; see `Retry-After`.",
}
CUSTOMER_MERCHANT_PATH_PARAMS = [
    OpenApiParameter(name, OpenApiTypes.INT64, "path") for name in ("customerId", "merchantId")
]


class ErrorAwareAutoSchema(AutoSchema):
    """An OpenAPI schema that adds the common error responses to every operation."""

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        responses = super()._get_response_bodies(direction)
        for status, description in ERROR_DESCRIPTIONS.items():
            body = self._get_response_for_code(ErrorSerializer, status, ["application/json"], direction)
            responses[status] = {**body, "description": description}
        return responses
