from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from apps.base.admin.forms import AdminStyledForm
from apps.base.exceptions import ApplicationError, InvalidValueError
from apps.base.text import canonicalize_name, to_camel_case
from apps.history.actors import audited_transaction
from apps.loader.columns import Column, FileType
from apps.loader.file_types import FILE_TYPES
from apps.loader.models import SavedMapping
from apps.loader.options import OPTIONS, LoadOptions, Option
from apps.loader.parsing.mapping import ColumnMapping
from apps.loader.parsing.parsers import ChoiceParser, MoneyParser

# `dry_run` has no field, because the admin always starts with a preview. Checkboxes come last.
FORM_OPTION_NAMES = sorted((name for name in OPTIONS if name != "dry_run"), key=lambda name: OPTIONS[name].is_flag)
CONSTANT_SOURCE = "="  # Selected instead of a header label when a field has the same value in every row.
MAX_TRANSLATED_VALUES = 20
MAX_EXAMPLE_VALUES = 3


def _build_option_field(option: Option) -> forms.Field:
    if option.is_flag:
        return forms.BooleanField(label=option.label, help_text=option.help_text, required=False)
    if option.choices:
        choices = [("", "Ask if it is unclear"), *option.choices.items()]
        return forms.ChoiceField(label=option.label, help_text=option.help_text, required=False, choices=choices)
    return forms.CharField(label=option.label, help_text=option.help_text, required=False, max_length=40)


class OptionsForm(AdminStyledForm):
    """A preview's options, with a mapping selector for each file type that has saved mappings."""

    options: LoadOptions
    """Set by successful validation."""

    def __init__(self, *args: Any, file_type_names: Iterable[str] = FILE_TYPES, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= {name: _build_option_field(OPTIONS[name]) for name in FORM_OPTION_NAMES}
        saved_mappings = list(SavedMapping.objects.order_by("name").only("kind", "name"))
        for file_type_name in file_type_names:
            if choices := [
                (mapping.name, mapping.name) for mapping in saved_mappings if mapping.kind == file_type_name
            ]:
                self.fields[f"{file_type_name}_mapping"] = forms.ChoiceField(
                    label=f"Mapping for {file_type_name}", choices=[("", "None"), *choices], required=False
                )
        self.apply_widget_styles()

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in FORM_OPTION_NAMES]

    def clean(self) -> None:
        try:
            self.options = LoadOptions.from_values(self.cleaned_data | {"dry_run": True})
        except ApplicationError as error:
            self.add_error("encoding", error.message)

    def get_mapping_names(self, file_type_names: Iterable[str]) -> list[str]:
        """Return the names of the mappings that are selected for these file types."""
        return list(filter(None, (self.cleaned_data.get(f"{name}_mapping") for name in file_type_names)))


class UploadForm(OptionsForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in FILE_TYPES:
            widget = forms.ClearableFileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx"})
            self.fields[name] = forms.FileField(
                label=name.capitalize(), required=False, allow_empty_file=True, widget=widget
            )
        self.apply_widget_styles()

    @property
    def file_fields(self) -> list[tuple[FileType, forms.BoundField, forms.BoundField | None]]:
        """Each file type with its file field and, if it has saved mappings, its mapping field."""
        mapping_fields = {name: self[f"{name}_mapping"] for name in FILE_TYPES if f"{name}_mapping" in self.fields}
        return [(file_type, self[name], mapping_fields.get(name)) for name, file_type in FILE_TYPES.items()]


@dataclass(frozen=True)
class MappingFormRow:
    column: Column
    source_field: forms.BoundField
    detail_fields: list[forms.BoundField]
    example_values: Sequence[str]


class MappingForm(AdminStyledForm):
    """Creates or edits a saved mapping.

    Its fields depend on the selected source columns, so the page posts it after every selection to render it again.
    Such a request has `is_submitted=False`, and its data only supplies initial values.
    """

    name = forms.CharField(max_length=100, help_text="To use it again, here, in the API or with --mapping.")

    def __init__(
        self,
        data: QueryDict | None,
        file_type: FileType,
        samples: Mapping[str, Sequence[str]],
        initial_mapping: ColumnMapping,
        *,
        is_submitted: bool,
        can_change_mapping: bool,
    ) -> None:
        super().__init__(data if is_submitted else None, initial={"name": initial_mapping.name})
        self.file_type = file_type
        self.samples = samples
        """The first distinct values of each source column, by header label."""
        self.initial_mapping = initial_mapping
        self.can_change_mapping = can_change_mapping
        self.sources = {
            column.field: data.get(column.field, "") if data else self._get_initial_source(column)
            for column in file_type.columns
        }
        """For each field, a header label, `CONSTANT_SOURCE` or the empty string."""
        self.detail_field_names: dict[str, list[str]] = {}
        for column in file_type.columns:
            self.fields[column.field] = self._build_source_field(column)
            detail_fields = self._build_detail_fields(column)
            self.fields |= detail_fields
            self.detail_field_names[column.field] = list(detail_fields)
        if file_type.has_attributes:
            self.fields["attributes"] = forms.MultipleChoiceField(
                label="Keep as attributes",
                choices=[(label, label) for label in samples if label not in self.sources.values()],
                initial=initial_mapping.attribute_labels,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        if data and not is_submitted:
            self.initial = {name: data.getlist(name) if name == "attributes" else data[name] for name in data}
        self.apply_widget_styles()

    @property
    def rows(self) -> list[MappingFormRow]:
        return [
            MappingFormRow(
                column,
                source_field=self[column.field],
                detail_fields=[self[name] for name in self.detail_field_names[column.field]],
                example_values=self._get_sample(column)[:MAX_EXAMPLE_VALUES],
            )
            for column in self.file_type.columns
        ]

    def clean_name(self) -> str:
        """Accept an unused name, or the name of the mapping being edited if the user may change it."""
        name = self.cleaned_data["name"]
        existing_mapping = SavedMapping.objects.filter(name__iexact=name).first()
        if existing_mapping and not (existing_mapping.name == self.initial_mapping.name and self.can_change_mapping):
            raise forms.ValidationError("Another mapping has this name.")
        self.instance = existing_mapping or SavedMapping(kind=self.file_type.name)
        return name

    def clean(self) -> None:
        if all(source in ("", CONSTANT_SOURCE) for source in self.sources.values()):
            self.add_error(None, "Choose at least one of the file's columns.")
        mapped_fields = {field for field, source in self.sources.items() if source}
        for group in self.file_type.get_missing_groups(mapped_fields):
            self.add_error(None, f"Choose a column or a value for {' or '.join(map(to_camel_case, group))}.")
        for column in self.file_type.columns:
            if constant := self.cleaned_data.get(f"{column.field}-value"):
                try:
                    column.parser.parse(constant, column.parser.notations[0])
                except InvalidValueError as error:
                    self.add_error(f"{column.field}-value", f'"{constant}" {error}')

    def save(self) -> SavedMapping:
        self.instance.name = self.cleaned_data["name"]
        self.instance.rules = msgspec.to_builtins(self._build_mapping())
        with audited_transaction():
            self.instance.save()
        return self.instance

    def _get_initial_source(self, column: Column) -> str:
        if column.field in self.initial_mapping.constants:
            return CONSTANT_SOURCE
        if self.initial_mapping.name:
            return self.initial_mapping.columns.get(column.field, "")
        columns_by_label = self.file_type.columns_by_label
        return next((label for label in self.samples if columns_by_label.get(canonicalize_name(label)) is column), "")

    def _get_sample(self, column: Column) -> Sequence[str]:
        return self.samples.get(self.sources[column.field], [])

    def _get_translatable_values(self, column: Column) -> list[str]:
        distinct_values = dict.fromkeys(value.lower() for value in self._get_sample(column))
        return list(distinct_values)[:MAX_TRANSLATED_VALUES]

    def _build_source_field(self, column: Column) -> forms.ChoiceField:
        choices = [("", "Not in the file"), (CONSTANT_SOURCE, "The same for every row")]
        choices += [(label, label) for label in self.samples]
        source_field = forms.ChoiceField(choices=choices, initial=self.sources[column.field], required=False)
        source_field.widget.attrs |= {"data-refresh-form": "", "aria-label": column.name}
        return source_field

    def _build_detail_fields(self, column: Column) -> dict[str, forms.Field]:
        """Return the form fields that the selected source of `column` requires: a constant, a sign or translations."""
        field = column.field
        source = self.sources[field]
        detail_fields: dict[str, forms.Field] = {}
        if source == CONSTANT_SOURCE:
            detail_fields[f"{field}-value"] = forms.CharField(
                label="Value", initial=self.initial_mapping.constants.get(field)
            )
        elif source and isinstance(column.parser, MoneyParser):
            detail_fields[f"{field}-negated"] = forms.BooleanField(
                label="Written as negative numbers",
                initial=field in self.initial_mapping.negated_fields,
                required=False,
            )
        elif source and isinstance(column.parser, ChoiceParser):
            choices = [("", "A problem"), *((choice, choice) for choice in column.parser.choices)]
            translations = self.initial_mapping.translations.get(field, {})
            for index, value in enumerate(self._get_translatable_values(column)):
                initial = translations.get(value) or column.parser.choices_by_alias.get(canonicalize_name(value))
                detail_fields[f"{field}-{index}"] = forms.ChoiceField(
                    label=f'"{value}" is', choices=choices, initial=initial, required=False
                )
        return detail_fields

    def _build_mapping(self) -> ColumnMapping:
        mapping = ColumnMapping(attribute_labels=self.cleaned_data.get("attributes", []))
        for column in self.file_type.columns:
            field = column.field
            source = self.sources[field]
            if source == CONSTANT_SOURCE:
                mapping.constants[field] = self.cleaned_data[f"{field}-value"]
            elif source:
                mapping.columns[field] = source
                if self.cleaned_data.get(f"{field}-negated"):
                    mapping.negated_fields.append(field)
                if isinstance(column.parser, ChoiceParser):
                    mapping.translations[field] = self._build_translations(column)
        return mapping

    def _build_translations(self, column: Column) -> dict[str, str]:
        """Return the submitted translations, and the saved translations of values that this file does not contain."""
        translations = dict(self.initial_mapping.translations.get(column.field, {}))
        for index, value in enumerate(self._get_translatable_values(column)):
            translations[value] = self.cleaned_data[f"{column.field}-{index}"]
        return {value: choice for value, choice in translations.items() if choice}
