"""JSON encoding and decoding with `Decimal` numbers, so that no amount is converted to a float."""

from decimal import Decimal, InvalidOperation
from typing import IO, Any

import msgspec
from rest_framework import exceptions, negotiation, parsers, renderers
from rest_framework.request import Request

from apps.base.exceptions import ErrorCode, InvalidInputError, RequestTooLargeError

MAX_BODY_BYTES = 2 * 1024 * 1024

# `enc_hook` encodes DRF's `ErrorDetail`, because msgspec rejects subclasses of str.
encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode
_decode = msgspec.json.Decoder(float_hook=Decimal).decode


def decode(body: bytes | str) -> Any:
    """Return the decoded `body`. Raise `InvalidInputError` if it is not valid JSON."""
    try:
        return _decode(body)
    except (msgspec.DecodeError, UnicodeError, InvalidOperation, RecursionError) as error:
        raise InvalidInputError(f"This is not valid JSON: {error}.", code=ErrorCode.MALFORMED) from None


class DecimalJSONRenderer(renderers.BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: object, accepted_media_type: str | None = None, renderer_context: object = None) -> bytes:
        return b"" if data is None else encode(data)


class DecimalJSONParser(parsers.BaseParser):
    media_type = "application/json"
    max_bytes = MAX_BODY_BYTES

    def parse(self, stream: IO[bytes], media_type: str | None = None, parser_context: object = None) -> Any:
        body = stream.read(self.max_bytes + 1)
        if len(body) > self.max_bytes:
            raise RequestTooLargeError(f"The body is larger than {self.max_bytes >> 20} MB.")
        return decode(body)


class JSONFallbackNegotiation(negotiation.DefaultContentNegotiation):
    """Content negotiation that selects the first renderer where DRF would return 406."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except exceptions.NotAcceptable:
            return renderers[0], renderers[0].media_type
