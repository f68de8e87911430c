"""The base class of the API views that edit cached data."""

import functools
from collections.abc import Callable
from typing import Any

from django.db import models
from rest_framework import viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.cache import deletion
from apps.cache.queries import lock_rows_in_transaction
from apps.cache.transactions import write_transaction


# Handles each write request in one write transaction. A docstring would become every subclass's OpenAPI description.
class WriteThroughViewSet(viewsets.ModelViewSet):
    http_method_names = ["get", "head", "post", "patch", "delete"]
    lookup_url_kwarg = "id"
    delete_alternative_message = ""
    exclusive = False

    def get_queryset(self) -> models.QuerySet:
        return lock_rows_in_transaction(super().get_queryset())

    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.call_in_write_transaction(super().create, self.exclusive, request, *args, **kwargs)

    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.call_in_write_transaction(super().partial_update, self.exclusive, request, *args, **kwargs)

    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if deletion.is_payment_model(self.get_queryset().model):
            return super().destroy(request, *args, **kwargs)
        # A deletion locks rows in no fixed order, so it takes the write lock exclusively.
        return self.call_in_write_transaction(super().destroy, True, request, *args, **kwargs)

    def call_in_write_transaction(
        self, view: Callable[..., Response], exclusive: bool, request: Request, *args: Any, **kwargs: Any
    ) -> Response:
        request.data  # noqa: B018 - Read a slow client's body before acquiring any lock.
        with write_transaction(exclusive=exclusive):
            return view(request, *args, **kwargs)

    def perform_destroy(self, instance: models.Model) -> None:
        queryset = type(instance)._base_manager.filter(pk=instance.pk)
        validate = functools.partial(
            deletion.validate_deletion, user=self.request.user, alternative_message=self.delete_alternative_message
        )
        if deletion.is_payment_model(queryset.model):
            deletion.delete_in_chunks(queryset, validate)
        else:
            validate(queryset)
            instance.delete()
