"""Exports all catalog rows as a document. Importing that document changes nothing."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
from django.db.models import Model

from apps.base import sql
from apps.catalog import models
from apps.catalog.documents import schemas

type ByParentId[T] = Mapping[int | None, list[T]]


@sql.snapshot_transaction()
def export_document() -> bytes:
    versions = _read_records(
        models.Version,
        schemas.VersionSchema,
        "product",
        rule_sets=_read_rule_set_codes("version"),
        prices=_read_records(models.Price, schemas.PriceSchema, "version"),
        children=_read_records(models.Child, schemas.ChildSchema, "version"),
        overrides=_read_records(models.Override, schemas.OverrideSchema, "version"),
    )
    adjustments = _read_records(models.Adjustment, schemas.AdjustmentSchema, "item")
    items = _read_records(models.Item, schemas.ItemSchema, "promotion", adjustments=adjustments)
    listings = _read_records(models.Listing, schemas.ListingSchema, "catalog")
    rule_set_codes = _read_rule_set_codes("promotion")
    promotions = _read_records(models.Promotion, schemas.PromotionSchema, items=items, rule_sets=rule_set_codes)
    document = schemas.DocumentSchema(
        dimensions=_read_records(models.Dimension, schemas.DimensionSchema)[None],
        rule_sets=_read_records(models.RuleSet, schemas.RuleSetSchema)[None],
        products=_read_records(models.Product, schemas.ProductSchema, versions=versions)[None],
        promotions=promotions[None],
        catalogs=_read_records(models.Catalog, schemas.CatalogSchema, offers=listings)[None],
    )
    return msgspec.json.format(msgspec.json.encode(document), indent=1) + b"\n"


def _read_records[R: schemas.RecordSchema](
    model: type[Model], schema: type[R], parent_field: str = "", **nested_records: ByParentId[Any]
) -> ByParentId[R]:
    """Return the rows of `model` as records, by the id in `parent_field`, or under None if that is empty."""
    names = [name for name in schema.__struct_fields__ if name not in schemas.NESTED_FIELDS]
    columns = [f"{name}__code" if name in ("product", "promotion") else name for name in names]
    rows = model._default_manager.order_by("pk").values_list("pk", parent_field or "id", *columns)
    records = defaultdict(list)
    for id_, parent_id, *values in rows:
        fields = {name: _serialize_value(name, value) for name, value in zip(names, values, strict=True)}
        fields |= {name: by_parent_id[id_] for name, by_parent_id in nested_records.items()}
        records[parent_id if parent_field else None].append(schema(**fields))
    return records


def _serialize_value(field_name: str, value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if field_name in ("charge", "price_list"):
        return value or None
    return str(value) if isinstance(value, Decimal) else value


def _read_rule_set_codes(parent_field: str) -> ByParentId[str]:
    codes = defaultdict(list)
    for parent_id, code in models.RuleAssignment.objects.order_by("pk").values_list(parent_field, "rule_set__code"):
        codes[parent_id].append(code)
    return codes
