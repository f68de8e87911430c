"""The actor of a change: `user:NAME`, `key:NAME`, `run:ID`, `command`, or `sql:ROLE` for a direct connection."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from django.db import transaction

from apps.base import sql

_actor_getter: ContextVar[Callable[[], str]] = ContextVar("actor", default=lambda: "command")


def get_actor() -> str:
    return _actor_getter.get()()


@contextlib.contextmanager
def actor_context(get_name: Callable[[], str]) -> Iterator[None]:
    """Set the actor for the block. `get_name` is called lazily, because the API authenticates inside the view."""
    token = _actor_getter.set(get_name)
    try:
        yield
    finally:
        _actor_getter.reset(token)


@contextlib.contextmanager
def audited_transaction(*statements: str) -> Iterator[None]:
    """Open a transaction whose changes are attributed to the current actor.

    `statements` are executed first, in the round trip that sets the actor.
    """
    with transaction.atomic():
        sql.execute("; ".join(["SELECT set_config('offerengine.actor', %s, true)", *statements]), [get_actor()])
        yield
