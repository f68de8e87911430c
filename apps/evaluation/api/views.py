from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.access.choices import Scope
from apps.base.api.responses import to_http_response
from apps.base.api.schema import CUSTOMER_MERCHANT_PATH_PARAMS
from apps.base.api.serializers import parse_path_id
from apps.base.api.structs import build_request_schema, parse_body
from apps.cache.event_loop import run_sync
from apps.evaluation.api.serializers import AvailableOfferSerializer, BatchLookupRequest, BatchResultsSerializer
from apps.evaluation.constants import LOOKUP_PERMISSIONS
from apps.evaluation.lookups import get_batch_response, submit_lookup

SOURCE_HEADERS = [
    OpenApiParameter("X-Served-From", str, "header", enum=["redis", "postgres"], response=[200, 204]),
    OpenApiParameter("Server-Timing", str, "header", description="The store's latency, in ms.", response=[200, 204]),
]


@extend_schema(
    parameters=[*CUSTOMER_MERCHANT_PATH_PARAMS, *SOURCE_HEADERS],
    responses={
        200: AvailableOfferSerializer(many=True),
        204: OpenApiResponse(description="No offers, or unknown ids."),
    },
)
class LookupView(APIView):
    """Return the offers that a customer has at a merchant now, ordered by id. Both stores return the same bytes."""

    permissions = LOOKUP_PERMISSIONS
    store = "db"

    def get(self, request: Request, **path_params: str) -> HttpResponse:
        customer_id = parse_path_id("customerId", path_params["customerId"])
        merchant_id = parse_path_id("merchantId", path_params["merchantId"])
        return to_http_response(run_sync(lambda: submit_lookup((customer_id, merchant_id), self.store)))


class BatchLookupView(APIView):
    permissions = LOOKUP_PERMISSIONS
    scope = Scope.READ

    @extend_schema(
        request=build_request_schema(BatchLookupRequest), responses=BatchResultsSerializer, parameters=SOURCE_HEADERS
    )
    def post(self, request: Request) -> HttpResponse:
        """Return the results of up to 1,000 lookups, in the order of `pairs`."""
        batch = parse_body(request.data, BatchLookupRequest)
        return to_http_response(run_sync(lambda: get_batch_response(batch.pairs)))
