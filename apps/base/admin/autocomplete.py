from typing import Any

from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.core.paginator import Paginator
from django.db.models import FETCH_PEERS, Model


class AutocompleteView(AutocompleteJsonView):
    """An autocomplete view without Django's COUNT query, which dominates the cost of a common name in a large table."""

    def get_paginator(self, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Paginator:
        """Return a paginator over the rows through the requested page, plus one row to detect a next page."""
        page = self.request.GET.get("page", "")
        page_number = int(page[:3]) if page.isdecimal() else 1
        row_limit = per_page * page_number + 1
        return Paginator(list(queryset.fetch_mode(FETCH_PEERS)[:row_limit]), per_page)

    def serialize_result(self, obj: Model, to_field_name: str) -> dict[str, str]:
        get_label = getattr(self.model_admin, "get_autocomplete_label", str)
        return super().serialize_result(obj, to_field_name) | {"text": get_label(obj)}
