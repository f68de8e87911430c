from django.db import models


class Scope(models.TextChoices):
    READ = "read", "read: every GET and the batch look-up"
    PURCHASE = "purchase", "purchase: send purchases and refunds"
    MANAGE = "manage", "manage: every other change"
