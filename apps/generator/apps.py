from django.apps import AppConfig


class GeneratorConfig(AppConfig):
    name = "apps.generator"

    def ready(self) -> None:
        from apps.generator.jobs import GENERATE_CATALOG_JOB, GENERATE_FILES_JOB
        from apps.runs.registry import register_job_type

        register_job_type(GENERATE_FILES_JOB)
        register_job_type(GENERATE_CATALOG_JOB)
