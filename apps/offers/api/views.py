from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import generics

from apps.cache.viewsets import WriteThroughViewSet
from apps.offers.api import serializers
from apps.offers.api.filtersets import (
    AudienceFilterSet,
    CustomerFilterSet,
    CustomerOfferReferenceFilterSet,
    MerchantFilterSet,
    MerchantReferenceFilterSet,
    OfferFilterSet,
)
from apps.offers.models import Alias, Assignment, Audience, Customer, Merchant, Offer


class MerchantViewSet(WriteThroughViewSet):
    queryset = Merchant.objects.all()
    serializer_class = serializers.MerchantSerializer
    filterset_class = MerchantFilterSet


class AliasViewSet(WriteThroughViewSet):
    """Store ids and card descriptors that identify a merchant in purchases."""

    queryset = Alias.objects.all()
    serializer_class = serializers.AliasSerializer
    filterset_class = MerchantReferenceFilterSet


class CustomerViewSet(WriteThroughViewSet):
    queryset = Customer.objects.select_related("wallet_state")
    serializer_class = serializers.CustomerSerializer
    filterset_class = CustomerFilterSet


class AudienceViewSet(WriteThroughViewSet):
    """Named rules over customers' attributes."""

    queryset = Audience.objects.with_rules()
    serializer_class = serializers.AudienceSerializer
    filterset_class = AudienceFilterSet
    exclusive = True


class OfferViewSet(WriteThroughViewSet):
    queryset = Offer.objects.select_related("spend_counter").prefetch_related("audience")
    serializer_class = serializers.OfferSerializer
    filterset_class = OfferFilterSet
    delete_alternative_message = "Pause it or end it instead."


class AssignmentViewSet(WriteThroughViewSet):
    """Offers assigned to individual customers, and each customer's progress and uses."""

    queryset = Assignment.objects.with_status()
    serializer_class = serializers.AssignmentSerializer
    filterset_class = CustomerOfferReferenceFilterSet
    delete_alternative_message = "Set its end date instead."


class CustomerOffersView(generics.ListAPIView):
    """The offers that are available to a customer now, at every merchant."""

    queryset = Offer.objects.select_related("merchant")
    serializer_class = serializers.CustomerOfferSerializer
    filterset_class = MerchantReferenceFilterSet
    permissions = ["offers.view_customer", "offers.view_offer"]

    def get_queryset(self) -> Any:
        offers: Any = super().get_queryset()
        return offers.available_to(get_object_or_404(Customer, pk=self.kwargs["id"]).pk) if self.kwargs else offers
