from typing import Any

from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.runs.api.serializers import ProblemSerializer, RunSerializer
from apps.runs.models import Run


def build_accepted_response(request: Request, run: Run) -> Response:
    """Return the 202 response that links to the status of `run`."""
    url = request.build_absolute_uri(reverse("run-detail", args=[run.id]))
    return Response({"trackingId": run.id, "statusUrl": url}, status=202, headers={"Location": url})


@extend_schema(parameters=[OpenApiParameter("trackingId", {"type": "string", "format": "uuid"}, "path")])
class RunViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    queryset = Run.objects.all()
    serializer_class = RunSerializer
    lookup_url_kwarg = "trackingId"

    @extend_schema(responses=ProblemSerializer(many=True))
    @action(detail=True)
    def problems(self, request: Request, **kwargs: Any) -> Response:
        """List every problem that the run found."""
        page = self.paginate_queryset(self.get_object().problems.all())
        return self.get_paginated_response(ProblemSerializer(page, many=True).data)
