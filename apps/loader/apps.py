from django.apps import AppConfig


class LoaderConfig(AppConfig):
    name = "apps.loader"

    def ready(self) -> None:
        from apps.loader.jobs import LOAD_JOB
        from apps.runs import registry

        registry.register_job_type(LOAD_JOB)
