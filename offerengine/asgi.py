"""The ASGI application. It serves the most frequent requests on a fast path, and passes all others to Django.

Django and DRF cost ten times as much per request as the rest of a lookup together.
"""

import gc
import logging
import sys
from collections.abc import Awaitable

from offerengine import wsgi  # isort: split

from apps.access import key_cache
from apps.access.choices import Scope
from apps.base import periodic
from apps.base.api.exception_handlers import INTERNAL_ERROR, build_error_response
from apps.base.api.responses import RawResponse
from apps.base.exceptions import ApplicationError, translate_exception
from apps.catalog.api import fast_path as catalog_fast_path
from apps.evaluation.api import fast_path as evaluation_fast_path
from apps.rewards.api import fast_path as rewards_fast_path
from offerengine.wsgi_adapter import ASGIScope, Message, Receive, Send, WSGIAdapter, send_response

logger = logging.getLogger(__name__)

FAST_PATH_GET_ROUTES = [
    (evaluation_fast_path.PATH_PATTERN.fullmatch, evaluation_fast_path.handle_fast_path),
    (catalog_fast_path.PATH_PATTERN.fullmatch, catalog_fast_path.handle_fast_path),
]
READ_SCOPE = Scope.READ.value
PURCHASE_SCOPE = Scope.PURCHASE.value
MAX_FAST_PATH_BODY_BYTES = 16 * 1024

django_application = WSGIAdapter(wsgi.application)
gc.freeze()
# The time that a thread returning from I/O waits for a CPU-bound thread to release the GIL. The default is 5 ms.
sys.setswitchinterval(0.001)


async def application(scope: ASGIScope, receive: Receive, send: Send) -> None:
    try:
        pending_response = dispatch_fast_path(scope, receive)
        response = None if pending_response is None else await pending_response
    except Exception as error:
        response = build_error_response(to_application_error(error))
    if response is not None:
        await send_response(send, response)
    elif scope["type"] == "lifespan":
        await handle_lifespan(receive, send)
    else:
        await django_application(scope, receive, send)


async def handle_lifespan(receive: Receive, send: Send) -> None:
    """Start the periodic tasks at startup. Their daemon threads need no shutdown."""
    await receive()
    periodic.start()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await send({"type": "lifespan.shutdown.complete"})


def dispatch_fast_path(scope: ASGIScope, receive: Receive) -> Awaitable[RawResponse] | None:
    """Return the pending response, or None if the request has no fast path or no cached key that permits it."""
    method = scope.get("method")
    if method == "GET":
        for match_path, handler in FAST_PATH_GET_ROUTES:
            if (match := match_path(scope["path"])) and get_authorized_key(scope, READ_SCOPE):
                return handler(match, scope["query_string"])
    elif (
        method == "POST"
        and scope["path"] == "/api/v1/transactions"
        and (key := get_authorized_key(scope, PURCHASE_SCOPE))
    ):
        headers = dict(scope["headers"])
        is_json = headers.get(b"content-type", b"").partition(b";")[0] == b"application/json"
        if is_json and 0 < int(headers.get(b"content-length", 0)) <= MAX_FAST_PATH_BODY_BYTES:
            return handle_purchase(receive, key)
    return None


def get_authorized_key(scope: ASGIScope, required_scope: str) -> key_cache.CachedKey | None:
    """Return the request's API key if it is cached and has `required_scope`."""
    for name, value in scope["headers"]:
        if name == b"authorization":
            key = key_cache.get_cached_key(value)
            return key if key and required_scope in key.scopes else None
    return None


async def handle_purchase(receive: Receive, key: key_cache.CachedKey) -> RawResponse:
    body = b""
    message: Message = {"more_body": True}
    while message.get("more_body"):
        message = await receive()
        body += message.get("body", b"")
    return await rewards_fast_path.handle_fast_path(body, key.actor)


def to_application_error(error: Exception) -> ApplicationError:
    """Return the error to send to the client, and log `error` if it is unexpected."""
    if application_error := translate_exception(error):
        return application_error
    logger.error("Unhandled exception on the fast path", exc_info=error)
    return INTERNAL_ERROR
