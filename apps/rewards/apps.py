from django.apps import AppConfig

from apps.base import periodic


class RewardsConfig(AppConfig):
    name = "apps.rewards"

    def ready(self) -> None:
        from apps.rewards.jobs import BACKTEST_JOB, MATCH_JOB
        from apps.rewards.periodic import post_wallet_changes
        from apps.runs import registry

        registry.register_job_type(BACKTEST_JOB)
        registry.register_job_type(MATCH_JOB)
        periodic.register(post_wallet_changes, interval_seconds=1)
