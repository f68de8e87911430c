from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

from apps.base import periodic


class AccessConfig(AppConfig):
    name = "apps.access"

    def ready(self) -> None:
        from apps.access import key_cache, signals

        pre_migrate.connect(signals.record_existing_permissions, sender=self)
        post_migrate.connect(signals.grant_new_permissions, sender=self)
        periodic.register(key_cache.refresh_keys, interval_seconds=1)
