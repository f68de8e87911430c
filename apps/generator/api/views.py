import time

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.base.exceptions import InvalidInputError, ServiceUnavailableError
from apps.generator.api.serializers import GeneratedSerializer, MockFileSizesSerializer
from apps.generator.jobs import GENERATE_FILES_JOB
from apps.generator.schemas import MockFilesReport
from apps.generator.services import build_file_parameters
from apps.runs.choices import RunStatus
from apps.runs.services import execute_run_inline


class GenerateFilesView(APIView):
    permissions = ["runs.generate_files"]

    @extend_schema(parameters=[MockFileSizesSerializer], request=None, responses=GeneratedSerializer)
    def post(self, request: Request) -> Response:
        """Write mock merchants, customers and offers to the import directory, and return their paths when done."""
        if request.data:
            raise InvalidInputError("Send the sizes in the query string, as in ?customerCount=1000, not in the body.")
        started_at = time.monotonic()
        parameters = build_file_parameters(MockFileSizesSerializer.validate_data(request.query_params))
        run = execute_run_inline(GENERATE_FILES_JOB, parameters)
        if run.status != RunStatus.SUCCEEDED:
            raise ServiceUnavailableError(run.message)
        result = {
            "message": "The mock files are ready to load.",
            "generation_time_ms": round((time.monotonic() - started_at) * 1000),
            "customer_count": parameters.customer_count,
            "seed": parameters.seed,
            "files": run.get_report(MockFilesReport).paths_by_file_type,
        }
        return Response(GeneratedSerializer(result).data)
