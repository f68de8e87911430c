"""Transactions and the reward ledger.

Foreign key checks would cost more than all of a purchase's other writes, so PostgreSQL enforces only a reward's
assignment, which in turn references its customer and offer. Deletions wait for purchases in progress instead.
"""

from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
import pgtrigger
from django.contrib.postgres.expressions import ArraySubquery
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import F, Q, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Now
from django.db.models.sql.compiler import SQLCompiler
from django.urls import reverse

from apps.base.models import decimal_json_field
from apps.base.money import ZERO, money_field
from apps.base.text import parse_id
from apps.history.models import CurrentActor
from apps.offers.models import Assignment, Customer, Merchant, Offer
from apps.offers.models.base import MAX_NAME_LENGTH, build_prefix_query
from apps.rewards.choices import CorrectionCause, LineKind, UnmatchedReason

STATUS_FILTERS = {
    "APPLIED": Q(unmatched=None, history_only=False),
    "UNMATCHED": Q(unmatched__isnull=False),
    "HISTORY": Q(unmatched=None, history_only=True),
}
IS_UNMATCHED_REFUND = Q(unmatched__isnull=False, amount__lt=0)
IS_DISMISSED = Q(dismissal__isnull=False, unmatched=None) & (Q(refund_of=None) | Q(allocations__isnull=True))
HAS_DESCRIPTOR = Q(names__has_key="businessName")
DESCRIPTOR_SEPARATORS = "./-_@:+<>&'\N{RIGHT SINGLE QUOTATION MARK}"
# The insert that fills a GIN index's pending list also merges it, so a short list bounds a purchase's delay.
GIN_PENDING_LIST_KILOBYTES = 256


class Dismissal(msgspec.Struct, rename="camel"):
    """Who dismissed a refund or a credit, and the values of the columns that this replaced."""

    dismissed_at: datetime
    dismissed_by: str
    unmatched: UnmatchedReason
    history_only: bool


class EqualsAny(models.Lookup):
    """`lhs = ANY(rhs)`. With an array subquery, PostgreSQL evaluates that first, and then probes the index on `lhs`."""

    def as_sql(self, compiler: SQLCompiler, connection: BaseDatabaseWrapper) -> tuple[str, tuple[Any, ...]]:
        lhs, lhs_parameters = self.process_lhs(compiler, connection)
        rhs, rhs_parameters = self.process_rhs(compiler, connection)
        return f"{lhs} = ANY({rhs})", (*lhs_parameters, *rhs_parameters)


def build_descriptor_vector() -> SearchVector:
    """Return the words of the submitted businessName. Punctuation separates words, as in "AMZN.COM/BILL"."""
    descriptor = KeyTextTransform("businessName", "names")
    separators = Value(DESCRIPTOR_SEPARATORS)
    spaces = Value(" " * len(DESCRIPTOR_SEPARATORS))
    words = models.Func(descriptor, separators, spaces, function="translate", output_field=models.TextField())
    return SearchVector(words, config="simple")


class TransactionQuerySet(models.QuerySet["Transaction"]):
    def search(self, term: str) -> TransactionQuerySet:
        """Filter by transaction id or, if none is `term`, by customer, descriptor or submitted identifier."""
        transactions = self.model.objects.values("pk")
        if transactions.filter(transaction_id=term).exists():
            return self.filter(Q(transaction_id=term) | Q(refund_of=term))
        words = build_prefix_query(term.translate(dict.fromkeys(map(ord, DESCRIPTOR_SEPARATORS), " ")))
        is_identifier = Q(names__contains={"customerExternalId": term}) | Q(
            names__contains={"merchantExternalId": term}
        )
        if party_id := parse_id(term):
            is_identifier |= Q(customer=None, names__contains={"customerId": party_id})
            is_identifier |= Q(merchant=None, names__contains={"merchantId": party_id})
        matches = transactions.filter(customer__in=Customer.objects.search(term)).union(
            transactions.alias(words=build_descriptor_vector()).filter(HAS_DESCRIPTOR, words=words),
            transactions.filter(is_identifier),
            all=True,
        )
        # With IN, the planner may read the whole table in id order, expecting to fill a page early.
        return self.filter(EqualsAny(F("pk"), ArraySubquery(matches)))


class Transaction(models.Model):
    """A purchase, or with a negative amount a refund or another credit."""

    transaction_id = models.CharField("transaction", max_length=MAX_NAME_LENGTH, db_collation="C")
    customer = models.ForeignKey(
        Customer, models.CASCADE, null=True, db_constraint=False, db_index=False, related_name="transactions"
    )
    merchant = models.ForeignKey(
        Merchant, models.PROTECT, null=True, db_constraint=False, db_index=False, related_name="transactions"
    )
    names = models.JSONField(
        null=True, help_text="How the sender named the two, if not by the ids that they have here."
    )
    amount = money_field()
    occurred_at = models.DateTimeField("occurred")
    refund_of = models.CharField(max_length=MAX_NAME_LENGTH, null=True, db_collation="C")
    refunded = money_field(default=ZERO, db_default=ZERO)
    history_only = models.BooleanField()
    unmatched = models.TextField(null=True, choices=UnmatchedReason)
    answer = models.TextField()
    # JSON of the structs in revisions.py and progress.py. As text they are written faster, and SQL never reads them.
    snapshot = models.TextField(null=True, help_text="For a purchase, what applied when it arrived.")
    outcome = models.TextField(null=True, help_text="For an applied purchase, what it has earned after refunds.")
    allocations = decimal_json_field(null=True, help_text="For a refund or a credit, its amounts by purchase id.")
    relinked_from = models.TextField(null=True, help_text="If it was relinked, the refundOf that it was sent with.")
    unlinked_fields = models.JSONField(null=True, help_text="If it was relinked, the values that the link overwrote.")
    dismissal = models.JSONField(null=True, help_text="If it was dismissed, by whom, and what restores it.")
    created_at = models.DateTimeField("received", db_default=Now())
    created_by = models.TextField(db_default=CurrentActor())

    objects = TransactionQuerySet.as_manager()

    class Meta:
        db_table = "transactions"
        default_permissions = ["view", "add"]
        permissions = [("delete_transaction", "Can delete a customer's transactions with the customer")]
        indexes = [
            models.Index(fields=["customer", "merchant", "id"], name="transactions_by_customer"),
            models.Index(fields=["merchant", "occurred_at"], name="transactions_by_merchant"),
            models.Index(fields=["refund_of"], condition=Q(refund_of__isnull=False), name="transactions_refunds"),
            models.Index(fields=["id"], condition=STATUS_FILTERS["UNMATCHED"], name="transactions_unmatched"),
            models.Index(
                fields=["customer"],
                condition=Q(unmatched=UnmatchedReason.CREDIT_WITHOUT_PURCHASE),
                name="transactions_waiting_credits",
            ),
            models.Index(fields=["id"], condition=IS_UNMATCHED_REFUND, name="transactions_unmatched_refunds"),
            # A transaction that is sent by ids has no `names`, so it is in neither of these.
            GinIndex(
                build_descriptor_vector(),
                condition=HAS_DESCRIPTOR,
                gin_pending_list_limit=GIN_PENDING_LIST_KILOBYTES,
                name="transactions_by_descriptor",
            ),
            GinIndex(
                fields=["names"],
                opclasses=["jsonb_path_ops"],
                condition=Q(names__isnull=False),
                gin_pending_list_limit=GIN_PENDING_LIST_KILOBYTES,
                name="transactions_by_identifier",
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["transaction_id"], name="transaction_id"),
            models.CheckConstraint(condition=Q(refunded=0) | Q(refunded__lte=F("amount")), name="transaction_refunded"),
        ]
        triggers = [
            pgtrigger.Trigger(
                name="keep_what_paid",
                when=pgtrigger.Before,
                operation=pgtrigger.Delete,
                condition=pgtrigger.Q(old__unmatched__isnull=True),
                func="IF EXISTS (SELECT FROM rewards WHERE customer_id = OLD.customer_id "
                "AND (transaction_id = OLD.transaction_id OR OLD.transaction_id = ANY(purchase_ids))) "
                "THEN RAISE 'The ledger refers to this transaction' "
                "USING ERRCODE = 'foreign_key_violation'; END IF; RETURN OLD;",
            )
        ]

    def __str__(self) -> str:
        return self.transaction_id

    def get_absolute_url(self) -> str:
        return reverse("admin:rewards_transaction_change", args=[self.pk])

    @property
    def status(self) -> str:
        return "UNMATCHED" if self.unmatched else "HISTORY" if self.history_only else "APPLIED"

    @property
    def status_text(self) -> str:
        """The status as the admin shows it."""
        if self.is_dismissed:
            return "Credit, rest dismissed" if self.allocations else "Dismissed"
        if self.unmatched == UnmatchedReason.CREDIT_WITHOUT_PURCHASE and self.allocations:
            return "Credit, partly applied"
        if cause := self.unmatched_cause:
            return str(cause.label)
        if self.history_only:
            return "History"
        return "Applied" if self.is_purchase else self.type_name.capitalize()

    @property
    def is_purchase(self) -> bool:
        return self.amount >= 0

    @property
    def type_name(self) -> str:
        if self.is_purchase:
            return "purchase"
        return "refund" if self.refund_of and self.relinked_from != "" else "credit"

    @property
    def unallocated_amount(self) -> Decimal:
        """The part of a refund or a credit that no purchase has taken. It is 0 for a purchase."""
        return ZERO if self.is_purchase else -self.amount - sum((self.allocations or {}).values(), ZERO)

    @property
    def is_dismissed(self) -> bool:
        return bool(self.dismissal and not self.unmatched and self.unallocated_amount)

    @property
    def can_relink(self) -> bool:
        """False for a purchase, and for a refund that went to the purchase that its sender named."""
        return not self.is_purchase and not (self.refund_of and self.relinked_from is None and self.allocations)

    @property
    def unmatched_cause(self) -> UnmatchedReason | None:
        """The stored reason or, for a credit whose customer or merchant is unknown, that."""
        if self.unmatched == UnmatchedReason.CREDIT_WITHOUT_PURCHASE:
            if self.customer_id is None:
                return UnmatchedReason.UNKNOWN_CUSTOMER
            if self.merchant_id is None:
                return UnmatchedReason.UNKNOWN_MERCHANT
        return UnmatchedReason(self.unmatched) if self.unmatched else None

    def get_dismissal(self) -> Dismissal | None:
        return msgspec.convert(self.dismissal, Dismissal) if self.dismissal else None

    @property
    def total_reward(self) -> Decimal:
        purchase_ids = list(self.allocations or [self.transaction_id])
        lines = Reward.objects.filter(customer=self.customer_id, purchase_id__in=purchase_ids)
        return lines.aggregate(total=models.Sum("amount", default=ZERO))["total"]

    def get_submitted_identifier(self, party: str) -> str:
        """Return the submitted identifier of `party` ("customer" or "merchant"), or an empty string."""
        keys = (f"{party}Id", f"{party}ExternalId", *(["businessName"] if party == "merchant" else []))
        submitted = self.names or {}
        return next((str(submitted[key]) for key in keys if key in submitted), "")

    @property
    def submitted_customer(self) -> str:
        return self.get_submitted_identifier("customer")

    @property
    def submitted_merchant(self) -> str:
        return self.get_submitted_identifier("merchant")

    def get_ledger_lines(self) -> models.QuerySet[Reward]:
        """Return the ledger lines that this transaction caused or contributed to, and their corrections."""
        is_related = (
            Q(transaction_id=self.transaction_id)
            | Q(purchase_id=self.transaction_id)
            | Q(purchase_ids__contains=[self.transaction_id])
        )
        return Reward.objects.filter(is_related, customer=self.customer_id).order_by("pk")


class RewardQuerySet(models.QuerySet["Reward"]):
    def search(self, term: str) -> RewardQuerySet:
        if transaction := Transaction.objects.filter(transaction_id=term).first():
            return self & transaction.get_ledger_lines()  # type: ignore[operator]
        return self.filter(customer__in=Customer.objects.search(term))


class Reward(models.Model):
    """A line of the ledger: a purchase's reward, or a later correction of it, which can have either sign."""

    reward_id = models.BigAutoField("id", primary_key=True)
    transaction_id = models.CharField("transaction", max_length=MAX_NAME_LENGTH)
    purchase_id = models.CharField(max_length=MAX_NAME_LENGTH, help_text="The purchase that completed the reward.")
    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="rewards")
    customer = models.ForeignKey(Customer, models.PROTECT, db_constraint=False, related_name="rewards")
    offer = models.ForeignKey(Offer, models.PROTECT, db_constraint=False, db_index=False, related_name="rewards")
    merchant = models.ForeignKey(Merchant, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    kind = models.TextField(choices=LineKind)
    cause = models.TextField(null=True, choices=CorrectionCause, help_text="Of a correction.")
    amount = money_field(max_digits=18)
    qualifying_spend = money_field(max_digits=18)
    terms = decimal_json_field(help_text="The offer's, when the reward was paid.")
    purchase_ids = ArrayField(models.TextField(), help_text="The purchases that fed the reward.")
    occurred_at = models.DateTimeField("occurred")
    created_at = models.DateTimeField("paid", db_default=Now())

    objects = RewardQuerySet.as_manager()

    class Meta:
        db_table = "rewards"
        default_permissions = ["view"]
        indexes = [models.Index(fields=["offer", "occurred_at"], include=["amount"], name="rewards_by_offer")]
        triggers = [pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def kind_text(self) -> str:
        """The kind and, for a correction, its cause."""
        return (
            f"{self.get_kind_display()}: {self.get_cause_display().lower()}" if self.cause else self.get_kind_display()
        )
