import os

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest, multiprocess
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.monitoring.metrics import InstallationCollector


@extend_schema(exclude=True)
class MetricsView(APIView):
    permissions = ["runs.view_run", "rewards.view_reward"]

    def get(self, request: Request) -> HttpResponse:
        registry = CollectorRegistry()
        registry.register(InstallationCollector())
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            multiprocess.MultiProcessCollector(registry)
        else:
            registry.register(REGISTRY)
        return HttpResponse(
            generate_latest(registry), content_type=CONTENT_TYPE_LATEST, headers={"Cache-Control": "no-store"}
        )
