from django.db import models
from django.db.models import Q

from apps.base.models import check_constraint
from apps.base.money import money_field
from apps.catalog import constants
from apps.catalog.choices import CHARGE_CHOICES, STATUS_CHOICES, InvalidationScope
from apps.catalog.models import base
from apps.catalog.models.base import (
    RELEASED_PRODUCT_ID_SQL,
    CodedModel,
    ContentModel,
    DatedModel,
    PathChangeModel,
    build_catalog_triggers,
    no_overlap_constraint,
)
from apps.history.models import AuditedModel


class Product(CodedModel):
    virtual = models.BooleanField(
        default=False, db_default=False, help_text="It only groups choices, and has no price or line item."
    )

    class Meta:
        db_table = "catalog_products"
        triggers = build_catalog_triggers(InvalidationScope.OFFERS, product="id")


class Version(DatedModel, ContentModel):
    product = models.ForeignKey(Product, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField("version", default=1)
    status = models.CharField(max_length=8, choices=STATUS_CHOICES, default=constants.DRAFT)

    class Meta:
        db_table = "catalog_versions"
        verbose_name = "product version"
        unique_together = [("product", "number")]
        constraints = [
            *DatedModel.Meta.constraints,
            check_constraint(
                "catalog_version_status",
                "status",
                Q(status__in=[constants.DRAFT, constants.RELEASED]),
                "Choose a status.",
            ),
            no_overlap_constraint("catalog_versions_apart", "product", condition=Q(status=constants.RELEASED)),
        ]
        triggers = build_catalog_triggers(
            InvalidationScope.OFFERS, product="CASE WHEN status = 'RELEASED' THEN product_id END"
        )

    def __str__(self) -> str:
        return f"{self.product} version {self.number}"


class Price(DatedModel):
    version = models.ForeignKey(Version, models.CASCADE, related_name="prices")
    charge = models.CharField(max_length=8, choices=CHARGE_CHOICES)
    amount = money_field()
    price_list = base.price_list_field("Empty for the standard list.")

    class Meta:
        db_table = "catalog_prices"
        constraints = [
            *DatedModel.Meta.constraints,
            check_constraint("catalog_price_amount", "amount", Q(amount__gte=0), "A price cannot be negative."),
            check_constraint("catalog_price_charge", "charge", Q(charge__in=constants.CHARGES), "Choose a charge."),
            no_overlap_constraint("catalog_prices_apart", "version", "price_list", "charge"),
        ]
        triggers = build_catalog_triggers(InvalidationScope.PRICES, product=RELEASED_PRODUCT_ID_SQL)

    def __str__(self) -> str:
        return f"{self.amount} {self.get_charge_display().lower()}"


class Child(AuditedModel):
    version = models.ForeignKey(Version, models.CASCADE, related_name="children")
    product = models.ForeignKey(Product, models.PROTECT, related_name="parent_links")
    minimum = base.quantity_field(default=1)
    maximum = base.quantity_field(default=1)
    default = base.quantity_field(default=1)

    class Meta:
        db_table = "catalog_children"
        verbose_name_plural = "children"
        constraints = [
            check_constraint(
                "catalog_child_quantities", "default", base.QUANTITY_ORDER_CONDITION, base.QUANTITY_ORDER_MESSAGE
            ),
            base.deferred_unique_constraint("catalog_child_once", "version", "product"),
        ]
        triggers = build_catalog_triggers(InvalidationScope.OFFERS, product=RELEASED_PRODUCT_ID_SQL)

    def __str__(self) -> str:
        return str(self.product)


class Override(PathChangeModel):
    version = models.ForeignKey(Version, models.CASCADE, related_name="overrides")

    class Meta:
        db_table = "catalog_overrides"
        constraints = PathChangeModel.Meta.constraints
        triggers = build_catalog_triggers(InvalidationScope.PRICES, product=RELEASED_PRODUCT_ID_SQL)
