from collections.abc import Mapping
from datetime import datetime
from typing import Any, cast
from urllib.parse import urlencode

from django import forms
from django.http import HttpRequest
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from apps.base.admin.forms import AdminStyledForm, BaseModelForm
from apps.base.api.json import encode
from apps.base.exceptions import InvalidValueError
from apps.base.sql import MAX_ID
from apps.catalog.constants import SORT_ORDERS
from apps.catalog.models import Catalog, Dimension
from apps.catalog.storefront.params import MAX_OFFSET, parse_query
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.validators import parse_datetime

DIMENSION_FIELD_PREFIX = "with_"


class DateOrDateTimeField(forms.CharField):
    """An optional date or datetime, cleaned to a UTC datetime. With `is_end`, a date includes the whole day."""

    def __init__(self, label: str, *, input_type: str = "date", is_end: bool = False, help_text: str = "") -> None:
        widget = UnfoldAdminTextInputWidget({"type": input_type})
        super().__init__(label=label, required=False, widget=widget, help_text=help_text)
        self.widget.input_type = input_type
        self.is_end = is_end

    def clean(self, value: object) -> datetime | None:
        text = super().clean(value)
        try:
            return parse_datetime(text, is_end=self.is_end) if text else None
        except InvalidValueError as error:
            raise forms.ValidationError(f'"{text[:40]}" {error}') from None


class LineListField(forms.CharField):
    """A list that is displayed with one item on each line."""

    def prepare_value(self, value: object) -> object:
        return "\n".join(map(str, value)) if isinstance(value, list) else value


class DimensionForm(BaseModelForm):
    values = LineListField(required=False, widget=UnfoldAdminTextareaWidget({"rows": 5}), help_text="One on each line.")
    default = forms.CharField(
        required=False, empty_value=None, widget=UnfoldAdminTextInputWidget, help_text="For a context that omits it."
    )

    def clean_values(self) -> list[str]:
        return [line for line in self.cleaned_data["values"].splitlines() if line.strip()]


class BuildWindowForm(AdminStyledForm):
    starts = DateOrDateTimeField("From", help_text="Default: now.")
    ends = DateOrDateTimeField("Through", is_end=True, help_text="Default: 30 days after the start.")


class DocumentImportForm(AdminStyledForm):
    document = forms.FileField(label="Catalog document (JSON)")
    dry_run = forms.BooleanField(label="Validate only", required=False)


class CatalogSelectionForm(AdminStyledForm):
    """A form that is bound to the request's query string. `catalog` defaults to the first catalog."""

    catalog = forms.ChoiceField()

    def __init__(self, request: HttpRequest) -> None:
        self.catalogs = {catalog.code: catalog for catalog in Catalog.objects.order_by("pk")}
        super().__init__({"catalog": next(iter(self.catalogs), ""), **request.GET.dict()})
        field = cast(forms.ChoiceField, self.fields["catalog"])
        field.choices = [(code, catalog.name or code) for code, catalog in self.catalogs.items()]


class TimelineForm(CatalogSelectionForm):
    starts = DateOrDateTimeField("From", help_text="Default: a week ago.")
    ends = DateOrDateTimeField("Through", is_end=True, help_text="Default: six weeks later.")
    search = forms.CharField(label="Code or name", required=False, max_length=100)


class StorefrontRequestForm(CatalogSelectionForm):
    """The parameters of a storefront request, with one field for each dimension."""

    at = DateOrDateTimeField("Date and time", input_type="datetime-local")
    contains = forms.CharField(label="Contains the product", required=False, max_length=60)
    sortby = forms.ChoiceField(
        label="Order", required=False, choices=[(order, order.capitalize()) for order in SORT_ORDERS]
    )
    offer = forms.CharField(required=False, max_length=60, widget=forms.HiddenInput)
    offset = forms.IntegerField(required=False, min_value=0, max_value=MAX_OFFSET, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        self.dimensions = list(Dimension.objects.order_by("pk"))
        context_fields = {
            DIMENSION_FIELD_PREFIX + dimension.code: _build_dimension_field(dimension) for dimension in self.dimensions
        }
        if request.user.has_perm("offers.view_customer"):
            context_fields["customer"] = forms.IntegerField(
                label="Customer id", required=False, min_value=1, max_value=MAX_ID
            )
        self.base_fields = {**self.base_fields, **context_fields}  # type: ignore[misc]
        self.field_order = ["catalog", "at", *context_fields]
        super().__init__(request)

    def build_query(self, *, is_list: bool) -> str:
        """Return the query string of the API request that the valid form describes."""
        data: Mapping[str, Any] = self.cleaned_data
        context = {
            dimension.code: value
            for dimension in self.dimensions
            if (value := data[DIMENSION_FIELD_PREFIX + dimension.code])
        }
        params = {
            "context": context and encode(context).decode(),
            "customerId": data.get("customer"),
            "referencedatetime": data["at"] and data["at"].isoformat(),
        }
        if is_list:
            params |= {name: data[name] for name in ("contains", "sortby", "offset")}
        return urlencode({name: value for name, value in params.items() if value})

    def build_request(self, offer_code: str | None = None) -> StorefrontRequest:
        """Return the request for the details of `offer_code`, or for the list if it is None."""
        is_list = offer_code is None
        query = parse_query(self.build_query(is_list=is_list).encode(), is_list)
        return StorefrontRequest(self.cleaned_data["catalog"], offer_code, prices_only=False, query=query)


def _build_dimension_field(dimension: Dimension) -> forms.Field:
    label = dimension.code[0].upper() + dimension.code[1:]
    if not dimension.values:
        return forms.CharField(label=label, required=False, max_length=200)
    empty_label = "Not set" if dimension.default is None else f"Default ({dimension.default})"
    choices = [("", empty_label), *((value, value) for value in dimension.values)]
    return forms.ChoiceField(label=label, required=False, choices=choices)
