from typing import IO, Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import generics, parsers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.base.api.responses import to_http_response
from apps.cache.event_loop import run_sync
from apps.catalog import constants, jobs, queries
from apps.catalog.api import schema, serializers  # noqa: F401 (`schema` registers an OpenAPI extension)
from apps.catalog.builders.schemas import OfferDetails, OfferPage, OfferPrices
from apps.catalog.documents.exporter import export_document
from apps.catalog.documents.importer import import_document
from apps.catalog.models import Catalog
from apps.catalog.storefront.params import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, parse_query
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.storefront.service import get_storefront_service
from apps.runs.api.serializers import AcceptedSerializer
from apps.runs.api.views import build_accepted_response
from apps.runs.services import enqueue_run

CONTEXT_PARAMETERS = [
    OpenApiParameter("context", str, description='Values by dimension, as JSON: `{"channel": "web"}`.'),
    OpenApiParameter(
        "customerId", int, description="This customer's attributes supply the dimensions that `context` omits."
    ),
    OpenApiParameter("referencedatetime", OpenApiTypes.DATETIME, description="Default: now."),
    OpenApiParameter("store", str, enum=["redis", "db"], description="`db` skips the cache, for comparison."),
    OpenApiParameter("X-Served-From", str, "header", enum=["redis", "postgres"], response=[200]),
]
LIST_PARAMETERS = [
    OpenApiParameter(
        "pagesize", {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE}, default=DEFAULT_PAGE_SIZE
    ),
    OpenApiParameter("offset", {"type": "integer", "minimum": 0}, default=0),
    OpenApiParameter("sortby", str, enum=constants.SORT_ORDERS, default=constants.DEFAULT_SORT_ORDER),
    OpenApiParameter("contains", str, description="Only offers that contain the product with this code."),
]


class StorefrontView(APIView):
    prices_only = False

    @property
    def permissions(self) -> list[str]:
        """A response for a `customerId` reveals the customer's attributes, so it needs that permission too."""
        if self.parse_request().query.customer_id:
            return ["catalog.view_catalog", "offers.view_customer"]
        return ["catalog.view_catalog"]

    def parse_request(self) -> StorefrontRequest:
        offer_code = self.kwargs.get("offerCode")
        query_string = self.request.META.get("QUERY_STRING", "").encode("latin-1")
        query = parse_query(query_string, offer_code is None)
        return StorefrontRequest(self.kwargs["code"], offer_code, self.prices_only, query)

    def get(self, request: Request, **codes: str) -> HttpResponse:
        storefront_request = self.parse_request()
        return to_http_response(run_sync(lambda: get_storefront_service().get_response(storefront_request)))


@extend_schema_view(get=extend_schema(operation_id="catalogs_offers_list"))
@extend_schema(parameters=CONTEXT_PARAMETERS + LIST_PARAMETERS, responses=OfferPage)
class StorefrontListView(StorefrontView):
    """List the offers that `context` qualifies for at `referencedatetime`."""


@extend_schema(parameters=CONTEXT_PARAMETERS, responses=OfferDetails)
class StorefrontDetailsView(StorefrontView):
    """Return an offer's tree with prices and totals, or 404 if it is unavailable at that time or to that context."""


@extend_schema(parameters=CONTEXT_PARAMETERS, responses=OfferPrices)
class StorefrontPricesView(StorefrontView):
    """Return only an offer's prices and totals."""

    prices_only = True


class CatalogListView(generics.ListAPIView):
    queryset = Catalog.objects.all()
    serializer_class = serializers.CatalogSerializer


class CatalogBuildView(APIView):
    permissions = ["catalog.build_catalog"]

    @extend_schema(request=serializers.BuildWindowSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request, code: str) -> Response:
        """Start a full build. Edits start incremental builds automatically."""
        window = serializers.BuildWindowSerializer.validate_data(request.data)
        parameters = jobs.get_full_build_parameters(queries.get_catalog(code), **window)
        return build_accepted_response(request, enqueue_run(jobs.BUILD_JOB, parameters))


class RawDocumentParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        return stream.read(constants.MAX_DOCUMENT_BYTES + 1)


class CatalogImportView(APIView):
    permissions = ["catalog.import_catalog"]
    parser_classes = [RawDocumentParser]

    @extend_schema(
        request=OpenApiTypes.OBJECT,
        parameters=[serializers.ImportOptionsSerializer],
        responses=serializers.ImportResultSerializer,
    )
    def post(self, request: Request) -> Response:
        """Import a catalog document atomically. In an error, `details` maps each location to its messages."""
        dry_run = serializers.ImportOptionsSerializer.validate_data(request.query_params)["dry_run"]
        content: Any = request.data or b""
        counts = import_document(content, dry_run=dry_run)
        return Response(serializers.ImportResultSerializer({"dry_run": dry_run, "counts": counts}).data)


class CatalogExportView(APIView):
    permissions = ["catalog.export_catalog"]

    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> HttpResponse:
        """Export all catalog records, drafts included, as a document that can be imported again."""
        return HttpResponse(export_document(), content_type="application/json")
