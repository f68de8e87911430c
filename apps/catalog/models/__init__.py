from apps.catalog.models.builds import Build, Edit, Entry
from apps.catalog.models.catalogs import Catalog, Listing
from apps.catalog.models.contexts import Dimension, RuleAssignment, RuleSet
from apps.catalog.models.products import Child, Override, Price, Product, Version
from apps.catalog.models.promotions import Adjustment, Item, Promotion

__all__ = [
    "Adjustment",
    "Build",
    "Catalog",
    "Child",
    "Dimension",
    "Edit",
    "Entry",
    "Item",
    "Listing",
    "Override",
    "Price",
    "Product",
    "Promotion",
    "RuleAssignment",
    "RuleSet",
    "Version",
]
