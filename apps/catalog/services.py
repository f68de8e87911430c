"""The catalog writes that the admin, the API and the commands share."""

import contextlib
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import Max, Model, Q
from django.utils import timezone

from apps.base.locks import LockId, acquire_transaction_lock
from apps.cache.transactions import write_transaction
from apps.catalog.conflicts import find_conflicts
from apps.catalog.constants import DRAFT, RELEASED
from apps.catalog.exceptions import CatalogConflictError
from apps.catalog.models import Version


@contextlib.contextmanager
def catalog_write_lock() -> Iterator[None]:
    """Open a write transaction that serializes catalog writers, so that two valid edits cannot form a cycle."""
    with write_transaction():
        acquire_transaction_lock(LockId.CATALOG)
        yield


@contextlib.contextmanager
def catalog_edit_transaction() -> Iterator[None]:
    """Roll back and raise `CatalogConflictError` if the block adds a conflict.

    Conflicts that raw SQL left earlier are ignored, so that they do not block the edits that resolve them.
    """
    with catalog_write_lock(), transaction.atomic():
        existing_conflicts = set(find_conflicts())
        yield
        if new_conflicts := [conflict for conflict in find_conflicts() if conflict not in existing_conflicts]:
            raise CatalogConflictError(new_conflicts)


@catalog_edit_transaction()
def copy_as_draft(version_id: int) -> Version:
    """Return a new draft copy of the version, which starts when the original ends, or otherwise tomorrow.

    A price that ends with the original has no end in the draft, unless a later price follows it.
    """
    original = Version.objects.get(pk=version_id)
    tomorrow = timezone.make_aware(datetime.combine(timezone.localdate() + timedelta(days=1), time()))
    draft = _copy_version(original, DRAFT, starts=original.ends or tomorrow, ends=None)
    if original.ends:
        for price in draft.prices.filter(ends=original.ends):
            later_prices = draft.prices.filter(charge=price.charge, price_list=price.price_list, starts__gte=price.ends)
            if not later_prices.exists():
                draft.prices.filter(pk=price.pk).update(ends=None)
    return draft


def _copy_version(original: Version, status: str, *, starts: datetime, ends: datetime | None) -> Version:
    copy = Version.objects.get(pk=original.pk)
    copy.number = original.product.versions.aggregate(max_number=Max("number"))["max_number"] + 1
    copy.status = status
    copy.starts = starts
    copy.ends = ends
    _save_as_new(copy)
    for rows in (original.prices, original.children, original.overrides, original.rule_sets):
        for row in rows.order_by("pk"):
            row.version = copy
            _save_as_new(row)
    return copy


def _save_as_new(row: Model) -> None:
    row.pk = None
    row._state.adding = True
    for name in ("created_at", "created_by"):
        setattr(row, name, row._meta.get_field(name).get_default())  # type: ignore[union-attr]
    row.save()


def find_predecessor(draft: Version) -> Version | None:
    """Return the released version that starts before `draft` and is still in effect when `draft` starts."""
    if draft.starts is None:
        return None
    covers_start = (Q(starts=None) | Q(starts__lt=draft.starts)) & (Q(ends=None) | Q(ends__gt=draft.starts))
    return draft.product.versions.filter(covers_start, status=RELEASED).exclude(pk=draft.pk).first()


@catalog_edit_transaction()
def release_version(version_id: int, *, end_predecessor: bool = False) -> None:
    """Release the version. With `end_predecessor`, end its predecessor when it starts.

    If the predecessor would have ended later than the version, a copy of it covers the remaining period.
    """
    version = Version.objects.get(pk=version_id)
    if end_predecessor and (predecessor := find_predecessor(version)):
        Version.objects.filter(pk=predecessor.pk).update(ends=version.starts)
        if version.ends and (predecessor.ends is None or predecessor.ends > version.ends):
            _copy_version(predecessor, RELEASED, starts=version.ends, ends=predecessor.ends)
    Version.objects.filter(pk=version_id).update(status=RELEASED)
