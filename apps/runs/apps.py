from django.apps import AppConfig

from apps.base import periodic


class RunsConfig(AppConfig):
    name = "apps.runs"

    def ready(self) -> None:
        from apps.runs.periodic import recover_runs

        periodic.register(recover_runs, interval_seconds=2)
