"""Filters for API list endpoints."""

from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.request import Request
from rest_framework.views import APIView

from apps.base.api.pagination import PAGINATION_PARAMS
from apps.base.exceptions import InvalidInputError
from apps.base.sql import MAX_ID
from apps.base.text import normalize_text


class IdFilter(django_filters.NumberFilter):
    """A filter on an integer within the range of a bigint."""

    field_class = forms.IntegerField

    def get_max_validator(self) -> None:
        self.extra.update(min_value=-MAX_ID, max_value=MAX_ID)


class StrictFilterBackend(DjangoFilterBackend):
    def filter_queryset(self, request: Request, queryset: QuerySet, view: APIView) -> QuerySet:
        """Raise `InvalidInputError` for an unknown or empty filter. Ignoring it would return unfiltered data."""
        filterset_class = self.get_filterset_class(view, queryset)
        allowed_params = [*(filterset_class.base_filters if filterset_class else ()), *PAGINATION_PARAMS]
        for name, value in request.query_params.items():
            if name not in allowed_params:
                raise InvalidInputError(f"{name[:100]}: This parameter is unknown. Use {', '.join(allowed_params)}.")
            if name not in PAGINATION_PARAMS and not normalize_text(str(value)):
                raise InvalidInputError(f"{name}: This filter needs a value.")
        return super().filter_queryset(request, queryset, view)

    def get_filterset_kwargs(self, request: Request, queryset: QuerySet, view: APIView) -> dict[str, Any]:
        data = {name: normalize_text(str(value)) for name, value in request.query_params.items()}
        return super().get_filterset_kwargs(request, queryset, view) | {"data": data}
