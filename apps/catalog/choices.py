from django.db import models

from apps.catalog.constants import DRAFT, MONTHLY, ONE_TIME, RELEASED

CHARGE_CHOICES = [(ONE_TIME, "Once"), (MONTHLY, "Monthly")]
STATUS_CHOICES = [(DRAFT, "Draft"), (RELEASED, "Released")]


class InvalidationScope(models.TextChoices):
    """The entries that an edit invalidates."""

    PRICES = "PRICES", "Prices and quantities inside offers"
    OFFERS = "OFFERS", "Offers, and the lists of the catalogs that have them"
    LISTS = "LISTS", "The lists of every catalog"
