import django_filters
from django.db.models import QuerySet

from apps.base.api.filters import IdFilter
from apps.offers.api.filtersets import CustomerOfferReferenceFilterSet, MerchantReferenceFilterSet
from apps.rewards.models import STATUS_FILTERS, TransactionQuerySet


class RewardFilterSet(CustomerOfferReferenceFilterSet):
    after = IdFilter(
        "reward_id", "gt", help_text="Lines after this rewardId. Poll with the last one seen: none is missed."
    )


class TransactionFilterSet(MerchantReferenceFilterSet):
    customerId = IdFilter("customer_id")
    refundOf = django_filters.CharFilter("refund_of")
    status = django_filters.ChoiceFilter(method="filter_status", choices=[(name, name) for name in STATUS_FILTERS])
    search = django_filters.CharFilter(
        method="filter_search",
        help_text="A transaction id, a customer, words of the submitted businessName, or a submitted external id.",
    )

    def filter_search(self, queryset: TransactionQuerySet, name: str, term: str) -> QuerySet:
        return queryset.search(term)

    def filter_status(self, queryset: QuerySet, name: str, status: str) -> QuerySet:
        return queryset.filter(STATUS_FILTERS[status])
