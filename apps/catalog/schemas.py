"""The parameters and the report of a catalog build, as they are stored in its run."""

from typing import Literal

import msgspec
from msgspec import UNSET, UnsetType


class BuildParameters(msgspec.Struct, frozen=True):
    catalog_id: int = msgspec.field(name="catalog")
    catalog_code: str = msgspec.field(name="code")
    is_full: bool = msgspec.field(name="full")
    # Only a full build has a window. Each end is in ISO 8601, or None for the default.
    starts: str | UnsetType | None = msgspec.field(default=UNSET, name="from")
    ends: str | UnsetType | None = msgspec.field(default=UNSET, name="until")


class BuildReport(msgspec.Struct, omit_defaults=True):
    catalog_code: str = msgspec.field(name="catalog")
    kind: Literal["full", "incremental", "none"]
    """`none` if the catalog was up to date. The remaining fields are then omitted."""
    build_id: str | None = msgspec.field(default=None, name="build")
    starts: str | None = msgspec.field(default=None, name="from")
    ends: str | None = msgspec.field(default=None, name="until")
    offer_count: int | None = msgspec.field(default=None, name="offers")
    # These are omitted unless the catalog-level jobs ran.
    slice_count: int | None = msgspec.field(default=None, name="slices")
    cached_slice_count: int | None = msgspec.field(default=None, name="cachedSlices")
    combination_count: str | None = msgspec.field(default=None, name="combinations")
    """A string, because the count can exceed the precision of a JSON client's numbers."""
    cached_combination_count: int | None = msgspec.field(default=None, name="cachedCombinations")
