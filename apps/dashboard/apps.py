from django.apps import AppConfig

from apps.base import periodic


class DashboardConfig(AppConfig):
    name = "apps.dashboard"

    def ready(self) -> None:
        from apps.dashboard.periodic import delete_expired_files_and_reports

        periodic.register(delete_expired_files_and_reports, interval_seconds=3600)
