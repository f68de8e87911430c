"""A per-process cache of the valid API keys.

It is not in Redis, where a restored snapshot would include revoked keys.
"""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass, field

from django.db.models import Q
from django.db.models.functions import Now

from apps.access.models import ApiKey

# A revoked or expired key works for at most this long.
KEY_CACHE_TTL_SECONDS = 4
_SECRET_PATTERN = re.compile(rb"oe_[0-9a-f]{48}")


@dataclass(frozen=True)
class CachedKey:
    name: str
    scopes: frozenset[str]

    @property
    def actor(self) -> str:
        return f"key:{self.name}"


@dataclass(frozen=True)
class _KeyCache:
    keys_by_digest: dict[bytes, CachedKey] = field(default_factory=dict)
    expires_at_monotonic: float = 0
    keys_by_header: dict[bytes, CachedKey] = field(default_factory=dict)
    """Memoizes valid `Authorization` headers, so that repeated requests skip the hash."""


_cache = _KeyCache()


def generate_secret() -> str:
    return f"oe_{secrets.token_hex(24)}"


def hash_secret(secret: bytes) -> bytes:
    """Return the SHA-256 digest of `secret`. A secret has 192 random bits, so it needs no slow hash."""
    return hashlib.sha256(secret).digest()


def refresh_keys() -> dict[bytes, CachedKey]:
    """Reload the cache from the database, and return the valid keys by digest."""
    global _cache
    expires_at_monotonic = time.monotonic() + KEY_CACHE_TTL_SECONDS
    valid_keys = ApiKey.objects.filter(Q(expires_at=None) | Q(expires_at__gt=Now()), revoked=False)
    rows = valid_keys.values_list("digest", "name", "scopes")
    keys = {bytes.fromhex(digest): CachedKey(name, frozenset(scopes)) for digest, name, scopes in rows}
    _cache = _KeyCache(keys, expires_at_monotonic)
    return keys


def get_cached_key(authorization: bytes) -> CachedKey | None:
    """Return the key for the `Authorization` header, without I/O.

    Return None if the key is invalid, if it is newer than the cache, or if the cache has expired.
    """
    cache = _cache
    if time.monotonic() >= cache.expires_at_monotonic:
        return None
    key = cache.keys_by_header.get(authorization)
    if key is None and (key := cache.keys_by_digest.get(hash_secret(_parse_bearer_token(authorization)))):
        cache.keys_by_header[authorization] = key
    return key


def find_key(authorization: bytes) -> CachedKey | None:
    """Return the key for the `Authorization` header, or None if it is invalid. A cache miss queries the database."""
    secret = _parse_bearer_token(authorization)
    if (key := get_cached_key(authorization)) or not _SECRET_PATTERN.fullmatch(secret):
        return key
    return refresh_keys().get(hash_secret(secret))


def _parse_bearer_token(authorization: bytes) -> bytes:
    scheme, _, secret = authorization.partition(b" ")
    return secret.strip() if scheme.lower() == b"bearer" else b""
