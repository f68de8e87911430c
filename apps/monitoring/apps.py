from django.apps import AppConfig

from apps.base import periodic


class MonitoringConfig(AppConfig):
    name = "apps.monitoring"

    def ready(self) -> None:
        from apps.monitoring import watchdog

        periodic.register(watchdog.watch_postgres, interval_seconds=0.5)
