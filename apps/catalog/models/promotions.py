from django.db import models
from django.db.models import Q

from apps.base.models import check_constraint
from apps.base.money import money_field
from apps.catalog import constants
from apps.catalog.choices import STATUS_CHOICES, InvalidationScope
from apps.catalog.models.base import CodedModel, ContentModel, DatedModel, PathChangeModel, build_catalog_triggers
from apps.catalog.models.products import Product


class Promotion(CodedModel, DatedModel, ContentModel):
    status = models.CharField(max_length=8, choices=STATUS_CHOICES, default=constants.RELEASED)

    class Meta:
        db_table = "catalog_promotions"
        constraints = DatedModel.Meta.constraints
        triggers = build_catalog_triggers(InvalidationScope.OFFERS, promotion="id")


class Item(DatedModel):
    promotion = models.ForeignKey(Promotion, models.CASCADE, related_name="items")
    product = models.ForeignKey(Product, models.PROTECT, related_name="items")
    name = models.CharField(max_length=constants.MAX_NAME_LENGTH, blank=True, db_default="")

    class Meta:
        db_table = "catalog_items"
        verbose_name = "promotion item"
        constraints = DatedModel.Meta.constraints
        triggers = build_catalog_triggers(InvalidationScope.OFFERS, promotion="promotion_id")

    def __str__(self) -> str:
        return f"{self.name or self.product} in {self.promotion}"


class Adjustment(PathChangeModel):
    item = models.ForeignKey(Item, models.CASCADE, related_name="adjustments")
    percent_off = money_field("% off", max_digits=constants.PERCENT_DIGITS, null=True, blank=True)
    amount_off = money_field(null=True, blank=True)
    months = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Empty for no time limit.")

    class Meta:
        db_table = "catalog_adjustments"
        constraints = [
            *PathChangeModel.Meta.constraints,
            check_constraint("catalog_percent_off", "percent_off", Q(percent_off__range=(0, 100)), "Use 0 to 100."),
            check_constraint(
                "catalog_amount_off", "amount_off", Q(amount_off__gte=0), "A discount cannot be negative."
            ),
        ]
        triggers = build_catalog_triggers(
            InvalidationScope.PRICES, promotion="(SELECT promotion_id FROM catalog_items WHERE id = item_id)"
        )
