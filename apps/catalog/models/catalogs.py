from django.db import models
from django.db.models import Q

from apps.base.models import check_constraint
from apps.catalog import constants
from apps.catalog.choices import InvalidationScope
from apps.catalog.models.base import (
    CodedModel,
    DatedModel,
    build_catalog_triggers,
    no_overlap_constraint,
    price_list_field,
)
from apps.catalog.models.products import Product
from apps.catalog.models.promotions import Promotion

SINGLE_OFFER_MESSAGE = "Name either a product or a promotion."


class Catalog(CodedModel):
    name = models.CharField(max_length=constants.MAX_NAME_LENGTH, blank=True, db_default="")
    price_list = price_list_field("Its prices replace the standard ones, where it has any.")

    class Meta:
        db_table = "catalogs"
        permissions = [
            ("build_catalog", "Can build a catalog"),
            ("import_catalog", "Can import a catalog document"),
            ("export_catalog", "Can export the catalog document"),
        ]
        triggers = build_catalog_triggers(InvalidationScope.LISTS, catalog="id")


class Listing(DatedModel):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="offers")
    product = models.ForeignKey(Product, models.CASCADE, null=True, blank=True, related_name="listings")
    promotion = models.ForeignKey(Promotion, models.CASCADE, null=True, blank=True, related_name="listings")
    sequence = models.IntegerField(default=0, help_text="Lower numbers come first.")

    class Meta:
        db_table = "catalog_listings"
        constraints = [
            *DatedModel.Meta.constraints,
            check_constraint(
                "catalog_listing_offer", "product", Q(product=None) ^ Q(promotion=None), SINGLE_OFFER_MESSAGE
            ),
            no_overlap_constraint("catalog_listed_products_apart", "product", "catalog", condition=Q(promotion=None)),
            no_overlap_constraint("catalog_listed_promotions_apart", "promotion", "catalog", condition=Q(product=None)),
        ]
        triggers = build_catalog_triggers(InvalidationScope.LISTS, product="product_id", promotion="promotion_id")

    def __str__(self) -> str:
        return f"{self.product or self.promotion} in {self.catalog}"
