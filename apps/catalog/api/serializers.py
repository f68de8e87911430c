from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from apps.base.api.serializers import CamelCaseSerializer, FlexibleDateTimeField, ValidatedModelSerializer
from apps.catalog.models import Catalog


class CatalogSerializer(ValidatedModelSerializer):
    class Meta:
        model = Catalog
        fields = ["code", "name", "price_list"]


@extend_schema_serializer(component_name="Window")
class BuildWindowSerializer(CamelCaseSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # `from` is a Python keyword, so the fields cannot be class attributes.
        return {
            "from": FlexibleDateTimeField(required=False, source="starts", help_text="Default: now."),
            "until": FlexibleDateTimeField(
                required=False, source="ends", is_end=True, help_text="Default: 30 days after the start."
            ),
        }


class ImportOptionsSerializer(CamelCaseSerializer):
    dry_run = serializers.BooleanField(default=False)


@extend_schema_serializer(component_name="Imported")
class ImportResultSerializer(CamelCaseSerializer):
    dry_run = serializers.BooleanField()
    counts = serializers.DictField(child=serializers.DictField(child=serializers.IntegerField()))
