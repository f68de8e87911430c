from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from unfold.widgets import UnfoldAdminTextInputWidget

from apps.base.admin.forms import BaseModelForm
from apps.base.exceptions import InvalidValueError
from apps.base.sql import MAX_ID
from apps.base.text import canonicalize_name
from apps.offers import attributes
from apps.offers.models import Attribute, Customer
from apps.rules.compiler import ValueType

ATTRIBUTE_PREFIX = "attribute_"
ATTRIBUTE_PLACEHOLDERS = {ValueType.NUMBER.value: "A number", ValueType.DATE.value: "A date, like 2027-03-14"}


class AttributeForm(BaseModelForm):
    def clean_name(self) -> str:
        try:
            name = attributes.normalize_attribute_name(self.cleaned_data["name"])
        except InvalidValueError as error:
            raise ValidationError(f"This name {error}") from None
        if canonicalize_name(name) in map(canonicalize_name, Attribute.objects.get_types()):
            raise ValidationError(f'There is already an attribute named "{name}".')
        return name

    def clean_type(self) -> str:
        if self.instance.pk and "type" in self.changed_data:
            attributes.validate_type_change(self.instance, self.cleaned_data["type"])
        return self.cleaned_data["type"]


class AttributeField(forms.CharField):
    def __init__(self, name: str, value_type: str) -> None:
        widget = UnfoldAdminTextInputWidget(attrs={"placeholder": ATTRIBUTE_PLACEHOLDERS.get(value_type, "")})
        super().__init__(label=name, required=False, widget=widget)
        self.value_type = value_type

    def clean(self, value: object) -> attributes.AttributeValue | None:
        text = super().clean(value)
        try:
            return attributes.parse_attribute_value(text, self.value_type) if text else None
        except InvalidValueError as error:
            raise ValidationError(f"This value {error}") from None


class PartyForm(BaseModelForm):
    """The form of a customer or a merchant. A new one can be given the id by which transactions already name it."""

    id = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_ID,
        widget=UnfoldAdminTextInputWidget,
        help_text="Leave it empty for the next free id. Unmatched transactions match only an id that is entered here.",
    )

    def clean_id(self) -> int | None:
        party_id = self.cleaned_data["id"]
        model = type(self.instance)
        if party_id and model.objects.filter(pk=party_id).exists():
            raise ValidationError(f"Another {model._meta.verbose_name} has this id.")
        return party_id


class CustomerForm(PartyForm):
    """The customer form, with one extra field per attribute."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, value_type in Attribute.objects.get_types().items():
            self.fields[ATTRIBUTE_PREFIX + name] = AttributeField(name, value_type)
        self.initial.update({ATTRIBUTE_PREFIX + name: value for name, value in self.instance.attributes.items()})

    def save(self, commit: bool = True) -> Customer:
        changed_fields = [name for name in self.changed_data if name.startswith(ATTRIBUTE_PREFIX)]
        changes = {name.removeprefix(ATTRIBUTE_PREFIX): self.cleaned_data[name] for name in changed_fields}
        self.instance.attributes = attributes.merge_attributes(self.instance.attributes, changes)
        return super().save(commit)
