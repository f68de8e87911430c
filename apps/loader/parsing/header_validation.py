"""Detection of duplicate, missing and misspelled columns in a header."""

import difflib
from collections.abc import Collection, Iterator

from apps.base.text import canonicalize_name, to_camel_case
from apps.loader.columns import Column, FileType
from apps.loader.exceptions import FileFormatError
from apps.loader.parsing.headers import Header
from apps.loader.parsing.mapping import ColumnMapping


def find_header_errors(
    header: Header, file_type: FileType, mapping: ColumnMapping | None, attribute_names: Collection[str]
) -> list[FileFormatError]:
    """Return all errors in `header`.

    `attribute_names` are the canonical names of the existing attributes, which are never reported as misspellings.
    """
    if mapping:
        return list(_find_mapped_header_errors(header, mapping))
    return [
        *_find_duplicate_columns(header, file_type),
        *_find_misspelled_and_missing_columns(header, file_type, attribute_names),
    ]


def _build_duplicate_error(header: Header, label: str) -> FileFormatError:
    message = "This column is in the file twice. Remove one."
    return FileFormatError(message, header.line, column=label, code="repeated_column")


def _find_mapped_header_errors(header: Header, mapping: ColumnMapping) -> Iterator[FileFormatError]:
    mapped_labels = [*mapping.columns.values(), *mapping.attribute_labels]
    mapped_names = set(map(canonicalize_name, mapped_labels))
    seen_keys: set[str] = set()
    for label in filter(None, header.labels):
        name = canonicalize_name(label)
        key = name or label
        if key in seen_keys and name in mapped_names:
            yield _build_duplicate_error(header, label)
        seen_keys.add(key)
    for label in mapped_labels:
        if (canonicalize_name(label) or label) not in seen_keys:
            message = f'The mapping "{mapping.name}" needs this column, and the file lacks it.'
            yield FileFormatError(message, header.line, column=label, code="missing_column")


def _find_duplicate_columns(header: Header, file_type: FileType) -> Iterator[FileFormatError]:
    seen_keys: set[str] = set()
    for label in filter(None, header.labels):
        name = canonicalize_name(label)
        column = file_type.columns_by_label.get(name)
        key = column.field if column else name or label
        if key in seen_keys and (column or file_type.has_attributes):
            yield _build_duplicate_error(header, label)
        seen_keys.add(key)


def _find_misspelled_and_missing_columns(
    header: Header, file_type: FileType, attribute_names: Collection[str]
) -> Iterator[FileFormatError]:
    misspelled_fields = set()
    absent_columns = [column for column in file_type.columns if column.field not in header.field_indexes]
    for label in header.unknown_labels.values():
        name = canonicalize_name(label)
        if file_type.has_attributes and name in attribute_names:
            continue
        if similar := next((column for column in absent_columns if _is_similar(name, column, file_type)), None):
            misspelled_fields.add(similar.field)
            suggestion = f"{similar.name} or externalId" if similar.field == file_type.id_field else similar.name
            message = (
                f"This column is unknown, and there is no {similar.name}. "
                f"Did you mean {suggestion}? Rename or remove it."
            )
            yield FileFormatError(message, header.line, column=label, code="misspelt_column")
    for group in file_type.get_missing_groups(header.field_indexes.keys()):
        if misspelled_fields.isdisjoint(group):
            expected_names = " or ".join(map(to_camel_case, group))
            actual_labels = ", ".join(label[:40] for label in header.labels)
            message = f"A file of {file_type.name} needs the column {expected_names}. This one has: {actual_labels}."
            yield FileFormatError(message, header.line, column=to_camel_case(group[0]), code="missing_column")


def _is_similar(name: str, column: Column, file_type: FileType) -> bool:
    """Return whether the canonical label `name` probably refers to `column`."""
    column_name = canonicalize_name(column.name)
    if name in map(canonicalize_name, column.suspect_aliases):
        return True
    if name == file_type.verbose_name + column_name and not file_type.has_attributes:
        return True
    matcher = difflib.SequenceMatcher(None, name[:100], column_name)
    common_length = sum(block.size for block in matcher.get_matching_blocks())
    distance = len(name) + len(column_name) - 2 * common_length
    # A substitution or a transposition costs 2. A longer name also allows one insertion or deletion.
    max_distance = 2 if len(column_name) < 6 else 3
    return name[:1] == column_name[0] and distance <= max_distance
