"""Reads the unmatched transactions, and what could resolve them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Q, QuerySet, Value, When

from apps.base import sql
from apps.base.money import ZERO
from apps.offers.matching import match_merchant_names
from apps.rewards.choices import UnmatchedReason
from apps.rewards.identifiers import IdentifierField, SubmittedIdentifier
from apps.rewards.models import IS_UNMATCHED_REFUND, STATUS_FILTERS, Transaction

load_sql = sql.create_sql_loader("apps.rewards")

# Only the latest unmatched transactions are grouped, which bounds the cost of a page. A search reaches the older ones.
MAX_GROUPED_TRANSACTIONS = 50_000
MAX_GROUPS_PER_PARTY = 50
MAX_CANDIDATE_PURCHASES = 10


@dataclass
class UnmatchedGroup:
    identifier: SubmittedIdentifier
    transaction_count: int
    total_amount: Decimal
    last_occurred_at: datetime
    matching_ids: list[int]
    """The stored parties that the identifier matches now."""


@dataclass
class GroupList:
    """The largest groups of one party, of `total_count`."""

    groups: list[UnmatchedGroup] = field(default_factory=list)
    total_count: int = 0


class _GroupRow(NamedTuple):
    """A row of group_unmatched.sql."""

    field: str
    value: str
    transaction_count: int
    total_amount: Decimal
    last_occurred_at: datetime
    group_count: int

    @property
    def identifier(self) -> SubmittedIdentifier:
        return SubmittedIdentifier(IdentifierField(self.field), self.value)


class PrefixCoverage(NamedTuple):
    transaction_count: int
    descriptors: list[str]
    """The most frequent first."""


def select_unmatched(search_term: str = "") -> QuerySet[Transaction]:
    """Return the unmatched transactions that a search finds, or all of them, the latest first."""
    transactions = Transaction.objects.filter(STATUS_FILTERS["UNMATCHED"]).order_by("-pk")
    return transactions.search(search_term) if search_term else transactions


def filter_waiting_refunds(transactions: QuerySet[Transaction]) -> QuerySet[Transaction]:
    """Return the unmatched refunds and credits, except those that are allocated to an unmatched purchase."""
    return transactions.filter(IS_UNMATCHED_REFUND, Q(refund_of=None) | Q(allocations__isnull=True))


def count_unmatched_by_cause() -> dict[str, int]:
    """Return the number of unmatched transactions by `Transaction.unmatched_cause`."""
    is_credit = Q(unmatched=UnmatchedReason.CREDIT_WITHOUT_PURCHASE)
    cause = Case(
        When(is_credit & Q(customer=None), then=Value(UnmatchedReason.UNKNOWN_CUSTOMER.value)),
        When(is_credit & Q(merchant=None), then=Value(UnmatchedReason.UNKNOWN_MERCHANT.value)),
        default=F("unmatched"),
        output_field=Transaction._meta.get_field("unmatched"),
    )
    counts = select_unmatched().order_by().annotate(cause=cause).values("cause").annotate(count=Count("*"))
    return {row["cause"]: row["count"] for row in counts}


def group_by_identifier(transactions: QuerySet[Transaction]) -> dict[str, GroupList]:
    """Return the largest groups by party name. A transaction with two unknown parties is in a group of each."""
    rows = [_GroupRow(*row) for row in _query_latest("group_unmatched", transactions, MAX_GROUPS_PER_PARTY)]
    matching_ids = find_matching_ids([row.identifier for row in rows])
    group_lists = {"merchant": GroupList(), "customer": GroupList()}
    for row in rows:
        identifier = row.identifier
        group_list = group_lists[identifier.field.party_name]
        group_list.total_count = row.group_count
        group_list.groups.append(
            UnmatchedGroup(
                identifier, row.transaction_count, row.total_amount, row.last_occurred_at, matching_ids[identifier]
            )
        )
    return group_lists


def find_matching_ids(identifiers: Collection[SubmittedIdentifier]) -> dict[SubmittedIdentifier, list[int]]:
    """Return the ids of the parties that each identifier would match in a match run. Several mean it is ambiguous."""
    matching_ids: dict[SubmittedIdentifier, list[int]] = defaultdict(list)
    for identifier_field in {identifier.field for identifier in identifiers}:
        values = [identifier.value for identifier in identifiers if identifier.field == identifier_field]
        parties = identifier_field.party_model.objects
        if identifier_field.is_descriptor:
            ids_by_value = match_merchant_names(values)
        elif identifier_field.is_id:
            party_ids = parties.filter(pk__in=values, is_id_supplied=True).values_list("pk", flat=True)
            ids_by_value = {str(party_id): [party_id] for party_id in party_ids}
        else:
            rows = parties.filter(external_id__in=values).values_list("external_id", "pk")
            ids_by_value = {str(external_id): [party_id] for external_id, party_id in rows}
        for value, ids in ids_by_value.items():
            matching_ids[SubmittedIdentifier(identifier_field, value)] = ids
    return matching_ids


def get_prefix_coverage(prefix: str) -> PrefixCoverage:
    """Return what a prefix alias would match among the latest unmatched transactions."""
    counts = dict(_query_latest("count_prefix_matches", select_unmatched(), prefix)) if prefix else {}
    return PrefixCoverage(sum(counts.values()), list(counts))


def list_candidate_purchases(refund: Transaction) -> list[Transaction]:
    """Return the customer's purchases that could take all of `refund`, each with its `refundable_amount`.

    Those with exactly that amount left come first, then those at the same merchant, then the most recent. A purchase
    at another merchant than the known one of `refund` is a candidate only with the exact amount.
    """
    if refund.customer_id is None:
        return []
    allocated_amount = Case(
        *(When(transaction_id=id_, then=Value(amount)) for id_, amount in (refund.allocations or {}).items()),
        default=Value(ZERO),
    )
    purchases = Transaction.objects.filter(customer=refund.customer_id, amount__gt=0)
    if refund.history_only and not refund.is_dismissed:
        purchases = purchases.exclude(STATUS_FILTERS["APPLIED"])
    is_exact = Q(refundable_amount=-refund.amount)
    is_same_merchant = Q(merchant=refund.merchant_id)
    candidates = (
        purchases.annotate(refundable_amount=F("amount") - F("refunded") + allocated_amount)
        .filter(is_exact | is_same_merchant if refund.merchant_id else Q(), refundable_amount__gte=-refund.amount)
        .order_by(
            Case(When(is_exact, then=0), default=1),
            Case(When(is_same_merchant, then=0), default=1),
            "-occurred_at",
            "-pk",
        )
    )
    return list(candidates.prefetch_related("merchant")[:MAX_CANDIDATE_PURCHASES])


def _query_latest(query_name: str, transactions: QuerySet[Transaction], parameter: object) -> list[tuple[Any, ...]]:
    """Run the query over the first MAX_GROUPED_TRANSACTIONS of `transactions`. `parameter` is its only own one."""
    rows = transactions.values(
        "customer_id", "merchant_id", "names", "amount", "occurred_at", "unmatched", "allocations"
    )
    subquery, parameters = rows[:MAX_GROUPED_TRANSACTIONS].query.sql_with_params()
    return sql.fetch_all(load_sql(query_name).format(transactions=subquery), [*parameters, parameter])
