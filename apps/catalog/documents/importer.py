"""Imports a document atomically, and writes only the rows that differ from the stored ones."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Model

from apps.base import sql
from apps.base.text import to_camel_case
from apps.catalog import models
from apps.catalog.conflicts import Conflict, RowReference
from apps.catalog.documents import bulk, schemas
from apps.catalog.documents.bulk import ColumnValues
from apps.catalog.documents.parser import DocumentErrorCollector, parse_columns, parse_document
from apps.catalog.exceptions import CatalogConflictError, InvalidDocumentError, LocatedMessage
from apps.catalog.services import catalog_edit_transaction, catalog_write_lock
from apps.runs.problems import quote_value

# The fields that refer to another record by its code.
REFERENCE_FIELDS: dict[str, type[Model]] = {
    "product": models.Product,
    "promotion": models.Promotion,
    "rule_set": models.RuleSet,
}
# Fuzzy matching is slow, so only the first errors suggest a similar code.
MAX_SUGGESTION_COUNT = 10

ImportCounts = dict[str, dict[str, int]]
"""By plural model name, the number of rows that are `new`, `changed`, `removed` and `unchanged`."""


class LocatedRecord(NamedTuple):
    record: schemas.RecordSchema
    location: str
    parent_id: int | None = None


class SavedRecord(NamedTuple):
    record: Any
    location: str
    id: int


def import_document(content: bytes, *, dry_run: bool = False) -> ImportCounts:
    """Import the JSON document `content`, or raise `InvalidDocumentError` and write nothing."""
    importer = _DocumentImporter(parse_document(content))
    try:
        with catalog_write_lock():
            with catalog_edit_transaction():
                importer.import_records()
            transaction.set_rollback(dry_run)
    except CatalogConflictError as error:
        raise InvalidDocumentError([importer.locate_conflict(conflict) for conflict in error.conflicts]) from None
    return importer.counts


def _iter_nested_records(parents: Iterable[SavedRecord], field_name: str) -> Iterator[LocatedRecord]:
    for parent in parents:
        for index, record in enumerate(getattr(parent.record, field_name)):
            yield LocatedRecord(record, f"{parent.location}.{field_name}[{index}]", parent.id)


def _iter_rule_assignments(parents: Iterable[SavedRecord]) -> Iterator[LocatedRecord]:
    for parent in parents:
        for index, code in enumerate(parent.record.rule_sets):
            record = schemas.RuleAssignmentSchema(rule_set=code)
            yield LocatedRecord(record, f"{parent.location}.ruleSets[{index}]", parent.id)


class _DocumentImporter:
    def __init__(self, document: schemas.DocumentSchema) -> None:
        self.document = document
        self.errors = DocumentErrorCollector()
        self.counts: ImportCounts = {}
        self.locations: dict[RowReference, str] = {}
        self.ids_by_code: dict[type[Model], dict[str, int]] = {}

    def import_records(self) -> None:
        """Write every record. After the first error, the remaining records are validated but not written."""
        document = self.document
        for product in document.products:
            for version in product.versions:
                version.name = version.name or product.code
        for promotion in document.promotions:
            promotion.name = promotion.name or promotion.code
        self._upsert_by_code(models.Dimension, document.dimensions, "dimensions")
        self._upsert_by_code(models.RuleSet, document.rule_sets, "ruleSets")
        products = self._upsert_by_code(models.Product, document.products, "products")
        promotions = self._upsert_by_code(models.Promotion, document.promotions, "promotions")
        catalogs = self._upsert_by_code(models.Catalog, document.catalogs, "catalogs")
        versions = self._write_records(
            models.Version, _iter_nested_records(products, "versions"), "product", products, key_column="number"
        )
        self._replace_nested(models.Price, "version", versions, "prices")
        self._replace_nested(models.Child, "version", versions, "children", unique_column="product_id")
        self._replace_nested(models.Override, "version", versions, "overrides")
        for parent_field, parents in (("version", versions), ("promotion", promotions)):
            assignments = _iter_rule_assignments(parents)
            self._write_records(models.RuleAssignment, assignments, parent_field, parents, unique_column="rule_set_id")
        items = self._replace_nested(models.Item, "promotion", promotions, "items")
        self._replace_nested(models.Adjustment, "item", items, "adjustments")
        self._replace_nested(models.Listing, "catalog", catalogs, "offers")
        self.errors.raise_if_any()

    def locate_conflict(self, conflict: Conflict) -> LocatedMessage:
        """Return the conflict's message, at the first of its rows that is in the document."""
        location = next((self.locations[row] for row in conflict.rows if row in self.locations), "")
        return LocatedMessage(location, conflict.message)

    def _upsert_by_code(
        self, model: type[Model], records: Sequence[schemas.RecordSchema], section: str
    ) -> list[SavedRecord]:
        stored_ids = dict(model._default_manager.values_list("code", "pk"))
        located_records = (LocatedRecord(record, f"{section}[{index}]") for index, record in enumerate(records))
        saved_records = self._write_records(model, located_records, key_column="code")
        self.ids_by_code[model] = stored_ids | {saved.record.code: saved.id for saved in saved_records}
        return saved_records

    def _replace_nested(
        self,
        model: type[Model],
        parent_field: str,
        parents: Sequence[SavedRecord],
        field_name: str,
        unique_column: str = "",
    ) -> list[SavedRecord]:
        """Replace the rows of each parent with the records in its `field_name`, unless that field is None."""
        parents = [parent for parent in parents if getattr(parent.record, field_name) is not None]
        records = _iter_nested_records(parents, field_name)
        return self._write_records(model, records, parent_field, parents, unique_column=unique_column)

    def _write_records(
        self,
        model: type[Model],
        records: Iterable[LocatedRecord],
        parent_field: str = "",
        parents: Sequence[SavedRecord] = (),
        *,
        key_column: str = "",
        unique_column: str = "",
    ) -> list[SavedRecord]:
        """Insert or update a row for each of `records`.

        With `key_column`, rows are matched by that column, and unmatched stored rows are retained. Without it, they
        are matched by their position in the parent, and unmatched stored rows are deleted.
        """
        unique_column = key_column or unique_column
        stored_rows = _read_stored_rows(model, parent_field, parents, key_column)
        parsed_records: list[tuple[LocatedRecord, ColumnValues]] = []
        modified_records = []
        new_rows = []
        changed_rows = []
        positions = Counter[int | None]()
        seen_keys = set()
        for located in records:
            parent_id = located.parent_id
            row = self._parse_row(located)
            if parent_field:
                row[f"{parent_field}_id"] = parent_id
            unique_value = row.get(unique_column)
            if unique_value is not None and (parent_id, unique_value) in seen_keys:
                self.errors.add(located.location, f"An earlier record has the same {_get_field_label(unique_column)}.")
            seen_keys.add((parent_id, unique_value))
            stored_row = stored_rows.pop((parent_id, unique_value if key_column else positions[parent_id]), None)
            positions[parent_id] += 1
            if row.get("virtual", False) is None:
                row["virtual"] = bool(stored_row and stored_row["virtual"])
            if stored_row is None:
                new_rows.append(row)
                modified_records.append((located, row))
            else:
                row["id"] = stored_row["id"]
                if not all(_is_equal(value, stored_row[name]) for name, value in row.items()):
                    changed_rows.append(row)
                    modified_records.append((located, row))
            parsed_records.append((located, row))
        self._check_constraints(model, modified_records)
        removed_ids = [] if key_column else [row["id"] for row in stored_rows.values()]
        if not self.errors.messages:
            model._default_manager.filter(pk__in=removed_ids).delete()
            bulk.update_rows(model, changed_rows)
            bulk.insert_rows(model, new_rows)
        self._add_counts(
            model,
            new=len(new_rows),
            changed=len(changed_rows),
            removed=len(removed_ids),
            unchanged=len(parsed_records) - len(new_rows) - len(changed_rows),
        )
        # An unsaved row gets a negative placeholder id, so that its nested records can still be validated.
        saved_records = [
            SavedRecord(located.record, located.location, row.get("id", -number))
            for number, (located, row) in enumerate(parsed_records, 1)
        ]
        self.locations |= {(model, saved.id): saved.location for saved in saved_records}
        return saved_records

    def _parse_row(self, located: LocatedRecord) -> ColumnValues:
        """Return the record's column values, with the codes in `REFERENCE_FIELDS` resolved to ids."""
        row = parse_columns(located.record, located.location, self.errors)
        for name in REFERENCE_FIELDS.keys() & row.keys():
            code = row.pop(name)
            ids_by_code = self.ids_by_code[REFERENCE_FIELDS[name]]
            row[f"{name}_id"] = ids_by_code.get(code)
            if code is not None and code not in ids_by_code:
                can_suggest = len(self.errors.messages) < MAX_SUGGESTION_COUNT
                similar_codes = difflib.get_close_matches(code[:60], ids_by_code, 1) if can_suggest else []
                hint = f" Did you mean {similar_codes[0]}?" if similar_codes else ""
                location = located.location if name == "rule_set" else f"{located.location}.{name}"
                self.errors.add(location, f"There is no {_get_field_label(name)} {quote_value(code)}.{hint}")
                # A distinct placeholder id, because NULL would also violate a listing's check constraint.
                row[f"{name}_id"] = -sql.MAX_ID + len(self.errors.messages)
        return row

    def _check_constraints(self, model: type[Model], records: Sequence[tuple[LocatedRecord, ColumnValues]]) -> None:
        """Add an error for each violation: at the constraint's field if it has only one, or else at the record."""
        for violation in bulk.find_check_violations(model, [row for _, row in records]):
            located, row = records[violation.row_index]
            if len(violation.field_names) == 1:
                [name] = violation.field_names
                message = f"{quote_value(str(row[name]))} is invalid. {violation.message}"
                self.errors.add(f"{located.location}.{to_camel_case(name)}", message)
            else:
                self.errors.add(located.location, violation.message)

    def _add_counts(self, model: type[Model], **counts: int) -> None:
        if any(counts.values()):
            totals = self.counts.setdefault(str(model._meta.verbose_name_plural), dict.fromkeys(counts, 0))
            for name, count in counts.items():
                totals[name] += count


def _read_stored_rows(
    model: type[Model], parent_field: str, parents: Sequence[SavedRecord], key_column: str
) -> dict[tuple[int | None, object], ColumnValues]:
    """Return the rows by parent id and the value of `key_column`, or by parent id and position if it is empty."""
    rows: dict[tuple[int | None, object], ColumnValues] = {}
    positions = Counter[int | None]()
    for row in bulk.read_rows(model, parent_field, [parent.id for parent in parents]):
        parent_id = row[f"{parent_field}_id"] if parent_field else None
        rows[parent_id, row[key_column] if key_column else positions[parent_id]] = row
        positions[parent_id] += 1
    return rows


def _get_field_label(column: str) -> str:
    return "version" if column == "number" else column.removesuffix("_id").replace("_", " ")


def _is_equal(value: object, stored_value: object) -> bool:
    """Compare JSON containers by their encoding, because `1 == True` in Python."""
    if isinstance(value, dict | list) and value:
        return msgspec.json.encode(value, order="sorted") == msgspec.json.encode(stored_value, order="sorted")
    return value == stored_value
