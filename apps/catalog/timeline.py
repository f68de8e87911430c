"""The layout of the timeline page: a catalog's versions and slices as bars on one time axis."""

from dataclasses import dataclass
from datetime import datetime

from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.urls import reverse

from apps.base import sql
from apps.base.datetimes import from_timestamp_us, to_timestamp_us
from apps.catalog import queries
from apps.catalog.builders.index import CatalogIndexBuilder
from apps.catalog.builders.offers import OfferEntryBuilder
from apps.catalog.constants import DRAFT
from apps.catalog.models import Catalog, Product, Promotion, Version
from apps.catalog.snapshot import OfferInterval, Period, VersionData

LANES_PER_PAGE = 40
TICK_COUNT = 6
MAX_BAR_COUNT = 500


@dataclass(frozen=True)
class TimelineBar:
    left_percent: str
    width_percent: str
    starts: datetime
    ends: datetime
    label: str = ""
    css_class: str = ""
    url: str = ""


@dataclass(frozen=True)
class TimelineLane:
    code: str
    versions: list[TimelineBar]
    draft_tracks: list[list[TimelineBar]]
    """One track for each draft, because drafts can overlap."""
    slices: list[TimelineBar]


@dataclass(frozen=True)
class Timeline:
    ticks: list[TimelineBar]
    now: TimelineBar | None
    slice_count: int
    slices: list[TimelineBar]
    lanes: list[TimelineLane]
    page: Page


@sql.snapshot_transaction()
def build_timeline(catalog: Catalog, window: Period, now: datetime, search: str, page_number: str | None) -> Timeline:
    """Return the timeline of `window`, with one page of lanes for the offers whose code or name contains `search`."""
    page = Paginator(_get_offer_codes(catalog, search), LANES_PER_PAGE).get_page(page_number)
    lanes = _build_lanes(catalog, window, list(page))
    snapshot = queries.read_snapshot(catalog, window, depth=queries.SnapshotDepth.LIST)
    slices = CatalogIndexBuilder(snapshot, queries.evaluate_rules).slices
    tick_length = (window.end - window.start) // TICK_COUNT
    tick_starts = [window.start + index * tick_length for index in range(TICK_COUNT)]
    now_us = to_timestamp_us(now)
    return Timeline(
        ticks=[_build_bar(window, Period(start, start + tick_length)) for start in tick_starts],
        now=_build_bar(window, Period(now_us, now_us)) if window.start <= now_us < window.end else None,
        slice_count=len(slices),
        slices=[_build_bar(window, period) for period in slices[:MAX_BAR_COUNT]],
        lanes=lanes,
        page=page,
    )


def _build_lanes(catalog: Catalog, window: Period, offer_codes: list[str]) -> list[TimelineLane]:
    builder = OfferEntryBuilder(queries.read_snapshot(catalog, window, offer_codes))
    drafts = (
        Version.objects.filter(status=DRAFT, product__code__in=offer_codes)
        .exclude(starts__gte=from_timestamp_us(window.end))
        .exclude(ends__lte=from_timestamp_us(window.start))
        .select_related("product")
    )
    lanes = []
    for code in offer_codes:
        intervals = builder.offer_intervals.get(code, [])
        slices = list(builder.iter_slices(code))[:MAX_BAR_COUNT] if intervals else []
        lane = TimelineLane(
            code=code,
            versions=[_build_interval_bar(window, interval) for interval in intervals],
            draft_tracks=[[_build_draft_bar(window, draft)] for draft in drafts if draft.product.code == code],
            slices=[_build_bar(window, offer_slice.period) for offer_slice in slices],
        )
        lanes.append(lane)
    return lanes


def _build_bar(window: Period, period: Period, *, label: str = "", css_class: str = "", url: str = "") -> TimelineBar:
    start = max(period.start, window.start)
    end = min(period.end, window.end)
    window_length = window.end - window.start
    return TimelineBar(
        left_percent=f"{100 * (start - window.start) / window_length:.3f}",
        width_percent=f"{100 * (end - start) / window_length:.3f}",
        starts=from_timestamp_us(start),
        ends=from_timestamp_us(end),
        label=label,
        css_class=css_class,
        url=url,
    )


def _build_interval_bar(window: Period, interval: OfferInterval) -> TimelineBar:
    offer = interval.offer
    if isinstance(offer, VersionData):
        url = reverse("admin:catalog_version_change", args=[offer.id])
        return _build_bar(window, interval.period, label=f"v{offer.number} {offer.name}", css_class="version", url=url)
    url = reverse("admin:catalog_promotion_change", args=[offer.id])
    return _build_bar(window, interval.period, label=offer.name, css_class="promotion", url=url)


def _build_draft_bar(window: Period, draft: Version) -> TimelineBar:
    start = to_timestamp_us(draft.starts) if draft.starts else window.start
    end = to_timestamp_us(draft.ends) if draft.ends else window.end
    url = reverse("admin:catalog_version_change", args=[draft.pk])
    return _build_bar(window, Period(start, end), label=f"v{draft.number} {draft.name}", css_class="draft", url=url)


def _get_offer_codes(catalog: Catalog, search: str) -> list[str]:
    listings = catalog.offers.order_by("sequence", "pk")
    if search:
        products = Product.objects.filter(Q(code__icontains=search) | Q(versions__name__icontains=search))
        promotions = Promotion.objects.filter(Q(code__icontains=search) | Q(name__icontains=search))
        listings = listings.filter(Q(product__in=products) | Q(promotion__in=promotions))
    rows = listings.values_list("product__code", "promotion__code")
    return list(dict.fromkeys(product_code or promotion_code for product_code, promotion_code in rows))
