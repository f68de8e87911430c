from django import forms

from apps.base.admin.forms import AdminStyledForm
from apps.generator.constants import MAX_SEED, MOCK_CATALOG_SIZES, MOCK_FILE_SIZES, SEED_HELP_TEXT, SizeParameter


def build_size_field(size: SizeParameter) -> forms.IntegerField:
    return forms.IntegerField(
        label=size.label, initial=size.default, min_value=size.min_value, max_value=size.max_value
    )


def build_seed_field() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=0, max_value=MAX_SEED, help_text=SEED_HELP_TEXT)


class MockFilesForm(AdminStyledForm):
    customer_count = build_size_field(MOCK_FILE_SIZES["customer_count"])
    merchant_count = build_size_field(MOCK_FILE_SIZES["merchant_count"])
    offers_per_merchant = build_size_field(MOCK_FILE_SIZES["offers_per_merchant"])
    seed = build_seed_field()


class MockCatalogForm(AdminStyledForm):
    products = build_size_field(MOCK_CATALOG_SIZES["products"])
    promotions = build_size_field(MOCK_CATALOG_SIZES["promotions"])
    slices = build_size_field(MOCK_CATALOG_SIZES["slices"])
    dimensions = build_size_field(MOCK_CATALOG_SIZES["dimensions"])
    seed = build_seed_field()
