from django import forms

from apps.base.admin.forms import AdminStyledForm
from apps.base.sql import MAX_ID
from apps.catalog.constants import CODE_PATTERN
from apps.catalog.forms import StorefrontRequestForm
from apps.catalog.models import Catalog
from apps.evaluation.constants import MAX_COMPARISON_CONCURRENCY, MAX_COMPARISON_LOOKUP_COUNT


class LookupComparisonForm(AdminStyledForm):
    customer = forms.IntegerField(label="Customer id", min_value=1, max_value=MAX_ID)
    merchant = forms.IntegerField(label="Merchant id", min_value=1, max_value=MAX_ID)


class CatalogComparisonForm(StorefrontRequestForm):
    offer = forms.RegexField(
        rf"\A{CODE_PATTERN}\Z",
        label="Offer code",
        required=False,
        strip=True,
        help_text="Leave empty to request the list of offers.",
    )


def get_request_type_choices() -> list[tuple[str, str]]:
    codes = Catalog.objects.order_by("code").values_list("code", flat=True)
    return [("", "Offer lookups"), *((code, f"Lists and details of the catalog {code}") for code in codes)]


class LatencyComparisonForm(AdminStyledForm):
    catalog = forms.ChoiceField(label="Request type", choices=get_request_type_choices, required=False)
    lookups = forms.IntegerField(
        initial=2000,
        min_value=10,
        max_value=MAX_COMPARISON_LOOKUP_COUNT,
        help_text="The number of random requests to send to each store.",
    )
    concurrency = forms.IntegerField(
        initial=4,
        min_value=1,
        max_value=MAX_COMPARISON_CONCURRENCY,
        help_text="The number of clients that send requests at the same time.",
    )
