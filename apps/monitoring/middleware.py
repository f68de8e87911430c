import contextlib

import psycopg
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse

from apps.base.api.exception_handlers import build_http_error_response
from apps.base.exceptions import translate_exception
from apps.base.middleware import Handler, api_headers_middleware
from apps.monitoring.health import ProbeResult, check_liveness, check_readiness
from apps.monitoring.watchdog import postgres_unresponsive

PROBES = {"/healthz": check_liveness, "/readyz": check_readiness}


def health_check_middleware(get_response: Handler) -> Handler:
    """Serve the probes. This middleware must be first, because load balancers use IP addresses and plain HTTP."""
    get_response = circuit_breaker_middleware(get_response)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in PROBES:
            return get_response(request)
        result: ProbeResult = {"status": "unavailable"}
        if not postgres_unresponsive.is_set():
            with contextlib.suppress(DatabaseError):
                result = PROBES[request.path]()
        status = 200 if result["status"] == "ok" else 503
        return JsonResponse(result, status=status, headers={"Cache-Control": "no-store"})

    return middleware


def circuit_breaker_middleware(get_response: Handler) -> Handler:
    """Return 503 for API requests while PostgreSQL is unresponsive.

    Otherwise they would queue for threads that each wait for a new connection to time out.
    """
    unavailable_error = translate_exception(psycopg.OperationalError())
    assert unavailable_error
    reject_request = api_headers_middleware(lambda _: build_http_error_response(unavailable_error))

    def middleware(request: HttpRequest) -> HttpResponse:
        if postgres_unresponsive.is_set() and request.path.startswith("/api/v1/"):
            return reject_request(request)
        return get_response(request)

    return middleware
