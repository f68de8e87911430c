from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "apps.catalog"

    def ready(self) -> None:
        from apps.base import periodic
        from apps.cache import registry
        from apps.catalog.cache import keys
        from apps.catalog.jobs import BUILD_JOB
        from apps.catalog.periodic import delete_retired_entries, enqueue_due_builds, refill_redis
        from apps.runs.registry import register_job_type

        registry.register_entry_type(keys.DIRECTORY_ENTRY)
        register_job_type(BUILD_JOB)
        periodic.register(enqueue_due_builds, interval_seconds=0.5)
        periodic.register(refill_redis, interval_seconds=2)
        periodic.register(delete_retired_entries, interval_seconds=5)
