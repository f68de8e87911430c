"""Fields, constraints and triggers that several of the catalog's tables share."""

from typing import Any

import pgtrigger
from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import DateTimeRangeField
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q

from apps.base import sql
from apps.base.locks import LockId
from apps.base.models import check_constraint
from apps.base.money import money_field
from apps.base.triggers import build_statement_trigger
from apps.cache.models import build_invalidation_sql
from apps.catalog import constants
from apps.catalog.cache.keys import DIRECTORY_ENTRY, DIRECTORY_ID
from apps.catalog.choices import CHARGE_CHOICES, InvalidationScope
from apps.catalog.validators import find_json_errors
from apps.history.models import AuditedModel, build_history_triggers

load_sql = sql.create_sql_loader("apps.catalog")

CODE_VALIDATOR = RegexValidator(rf"\A{constants.CODE_PATTERN}\Z", constants.CODE_HELP)
# NULL for the rows of a draft: no build includes a draft, so an edit to one invalidates nothing.
RELEASED_PRODUCT_ID_SQL = "(SELECT product_id FROM catalog_versions WHERE id = version_id AND status = 'RELEASED')"


def build_catalog_triggers(
    scope: InvalidationScope, *, product: str = "", promotion: str = "", catalog: str = ""
) -> list[pgtrigger.Trigger]:
    """Return the history triggers, and triggers that record an `Edit` for each statement, including raw SQL.

    `product`, `promotion` and `catalog` are SQL expressions for the ids that an edited row belongs to.
    """
    old_rows = "SELECT * FROM old_rows"
    new_rows = "SELECT * FROM new_rows"
    edited_rows = {
        "insert": new_rows,
        "delete": old_rows,
        "update": f"({old_rows} EXCEPT ALL {new_rows}) UNION ALL ({new_rows} EXCEPT ALL {old_rows})",
    }
    id_arrays = {
        name: f"array_remove(ARRAY(SELECT DISTINCT {column} FROM edited), NULL)" if column else "ARRAY[]::bigint[]"
        for name, column in (("products", product), ("promotions", promotion), ("catalogs", catalog))
    }
    invalidation = build_invalidation_sql(DIRECTORY_ENTRY.name, f"SELECT {DIRECTORY_ID} FROM noted")
    arguments = {"lock_id": int(LockId.CATALOG), "scope": scope.value, "invalidation": invalidation, **id_arrays}
    edit_triggers = [
        build_statement_trigger("note", operation, load_sql("record_edit").format(rows=rows, **arguments))
        for operation, rows in edited_rows.items()
    ]
    return [*build_history_triggers("id"), *edit_triggers]


class DeferredExclusionConstraint(ExclusionConstraint):
    """Checked at commit, so that periods can be edited in any order. `find_conflicts` reports the rows earlier."""

    def validate(self, *args: Any, **kwargs: Any) -> None:
        pass


def no_overlap_constraint(name: str, *equal_fields: str, condition: Q | None = None) -> DeferredExclusionConstraint:
    period = models.Func("starts", "ends", function="tstzrange", output_field=DateTimeRangeField())
    expressions: list[Any] = [*((field, "=") for field in equal_fields), (period, "&&")]
    return DeferredExclusionConstraint(
        name=name, expressions=expressions, condition=condition, deferrable=models.Deferrable.DEFERRED
    )


def deferred_unique_constraint(name: str, *fields: str) -> models.UniqueConstraint:
    """Return a unique constraint that is checked at commit, so that two rows can exchange values."""
    return models.UniqueConstraint(name=name, fields=fields, deferrable=models.Deferrable.DEFERRED)


def quantity_field(**options: Any) -> Any:
    return models.PositiveIntegerField(validators=[MaxValueValidator(constants.MAX_QUANTITY)], **options)


def price_list_field(help_text: str) -> Any:
    return models.CharField(max_length=60, blank=True, db_default="", validators=[CODE_VALIDATOR], help_text=help_text)


QUANTITY_ORDER_CONDITION = Q(minimum__lte=F("maximum")) & Q(minimum__lte=F("default")) & Q(default__lte=F("maximum"))
QUANTITY_ORDER_MESSAGE = "The default quantity must lie from the minimum to the maximum."
PERIOD_ORDER_MESSAGE = "The end must be after the start."


class CodedModel(AuditedModel):
    code = models.CharField(max_length=60, unique=True, validators=[CODE_VALIDATOR])

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.code


class DatedModel(AuditedModel):
    starts = models.DateTimeField("from", null=True, blank=True)
    ends = models.DateTimeField("until", null=True, blank=True)

    class Meta:
        abstract = True
        constraints = [
            check_constraint("catalog_%(class)s_period", "ends", Q(ends__gt=F("starts")), PERIOD_ORDER_MESSAGE)
        ]


class ContentModel(models.Model):
    name = models.CharField(max_length=constants.MAX_NAME_LENGTH)
    description = models.TextField(blank=True, db_default="")
    attributes = models.JSONField(default=dict, db_default={}, blank=True, help_text='Like {"speed": "500 Mb/s"}.')
    attachments = models.JSONField(
        default=list, db_default=[], blank=True, help_text='Like [{"name": "Terms", "url": "https://..."}].'
    )
    extra = models.JSONField(
        "extra fields", default=dict, db_default={}, blank=True, help_text="Passed to the storefront as they are."
    )

    class Meta:
        abstract = True

    def clean(self) -> None:
        for name, expected_type in (("attributes", dict), ("attachments", list), ("extra", dict)):
            value = expected_type() if getattr(self, name) is None else getattr(self, name)
            if not isinstance(value, expected_type):
                raise ValidationError({name: f"Write a JSON {'list' if expected_type is list else 'object'}."})
            for _, message in find_json_errors(value):
                raise ValidationError({name: message})
            setattr(self, name, value)


class PathChangeModel(AuditedModel):
    """New quantities, a new price or both, for the product at a path. An empty field changes nothing."""

    path = models.CharField(
        max_length=constants.MAX_PATH_LENGTH, blank=True, help_text="Codes from the top down: FIBRE/ROUTER."
    )
    minimum = quantity_field(null=True, blank=True)
    maximum = quantity_field(null=True, blank=True)
    default = quantity_field(null=True, blank=True)
    charge = models.CharField(max_length=8, choices=CHARGE_CHOICES, blank=True, db_default="")
    amount = money_field("new price", null=True, blank=True)

    class Meta:
        abstract = True
        constraints = [
            check_constraint(
                "catalog_%(class)s_quantities", "default", QUANTITY_ORDER_CONDITION, QUANTITY_ORDER_MESSAGE
            ),
            check_constraint("catalog_%(class)s_amount", "amount", Q(amount__gte=0), "A price cannot be negative."),
            check_constraint(
                "catalog_%(class)s_charge", "charge", Q(charge__in=["", *constants.CHARGES]), "Choose a charge."
            ),
        ]

    def __str__(self) -> str:
        return self.path or "The product itself"
