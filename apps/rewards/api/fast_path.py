"""The handler of POST /transactions, which the server calls in front of Django and the DRF views share."""

from collections.abc import Awaitable, Callable, Sequence

from django.utils import timezone

from apps.base.api import json
from apps.base.api.responses import JSON_CONTENT_TYPE, RawResponse, build_headers
from apps.base.exceptions import ApplicationError, ProtocolError
from apps.base.text import to_camel_case
from apps.rewards import services
from apps.rewards.api.serializers import parse_purchase_request
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.schemas import TransactionInput, TransactionResponse, TransactionResult, build_transaction_response

JSON_HEADERS = [JSON_CONTENT_TYPE, *build_headers({})]


def build_responses(
    results: Sequence[TransactionResult | TransactionRejectedError], dry_run: bool
) -> tuple[list[TransactionResponse], int]:
    """Return the responses and the HTTP status: 201 if any transaction was stored, and otherwise 200."""
    time_zone = timezone.get_default_timezone()
    accepted = [result for result in results if isinstance(result, TransactionResult)]
    status = 200 if dry_run or all(result.is_repeat for result in accepted) else 201
    return [build_transaction_response(result.record, time_zone) for result in accepted], status


def build_rejection_error(rejections: dict[str, TransactionRejectedError]) -> ApplicationError:
    """Return one error for `rejections`, which are keyed by path prefix in the request body.

    The first rejection determines the message, code and status.
    """
    details = {f"{prefix}{to_camel_case(error.field)}": [error.message] for prefix, error in rejections.items()}
    first_path = next(iter(details))
    first_error = next(iter(rejections.values()))
    return ProtocolError(
        f"{first_path}: {first_error.message}", code=first_error.code, status=first_error.status, details=details
    )


async def process_transaction_request(
    parse_request: Callable[[object], tuple[TransactionInput, bool]], data: object, actor: str
) -> RawResponse:
    try:
        submitted, dry_run = parse_request(data)
        result = await services.submit_transaction(submitted, actor, dry_run=dry_run)
        if isinstance(result, TransactionRejectedError):
            raise result
    except TransactionRejectedError as rejection:
        raise build_rejection_error({"": rejection}) from None
    [response], status = build_responses([result], dry_run)
    return status, JSON_HEADERS, json.encode(response)


def handle_fast_path(body: bytes, actor: str) -> Awaitable[RawResponse]:
    return process_transaction_request(parse_purchase_request, json.decode(body), actor)
