"""Creation of API keys and of the initial superuser."""

import contextlib
import secrets
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from apps.access import key_cache
from apps.access.choices import Scope
from apps.access.models import ApiKey
from apps.history.actors import audited_transaction

INITIAL_USERNAME = "admin"


@dataclass(frozen=True)
class Credentials:
    username: str
    password: str
    key: str


def issue_key(key: ApiKey) -> str:
    """Generate a secret for `key`, save `key` and return the secret. Only its prefix and digest are stored."""
    secret = key_cache.generate_secret()
    key.prefix = secret[:10]
    key.digest = key_cache.hash_secret(secret.encode()).hex()
    with audited_transaction():
        key.save()
    return secret


def create_key(name: str, scopes: Collection[str] = Scope.values) -> str:
    """Create a key and return its secret. Raise `ValidationError` if `name` or `scopes` is invalid."""
    key = ApiKey(name=name, scopes=sorted(set(scopes)))
    key.full_clean(exclude=["prefix", "digest"])
    return issue_key(key)


@contextlib.contextmanager
def temporary_read_key(name: str, lifetime: timedelta) -> Iterator[str]:
    """Yield the secret of a read key that is deleted on exit. It expires after `lifetime` if the process is killed."""
    key = ApiKey(name=name, scopes=[Scope.READ], expires_at=timezone.now() + lifetime)
    try:
        yield issue_key(key)
    finally:
        with audited_transaction():
            ApiKey.objects.filter(digest=key.digest).delete()


def create_first_credentials(setup_callback: Callable[[], object] | None = None) -> Credentials | None:
    """Call `setup_callback`, then create a superuser and an API key. If a user exists, do nothing and return None."""
    if User.objects.exists():
        return None
    if setup_callback:
        setup_callback()
    password = secrets.token_hex(10)
    with transaction.atomic():
        User.objects.create_superuser(INITIAL_USERNAME, password=password)
        return Credentials(INITIAL_USERNAME, password, create_key("first key"))
