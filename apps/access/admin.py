from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, Permission, User
from django.db import models
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from apps.access.forms import ApiKeyForm
from apps.access.groups import DEFAULT_GROUPS
from apps.access.models import ApiKey
from apps.access.services import issue_key
from apps.base.admin.forms import OptionalTimeDateTimeField
from apps.base.admin.views import render_page
from apps.history.actors import audited_transaction
from apps.history.admin import AuditedModelAdmin
from apps.history.diff import format_value

GROUPS_HELP_TEXT = "A Viewer reads. An Analyst also edits and loads. An Administrator also manages users and API keys."

admin.site.unregister([User, Group])


class AuthModelAdmin(ModelAdmin):
    """Base admin for users and groups. Only the admin changes them, so their tables have no history triggers."""

    def formfield_for_manytomany(
        self, db_field: models.ManyToManyField, request: HttpRequest | None = None, **kwargs: Any
    ) -> Any:
        if db_field.related_model is Permission:
            permissions = Permission.objects.filter(DEFAULT_GROUPS["Administrator"])
            kwargs["queryset"] = permissions.select_related("content_type")
        else:
            kwargs |= {"widget": UnfoldAdminCheckboxSelectMultipleWidget, "help_text": GROUPS_HELP_TEXT}
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def construct_change_message(
        self, request: HttpRequest, form: forms.BaseForm, formsets: object, add: bool = False
    ) -> Any:
        """Return a log message with the old and new values. Django's message has only the field names."""
        if add or not isinstance(form, forms.ModelForm):  # The password form is not a ModelForm.
            return super().construct_change_message(request, form, formsets, add)
        return " ".join(format_field_change(form[name]) for name in form.changed_data) or "Nothing changed."


def format_field_change(field: forms.BoundField) -> str:
    """Return a sentence with the old and new value of `field`, or with its added and removed items."""
    old_value = field.initial
    new_value = field.form.cleaned_data[field.name]
    if isinstance(field.field, forms.ModelMultipleChoiceField):
        items_by_action = {"added": set(new_value) - set(old_value), "removed": set(old_value) - set(new_value)}
        clauses = [
            f"{action} {', '.join(sorted(item.name for item in items))}"
            for action, items in items_by_action.items()
            if items
        ]
        return f"{field.label}: {'; '.join(clauses)}."
    return f"{field.label}: from {format_value(old_value) or '(empty)'} to {format_value(new_value) or '(empty)'}."


@admin.register(User)
class UserAdmin(AuthModelAdmin, auth_admin.UserAdmin):
    form = unfold_forms.UserChangeForm
    add_form = unfold_forms.UserCreationForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "groups"]})]
    filter_horizontal = ["user_permissions"]
    readonly_fields = ["last_login", "date_joined"]
    list_display = ["username", "email", "group_names", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]

    def get_queryset(self, request: HttpRequest) -> models.QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    @admin.display(description="Groups")
    def group_names(self, user: User) -> str:
        return "Superuser" if user.is_superuser else ", ".join(group.name for group in user.groups.all())

    def save_model(self, request: HttpRequest, obj: User, form: forms.BaseForm, change: bool) -> None:
        """Save `obj`. A new user becomes staff, because the admin is the only site to log in to."""
        obj.is_staff = obj.is_staff or not change
        super().save_model(request, obj, form, change)


@admin.register(Group)
class GroupAdmin(AuthModelAdmin, auth_admin.GroupAdmin):
    pass


@admin.register(ApiKey)
class ApiKeyAdmin(AuditedModelAdmin):
    form = ApiKeyForm
    formfield_overrides = {models.DateTimeField: {"form_class": OptionalTimeDateTimeField, "is_end": True}}
    list_display = ["name", "prefix", "scopes", "active", "expires_at", "created_at"]
    search_fields = ["name", "prefix"]
    actions = ["revoke"]
    empty_list_message = "API clients need a key. Add one for each client."

    def get_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["name", "scopes", "expires_at", *(["revoked"] if obj else [])]

    def has_delete_permission(self, request: HttpRequest, obj: ApiKey | None = None) -> bool:
        """Return False. Keys are revoked instead of deleted, because the history refers to them."""
        return False

    @admin.display(boolean=True)
    def active(self, key: ApiKey) -> bool:
        return not key.revoked and not (key.expires_at and key.expires_at <= timezone.now())

    @admin.action(description="Revoke the selected keys", permissions=["change"])
    def revoke(self, request: HttpRequest, queryset: models.QuerySet[ApiKey]) -> None:
        with audited_transaction():
            revoked_count = queryset.update(revoked=True)
        self.message_user(request, f"Revoked: {revoked_count}.")

    def save_model(self, request: HttpRequest, obj: Any, form: forms.BaseForm, change: bool) -> None:
        if change:
            with audited_transaction():
                obj.save()
        else:
            obj.secret = issue_key(obj)

    def response_add(self, request: HttpRequest, obj: ApiKey, post_url_continue: str | None = None) -> HttpResponse:
        """Return a page that shows the secret. The messages framework would store it in a cookie."""
        return render_page(request, "access/new_key.html", "Your new API key", opts=self.opts, key=obj)
