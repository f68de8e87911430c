from django.db import models
from django.db.models.functions import Lower

from apps.base.models import unique_constraint
from apps.history.models import AuditedModel, build_history_triggers


class SavedMapping(AuditedModel):
    """A named mapping for the file type `kind`. `rules` is an encoded `parsing.mapping.ColumnMapping`."""

    name = models.CharField(max_length=100, help_text="By which the API and the command ask for it.")
    kind = models.CharField(max_length=20, editable=False)
    rules = models.JSONField(editable=False)

    class Meta:
        db_table = "mappings"
        verbose_name = "mapping"
        constraints = [
            unique_constraint("mapping_name", "name", Lower("name"), message="Another mapping has this name.")
        ]
        triggers = build_history_triggers("id")

    def __str__(self) -> str:
        return self.name
