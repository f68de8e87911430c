from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import template
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import capfirst

register = template.Library()

VIEW_TITLES = {"add": "New", "history": "History", "delete": "Delete"}


@register.filter
def admin_link(record: Model, text: object = None) -> str:
    """Return a link to the change form of `record`. `text` defaults to `str(record)`."""
    url = reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])
    return format_html('<a class="oe-link" href="{}">{}</a>', url, text or record)


@register.filter
def format_amount(value: Decimal | float | str | None) -> str:
    return "" if value in (None, "") else f"{value:,.2f}"


@register.filter
def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


@register.filter
def get_item(mapping: Mapping[object, object], key: object) -> object:
    return mapping.get(key)


@register.filter
def build_breadcrumbs(header_parts: list[dict[str, Any]], request: HttpRequest) -> list[dict[str, Any]]:
    """Return Unfold's `header_parts` without the app name, followed by the title of the current view."""
    first, *remaining = header_parts[1:] or header_parts
    breadcrumbs = [first | {"title": capfirst(first["title"])}, *remaining]
    url_name = request.resolver_match.url_name if request.resolver_match else None
    if view_title := VIEW_TITLES.get(str(url_name).rpartition("_")[2]):
        breadcrumbs.append({"title": view_title})
    return breadcrumbs
