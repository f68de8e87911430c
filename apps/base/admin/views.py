"""Helpers for admin pages other than changelists and change forms."""

from collections.abc import Callable

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import URLPattern, path


def admin_path(route: str, view: Callable[..., HttpResponseBase], name: str, *permissions: str) -> URLPattern:
    """Return a URL pattern for `view` that requires a staff user with all of `permissions`."""
    protected_view = admin.site.admin_view(permission_required(permissions, raise_exception=True)(view))
    return path(route, protected_view, name=name)


def render_page(request: HttpRequest, template_name: str, title: str, **context: object) -> HttpResponse:
    """Return a response that renders `template_name` with the admin site's context."""
    return TemplateResponse(request, template_name, admin.site.each_context(request) | {"title": title} | context)
