"""The PostgreSQL queries of builds and of uncached storefront requests."""

import enum
import functools
from collections.abc import Collection, Sequence
from datetime import datetime

import msgspec

from apps.base import sql
from apps.base.datetimes import from_timestamp_us
from apps.catalog.builders.contexts import Context
from apps.catalog.exceptions import CatalogNotFoundError
from apps.catalog.models import Catalog
from apps.catalog.snapshot import UNBOUNDED_US, CatalogSnapshot, Period, SnapshotData

load_sql = sql.create_sql_loader("apps.catalog")

_decode_snapshot = msgspec.json.Decoder(SnapshotData).decode


class SnapshotDepth(enum.IntEnum):
    """How much of each offer a snapshot contains. Each depth includes the previous one."""

    LIST = enum.auto()  # Periods, rule sets and sort keys.
    CARDS = enum.auto()  # Content, own prices and a promotion's products.
    TREES = enum.auto()  # Descendants, overrides and adjustments.


def get_catalog(code: str) -> Catalog:
    """Return the catalog with `code`, or raise `CatalogNotFoundError`."""
    catalog = Catalog.objects.filter(code=code).first() if code.isprintable() else None
    if catalog is None:
        raise CatalogNotFoundError(code)
    return catalog


@functools.cache
def _build_snapshot_query() -> str:
    def to_microseconds(column: str, default: int) -> str:
        return f"coalesce((extract(epoch FROM {column}) * 1000000)::bigint, {default})"

    periods = {}
    in_window = {}
    for alias in ("l", "v", "r", "m", "i", "s"):
        start = to_microseconds(f"{alias}.starts", -UNBOUNDED_US)
        end = to_microseconds(f"{alias}.ends", UNBOUNDED_US)
        periods[alias] = f"{start}, {end}"
        in_window[alias] = f"({alias}.starts >= %(end)s OR {alias}.ends <= %(start)s) IS NOT TRUE"
    return load_sql("read_snapshot").format(period=periods, in_window=in_window)


def _to_optional_datetime(timestamp_us: int) -> datetime | None:
    return from_timestamp_us(timestamp_us) if abs(timestamp_us) < UNBOUNDED_US else None


def read_snapshot(
    catalog: Catalog,
    window: Period,
    offer_codes: Collection[str] | None = None,
    *,
    depth: SnapshotDepth = SnapshotDepth.TREES,
) -> CatalogSnapshot:
    """Return the released rows of `catalog` that overlap `window`, for `offer_codes` or for all offers."""
    parameters = {
        "catalog": catalog.pk,
        "price_list": catalog.price_list,
        "start": _to_optional_datetime(window.start),
        "end": _to_optional_datetime(window.end),
        "codes": None if offer_codes is None else list(offer_codes),
        "cards": depth >= SnapshotDepth.CARDS,
        "trees": depth >= SnapshotDepth.TREES,
    }
    return CatalogSnapshot(_decode_snapshot(sql.fetch_value(_build_snapshot_query(), parameters)), window)


def find_ancestor_codes(product_ids: Collection[int], promotion_ids: Collection[int] = ()) -> set[str]:
    """Return the codes of these products and promotions, and of all that contain one of the products."""
    parameters = {
        "product_ids": sql.to_numeric_array_literal(product_ids),
        "promotion_ids": sql.to_numeric_array_literal(promotion_ids),
    }
    return {code for (code,) in sql.fetch_all(load_sql("find_ancestors"), parameters)}


def evaluate_rules(paths: Sequence[str], contexts: Sequence[Context]) -> list[tuple[int, ...]]:
    """Return, for each context, the indexes of the jsonpaths in `paths` that it fails."""
    if not paths:
        return [()] * len(contexts)
    parameters = {"paths": msgspec.json.encode(paths).decode(), "contexts": msgspec.json.encode(contexts).decode()}
    return msgspec.json.decode(sql.fetch_value(load_sql("evaluate_contexts"), parameters), type=list[tuple[int, ...]])
