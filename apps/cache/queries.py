"""Row locks and deletion checks that the admin and the API share."""

from collections.abc import Iterator

from django.contrib.auth.models import AnonymousUser, PermissionsMixin
from django.db import connection, models


def lock_rows_in_transaction(queryset: models.QuerySet) -> models.QuerySet:
    """Return `queryset` with row locks inside a transaction, and unchanged outside one.

    `Model.save()` writes every column, so a row must not change between the read and the save.
    """
    return queryset.select_for_update(of=["self"], no_key=True) if connection.in_atomic_block else queryset


def find_dependents(queryset: models.QuerySet, on_delete: object) -> Iterator[models.QuerySet]:
    """Yield the rows that refer to `queryset`, for each foreign key with this `on_delete` that has any."""
    for relation in queryset.model._meta.related_objects:
        if relation.on_delete is on_delete:
            lookup = {f"{relation.field.name}__in": queryset.values("pk")}
            dependents = relation.related_model._base_manager.filter(**lookup)
            if dependents.exists():
                yield dependents


def has_delete_permission(user: PermissionsMixin | AnonymousUser, model: type[models.Model]) -> bool:
    return user.has_perm(f"{model._meta.app_label}.delete_{model._meta.model_name}")
