from datetime import datetime
from typing import Any

from django import forms
from django.db import models
from django.http import HttpRequest
from django.utils import timezone
from unfold import widgets

from apps.base import datetimes
from apps.base.exceptions import InvalidValueError

_UNFOLD_WIDGETS: dict[type, type] = {
    forms.CheckboxInput: widgets.UnfoldBooleanWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
    forms.ClearableFileInput: widgets.UnfoldAdminFileFieldWidget,
    forms.DateInput: widgets.UnfoldAdminTextInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
}


class AdminStyledForm(forms.Form):
    """A form that uses Unfold's widgets."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.apply_widget_styles()

    def apply_widget_styles(self) -> None:
        """Replace Django's widgets with Unfold's. Call this again after adding fields."""
        for field in self.fields.values():
            original_widget = field.widget
            if type(original_widget) in _UNFOLD_WIDGETS:
                field.widget = _UNFOLD_WIDGETS[type(original_widget)](attrs=original_widget.attrs)
                field.widget.is_required = original_widget.is_required
                if isinstance(field, forms.ChoiceField):
                    field.widget.choices = field.choices
                if isinstance(field, forms.DateField):
                    field.widget.input_type = "date"


class OptionalTimeDateTimeField(forms.SplitDateTimeField):
    """A datetime field whose time is optional. `to_utc_datetime` converts a date without a time."""

    def __init__(self, *args: Any, is_end: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        self.is_end = is_end

    def compress(self, data_list: Any) -> datetime | None:
        if not data_list:
            return None
        date_value, time_value = data_list
        if not date_value:
            raise forms.ValidationError("Enter a date with the time.")
        try:
            value = date_value if time_value is None else datetime.combine(date_value, time_value)
            return datetimes.to_utc_datetime(value, timezone.get_default_timezone(), is_end=self.is_end)
        except InvalidValueError as error:
            raise forms.ValidationError(f"This {error}") from None


class BaseModelForm(forms.ModelForm):
    def clean(self) -> dict[str, Any] | None:
        """Restore the stored value of each unchanged datetime, because the widget truncates microseconds."""
        for name, field in self.fields.items():
            if (
                isinstance(field, OptionalTimeDateTimeField)
                and not self.instance._state.adding
                and name not in self.changed_data
            ):
                self.cleaned_data[name] = getattr(self.instance, name)
        return super().clean()


class DateTimeFieldMixin:
    """Use `OptionalTimeDateTimeField` in a model admin or an inline. `ends` names the fields that end a period."""

    form: Any = BaseModelForm
    end_field_names: tuple[str, ...] = ("end_date",)

    def formfield_for_dbfield(self, db_field: models.Field, request: HttpRequest, **kwargs: Any) -> Any:
        if isinstance(db_field, models.DateTimeField):
            kwargs |= {"form_class": OptionalTimeDateTimeField, "is_end": db_field.name in self.end_field_names}
        return super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[misc]
