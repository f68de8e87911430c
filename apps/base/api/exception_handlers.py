"""Handlers that return every API error as `{"code", "message", "details"}`."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_errors
from django.http import Http404, HttpRequest, HttpResponse, UnreadablePostError
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers
from rest_framework.settings import api_settings

from apps.base.api import json
from apps.base.api.responses import JSON_CONTENT_TYPE, RawResponse, build_headers, to_http_response
from apps.base.exceptions import (
    ApplicationError,
    ErrorCode,
    InternalError,
    InvalidInputError,
    NotFoundError,
    PermissionDeniedError,
    ProtocolError,
    translate_exception,
)
from apps.base.text import to_camel_case

MAX_SUMMARY_MESSAGES = 3
INTERNAL_ERROR = InternalError("An internal error stopped the request. The server's log has the details.")


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="A stable, machine-readable code.")
    message = serializers.CharField(help_text="A human-readable description.")
    details = serializers.JSONField(allow_null=True, help_text="For `invalid`, the messages by field.")


def build_error_response(error: ApplicationError) -> RawResponse:
    body = json.encode({"code": error.code, "message": error.message, "details": error.details})
    challenge = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
    return error.status, [JSON_CONTENT_TYPE, *build_headers(error.headers | challenge)], body


def build_http_error_response(error: ApplicationError) -> HttpResponse:
    return to_http_response(build_error_response(error))


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Return the response for `error`, or None to make DRF re-raise it. This is DRF's `EXCEPTION_HANDLER`."""
    application_error = _convert_exception(error)
    return build_http_error_response(application_error) if application_error else None


@csrf_exempt
def handle_unknown_path(request: HttpRequest) -> HttpResponse:
    hint = "Paths have no trailing slash." if request.path.endswith("/") else "/api/docs lists them."
    return build_http_error_response(NotFoundError(f"There is no such endpoint. {hint}"))


def handle_server_error(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return build_http_error_response(INTERNAL_ERROR)
    return HttpResponse(
        render_to_string("message.html", {"heading": "Something went wrong", "message": INTERNAL_ERROR.message}),
        status=500,
    )


def _convert_exception(error: Exception) -> ApplicationError | None:
    """Return the `ApplicationError` for a DRF, Django or database exception, or None if `error` is a bug."""
    match error:
        case django_errors.ValidationError():
            return _convert_exception(exceptions.ValidationError(serializers.as_serializer_error(error)))
        case exceptions.ValidationError():
            return _convert_validation_error(error)
        case exceptions.NotAuthenticated():
            return ProtocolError("Send an API key as `Authorization: Bearer KEY`.", code=error.default_code, status=401)
        case exceptions.APIException():
            return ProtocolError(str(error.detail), code=error.default_code, status=error.status_code)
        case django_errors.PermissionDenied():
            return PermissionDeniedError(str(error))
        case Http404():
            return NotFoundError(str(error) or "Not found.")
        case UnreadablePostError():
            return InvalidInputError("The request body is incomplete.", code=ErrorCode.MALFORMED)
        case django_errors.SuspiciousOperation():
            return InvalidInputError(f"The request was rejected: {error}", code=ErrorCode.MALFORMED)
    return translate_exception(error)


def _convert_validation_error(error: exceptions.ValidationError) -> InvalidInputError:
    messages_by_path: dict[str, list[str]] = {}
    summary = []
    for path, message in _flatten_errors(error.detail, ""):
        messages_by_path.setdefault(path, []).append(message)
        summary.append(f"{path}: {message}" if path else message)
    return InvalidInputError(" ".join(summary[:MAX_SUMMARY_MESSAGES]), details=messages_by_path)


def _flatten_errors(detail: Any, path: str) -> Iterator[tuple[str, str]]:
    """Yield the field path, such as `items[0].maxCap`, and the message of each error nested in `detail`."""
    if isinstance(detail, str):
        yield path, str(detail)
        return
    for key, child in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if isinstance(key, int):
            yield from _flatten_errors(child, path if isinstance(child, str) else f"{path}[{key}]")
        elif key == api_settings.NON_FIELD_ERRORS_KEY:
            yield from _flatten_errors(child, path)
        else:
            # An unknown field is reported under the name that the client submitted.
            is_unknown_field = not isinstance(child, dict) and getattr(child[0], "code", "") == "unknown"
            name = key if is_unknown_field else to_camel_case(key)
            yield from _flatten_errors(child, f"{path}.{name}" if path else name)
