from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from apps.base.models import check_constraint, unique_constraint
from apps.cache.models import build_invalidation_triggers
from apps.history.models import AuditedModel, build_history_triggers
from apps.offers.cache_entries import MERCHANT_ENTRY
from apps.offers.models.base import MAX_NAME_LENGTH, PartyModel, build_id_filter, external_id_constraint


class AliasMatchType(models.TextChoices):
    EXACT = "EXACT"
    PREFIX = "PREFIX"


def build_name_key(name: str | models.Expression) -> Lower:
    """Return the key by which names are compared: without case, runs of whitespace or curly apostrophes."""
    return Lower(models.Func(name, function="normalize_merchant_name", output_field=models.TextField()))


class MerchantQuerySet(models.QuerySet["Merchant"]):
    def search(self, term: str) -> MerchantQuerySet:
        return self.filter(build_id_filter(term) | Q(business_name__icontains=term) | Q(mcc_code=term))


class Merchant(PartyModel):
    merchant_id = models.BigAutoField("id", primary_key=True)
    business_name = models.CharField(max_length=MAX_NAME_LENGTH)
    mcc_code = models.CharField("MCC", max_length=4, help_text="The four-digit merchant category code.")

    objects = MerchantQuerySet.as_manager()

    class Meta:
        db_table = "merchants"
        indexes = [models.Index(build_name_key("business_name"), name="merchants_by_name_key")]
        constraints = [
            external_id_constraint("merchant"),
            check_constraint(
                "merchant_mcc", "mcc_code", Q(mcc_code__regex=r"^[0-9]{4}$"), "An MCC has four digits, like 5814."
            ),
        ]
        triggers = [
            *build_history_triggers("merchant_id"),
            *build_invalidation_triggers(MERCHANT_ENTRY.name, "merchant_id"),
        ]

    def __str__(self) -> str:
        return self.business_name

    def clean(self) -> None:
        super().clean()
        self.mcc_code = self.mcc_code and self.mcc_code.zfill(4)


class Alias(AuditedModel):
    """A store id or card descriptor that identifies a merchant in purchases."""

    merchant = models.ForeignKey(Merchant, models.CASCADE, related_name="aliases")
    alias = models.CharField(max_length=MAX_NAME_LENGTH)
    match_type = models.CharField(
        max_length=6,
        choices=AliasMatchType,
        default=AliasMatchType.EXACT,
        db_default=AliasMatchType.EXACT,
        help_text="A prefix matches every descriptor that starts with it. An exact match or a longer prefix wins.",
    )

    class Meta:
        db_table = "merchant_aliases"
        verbose_name_plural = "aliases"
        indexes = [
            models.Index(build_name_key("alias"), condition=Q(match_type="EXACT"), name="exact_aliases_by_key"),
            models.Index(build_name_key("alias"), condition=Q(match_type="PREFIX"), name="prefix_aliases_by_key"),
        ]
        constraints = [
            unique_constraint("alias_names_one", "alias", Lower("alias"), message="This alias is already in use."),
            check_constraint(
                "alias_match_type", "match_type", Q(match_type__in=AliasMatchType.values), "Use EXACT or PREFIX."
            ),
        ]
        triggers = build_history_triggers("id")

    def __str__(self) -> str:
        return self.alias
