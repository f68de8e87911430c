from typing import Any

from rest_framework import permissions
from rest_framework.request import Request

from apps.access import key_cache
from apps.access.choices import Scope

ACTIONS_BY_METHOD = {"GET": "view", "HEAD": "view", "POST": "add", "PATCH": "change", "DELETE": "delete"}


class HasScopeOrPermission(permissions.BasePermission):
    """Authorize an API key by its scopes, and a user by their permissions.

    A key needs the read scope for safe methods, and otherwise the view's `scope`, which defaults to manage.
    A user needs the view's `permissions`, which default to the model permissions of its `queryset`.
    """

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.successful_authenticator and request.method not in view.allowed_methods:
            return True  # The view then returns 405 instead of 403.
        if isinstance(request.auth, key_cache.CachedKey):
            is_read = request.method in permissions.SAFE_METHODS
            scope = Scope.READ if is_read else getattr(view, "scope", Scope.MANAGE)
            self.message = f"This needs a key with the {scope} scope."
            return scope in request.auth.scopes
        if not request.user.is_authenticated:
            return False
        required_permissions = getattr(view, "permissions", None)
        if required_permissions is None:
            opts = view.queryset.model._meta
            # The response to a write contains the record, so a write also requires the view permission.
            actions = dict.fromkeys([ACTIONS_BY_METHOD.get(request.method or "", "view"), "view"])
            required_permissions = [f"{opts.app_label}.{action}_{opts.model_name}" for action in actions]
        self.message = f"This needs the permission {' and '.join(required_permissions)}."
        return request.user.has_perms(required_permissions)
