from django.db import models


class RewardType(models.TextChoices):
    PERCENTAGE = "PERCENTAGE"
    FLAT = "FLAT"


class SpendMode(models.TextChoices):
    SINGLE = "SINGLE", "In one purchase"
    CUMULATIVE = "CUMULATIVE", "Added up over purchases"


class OfferStatus(models.TextChoices):
    ACTIVE = "ACTIVE"
    PAUSED = "PAUSED"


OFFER_STATES = {"live": "Live", "upcoming": "Upcoming", "paused": "Paused", "spent": "Budget spent", "ended": "Ended"}
