from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q

from apps.base.exceptions import InvalidValueError
from apps.base.models import check_constraint
from apps.catalog import constants
from apps.catalog.choices import InvalidationScope
from apps.catalog.models.base import (
    CODE_VALIDATOR,
    RELEASED_PRODUCT_ID_SQL,
    CodedModel,
    build_catalog_triggers,
    deferred_unique_constraint,
)
from apps.catalog.models.products import Version
from apps.catalog.models.promotions import Promotion
from apps.catalog.validators import parse_dimension_values
from apps.history.models import AuditedModel
from apps.rules.compiler import MAX_RULE_LENGTH, ValueType


class Dimension(CodedModel):
    code = models.CharField(
        max_length=60,
        unique=True,
        validators=[RegexValidator(rf"\A{constants.DIMENSION_CODE_PATTERN}\Z", constants.DIMENSION_CODE_HELP)],
        help_text="Its name in rules and contexts. A customer's attribute of the same name fills it.",
    )
    type = models.CharField(
        max_length=6,
        choices=[(value_type.value, value_type.capitalize()) for value_type in ValueType],
        default=ValueType.TEXT.value,
    )
    values = models.JSONField(default=list, blank=True)
    default = models.JSONField(null=True, blank=True)
    cacheable = models.BooleanField(default=True, help_text="Precompute the offers for each of its values.")

    class Meta:
        db_table = "catalog_dimensions"
        triggers = build_catalog_triggers(InvalidationScope.LISTS)

    def clean(self) -> None:
        try:
            self.values, self.default = parse_dimension_values(self.type, self.values or [], self.default)
        except InvalidValueError as error:
            raise ValidationError(str(error)) from None


class RuleSet(CodedModel):
    type = models.CharField(
        max_length=60,
        default=constants.QUALIFICATION,
        validators=[CODE_VALIDATOR],
        help_text=f"Only {constants.QUALIFICATION} rule sets decide who gets an offer.",
    )
    rule = models.TextField(max_length=MAX_RULE_LENGTH, help_text="For example: channel = 'web' and region != 'west'")

    class Meta:
        db_table = "catalog_rule_sets"
        triggers = build_catalog_triggers(InvalidationScope.LISTS)


class RuleAssignment(AuditedModel):
    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="assignments")
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="rule_sets", db_index=False)
    promotion = models.ForeignKey(Promotion, models.CASCADE, null=True, related_name="rule_sets", db_index=False)

    class Meta:
        db_table = "catalog_rule_assignments"
        constraints = [
            deferred_unique_constraint("catalog_version_rule_once", "version", "rule_set"),
            deferred_unique_constraint("catalog_promotion_rule_once", "promotion", "rule_set"),
            check_constraint(
                "catalog_rule_owner", "__all__", Q(version=None) ^ Q(promotion=None), "Name a version or promotion."
            ),
        ]
        triggers = build_catalog_triggers(
            InvalidationScope.OFFERS, product=RELEASED_PRODUCT_ID_SQL, promotion="promotion_id"
        )

    def __str__(self) -> str:
        return str(self.rule_set)
