"""Constraints that span several rows. Every interface writes first, and rolls back if that adds a conflict."""

import graphlib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.db.models import F, Model

from apps.base import sql
from apps.base.exceptions import InvalidValueError
from apps.base.text import canonicalize_name
from apps.catalog.builders.contexts import compile_dimension_rule
from apps.catalog.constants import MAX_MONTHS, MAX_TREE_DEPTH, MAX_TREE_NODE_COUNT, MONTHLY
from apps.catalog.models import (
    Adjustment,
    Child,
    Dimension,
    Item,
    Listing,
    Override,
    Price,
    Product,
    Promotion,
    RuleSet,
    Version,
)
from apps.catalog.validators import validate_dimension_value
from apps.rules.compiler import RuleError

load_sql = sql.create_sql_loader("apps.catalog")

RowReference = tuple[type[Model], int]
"""A model and a primary key."""


class Conflict(NamedTuple):
    message: str
    rows: tuple[RowReference, ...]
    """The rows involved, with the most likely cause first."""


def find_conflicts() -> list[Conflict]:
    """Return the conflicts among all stored catalog rows, drafts included."""
    graph = _ProductGraph()
    return [
        *_find_shared_codes(),
        *_find_priced_virtual_products(),
        *_find_ambiguous_dimensions(),
        *_find_invalid_rules(),
        *_find_overlaps(),
        *graph.find_tree_conflicts(),
        *_find_invalid_path_changes(graph),
    ]


def _find_shared_codes() -> Iterator[Conflict]:
    for promotion in Promotion.objects.filter(code__in=Product.objects.values("code")):
        rows = ((Promotion, promotion.pk), (Product, Product.objects.get(code=promotion.code).pk))
        yield Conflict(f"A product and a promotion cannot share the code {promotion.code}.", rows)


def _find_priced_virtual_products() -> Iterator[Conflict]:
    for price in Price.objects.filter(version__product__virtual=True).select_related("version__product"):
        message = f"{price.version.product} is virtual, so its version {price.version.number} cannot have a price."
        yield Conflict(message, ((Price, price.pk), (Product, price.version.product_id)))


def _find_ambiguous_dimensions() -> Iterator[Conflict]:
    dimensions_by_name: dict[str, Dimension] = {}
    for dimension in Dimension.objects.order_by("pk"):
        first = dimensions_by_name.setdefault(canonicalize_name(dimension.code), dimension)
        if first is not dimension:
            message = f"The dimension codes {dimension} and {first} differ only in case or underscores."
            yield Conflict(message, ((Dimension, dimension.pk),))


def _find_invalid_rules() -> Iterator[Conflict]:
    dimensions = {dimension.code: dimension for dimension in Dimension.objects.order_by("code")}
    dimension_types = tuple((code, dimension.type) for code, dimension in dimensions.items())
    for rule_set in RuleSet.objects.all():
        row = (RuleSet, rule_set.pk)
        try:
            comparisons = compile_dimension_rule(rule_set.rule, dimension_types).comparisons
        except RuleError as error:
            yield Conflict(f"The rule of {rule_set}: {error}", (row,))
            continue
        equalities = dict.fromkeys(
            (comparison.name, comparison.constant) for comparison in comparisons if comparison.operator in ("==", "!=")
        )
        for code, value in equalities:
            dimension = dimensions[code]
            try:
                validate_dimension_value(code, dimension.type, dimension.values, value)
            except InvalidValueError as error:
                yield Conflict(f"The rule of {rule_set}: {error}", (row, (Dimension, dimension.pk)))


def _find_overlaps() -> Iterator[Conflict]:
    for newer_version, older_version, rows in _iter_overlapping_pairs(Version, "product_id", "status = 'RELEASED'"):
        message = f"{newer_version} overlaps version {older_version.number}. Released versions cannot overlap."
        yield Conflict(message, rows)
    for newer_price, older_price, rows in _iter_overlapping_pairs(Price, "version_id, price_list, charge"):
        yield Conflict(f"The prices {older_price} and {newer_price} of {newer_price.version} overlap.", rows)
    for listing, _, rows in _iter_overlapping_pairs(Listing, "catalog_id, product_id, promotion_id"):
        yield Conflict(f"The listings of {listing} overlap.", rows)


def _iter_overlapping_pairs[M: Model](
    model: type[M], partition_columns: str, condition: str = "true"
) -> Iterator[tuple[M, M, tuple[RowReference, ...]]]:
    """Yield the newer row, the older row and references to both, for overlapping rows of one partition."""
    query = load_sql("find_overlaps").format(
        table=model._meta.db_table, partition_columns=partition_columns, condition=condition
    )
    for newer_id, older_id in sql.fetch_all(query):
        newer = model._default_manager.get(pk=newer_id)
        older = model._default_manager.get(pk=older_id)
        yield newer, older, ((model, newer_id), (model, older_id))


class _ProductGraph:
    """The parent-child edges between products in all versions, draft or released."""

    def __init__(self) -> None:
        self.codes_by_id = dict(Product.objects.values_list("pk", "code"))
        # The id of a `Child` row, by parent code and then by child code.
        self.edges: dict[str, dict[str, int]] = defaultdict(dict)
        # Child codes, by parent code and then by version id.
        self.child_codes: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        rows = Child.objects.values_list("pk", "version", "version__product", "product")
        for pk, version_id, parent_id, product_id in rows:
            parent_code = self.codes_by_id[parent_id]
            child_code = self.codes_by_id[product_id]
            self.edges[parent_code][child_code] = pk
            self.child_codes[parent_code][version_id].append(child_code)

    def find_tree_conflicts(self) -> Iterator[Conflict]:
        """Yield the first cycle or oversized tree, or otherwise each promotion whose items have too many nodes."""
        try:
            sorted_codes = list(graphlib.TopologicalSorter(self.edges).static_order())
        except graphlib.CycleError as error:
            yield self._build_cycle_conflict(error.args[1][::-1])
            return
        node_counts: dict[str, int] = defaultdict(lambda: 1)
        depths: dict[str, int] = defaultdict(lambda: 1)
        for code in sorted_codes:
            if code not in self.edges:
                continue
            node_counts[code] += max(
                sum(node_counts[child_code] for child_code in child_codes)
                for child_codes in self.child_codes[code].values()
            )
            depths[code] += max(depths[child_code] for child_code in self.edges[code])
            is_too_large = node_counts[code] > MAX_TREE_NODE_COUNT
            if is_too_large or depths[code] > MAX_TREE_DEPTH:
                limit = f"{MAX_TREE_NODE_COUNT:,} nodes" if is_too_large else f"{MAX_TREE_DEPTH} levels"
                rows = tuple((Child, pk) for pk in self.edges[code].values())
                yield Conflict(f"The tree of {code} would have more than {limit}.", rows)
                return
        promotion_node_counts: dict[str, int] = defaultdict(int)
        for pk, promotion_code, product_id in Item.objects.values_list("pk", "promotion__code", "product"):
            previous_count = promotion_node_counts[promotion_code]
            promotion_node_counts[promotion_code] += node_counts[self.codes_by_id[product_id]]
            if previous_count <= MAX_TREE_NODE_COUNT < promotion_node_counts[promotion_code]:
                message = f"The items of {promotion_code} would have more than {MAX_TREE_NODE_COUNT:,} nodes."
                yield Conflict(message, ((Item, pk),))

    def _build_cycle_conflict(self, cycle: list[str]) -> Conflict:
        ids = sorted((self.edges[parent][child] for parent, child in itertools.pairwise(cycle)), reverse=True)
        displayed_codes = cycle if len(cycle) < 12 else [*cycle[:5], "...", *cycle[-5:]]
        message = f"This makes a cycle: {' contains '.join(displayed_codes)}."
        return Conflict(message, tuple((Child, pk) for pk in ids))

    def get_path_error(self, root_code: str, path: str) -> str | None:
        """Return a message that names the first missing edge of `path`, or None if the path exists."""
        for parent_code, child_code in itertools.pairwise([root_code, *(path.split("/") if path else ())]):
            children = self.edges.get(parent_code, {})
            if child_code not in children:
                codes = ", ".join(itertools.islice(children, 10))
                hint = f"Its children are {codes}." if children else "It has no children."
                return f'No version of {parent_code} contains "{child_code}". {hint}'
        return None


def _find_invalid_path_changes(graph: _ProductGraph) -> Iterator[Conflict]:
    overrides = Override.objects.annotate(
        parent_id=F("version"), root_id=F("version__product"), owner_code=F("version__product__code")
    )
    adjustments = Adjustment.objects.annotate(
        parent_id=F("item"), root_id=F("item__product"), owner_code=F("item__promotion__code")
    )
    for queryset in (overrides, adjustments):
        model = queryset.model
        seen_targets = set()
        for change in queryset.order_by("pk").values():
            target = (change["parent_id"], change["path"], change["charge"])
            message: str | None
            if target in seen_targets:
                message = f"Another {model._meta.verbose_name} has the same path and charge."
            else:
                message = graph.get_path_error(graph.codes_by_id[change["root_id"]], change["path"])
                message = message or _get_path_change_error(change, is_override=model is Override)
            seen_targets.add(target)
            if message:
                subject = f'The {model._meta.verbose_name} of {change["owner_code"]} at "{change["path"]}"'
                yield Conflict(f"{subject}: {message}", ((model, change["id"]),))


def _get_path_change_error(change: Mapping[str, Any], *, is_override: bool) -> str | None:
    price_field_count = sum(change.get(name) is not None for name in ("amount", "percent_off", "amount_off"))
    if price_field_count != bool(change["charge"]):
        expected = "a new price" if is_override else "one of a new price, a percentage off and an amount off"
        return f"Set a charge together with {expected}."
    if is_override and not change["path"]:
        return "An override applies to a descendant. Set its path, or change the version's own prices."
    if not price_field_count and all(change[name] is None for name in ("minimum", "maximum", "default")):
        return "It changes neither a quantity nor a price."
    months = change.get("months")
    if months is not None and not (change["charge"] == MONTHLY and 1 <= months <= MAX_MONTHS):
        return f"Months ({months:,}) requires a monthly charge, and must be from 1 to {MAX_MONTHS:,}."
    return None
