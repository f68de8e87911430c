from typing import Any

import django_filters
from django.db.models import QuerySet

from apps.base.api.filters import IdFilter
from apps.offers.choices import OFFER_STATES, OfferStatus, RewardType


class ExternalIdFilterSet(django_filters.FilterSet):
    externalId = django_filters.CharFilter("external_id")
    search = django_filters.CharFilter(method="filter_search", help_text="As in the admin's search box.")

    def filter_search(self, queryset: Any, name: str, term: str) -> QuerySet:
        return queryset.search(term)


class MerchantFilterSet(ExternalIdFilterSet):
    businessName = django_filters.CharFilter("business_name", "iexact")
    mccCode = django_filters.CharFilter("mcc_code")


class MerchantReferenceFilterSet(django_filters.FilterSet):
    merchantId = IdFilter("merchant_id")
    merchantExternalId = django_filters.CharFilter("merchant__external_id")


class CustomerFilterSet(ExternalIdFilterSet):
    email = django_filters.CharFilter(method="filter_email")
    audienceId = IdFilter(method="filter_audience")

    def filter_email(self, queryset: Any, name: str, email: str) -> QuerySet:
        return queryset.with_email(email)

    def filter_audience(self, queryset: Any, name: str, audience_id: int) -> QuerySet:
        return queryset.in_audience(audience_id)


class AudienceFilterSet(django_filters.FilterSet):
    name = django_filters.CharFilter("name", "iexact")


class OfferFilterSet(ExternalIdFilterSet, MerchantReferenceFilterSet):
    rewardType = django_filters.ChoiceFilter("reward_type", choices=RewardType.choices)
    status = django_filters.ChoiceFilter(choices=OfferStatus.choices)
    state = django_filters.ChoiceFilter(method="filter_state", choices=list(OFFER_STATES.items()))
    audience = django_filters.CharFilter("audience__name", "iexact")

    def filter_state(self, queryset: Any, name: str, state: str) -> QuerySet:
        return queryset.in_state(state)


class CustomerOfferReferenceFilterSet(django_filters.FilterSet):
    customerId = IdFilter("customer_id")
    customerExternalId = django_filters.CharFilter("customer__external_id")
    offerId = IdFilter("offer_id")
    offerExternalId = django_filters.CharFilter("offer__external_id")
