"""Panels: sections below a change form, which any app can register for any model."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model
from django.http import HttpRequest
from django.template.loader import render_to_string

type ContextBuilder = Callable[[HttpRequest, Any], dict[str, Any]]


@dataclass(frozen=True)
class Panel:
    template_name: str
    permission: str
    build_context: ContextBuilder


_panels_by_model: dict[type[Model], list[Panel]] = defaultdict(list)


def register[F: ContextBuilder](model: type[Model], template_name: str, permission: str) -> Callable[[F], F]:
    """Return a decorator that adds a panel to the change form of `model`, for users who have `permission`.

    The decorated function receives the request and the instance, and returns the context of `template_name`.
    """

    def decorator(build_context: F) -> F:
        _panels_by_model[model].append(Panel(template_name, permission, build_context))
        return build_context

    return decorator


def render_panels(request: HttpRequest, record: Model) -> list[str]:
    """Return the HTML of each panel of `record` that the user has permission to view."""
    return [
        render_to_string(panel.template_name, {"record": record} | panel.build_context(request, record), request)
        for panel in _panels_by_model[type(record)]
        if request.user.has_perm(panel.permission)
    ]
