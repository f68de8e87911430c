from django.db import models


class UnmatchedReason(models.TextChoices):
    UNKNOWN_CUSTOMER = "unknown_customer", "Unknown customer"
    UNKNOWN_MERCHANT = "unknown_merchant", "Unknown merchant"
    AMBIGUOUS_MERCHANT = "ambiguous_merchant", "Several merchants have this name"
    CREDIT_WITHOUT_PURCHASE = "credit_without_purchase", "A credit that fits no purchase"
    UNKNOWN_PURCHASE = "unknown_purchase", "A refund whose purchase has not arrived"
    REFUND_TOO_LARGE = "refund_too_large", "A refund of more than is left of its purchase"
    REFUND_CONFLICT = "refund_conflict", "A refund that contradicts its purchase"


class LineKind(models.TextChoices):
    REWARD = "REWARD"
    CORRECTION = "CORRECTION"


class CorrectionCause(models.TextChoices):
    REFUND = "REFUND", "Refund"
    RELINK = "RELINK", "Relinked credit"
    MATCH = "MATCH", "Late match"
