"""Authentication with API keys, and detection of the client's address."""

import ipaddress

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from apps.access import key_cache


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, key_cache.CachedKey] | None:
        header = authentication.get_authorization_header(request)
        if not header:
            return None
        key = key_cache.find_key(header)
        if key is None:
            raise exceptions.AuthenticationFailed(
                "The API key is unknown, expired or revoked. Send a valid one as `Authorization: Bearer KEY`."
            )
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyAuthenticationScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def get_forwarded_address(request: HttpRequest) -> str | None:
    """Return the last address in `X-Forwarded-For`, or `REMOTE_ADDR` if that is missing or invalid.

    The proxy appends the last address. The client controls the earlier ones.
    """
    last_address = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        return str(ipaddress.ip_address(last_address))
    except ValueError:
        return request.META.get("REMOTE_ADDR")
