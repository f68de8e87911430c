"""Applies overrides and adjustments to a product tree, and calculates its totals."""

import decimal
import functools
from collections.abc import Mapping, Sequence
from decimal import Decimal

from apps.base.money import ZERO, calculate_percentage
from apps.catalog.builders.schemas import ChargePrice, LineItem, PricedNode
from apps.catalog.builders.trees import ROOT_QUANTITIES, SUBTREE_CACHE_SIZE, ProductTree
from apps.catalog.constants import CHARGES, MONTHLY
from apps.catalog.snapshot import ChildData, PathChangeData

# Quantities multiply down a tree. This precision represents the maximum total exactly.
EXACT_CONTEXT = decimal.Context(prec=150)

PendingChanges = tuple[tuple[tuple[str, ...], PathChangeData], ...]
"""Changes, each with the remaining codes of its path. They apply in order, so the outermost comes last."""


def build_charge_prices(amounts: Mapping[str, Decimal]) -> list[ChargePrice]:
    return [ChargePrice(charge, amounts[charge]) for charge in CHARGES if charge in amounts]


class TreePricer:
    """Memoizes priced subtrees, because adjacent slices of an offer usually differ in only one branch."""

    def __init__(self) -> None:
        self._get_priced_node = functools.lru_cache(SUBTREE_CACHE_SIZE)(self._price_node)

    def price_tree(self, tree: ProductTree, adjustments: Sequence[PathChangeData]) -> PricedNode:
        """Return `tree` with its overrides applied from the innermost outwards, and then `adjustments`."""
        with decimal.localcontext(EXACT_CONTEXT):
            return self._get_priced_node(tree, ROOT_QUANTITIES, "", _split_paths(adjustments))

    def _price_node(self, tree: ProductTree, edge: ChildData, path: str, changes: PendingChanges) -> PricedNode:
        product = tree.product
        version = tree.version
        quantities = (edge.minimum, edge.maximum, edge.default)
        prices = build_charge_prices(tree.prices)
        for remaining_path, change in changes:
            if not remaining_path:
                quantities = apply_quantity_change(change, *quantities)
                if change.charge and not product.virtual:
                    prices = apply_price_change(change, prices)
        if version.overrides:
            changes = _split_paths(version.overrides) + changes
        children = []
        for child, subtree in tree.children:
            child_path = f"{path}/{child.product_code}".lstrip("/")
            child_changes = changes and _get_child_changes(changes, child.product_code)
            children.append(self._get_priced_node(subtree, child, child_path, child_changes))
        totals = sum_totals(children)
        for price in prices:
            totals[price.charge] += price.amount
        minimum, maximum, default = quantities
        if default != 1:
            totals = {charge: total * default for charge, total in totals.items()}
        return PricedNode(
            code=product.code,
            version=version.number,
            name=version.name,
            path=path,
            virtual=product.virtual,
            min=minimum,
            max=maximum,
            default=default,
            attributes=version.content.attributes if version.content else {},
            price_key=product.get_price_key(version),
            prices=prices,
            children=children,
            totals=totals,
        )


def _split_paths(changes: Sequence[PathChangeData]) -> PendingChanges:
    return tuple((tuple(change.path.split("/")) if change.path else (), change) for change in changes)


def _get_child_changes(changes: PendingChanges, child_code: str) -> PendingChanges:
    return tuple((path[1:], change) for path, change in changes if path and path[0] == child_code)


def sum_totals(nodes: Sequence[PricedNode]) -> dict[str, Decimal]:
    totals = dict.fromkeys(CHARGES, ZERO)
    for node in nodes:
        for charge, total in node.totals.items():
            totals[charge] = EXACT_CONTEXT.add(totals[charge], total)
    return totals


def apply_quantity_change(change: PathChangeData, minimum: int, maximum: int, default: int) -> tuple[int, int, int]:
    """Return the new minimum, maximum and default. Those that `change` omits are clamped to those that it sets."""
    if change.minimum is not None:
        minimum = change.minimum
        maximum = max(maximum, minimum)
    if change.maximum is not None:
        maximum = change.maximum
        minimum = min(minimum, maximum)
    if change.default is not None:
        return min(minimum, change.default), max(maximum, change.default), change.default
    return minimum, maximum, min(max(default, minimum), maximum)


def apply_price_change(change: PathChangeData, prices: list[ChargePrice]) -> list[ChargePrice]:
    """Return `prices` after `change`. A new price can add a charge, but a discount on a missing charge is ignored."""
    prices_by_charge = {price.charge: price for price in prices}
    previous = prices_by_charge.get(change.charge)
    if previous is None and change.amount is None:
        return prices
    previous_amount = previous.amount if previous else ZERO
    if change.amount is not None:
        amount = change.amount
    elif change.percent_off is not None:
        amount = previous_amount - calculate_percentage(previous_amount, change.percent_off)
    else:
        amount = max(ZERO, previous_amount - (change.amount_off or ZERO))
    prices_by_charge[change.charge] = ChargePrice(
        charge=change.charge,
        amount=amount,
        list_amount=previous.list_amount if previous and previous.list_amount is not None else previous_amount,
        percent_off=change.percent_off,
        amount_off=change.amount_off,
        months=change.months,
        then_amount=previous_amount if change.months else None,
    )
    return [prices_by_charge[charge] for charge in CHARGES if charge in prices_by_charge]


def build_line_items(roots: Sequence[PricedNode]) -> list[LineItem]:
    """Return the lines of an order with the default quantities. Virtual products and zero quantities have none."""
    line_items: list[LineItem] = []

    def add_node(node: PricedNode, root_code: str, parent_quantity: int) -> None:
        quantity = parent_quantity * node.default
        if not quantity:
            return
        if not node.virtual:
            line_items.append(LineItem(root_code, node.path, node.code, node.version, node.name, quantity, node.prices))
        for child in node.children:
            add_node(child, root_code, quantity)

    for root in roots:
        add_node(root, root.code, parent_quantity=1)
    return line_items


def calculate_ongoing_monthly(line_items: Sequence[LineItem]) -> Decimal:
    """Return the monthly total after every adjustment with `months` has ended."""
    total = ZERO
    for line_item in line_items:
        for price in line_item.prices:
            if price.charge == MONTHLY:
                amount = price.amount if price.then_amount is None else price.then_amount
                total = EXACT_CONTEXT.fma(amount, line_item.quantity, total)
    return total
