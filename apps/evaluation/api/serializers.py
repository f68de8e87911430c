"""The schemas of lookups. The serializers only document responses, whose bytes come from the cache entries."""

from typing import Annotated

import msgspec
from rest_framework import serializers

from apps.base.api.serializers import CamelCaseSerializer, MoneyField
from apps.base.sql import MAX_ID
from apps.offers.choices import RewardType

MAX_BATCH_PAIR_COUNT = 1000

# Zero and negative ids are valid in a lookup, and match no row.
LookupId = Annotated[int, msgspec.Meta(ge=-MAX_ID, le=MAX_ID)]


class BatchLookupRequest(msgspec.Struct, forbid_unknown_fields=True):
    """Each pair is [customerId, merchantId]."""

    pairs: Annotated[list[tuple[LookupId, LookupId]], msgspec.Meta(max_length=MAX_BATCH_PAIR_COUNT)]


class AvailableOfferSerializer(CamelCaseSerializer):
    offer_id = serializers.IntegerField()
    reward_type = serializers.ChoiceField(RewardType.choices)
    reward_value = MoneyField()
    min_spend = MoneyField()
    max_cap = MoneyField(allow_null=True)


class BatchResultsSerializer(CamelCaseSerializer):
    results = serializers.ListField(child=AvailableOfferSerializer(many=True))
