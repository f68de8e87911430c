"""Migration signal receivers that grant new permissions to the default groups, and preserve edits to those groups."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import connection
from django.db.models import Max

from apps.access.groups import DEFAULT_GROUPS

_max_existing_permission_id = 0


def record_existing_permissions(**kwargs: object) -> None:
    """Store the highest permission id before migrating. It is 0 in a new database."""
    global _max_existing_permission_id
    if Permission._meta.db_table in connection.introspection.table_names():
        _max_existing_permission_id = Permission.objects.aggregate(max_id=Max("pk", default=0))["max_id"]
    else:
        _max_existing_permission_id = 0


def grant_new_permissions(**kwargs: Any) -> None:
    """Add the permissions that the migration created to the default groups.

    Create the groups only in a new database, so that a deleted group stays deleted.
    """
    if Group._meta.db_table not in connection.introspection.table_names():
        return
    for app_config in apps.get_app_configs():
        create_permissions(app_config, verbosity=0, apps=kwargs["apps"])
    for name, permission_filter in DEFAULT_GROUPS.items():
        if not _max_existing_permission_id:
            Group.objects.get_or_create(name=name)
        if group := Group.objects.filter(name=name).first():
            group.permissions.add(*Permission.objects.filter(permission_filter, pk__gt=_max_existing_permission_id))
