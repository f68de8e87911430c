"""Determines which entries a build must write, and reads the snapshot for them."""

import secrets
import uuid
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Max, Q
from django.utils import timezone

from apps.base import sql
from apps.catalog import queries
from apps.catalog.choices import InvalidationScope
from apps.catalog.exceptions import CatalogNotFoundError
from apps.catalog.models import Build, Catalog, Edit
from apps.catalog.schemas import BuildParameters
from apps.catalog.snapshot import CatalogSnapshot

DEFAULT_WINDOW_LENGTH = timedelta(days=30)
ROLL_INTERVAL = timedelta(days=1)


@dataclass
class BuildPlan:
    build: Build
    snapshot: CatalogSnapshot
    previous_build: Build | None = None
    """The build that this one extends. None for a full build."""
    affected_codes: set[str] = field(default_factory=set)
    """The edited products and promotions, and their ancestors."""
    edited_product_ids: set[int] = field(default_factory=set)
    rebuilds_index: bool = True
    """Whether more than prices and overrides changed. If not, `snapshot` has only the offers in `affected_codes`."""


@sql.snapshot_transaction()
def create_build_plan(parameters: BuildParameters, run_id: uuid.UUID) -> BuildPlan | None:
    """Return the plan with an unsaved `Build`, or None if the current build includes every edit."""
    now = timezone.now()
    catalog = Catalog.objects.filter(pk=parameters.catalog_id).first()
    if catalog is None:
        raise CatalogNotFoundError(parameters.catalog_code)
    last_edit_id = Edit.objects.aggregate(max_id=Max("id"))["max_id"] or 0
    build = Build(id=secrets.token_hex(8), catalog=catalog, run_id=run_id, last_edit=last_edit_id)
    previous_build = catalog.builds.filter(is_current=True).first()
    if parameters.is_full or previous_build is None or (previous_build.rolls_at and previous_build.rolls_at <= now):
        starts = datetime.fromisoformat(parameters.starts) if parameters.starts else None
        ends = datetime.fromisoformat(parameters.ends) if parameters.ends else None
        _set_window(build, starts, ends, now)
        return BuildPlan(build, queries.read_snapshot(catalog, build.window))
    edits = list(Edit.objects.filter(id__gt=previous_build.last_edit))
    if not edits:
        return None
    build.starts = previous_build.starts
    build.ends = previous_build.ends
    build.rolls_at = previous_build.rolls_at
    if any(catalog.pk in edit.catalogs for edit in edits):
        return BuildPlan(build, queries.read_snapshot(catalog, build.window))
    product_ids = {id_ for edit in edits for id_ in edit.products}
    promotion_ids = {id_ for edit in edits for id_ in edit.promotions}
    affected_codes = queries.find_ancestor_codes(product_ids, promotion_ids)
    scopes = {edit.reach for edit in edits}
    listings = catalog.offers.filter(Q(product__code__in=affected_codes) | Q(promotion__code__in=affected_codes))
    rebuilds_index = InvalidationScope.LISTS in scopes or (InvalidationScope.OFFERS in scopes and listings.exists())
    snapshot = queries.read_snapshot(catalog, build.window, None if rebuilds_index else affected_codes)
    return BuildPlan(build, snapshot, previous_build, affected_codes, product_ids, rebuilds_index)


def _set_window(build: Build, starts: datetime | None, ends: datetime | None, now: datetime) -> None:
    """Set the window and `rolls_at`. A requested window rolls when it ends, and never if it has already ended."""
    build.starts = starts or now.replace(second=0, microsecond=0)
    max_length = datetime.max.replace(tzinfo=now.tzinfo) - build.starts
    build.ends = ends or build.starts + min(DEFAULT_WINDOW_LENGTH, max_length)
    if starts or ends:
        build.rolls_at = build.ends if build.ends > now else None
    else:
        build.rolls_at = now + ROLL_INTERVAL
