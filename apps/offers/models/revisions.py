"""Every version of each offer's terms. Triggers write them, so no interface can skip one."""

import pgtrigger
from django.db import models
from django.db.models.functions import Now

from apps.base import sql
from apps.base.money import money_field
from apps.base.triggers import build_statement_trigger

load_sql = sql.create_sql_loader("apps.offers")

REVISION_COLUMNS = [
    *("offer_id", "merchant_id", "reward_type", "reward_value", "min_spend", "max_cap", "spend_mode", "stackable"),
    *("start_date", "end_date", "audience_id", "uses_per_customer", "status", "budget", "min_reward"),
]


def build_revision_triggers() -> list[pgtrigger.Trigger]:
    """Return the triggers of `offers` that add a revision of each new or changed row, and clean up after deletes."""
    columns = ", ".join(REVISION_COLUMNS)
    insert_sql = f"INSERT INTO offer_revisions ({columns}, is_edit) SELECT *,"
    changed_rows = f"SELECT {columns} FROM new_rows EXCEPT SELECT {columns} FROM old_rows"
    setting = "'offerengine.first_edited_revision'"
    statements = {
        "insert": f"{insert_sql} false FROM (SELECT {columns} FROM new_rows) inserted",
        "update": (
            f"WITH revision AS ({insert_sql} true FROM ({changed_rows}) changed RETURNING revision_id) "
            f"SELECT set_config({setting}, coalesce(nullif(current_setting({setting}, true), ''), "
            "min(revision_id)::text), true) FROM revision"
        ),
        "delete": "; ".join(
            f"DELETE FROM {table} WHERE offer_id IN (SELECT offer_id FROM old_rows)"
            for table in ("offer_revisions", "offer_spend", "assignment_progress")
        ),
    }
    return [
        build_statement_trigger("revisions", operation, load_sql("insert_revisions").format(statement=statement))
        for operation, statement in statements.items()
    ]


class OfferRevision(models.Model):
    """An offer's columns as one statement left them. The latest revision equals the offer."""

    revision_id = models.BigAutoField(primary_key=True)
    offer_id = models.BigIntegerField()
    published_at = models.DateTimeField(db_default=Now())
    is_edit = models.BooleanField(help_text="False for the revision that created the offer.")
    merchant_id = models.BigIntegerField()
    reward_type = models.TextField()
    reward_value = money_field()
    min_spend = money_field()
    max_cap = money_field(null=True)
    spend_mode = models.TextField()
    stackable = models.BooleanField()
    start_date = models.DateTimeField()
    end_date = models.DateTimeField(null=True)
    audience_id = models.BigIntegerField()
    uses_per_customer = models.IntegerField(null=True)
    status = models.TextField()
    budget = money_field(null=True)
    min_reward = money_field()

    class Meta:
        db_table = "offer_revisions"
        default_permissions = ()
        indexes = [
            models.Index(fields=["offer_id"], name="offer_revisions_by_offer"),
            models.Index(fields=["merchant_id"], name="offer_revisions_by_merchant"),
        ]

    def __str__(self) -> str:
        return f"Revision {self.pk} of offer {self.offer_id}"


class OfferVersion(models.Model):
    """A singleton row that every write to `offers` changes. A process can keep revisions in memory until it does."""

    version = models.UUIDField()

    class Meta:
        db_table = "offer_version"
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.version)
