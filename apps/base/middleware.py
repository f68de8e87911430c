from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from apps.base.exceptions import translate_exception

Handler = Callable[[HttpRequest], HttpResponse]

API_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
PAGE_HEADERS = ("X-Frame-Options", "Referrer-Policy", "Cross-Origin-Opener-Policy", "Vary", "Strict-Transport-Security")


def api_headers_middleware(get_response: Handler) -> Handler:
    """Make API responses uncacheable, and remove the headers that only apply to HTML pages."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path.startswith("/api/v1/"):
            for name in PAGE_HEADERS if response.status_code == 405 else (*PAGE_HEADERS, "Allow"):
                del response[name]
            if response.status_code == 204:
                del response["Content-Length"]
            for name, value in API_HEADERS.items():
                response[name] = value
        return response

    return middleware


class ErrorPageMiddleware:
    """Render an error page for each exception that `translate_exception` recognizes."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        application_error = translate_exception(error)
        if application_error is None:
            return None
        context = {"heading": "Nothing was changed", "message": application_error.message}
        content = render_to_string("message.html", context)
        return HttpResponse(content, status=application_error.status, headers=application_error.headers)
