from collections.abc import Mapping
from typing import Any

from django.db import models
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from apps.base.api.serializers import FlexibleDateTimeField, IdField, MoneyField, ValidatedModelSerializer
from apps.base.text import normalize_text, to_camel_case
from apps.offers.attributes import merge_attributes
from apps.offers.models import Alias, Assignment, Audience, Customer, Merchant, Offer
from apps.offers.models.base import MAX_NAME_LENGTH, reserve_ids


def external_id_field() -> serializers.CharField:
    return serializers.CharField(
        write_only=True, required=False, max_length=MAX_NAME_LENGTH, help_text="An alternative to the id."
    )


class ReferenceModelSerializer(ValidatedModelSerializer):
    """Accepts an explicit id for a new object, and resolves `references` by id or by external id."""

    references: Mapping[str, type[models.Model]] = {}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        pk_name = self.Meta.model._meta.pk.name
        if self.instance and attrs.get(pk_name, self.instance.pk) != self.instance.pk:
            raise serializers.ValidationError({pk_name: "An id cannot be changed."})
        for name, model in self.references.items():
            self.resolve_reference(attrs, name, model)
        return super().validate(attrs)

    def resolve_reference(self, attrs: dict[str, Any], name: str, model: type[models.Model]) -> None:
        """Replace `<name>_id` and `<name>_external_id` in `attrs` with the object that they identify."""
        fields = {"pk": f"{name}_id", "external_id": f"{name}_external_id"}
        lookups = {column: attrs.pop(field) for column, field in fields.items() if field in attrs}
        if not lookups:
            if self.instance:
                return
            raise serializers.ValidationError(
                {
                    fields[
                        "pk"
                    ]: f"Either {to_camel_case(fields['pk'])} or {to_camel_case(fields['external_id'])} is required."
                }
            )
        if "external_id" in lookups:
            lookups["external_id"] = normalize_text(lookups["external_id"])
        attrs[name] = model._default_manager.filter(**lookups).first()
        if attrs[name] is None:
            raise serializers.ValidationError(
                {fields[column]: f"There is no such {name}: {value}." for column, value in lookups.items()}
            )

    def save(self, **kwargs: Any) -> models.Model:
        has_explicit_id = self.candidate._state.adding and self.candidate.pk is not None
        instance = super().save(**kwargs)
        if has_explicit_id:
            reserve_ids(type(instance))
        return instance


class MerchantSerializer(ReferenceModelSerializer):
    merchant_id = IdField(required=False)

    class Meta:
        model = Merchant
        fields = ["merchant_id", "external_id", "business_name", "mcc_code", "created_at"]


class AliasSerializer(ReferenceModelSerializer):
    references = {"merchant": Merchant}
    alias_id = serializers.IntegerField(source="id", read_only=True)
    merchant_id = IdField(required=False)
    merchant_external_id = external_id_field()

    class Meta:
        model = Alias
        fields = ["alias_id", "merchant_id", "merchant_external_id", "alias", "match_type"]


class CustomerSerializer(ReferenceModelSerializer):
    customer_id = IdField(required=False)
    wallet_balance = MoneyField(
        required=False,
        max_digits=18,
        help_text="For a new customer, the opening balance. After that only rewards change it.",
    )
    attributes = serializers.DictField(
        required=False, help_text="Text, numbers and ISO dates. PATCH merges by key; null removes a key."
    )

    class Meta:
        model = Customer
        fields = ["customer_id", "external_id", "name", "email", "wallet_balance", "attributes", "created_at"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "wallet_balance" in attrs and not self.instance:
            attrs["opening_balance"] = attrs["wallet_balance"]
        elif (
            self.instance
            and attrs.get("wallet_balance", self.instance.current_balance) != self.instance.current_balance
        ):
            raise serializers.ValidationError({"wallet_balance": "Only rewards and refunds change a wallet."})
        attrs.pop("wallet_balance", None)
        if "attributes" in attrs:
            attrs["attributes"] = merge_attributes(
                self.instance.attributes if self.instance else {}, attrs["attributes"]
            )
        return super().validate(attrs)

    def to_representation(self, instance: Customer) -> dict[str, Any]:
        return super().to_representation(instance) | {"walletBalance": instance.current_balance}


class AudienceSerializer(ReferenceModelSerializer):
    class Meta:
        model = Audience
        fields = ["audience_id", "name", "rule", "created_at"]


class AudienceField(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        name = super().run_validation(data)
        audience = Audience.objects.filter(name__iexact=normalize_text(name)).first()
        if audience is None:
            raise serializers.ValidationError(
                f'There is no such audience: "{name}". Use "everyone", "assigned" or an audience\'s name.'
            )
        return audience


@extend_schema_field(
    {"oneOf": [{"type": "integer", "minimum": 1, "nullable": True}, {"type": "string", "enum": ["unlimited"]}]}
)
class UsesField(serializers.IntegerField):
    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        return super().validate_empty_values(None if str(data).lower() == "unlimited" else data)


class OfferSerializer(ReferenceModelSerializer):
    references = {"merchant": Merchant}
    offer_id = IdField(required=False)
    merchant_id = IdField(required=False)
    merchant_external_id = external_id_field()
    end_date = FlexibleDateTimeField(
        is_end=True, required=False, allow_null=True, help_text="Exclusive; a date includes that day."
    )
    audience = AudienceField(required=False, max_length=100, help_text="`everyone`, `assigned` or an audience's name.")
    uses_per_customer = UsesField(required=False, allow_null=True, help_text="null or `unlimited` for no limit.")
    spent = MoneyField(max_digits=18, read_only=True)

    class Meta:
        model = Offer
        fields = [
            "offer_id",
            "external_id",
            "merchant_id",
            "merchant_external_id",
            "title",
            "reward_type",
            "reward_value",
            "min_spend",
            "max_cap",
            "start_date",
            "end_date",
            "audience",
            "spend_mode",
            "stackable",
            "uses_per_customer",
            "budget",
            "spent",
            "status",
            "created_at",
        ]


class AssignmentSerializer(ReferenceModelSerializer):
    references = {"customer": Customer, "offer": Offer}
    customer_id = IdField(required=False)
    customer_external_id = external_id_field()
    offer_id = IdField(required=False)
    offer_external_id = external_id_field()
    end_date = FlexibleDateTimeField(is_end=True, required=False, allow_null=True)
    status = serializers.CharField(read_only=True, help_text="AVAILABLE, REDEEMED, UPCOMING, EXPIRED or UNAVAILABLE.")
    progress = MoneyField(max_digits=18, read_only=True)
    uses = serializers.IntegerField(read_only=True)

    class Meta:
        model = Assignment
        fields = [
            "assignment_id",
            "customer_id",
            "customer_external_id",
            "offer_id",
            "offer_external_id",
            "start_date",
            "end_date",
            "granted",
            "status",
            "progress",
            "uses",
            "created_at",
        ]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = super().validate(attrs)
        for name in self.references:
            if self.instance and getattr(self.candidate, name) != getattr(self.instance, name):
                raise serializers.ValidationError(
                    {f"{name}_id": f"An assignment's {name} cannot be changed. Add another assignment."}
                )
        return attrs

    def save(self, **kwargs: Any) -> models.Model:
        self.instance = Assignment.objects.with_status().get(pk=super().save(**kwargs).pk)
        return self.instance


@extend_schema_serializer(component_name="HeldOffer")  # Generated clients use this name.
class CustomerOfferSerializer(ValidatedModelSerializer):
    title = serializers.CharField(source="__str__")
    merchant_id = serializers.IntegerField()
    business_name = serializers.CharField(source="merchant.business_name")
    start_date = FlexibleDateTimeField(source="available_from")
    end_date = FlexibleDateTimeField(source="available_until", allow_null=True)
    progress = MoneyField(help_text="Spent so far towards a CUMULATIVE offer's minimum.")
    left_to_spend = MoneyField()
    uses_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Offer
        fields = [
            "offer_id",
            "title",
            "merchant_id",
            "business_name",
            "reward_type",
            "reward_value",
            "min_spend",
            "max_cap",
            "spend_mode",
            "stackable",
            "start_date",
            "end_date",
            "progress",
            "left_to_spend",
            "uses_left",
        ]
