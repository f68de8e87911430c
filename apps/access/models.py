from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.access.choices import Scope
from apps.history.models import AuditedModel, build_history_triggers


class ApiKey(AuditedModel):
    name = models.CharField(max_length=100, help_text="The program that uses it. History shows this name.")
    prefix = models.CharField("starts with", max_length=10, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = ArrayField(models.CharField(max_length=10, choices=Scope))
    expires_at = models.DateTimeField("expires", null=True, blank=True)
    revoked = models.BooleanField(db_default=False, default=False, help_text="Takes effect within five seconds.")

    class Meta:
        db_table = "api_keys"
        verbose_name = "API key"
        triggers = build_history_triggers("id", ignored_columns=["digest"])

    def __str__(self) -> str:
        return self.name
