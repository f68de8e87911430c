"""Raw responses, which the fast path and the Django views share so that both send identical bytes."""

from django.http import HttpResponse

from apps.base.middleware import API_HEADERS

Headers = list[tuple[bytes, bytes]]
RawResponse = tuple[int, Headers, bytes]

JSON_CONTENT_TYPE = (b"content-type", b"application/json")
_COMMON_HEADERS = [(name.lower().encode(), value.encode()) for name, value in API_HEADERS.items()]


def build_source_headers(source: str, duration_seconds: float) -> Headers:
    """Return the common headers, plus `X-Served-From` and `Server-Timing` for the data store `source`."""
    name = source.encode()
    server_timing = b"%b;dur=%.3f" % (name, duration_seconds * 1000)
    return [*_COMMON_HEADERS, (b"x-served-from", name), (b"server-timing", server_timing)]


def to_http_response(raw_response: RawResponse) -> HttpResponse:
    status, headers, body = raw_response
    response = HttpResponse(body, status=status)
    del response["Content-Type"]
    for name, value in headers:
        response[name.decode().title()] = value.decode()
    return response


def build_headers(headers: dict[str, str]) -> Headers:
    """Return the common headers, plus `headers` encoded for ASGI."""
    return [*_COMMON_HEADERS, *((name.lower().encode(), value.encode()) for name, value in headers.items())]
