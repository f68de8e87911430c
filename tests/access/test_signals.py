from django.contrib.auth.models import Group, Permission
from django.core.management import call_command


def test_migrate_does_not_restore_removed_group_permission(clean_stores):
    group = Group.objects.get(name="Analyst")
    permission = Permission.objects.get(codename="delete_offer")
    group.permissions.remove(permission)
    try:
        call_command("migrate", verbosity=0)

        assert permission not in group.permissions.all()
    finally:
        group.permissions.add(permission)
