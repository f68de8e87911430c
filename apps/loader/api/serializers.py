from rest_framework import serializers

from apps.base.api.serializers import CamelCaseSerializer
from apps.loader.options import OPTIONS

MAX_PATH_LENGTH = 4096


def _build_option_field(name: str) -> serializers.Field:
    option = OPTIONS[name]
    if option.is_flag:
        return serializers.BooleanField(required=False, help_text=option.help_text)
    if option.choices:
        return serializers.ChoiceField(list(option.choices), required=False, help_text=option.help_text)
    return serializers.CharField(required=False, max_length=40, help_text=option.help_text)


class MappingNamesField(serializers.ListField):
    child = serializers.CharField(max_length=100)

    def to_internal_value(self, data: str | list[str]) -> list[str]:
        return super().to_internal_value([data] if isinstance(data, str) else data)


class LoadOptionsSerializer(CamelCaseSerializer):
    dry_run = _build_option_field("dry_run")
    history_only = _build_option_field("history_only")
    skip_bad_rows = _build_option_field("skip_bad_rows")
    create_customers = _build_option_field("create_customers")
    date_order = _build_option_field("date_order")
    decimal_mark = _build_option_field("decimal_mark")
    merchant_ids = _build_option_field("merchant_ids")
    encoding = _build_option_field("encoding")
    mapping = MappingNamesField(
        required=False,
        help_text="The names of saved mappings, at most one per file type. A single name may be passed as a string.",
    )


class FilePathsSerializer(CamelCaseSerializer):
    merchant_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    alias_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    customer_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    audience_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    offer_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    assignment_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)
    transaction_file_path = serializers.CharField(required=False, allow_null=True, max_length=MAX_PATH_LENGTH)


class UploadedFilesSerializer(CamelCaseSerializer):
    merchants = serializers.FileField(required=False, allow_empty_file=True)
    aliases = serializers.FileField(required=False, allow_empty_file=True)
    customers = serializers.FileField(required=False, allow_empty_file=True)
    audiences = serializers.FileField(required=False, allow_empty_file=True)
    offers = serializers.FileField(required=False, allow_empty_file=True)
    assignments = serializers.FileField(required=False, allow_empty_file=True)
    transactions = serializers.FileField(required=False, allow_empty_file=True)


class LocalFilesSerializer(FilePathsSerializer, LoadOptionsSerializer):
    pass


class UploadsSerializer(UploadedFilesSerializer, LoadOptionsSerializer):
    pass
