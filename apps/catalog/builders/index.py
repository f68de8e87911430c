"""The catalog-level jobs: which offers are available when, in what order, and to which contexts."""

import bisect
import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import msgspec

from apps.base.api.json import encode
from apps.catalog.builders import bitmaps, contexts
from apps.catalog.builders.contexts import Context, ContextSpace, RuleEvaluator
from apps.catalog.builders.entries import JobOutput, build_constant_entry, merge_entries, split_period
from apps.catalog.constants import SORT_ORDERS
from apps.catalog.snapshot import (
    CatalogSnapshot,
    ItemData,
    OfferData,
    OfferInterval,
    Period,
    PromotionData,
    VersionData,
)
from apps.rules.compiler import Rule

# Slices and combinations beyond these limits are served from the database.
MAX_COMBINATION_COUNT = 10_000
MAX_PROFILE_ROW_COUNT = 4_000_000  # Slices * offers.
MAX_BITMAP_COUNT = 500_000  # Slices * combinations.
MAX_BITMAP_BYTES = 400_000_000


class CatalogIndex(msgspec.Struct, dict=True):
    """The entry that is needed to interpret the other catalog-level entries."""

    offer_codes: list[str] = msgspec.field(name="offers")
    """Sort orders and offer bitmaps identify an offer by its index in this list."""
    descendant_codes: list[str] = msgspec.field(name="held")
    """The products that have an entry in the `contains` job."""
    context_space: ContextSpace = msgspec.field(name="space")


class CatalogIndexBuilder:
    def __init__(self, snapshot: CatalogSnapshot, evaluate_rules: RuleEvaluator) -> None:
        self.snapshot = snapshot
        self.evaluate_rules = evaluate_rules
        self.window = snapshot.window
        self.offer_indexes = {code: index for index, code in enumerate(snapshot.offer_intervals)}
        self.intervals = [interval for intervals in snapshot.offer_intervals.values() for interval in intervals]
        self.rule_set_codes: dict[OfferData, tuple[str, ...]] = {
            interval.offer: snapshot.get_rule_set_codes(interval.offer) for interval in self.intervals
        }

    @functools.cached_property
    def profile_digest(self) -> str:
        """A hash of all inputs of `PROFILE_JOBS`. Two builds with the same digest have the same entries for them."""

        def get_identity(offer: VersionData | PromotionData) -> object:
            if isinstance(offer, VersionData):
                return offer.number
            return [(item.start, item.end, item.id, item.name, item.product_code) for item in offer.items]

        intervals = [
            (*period, code, sequence, self.rule_set_codes[offer], get_identity(offer))
            for period, code, sequence, offer in self.intervals
        ]
        return hashlib.sha256(encode([intervals, self.snapshot.rule_sets, self.snapshot.dimensions])).hexdigest()

    # Slices and sort orders

    @functools.cached_property
    def slices(self) -> list[Period]:
        """The window, split wherever a listed offer or a promotion item starts or ends."""
        periods = [interval.period for interval in self.intervals]
        for interval in self.intervals:
            if isinstance(interval.offer, PromotionData):
                periods += filter(None, (item.intersect(interval.period) for item in interval.offer.items))
        return split_period(self.window, periods)

    @functools.cached_property
    def cached_slices(self) -> list[Period]:
        return self.slices[: max(1, MAX_PROFILE_ROW_COUNT // max(1, len(self.offer_indexes)))]

    def get_slice(self, timestamp_us: int) -> Period:
        return self.slices[bisect.bisect_right(self.slices, timestamp_us, key=lambda period: period.start) - 1]

    def get_active_intervals(self, timestamp_us: int) -> list[OfferInterval]:
        """Return the intervals that cover `timestamp_us`, in sequence order."""
        rows = self._sorted_intervals["sequence"]
        return [interval for start, end, _, interval in rows if start <= timestamp_us < end]

    def get_sorted_indexes(self, timestamp_us: int, sort_order: str) -> list[int]:
        """Return the indexes of the offers that are available at `timestamp_us`, in `sort_order`."""
        return [index for start, end, index, _ in self._sorted_intervals[sort_order] if start <= timestamp_us < end]

    @functools.cached_property
    def _sorted_intervals(self) -> dict[str, list[tuple[int, int, int, OfferInterval]]]:
        """By sort order, the start, end and offer index of each interval. The sort is stable, so ties go by code."""

        def get_id_sort_key(interval: OfferInterval) -> tuple[int, int]:
            if isinstance(interval.offer, PromotionData):
                return 1, interval.offer.id
            return 0, self.snapshot.products[interval.code].id

        sort_keys: dict[str, Callable[[OfferInterval], int | str | tuple[int, int]]] = {
            "sequence": lambda interval: interval.sequence,
            "id": get_id_sort_key,
            "code": lambda interval: interval.code,
            "name": lambda interval: interval.offer.name.casefold(),
        }
        return {
            sort_order: [
                (*interval.period, self.offer_indexes[interval.code], interval)
                for interval in sorted(self.intervals, key=sort_keys[sort_order])
            ]
            for sort_order in SORT_ORDERS
        }

    # Eligibility

    @functools.cached_property
    def rules(self) -> dict[str, Rule]:
        """The compiled rules that the offers use, by rule set code."""
        used_codes = {code for codes in self.rule_set_codes.values() for code in codes}
        return {
            rule_set.code: contexts.compile_rule_set(rule_set, self.snapshot.dimensions)
            for rule_set in self.snapshot.rule_sets.values()
            if rule_set.code in used_codes
        }

    @functools.cached_property
    def context_space(self) -> ContextSpace:
        max_bitmap_count = min(MAX_BITMAP_COUNT, MAX_BITMAP_BYTES // (len(self.offer_indexes) // 8 + 1))
        max_cached_count = min(MAX_COMBINATION_COUNT, max(1, max_bitmap_count // len(self.cached_slices)))
        return contexts.build_context_space(
            self.snapshot.dimensions, self.rules.values(), self.evaluate_rules, max_cached_count
        )

    @functools.cached_property
    def version_bits(self) -> dict[OfferData, int]:
        """The bit of each version or promotion in a version bitmap.

        The bitmap consists of rows with one bit per offer. Versions of an offer with the same rule sets share a row.
        """
        bits: dict[OfferData, int] = {}
        for code, intervals in self.snapshot.offer_intervals.items():
            row_indexes: dict[tuple[str, ...], int] = {}
            for interval in intervals:
                row_index = row_indexes.setdefault(self.rule_set_codes[interval.offer], len(row_indexes))
                bits[interval.offer] = row_index * len(self.offer_indexes) + self.offer_indexes[code]
        return bits

    @functools.cached_property
    def version_bit_count(self) -> int:
        return max(self.version_bits.values(), default=-1) + 1

    @functools.cached_property
    def _all_versions_mask(self) -> int:
        return bitmaps.build_bitmap(self.version_bits.values(), self.version_bit_count)

    @functools.cached_property
    def _rule_masks(self) -> list[int]:
        """For each of `rules`, the bitmap of the versions that require it."""
        bits_by_code = defaultdict(list)
        for offer, bit in self.version_bits.items():
            for code in self.rule_set_codes[offer]:
                bits_by_code[code].append(bit)
        return [bitmaps.build_bitmap(bits_by_code[code], self.version_bit_count) for code in self.rules]

    def evaluate_contexts(self, context_list: Sequence[Context]) -> list[int]:
        """Return, for each context, the bitmap of the versions that it qualifies for."""
        rule_masks = self._rule_masks
        version_bitmaps = []
        for failed_indexes in self.evaluate_rules([rule.path for rule in self.rules.values()], context_list):
            excluded_mask = 0
            for index in failed_indexes:
                excluded_mask |= rule_masks[index]
            version_bitmaps.append(self._all_versions_mask & ~excluded_mask)
        return version_bitmaps

    @functools.cached_property
    def version_bitmaps(self) -> list[int]:
        """The version bitmap of each cached combination."""
        space = self.context_space
        return self.evaluate_contexts(list(map(space.get_representative_context, range(space.cached_count))))

    def build_slice_mask(self, timestamp_us: int) -> int:
        """Return the bitmap of the versions that are available at `timestamp_us`."""
        bits = (self.version_bits[interval.offer] for interval in self.get_active_intervals(timestamp_us))
        return bitmaps.build_bitmap(bits, self.version_bit_count)

    def to_offer_bitmap(self, version_bitmap: int, slice_mask: int) -> bytes:
        """Return one bit per offer. A slice has at most one version of an offer, so the rows are combined by OR."""
        offer_count = len(self.offer_indexes)
        remaining_rows = version_bitmap & slice_mask
        offer_bitmap = 0
        while remaining_rows:
            offer_bitmap |= remaining_rows
            remaining_rows >>= offer_count
        return bitmaps.to_bytes(offer_bitmap & ((1 << offer_count) - 1), offer_count)

    # Ancestors

    @functools.cached_property
    def ancestors(self) -> dict[str, dict[Period, list[str]]]:
        """By product code and then by period, the codes of the offers that contain the product."""
        ancestors: dict[str, dict[Period, list[str]]] = defaultdict(lambda: defaultdict(list))
        for interval in self.intervals:
            for product, _, period in self.snapshot.iter_descendants(interval):
                ancestors[product.code][period].append(interval.code)
        return ancestors

    def get_ancestor_codes(self, product_code: str, timestamp_us: int) -> list[str]:
        """Return the sorted codes of the offers that contain `product_code` at `timestamp_us`."""
        periods = self.ancestors.get(product_code, {}).items()
        return sorted({code for (start, end), codes in periods if start <= timestamp_us < end for code in codes})

    # Jobs

    def build_version_info(self) -> JobOutput:
        snapshot = self.snapshot
        products = snapshot.products_by_version
        versions = [
            {
                "code": products[version].code,
                "version": version.number,
                "id": version.id,
                "bit": self.version_bits.get(version),
            }
            for version in sorted(products, key=lambda version: (products[version].code, version.start))
        ]
        promotions = [
            {"code": code, "bit": self.version_bits[promotion], "items": _serialize_items(promotion.items)}
            for code in snapshot.offer_intervals
            if (promotion := snapshot.promotions.get(code))
        ]
        yield "versions", build_constant_entry(self.window, versions)
        yield "promotions", build_constant_entry(self.window, promotions)
        yield "slices", build_constant_entry(self.window, self.cached_slices)
        index = CatalogIndex(list(self.offer_indexes), sorted(self.ancestors), self.context_space)
        yield "index", build_constant_entry(self.window, index)

    def build_data_profile(self) -> JobOutput:
        encoded_rows = {}
        for interval in self.intervals:
            version_number = interval.offer.number if isinstance(interval.offer, VersionData) else None
            encoded_rows[interval] = msgspec.Raw(encode([interval.code, version_number]))

        def build_profile(timestamp_us: int) -> dict[str, object]:
            intervals = self.get_active_intervals(timestamp_us)
            items = {
                interval.code: _serialize_items(interval.get_items(timestamp_us))
                for interval in intervals
                if isinstance(interval.offer, PromotionData)
            }
            return {
                "counts": {
                    "products": len(intervals) - len(items),
                    "promotions": len(items),
                    "items": sum(map(len, items.values())),
                },
                "offers": [encoded_rows[interval] for interval in intervals],
                "items": items,
                "ruleSets": {
                    interval.code: codes for interval in intervals if (codes := self.rule_set_codes[interval.offer])
                },
            }

        yield "profile", [(*period, encode(build_profile(period.start))) for period in self.cached_slices]

    def build_rule_sets(self) -> JobOutput:
        sources = {rule_set.code: rule_set.rule for rule_set in self.snapshot.rule_sets.values()}
        for code, rule in self.rules.items():
            body = {"rule": sources[code], "expression": rule.path, "dimensions": sorted(rule.names)}
            yield code, build_constant_entry(self.window, body)

    def build_combinations(self) -> JobOutput:
        for combination in range(self.context_space.cached_count):
            values = self.context_space.get_combination_values(combination)
            yield str(combination), build_constant_entry(self.window, values)

    def build_eligibility(self) -> JobOutput:
        for combination, bitmap in enumerate(self.version_bitmaps):
            yield str(combination), build_constant_entry(self.window, bitmaps.to_bytes(bitmap, self.version_bit_count))

    def build_sliced_eligibility(self) -> JobOutput:
        masks = [(period, self.build_slice_mask(period.start)) for period in self.cached_slices]
        for combination, bitmap in enumerate(self.version_bitmaps):
            yield str(combination), [(*period, encode(self.to_offer_bitmap(bitmap, mask))) for period, mask in masks]

    def build_sort_orders(self) -> JobOutput:
        for sort_order in SORT_ORDERS:
            entries = [
                (*period, encode(self.get_sorted_indexes(period.start, sort_order))) for period in self.cached_slices
            ]
            yield sort_order, entries

    def build_contains(self) -> JobOutput:
        cached_period = Period(self.window.start, self.cached_slices[-1].end)
        for code, codes_by_period in self.ancestors.items():
            periods = split_period(cached_period, codes_by_period)
            yield code, merge_entries((period, self.get_ancestor_codes(code, period.start)) for period in periods)


def _serialize_items(items: Iterable[ItemData]) -> list[dict[str, object]]:
    return [{"id": item.id, "name": item.name, "product": item.product_code} for item in items]
