from collections.abc import Collection
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.exceptions import ValidationError
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Q
from django.db.models.functions import Lower

from apps.base import sql
from apps.base.models import check_constraint, unique_constraint
from apps.base.triggers import build_changed_rows_query, build_statement_trigger
from apps.cache.models import build_invalidation_sql
from apps.history.models import AuditedModel, build_history_triggers
from apps.offers.cache_entries import CUSTOMER_ENTRY
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID
from apps.rules.compiler import MAX_RULE_LENGTH, Rule, RuleError, ValueType, compile_rule

load_sql = sql.create_sql_loader("apps.offers")

MAX_ATTRIBUTE_NAME_LENGTH = 60


def build_membership_trigger(
    operation: str, *, customers: str, audiences: str, invalidate: bool = True
) -> pgtrigger.Trigger:
    """Return a trigger that evaluates `audiences` for `customers` (both SQL relations) and updates the memberships."""
    invalidation = build_invalidation_sql(CUSTOMER_ENTRY.name, f"SELECT customer_id FROM upserted WHERE {invalidate}")
    body = load_sql("update_memberships").format(customers=customers, audiences=audiences, invalidation=invalidation)
    return build_statement_trigger("memberships", operation, body)


class JsonPathField(models.TextField):
    def db_type(self, connection: BaseDatabaseWrapper) -> str:
        return "jsonpath"


class AttributeQuerySet(models.QuerySet["Attribute"]):
    def get_types(self) -> dict[str, str]:
        return dict(self.order_by("pk").values_list("name", "type"))


class Attribute(AuditedModel):
    """A typed customer property that audience rules can refer to."""

    name = models.CharField(max_length=MAX_ATTRIBUTE_NAME_LENGTH, unique=True)
    type = models.CharField(
        max_length=6, choices=[(value_type.value, value_type.capitalize()) for value_type in ValueType]
    )

    objects = AttributeQuerySet.as_manager()

    class Meta:
        db_table = "attributes"
        triggers = build_history_triggers("id")

    def __str__(self) -> str:
        return self.name


class AudienceQuerySet(models.QuerySet["Audience"]):
    def with_rules(self) -> AudienceQuerySet:
        """Exclude the built-in audiences."""
        return self.filter(pk__gt=EVERYONE_AUDIENCE_ID)

    def save_all(self, audiences: Collection[Any]) -> None:
        """Compile and save `audiences` in two statements, because each statement evaluates every customer."""
        for audience in audiences:
            audience.path = audience.compile().path
        self.bulk_update([audience for audience in audiences if audience.pk], ["rule", "path"])
        self.bulk_create([audience for audience in audiences if not audience.pk])


class Audience(AuditedModel):
    """The customers that an offer targets. The built-in rows `everyone` and `assigned` have no rule."""

    audience_id = models.BigAutoField("id", primary_key=True)
    name = models.CharField(max_length=100)
    rule = models.TextField(
        max_length=MAX_RULE_LENGTH, help_text="For example: tier in ('gold', 'platinum') and age >= 25"
    )
    path = JsonPathField(null=True, editable=False)

    objects = AudienceQuerySet.as_manager()

    class Meta:
        db_table = "audiences"
        ordering = ["audience_id"]
        constraints = [
            unique_constraint(
                "audience_name",
                "name",
                Lower("name"),
                message='Another audience has this name. "everyone" and "assigned" are built in.',
            ),
            check_constraint("audience_has_name", "name", ~Q(name=""), "An audience needs a name."),
        ]
        triggers = [
            *build_history_triggers("audience_id", ignored_columns=["path"]),
            build_membership_trigger("insert", customers="customers", audiences="new_rows"),
            build_membership_trigger(
                "update",
                customers="customers",
                audiences=build_changed_rows_query("audience_id", "path::text"),
            ),
            build_membership_trigger(
                "delete", customers="customers", audiences="(SELECT audience_id, NULL::jsonpath AS path FROM old_rows)"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.path = self.compile().path
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.rule:
            self.compile()

    def compile(self) -> Rule:
        """Return the compiled rule, or raise ValidationError."""
        try:
            return compile_rule(self.rule, Attribute.objects.get_types())
        except RuleError as error:
            raise ValidationError({"rule": str(error)}) from None

    def count_matches(self) -> tuple[int, int]:
        """Return the number of customers that match `rule`, saved or not, and the total number of customers."""
        query = "SELECT count(*) FILTER (WHERE attributes @@ %s::jsonpath), count(*) FROM customers"
        return sql.fetch_all(query, [self.compile().path])[0]


class Membership(models.Model):
    """A customer's rule-based audiences, maintained by triggers. One row per customer needs one index probe."""

    customer = models.OneToOneField("offers.Customer", models.DO_NOTHING, primary_key=True, db_constraint=False)
    audience_ids = ArrayField(models.BigIntegerField())

    class Meta:
        db_table = "memberships"
        indexes = [GinIndex(fields=["audience_ids"], name="memberships_by_audience")]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Audiences of customer {self.pk}"
