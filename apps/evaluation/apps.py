from django.apps import AppConfig

from apps.base import periodic

DIRECT_KEYS_SYNC_INTERVAL_SECONDS = 0.5


class EvaluationConfig(AppConfig):
    name = "apps.evaluation"

    def ready(self) -> None:
        from apps.cache.registry import owned_prefixes
        from apps.evaluation import direct_keys
        from apps.evaluation.jobs import COMPARISON_JOB
        from apps.runs.registry import register_job_type

        direct_keys.get_configured_budget()  # An invalid setting must fail at startup.
        owned_prefixes.append(direct_keys.KEY_PREFIX)
        periodic.register(direct_keys.sync_direct_keys, interval_seconds=DIRECT_KEYS_SYNC_INTERVAL_SECONDS)
        register_job_type(COMPARISON_JOB)
