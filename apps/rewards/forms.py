import uuid
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect
from django.db import models
from django.http import QueryDict
from django.utils import timezone

from apps.base import money
from apps.base.admin.forms import AdminStyledForm
from apps.base.sql import MAX_ID
from apps.base.text import normalize_text, parse_id, strip_decimal_suffix
from apps.offers.matching import has_prefix, suggest_prefix
from apps.offers.models import Merchant, Offer
from apps.offers.models.base import MAX_NAME_LENGTH, build_id_filter
from apps.rewards.backtests import get_default_period_length
from apps.rewards.identifiers import IdentifierField, SubmittedIdentifier
from apps.rewards.models import Transaction

MAX_MERCHANT_SUGGESTIONS = 6


class BacktestForm(AdminStyledForm):
    first_day = forms.DateField()
    last_day = forms.DateField()

    @classmethod
    def for_offer(cls, offer: Offer) -> Self:
        today = timezone.localdate()
        return cls(
            initial={"first_day": today - get_default_period_length(offer) + timedelta(days=1), "last_day": today}
        )


class ExplanationForm(AdminStyledForm):
    merchant = forms.CharField(help_text="Its name or id.")
    amount = forms.DecimalField(required=False, min_value=0, max_digits=money.MAX_DIGITS, decimal_places=2)
    at = forms.DateTimeField(
        label="When", required=False, help_text="Like 2027-03-14 09:30. Empty for now.", widget=forms.TextInput
    )

    def clean_merchant(self) -> Merchant:
        """Return the only merchant that matches by id, or else by exact name, or else by search."""
        term = self.cleaned_data["merchant"]
        merchants = list(
            Merchant.objects.filter(build_id_filter(term))[:MAX_MERCHANT_SUGGESTIONS]
            or Merchant.objects.filter(business_name__iexact=term)[:MAX_MERCHANT_SUGGESTIONS]
            or Merchant.objects.search(term)[:MAX_MERCHANT_SUGGESTIONS]
        )
        if not merchants:
            raise forms.ValidationError(f'No merchant matches "{term}".')
        if len(merchants) > 1:
            suggestions = ", ".join(f"{merchant} ({merchant.pk})" for merchant in merchants)
            raise forms.ValidationError(f'Several merchants match "{term}". Enter the id of one: {suggestions}.')
        return merchants[0]


class MatchForm(AdminStyledForm):
    """Starts a match run. Each rendering has its own `request_id`, so that submitting it twice starts one run."""

    request_id = forms.UUIDField(required=False, initial=uuid.uuid4, widget=forms.HiddenInput)


class UnmatchedGroupForm(forms.Form):
    """The query parameters that identify a group of unmatched transactions."""

    field = forms.ChoiceField(choices=IdentifierField)
    value = forms.CharField(max_length=MAX_NAME_LENGTH, strip=False)

    def clean(self) -> dict[str, Any] | None:
        if not self.errors and IdentifierField(self.cleaned_data["field"]).is_id:
            forms.IntegerField(min_value=1, max_value=MAX_ID).clean(self.cleaned_data["value"])
        return self.cleaned_data

    def get_identifier(self) -> SubmittedIdentifier:
        return SubmittedIdentifier(IdentifierField(self.cleaned_data["field"]), self.cleaned_data["value"])


class PartySelect(AutocompleteSelect):
    def optgroups(self, name: str, value: Sequence[str], attrs: Any = None) -> Any:
        """Ignore a submitted value that is not an id, for which the base class raises `ValueError`."""
        return super().optgroups(name, [each for each in value if parse_id(str(each))], attrs)


class Resolution(models.TextChoices):
    EXACT_ALIAS = "EXACT", "Add an exact alias"
    PREFIX_ALIAS = "PREFIX", "Add a prefix alias"
    ASSIGN = "ASSIGN", "Assign only these transactions"


class GroupResolutionForm(MatchForm):
    """Chooses the stored customer or merchant that `identifier` means, and how that is recorded."""

    party: forms.ModelChoiceField = forms.ModelChoiceField(queryset=None)
    resolution = forms.ChoiceField(choices=Resolution)
    alias_prefix = forms.CharField(required=False, max_length=MAX_NAME_LENGTH)

    def __init__(self, identifier: SubmittedIdentifier, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"alias_prefix": suggest_prefix(identifier.value)})
        self.identifier = identifier
        party_field: Any = self.fields["party"]
        party_field.label = identifier.field.party_name.capitalize()
        party_field.widget = PartySelect(Transaction._meta.get_field(identifier.field.party_name), admin.site)
        party_field.queryset = identifier.field.party_model.objects.all()

    def clean(self) -> dict[str, Any] | None:
        resolution = self.cleaned_data.get("resolution", Resolution.ASSIGN)
        self.cleaned_data["alias"] = self.identifier.value
        if resolution != Resolution.ASSIGN and not self.identifier.field.is_descriptor:
            raise forms.ValidationError(f"An alias matches only a businessName, not a {self.identifier.field}.")
        if resolution == Resolution.PREFIX_ALIAS and "alias_prefix" in self.cleaned_data:
            prefix = self.cleaned_data["alias"] = normalize_text(self.cleaned_data["alias_prefix"])
            if not (prefix and has_prefix(self.identifier.value, prefix)):
                self.add_error("alias_prefix", f'Enter the start of "{self.identifier.value}".')
        return self.cleaned_data


class LinkForm(AdminStyledForm):
    purchase_id = forms.CharField(label="Transaction id of the purchase", max_length=MAX_NAME_LENGTH)

    def clean_purchase_id(self) -> str:
        if purchase_id := strip_decimal_suffix(normalize_text(self.cleaned_data["purchase_id"])):
            return purchase_id
        raise forms.ValidationError("This field is required.")
