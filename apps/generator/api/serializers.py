from rest_framework import serializers

from apps.base.api.serializers import CamelCaseSerializer
from apps.generator.constants import MAX_SEED, MOCK_FILE_SIZES, SizeParameter


def build_size_field(size: SizeParameter) -> serializers.IntegerField:
    return serializers.IntegerField(default=size.default, min_value=size.min_value, max_value=size.max_value)


class MockFileSizesSerializer(CamelCaseSerializer):
    customer_count = build_size_field(MOCK_FILE_SIZES["customer_count"])
    merchant_count = build_size_field(MOCK_FILE_SIZES["merchant_count"])
    offers_per_merchant = build_size_field(MOCK_FILE_SIZES["offers_per_merchant"])
    seed = serializers.IntegerField(required=False, min_value=0, max_value=MAX_SEED)


class GeneratedPathsSerializer(CamelCaseSerializer):
    merchant_file_path = serializers.CharField(source="merchants")
    customer_file_path = serializers.CharField(source="customers")
    offer_file_path = serializers.CharField(source="offers")


class GeneratedSerializer(CamelCaseSerializer):
    message = serializers.CharField()
    generation_time_ms = serializers.IntegerField()
    customer_count = serializers.IntegerField()
    seed = serializers.IntegerField()
    files = GeneratedPathsSerializer(help_text="A valid request body for /api/v1/ingest/local-files.")
