from datetime import datetime
from decimal import Decimal
from typing import Annotated

import msgspec
from django.utils import timezone
from rest_framework import serializers

from apps.base import datetimes, money
from apps.base.api.serializers import CamelCaseSerializer, FlexibleDateTimeField, MoneyField, ValidatedModelSerializer
from apps.base.api.structs import Id, parse_body
from apps.base.exceptions import InvalidValueError
from apps.base.money import ZERO
from apps.base.text import normalize_text, strip_decimal_suffix
from apps.offers.models.base import MAX_NAME_LENGTH
from apps.rewards.exceptions import TransactionRejectedError
from apps.rewards.models import Reward, Transaction
from apps.rewards.schemas import PartyIdentifiers, TransactionInput, TransactionResponse

MAX_REQUEST_TRANSACTIONS = 1000
Identifier = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)]
DateTimeString = Annotated[str, msgspec.Meta(max_length=60, description="ISO 8601. Defaults to now.")]


class TransactionRequest(msgspec.Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    dry_run: bool = False


class RefundRequest(TransactionRequest, kw_only=True):
    refund_id: Identifier | int
    amount: Decimal
    occurred_at: DateTimeString | None = None


class PurchaseRequest(TransactionRequest, kw_only=True):
    """A purchase, with one customer identifier and one merchant identifier. A refund (`refundOf`) needs neither."""

    transaction_id: Identifier | int
    customer_id: Id | None = None
    customer_external_id: Identifier | None = None
    merchant_id: Id | None = None
    merchant_external_id: Identifier | None = None
    business_name: Identifier | None = None
    amount: Decimal
    occurred_at: DateTimeString | None = None
    refund_of: Identifier | None = None
    history_only: bool = False


class TransactionBatchRequest(TransactionRequest, kw_only=True):
    transactions: Annotated[list[PurchaseRequest], msgspec.Meta(max_length=MAX_REQUEST_TRANSACTIONS)]
    history_only: bool = False


class TransactionBatchResponse(msgspec.Struct):
    results: list[TransactionResponse]


def parse_text(field: str, value: str | int | None) -> str | None:
    if value is None:
        return None
    text = normalize_text(str(value))
    if not text or "\0" in text or len(text) > MAX_NAME_LENGTH:
        raise TransactionRejectedError(field, f"This must be text of 1 to {MAX_NAME_LENGTH} characters, without NUL.")
    return text


def parse_transaction_id(field: str, value: str | int | None) -> str:
    """Return the id normalized as the loader does, so that the API and a file identify the same transaction."""
    return strip_decimal_suffix(parse_text(field, value) or "")


def parse_amount(amount: Decimal) -> Decimal:
    try:
        return money.validate_amount(amount)
    except InvalidValueError as error:
        raise TransactionRejectedError("amount", f'"{str(amount)[:40]}" {error}') from None


def parse_occurred_at(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        return datetimes.to_utc_datetime(datetimes.parse_date_or_datetime(text), timezone.get_default_timezone())
    except InvalidValueError as error:
        raise TransactionRejectedError("occurred_at", f'"{text}" {error}') from None


def build_transaction_input(body: PurchaseRequest, history_only: bool = False) -> TransactionInput:
    identifiers = PartyIdentifiers(
        body.customer_id,
        parse_text("customer_external_id", body.customer_external_id),
        body.merchant_id,
        parse_text("merchant_external_id", body.merchant_external_id),
        parse_text("business_name", body.business_name),
    )
    if not (body.refund_of or identifiers.customer_key):
        raise TransactionRejectedError("customer_id", "Either customerId or customerExternalId is required.")
    if not (body.refund_of or identifiers.merchant_key):
        raise TransactionRejectedError(
            "merchant_id", "One of merchantId, merchantExternalId or businessName is required."
        )
    return TransactionInput(
        parse_transaction_id("transaction_id", body.transaction_id),
        identifiers,
        parse_amount(body.amount),
        parse_occurred_at(body.occurred_at),
        parse_transaction_id("refund_of", body.refund_of) or None,
        history_only or body.history_only,
    )


def parse_purchase_request(data: object) -> tuple[TransactionInput, bool]:
    """Return the transaction in the request body `data`, and its `dryRun` flag."""
    body = parse_body(data, PurchaseRequest)
    return build_transaction_input(body), body.dry_run


def parse_refund_request(purchase_id: str, data: object) -> tuple[TransactionInput, bool]:
    """Return the refund of `purchase_id` in the request body `data`, and its `dryRun` flag."""
    body = parse_body(data, RefundRequest)
    if (amount := parse_amount(body.amount)) <= 0:
        raise TransactionRejectedError("amount", f"A refund must be above zero, not {amount}.")
    refund_id = parse_transaction_id("refund_id", body.refund_id)
    refund_of = parse_transaction_id("transaction_id", purchase_id)
    refund = TransactionInput(
        refund_id, PartyIdentifiers(), amount, parse_occurred_at(body.occurred_at), refund_of, requires_purchase=True
    )
    return refund, body.dry_run


class ExplanationParamsSerializer(CamelCaseSerializer):
    amount = MoneyField(required=False, min_value=ZERO)
    at = FlexibleDateTimeField(required=False, help_text="The time of the purchase. Defaults to now.")


class PeriodSerializer(CamelCaseSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # `from` is a Python keyword, so it cannot be declared as a class attribute.
        return {
            "from": FlexibleDateTimeField(required=False, help_text="By default, the period is as long as the offer."),
            "until": FlexibleDateTimeField(
                is_end=True, required=False, help_text="A date includes that day. Defaults to now."
            ),
        }


class RewardSerializer(ValidatedModelSerializer):
    customer_id = serializers.IntegerField()
    merchant_id = serializers.IntegerField()
    offer_id = serializers.IntegerField()

    class Meta:
        model = Reward
        fields = [
            "reward_id",
            "transaction_id",
            "customer_id",
            "merchant_id",
            "offer_id",
            "kind",
            "cause",
            "amount",
            "purchase_id",
            "purchase_ids",
            "qualifying_spend",
            "terms",
            "occurred_at",
            "created_at",
        ]


class TransactionSerializer(ValidatedModelSerializer):
    customer_id = serializers.IntegerField(allow_null=True)
    merchant_id = serializers.IntegerField(allow_null=True)
    status = serializers.CharField(help_text="APPLIED, UNMATCHED or HISTORY.")

    class Meta:
        model = Transaction
        fields = [
            "transaction_id",
            "status",
            "unmatched",
            "customer_id",
            "merchant_id",
            "names",
            "amount",
            "occurred_at",
            "refund_of",
            "refunded",
            "allocations",
            "created_at",
        ]


class DetailedTransactionSerializer(TransactionSerializer):
    rewards = RewardSerializer(
        many=True, source="get_ledger_lines", help_text="The ledger lines that it created or contributed to."
    )
    total_reward = serializers.DecimalField(18, 2, help_text="What the purchase has earned, after refunds.")

    class Meta(TransactionSerializer.Meta):
        fields = [*TransactionSerializer.Meta.fields, "rewards", "total_reward"]
