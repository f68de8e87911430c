from typing import Any

from rest_framework import exceptions, pagination
from rest_framework.request import Request
from rest_framework.response import Response

from apps.base.exceptions import InvalidInputError

PAGINATION_PARAMS = ("cursor", "pageSize")


class IdCursorPagination(pagination.CursorPagination):
    """Forward-only cursor pagination, ordered by primary key."""

    ordering = "pk"
    page_size = 100
    page_size_query_param = "pageSize"
    max_page_size = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        try:
            return super().paginate_queryset(queryset, request, view)
        except ValueError, exceptions.NotFound:
            raise InvalidInputError("cursor: This cursor is invalid. Follow the `next` URL.") from None

    def get_paginated_response(self, data: object) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        next_schema = {"type": "string", "format": "uri", "nullable": True}
        properties = {"results": schema, "next": next_schema}
        return {"type": "object", "required": ["results", "next"], "properties": properties}
