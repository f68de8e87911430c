"""Deletion of the rows that payments refer to. It excludes payments, so it runs in short committed chunks."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import models
from django.template.defaultfilters import pluralize

from apps.base.exceptions import ApplicationError, ConflictError, ErrorCode, translate_exception
from apps.cache.queries import find_dependents, has_delete_permission
from apps.cache.transactions import write_transaction

type DependentsGetter = Callable[[models.QuerySet], models.QuerySet]

# The maximum number of rows that one transaction deletes from one table.
CHUNK_SIZE = 1000

_trigger_dependents_by_model: dict[type[models.Model], Sequence[DependentsGetter]] = {}


class IncompleteDeletionError(ApplicationError):
    """A deletion failed after some of its chunks were committed."""

    def __init__(self, cause: ApplicationError, row_count: int) -> None:
        message = f"The deletion stopped after {row_count:,} row{pluralize(row_count)}. {cause.message}"
        super().__init__(message, code=cause.code)
        self.status = cause.status
        self.cause = cause

    @property
    def headers(self) -> dict[str, str]:
        return self.cause.headers


def register_payment_model(model: type[models.Model], *trigger_dependents: DependentsGetter) -> None:
    """Declare that payments refer to rows of `model`.

    Each of `trigger_dependents` returns rows that a trigger, not a foreign key, deletes with the rows of a queryset.
    """
    _trigger_dependents_by_model[model] = trigger_dependents


def is_payment_model(model: type[models.Model]) -> bool:
    return model in _trigger_dependents_by_model


def validate_deletion(queryset: models.QuerySet, user: User | AnonymousUser, alternative_message: str = "") -> None:
    """Raise an error if rows protect `queryset`, or if `user` may not delete the rows that it cascades to."""
    for rows in find_dependents(queryset, models.PROTECT):
        message = f"This cannot be deleted while {rows.model._meta.verbose_name_plural} refer to it."
        raise ConflictError(f"{message} {alternative_message}".strip(), code=ErrorCode.IN_USE)
    for rows in find_dependents(queryset, models.CASCADE):
        if user.is_authenticated and not has_delete_permission(user, rows.model):
            raise PermissionDenied(
                f"This deletion also requires the permission to delete {rows.model._meta.verbose_name_plural}."
            )


def delete_in_chunks(queryset: models.QuerySet, validate: Callable[[models.QuerySet], None]) -> None:
    """Delete `queryset` and its dependents. `validate` is called for all rows first, and again in each transaction.

    A row and its dependents are deleted atomically, unless it has more than `CHUNK_SIZE` of them in one table. Raise
    `IncompleteDeletionError` if a chunk fails after another was committed.
    """
    validate(queryset)
    deleted_count = 0
    try:
        for keys in _fetch_key_chunks(queryset):
            for row_count in _delete_rows(queryset.model, keys, validate):
                deleted_count += row_count
    except Exception as error:
        if deleted_count and (cause := translate_exception(error)):
            raise IncompleteDeletionError(cause, deleted_count) from error
        raise


def _fetch_key_chunks(queryset: models.QuerySet) -> Iterator[tuple[Any, ...]]:
    keys = queryset.values_list("pk", flat=True).iterator(CHUNK_SIZE)
    return itertools.batched(keys, CHUNK_SIZE, strict=False)


def _delete_rows(
    model: type[models.Model], keys: Sequence[Any], validate: Callable[[models.QuerySet], None]
) -> Iterator[int]:
    """Delete the rows with `keys`, and yield the number of deleted rows after each commit."""
    rows = model._base_manager.filter(pk__in=keys)
    while True:
        with write_transaction(excludes_payments=True):
            validate(rows)
            dependents = _find_oversized_dependents(rows)
            row_count = rows.delete()[0] if dependents is None else 0
        yield row_count
        if dependents is None:
            return
        if len(keys) > 1:
            middle = len(keys) // 2
            yield from _delete_rows(model, keys[:middle], validate)
            yield from _delete_rows(model, keys[middle:], validate)
            return
        for dependent_keys in _fetch_key_chunks(dependents):
            with write_transaction(excludes_payments=True):
                validate(rows)
                row_count, _ = dependents.filter(pk__in=dependent_keys).delete()
            yield row_count


def _find_oversized_dependents(rows: models.QuerySet) -> models.QuerySet | None:
    """Return the dependents of `rows` in the first table that has more than `CHUNK_SIZE` of them."""
    trigger_dependents = (get_dependents(rows) for get_dependents in _trigger_dependents_by_model[rows.model])
    for dependents in itertools.chain(find_dependents(rows, models.CASCADE), trigger_dependents):
        if dependents[CHUNK_SIZE:].exists():
            return dependents
    return None
