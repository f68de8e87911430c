from django.apps import AppConfig

from apps.base import periodic


class CacheConfig(AppConfig):
    name = "apps.cache"

    def ready(self) -> None:
        from apps.cache import publisher

        periodic.register(publisher.refresh_cache, interval_seconds=0.5)
