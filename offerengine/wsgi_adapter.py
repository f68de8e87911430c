"""Run Django as WSGI on thread pools, which serves several times as many requests as its own ASGI handler."""

import contextlib
import enum
import re
import string
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

from a2wsgi import WSGIMiddleware
from django.core.exceptions import RequestDataTooBig
from django.core.handlers.wsgi import WSGIHandler

from apps.base.api.exception_handlers import build_error_response
from apps.base.api.json import MAX_BODY_BYTES
from apps.base.api.responses import RawResponse
from apps.base.exceptions import RequestTooLargeError
from apps.loader.parsing.sheets import MAX_FILE_BYTES

type ASGIScope = dict[str, Any]
type Message = dict[str, Any]
type Receive = Callable[[], Awaitable[Message]]
type Send = Callable[[Message], Awaitable[None]]

MAX_REQUEST_BYTES = MAX_FILE_BYTES + MAX_BODY_BYTES
# Django reads at most Content-Length bytes, so a chunked body that is still arriving is given the maximum.
UNKNOWN_CONTENT_LENGTH = MAX_REQUEST_BYTES


class Pool(enum.Enum):
    """Each kind of request has its own threads, so that requests that wait for a lock delay no other kind."""

    READ = enum.auto()
    PAYMENT = enum.auto()
    WRITE = enum.auto()


# Each thread keeps one PostgreSQL connection.
THREAD_COUNTS = {Pool.READ: 8, Pool.PAYMENT: 4, Pool.WRITE: 4}
SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
PAYMENT_PATH_REGEX = re.compile(r"/api/v1/transactions(/|$)")
# A POST to one of these takes neither the write lock nor the payment lock.
READ_PATH_REGEX = re.compile(r"/api/v1/evaluations/|/admin/(login|logout|audience-matches)/$")


def select_pool(method: str, path: str) -> Pool:
    if method in SAFE_METHODS or READ_PATH_REGEX.match(path):
        return Pool.READ
    return Pool.PAYMENT if PAYMENT_PATH_REGEX.match(path) else Pool.WRITE


class WSGIAdapter:
    """An ASGI application that adds size limits, chunked bodies and disconnect handling to a2wsgi."""

    def __init__(self, application: WSGIHandler) -> None:
        self.middleware_by_pool = {
            pool: WSGIMiddleware(application, workers=thread_count)  # type: ignore[arg-type]
            for pool, thread_count in THREAD_COUNTS.items()
        }

    async def __call__(self, scope: ASGIScope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        content_length = int(headers.get(b"content-length", 0))
        if content_length > MAX_REQUEST_BYTES:
            error = RequestTooLargeError(
                f"Content-Length is {content_length:,} bytes; the maximum is {MAX_REQUEST_BYTES >> 20:,} MB."
            )
            return await send_response(send, build_error_response(error))
        # curl sends ?search=café unescaped, and a2wsgi accepts only ASCII.
        scope["query_string"] = quote(scope["query_string"], safe=string.punctuation).encode()
        buffered_messages: deque[Message] = deque()
        if b"transfer-encoding" in headers and b"content-length" not in headers:
            content_length = await buffer_chunked_body(receive, buffered_messages)
            scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % content_length)]
        received_bytes = 0

        async def receive_or_raise() -> Message:
            """Raise on a disconnect, because a2wsgi would treat a truncated upload as complete."""
            nonlocal received_bytes
            message = buffered_messages.popleft() if buffered_messages else await receive()
            if message["type"] == "http.disconnect":
                raise ConnectionAbortedError
            received_bytes += len(message.get("body", b""))
            if received_bytes >= MAX_REQUEST_BYTES and message.get("more_body"):
                raise RequestDataTooBig(f"The request body exceeds {MAX_REQUEST_BYTES >> 20:,} MB.")
            return message

        async def send_if_connected(message: Message) -> None:
            """Ignore send errors, after which a2wsgi's thread would block forever on the rest of a download."""
            with contextlib.suppress(OSError, RuntimeError):
                await send(message)

        middleware = self.middleware_by_pool[select_pool(scope.get("method", "GET"), scope["path"])]
        await middleware(scope, receive_or_raise, send_if_connected)  # type: ignore[arg-type]


async def send_response(send: Send, response: RawResponse) -> None:
    status, headers, body = response
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


async def buffer_chunked_body(receive: Receive, messages: deque[Message]) -> int:
    """Append the body to `messages` and return its length.

    Return `UNKNOWN_CONTENT_LENGTH` as soon as the body exceeds `MAX_BODY_BYTES` or the client disconnects.
    """
    length = 0
    while length <= MAX_BODY_BYTES:
        message = await receive()
        messages.append(message)
        length += len(message.get("body", b""))
        if message["type"] == "http.request" and not message.get("more_body"):
            return length
        if message["type"] == "http.disconnect":
            break
    return UNKNOWN_CONTENT_LENGTH
