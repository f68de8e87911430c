from decimal import Decimal

import pytest

from apps.catalog.builders.pricing import (
    TreePricer,
    apply_price_change,
    apply_quantity_change,
    build_line_items,
    calculate_ongoing_monthly,
)
from apps.catalog.builders.schemas import ChargePrice
from apps.catalog.builders.trees import TreeResolver
from apps.catalog.snapshot import ChildData
from tests.catalog.snapshots import (
    build_change_data,
    build_price_data,
    build_product_data,
    build_snapshot,
    build_version_data,
)

MONTHLY_PRICE = ChargePrice("MONTHLY", Decimal("10.05"))


def price_home_tree(*adjustments):
    """Price HOME (20.00), which contains 2 of the virtual EXTRAS, each with 3 of TV (10.00, overridden to 8.00)."""
    home = build_version_data(
        prices=[build_price_data("20.00")],
        children=[ChildData("EXTRAS", 0, 5, 2)],
        overrides=[build_change_data("EXTRAS/TV", "MONTHLY", amount="8.00")],
    )
    extras = build_version_data(
        children=[ChildData("TV", 0, 5, 3)], overrides=[build_change_data("TV", "MONTHLY", amount="9.00")]
    )
    snapshot = build_snapshot(
        build_product_data("HOME", home),
        build_product_data("EXTRAS", extras, virtual=True),
        build_product_data("TV", build_version_data(prices=[build_price_data("10.00")])),
    )
    return TreePricer().price_tree(TreeResolver(snapshot).resolve_tree("HOME", 0).tree, adjustments)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, (1, 5, 3)),
        ({"minimum": 4}, (4, 5, 4)),
        ({"minimum": 7}, (7, 7, 7)),
        ({"maximum": 2}, (1, 2, 2)),
        ({"maximum": 0}, (0, 0, 0)),
        ({"default": 0}, (0, 5, 0)),
        ({"default": 9}, (1, 9, 9)),
    ],
)
def test_apply_quantity_change_clamps_omitted_quantities(fields, expected):
    assert apply_quantity_change(build_change_data(**fields), minimum=1, maximum=5, default=3) == expected


@pytest.mark.parametrize(
    ("fields", "expected_amount"),
    [
        ({"amount": "12.00"}, "12.00"),
        ({"percent_off": "50"}, "5.02"),  # The discount of 5.025 is rounded half up.
        ({"amount_off": "4.00"}, "6.05"),
        ({"amount_off": "99.00"}, "0.00"),
    ],
)
def test_apply_price_change_returns_new_amount_and_list_amount(fields, expected_amount):
    [price] = apply_price_change(build_change_data(charge="MONTHLY", **fields), [MONTHLY_PRICE])

    assert price.amount == Decimal(expected_amount)
    assert price.list_amount == MONTHLY_PRICE.amount


def test_apply_price_change_adds_missing_charge_for_new_price():
    prices = apply_price_change(build_change_data(charge="ONE_TIME", amount="3.00"), [MONTHLY_PRICE])

    assert prices == [ChargePrice("ONE_TIME", Decimal(3), list_amount=Decimal(0)), MONTHLY_PRICE]


def test_apply_price_change_ignores_discount_on_missing_charge():
    assert apply_price_change(build_change_data(charge="ONE_TIME", percent_off="10"), [MONTHLY_PRICE]) == [
        MONTHLY_PRICE
    ]


def test_price_tree_applies_outermost_override_and_multiplies_quantities():
    assert price_home_tree().totals == {"ONE_TIME": 0, "MONTHLY": 20 + 2 * 3 * 8}


def test_price_tree_applies_adjustments_after_overrides():
    root = price_home_tree(build_change_data("EXTRAS/TV", "MONTHLY", percent_off="50", months=3))

    [price] = root.children[0].children[0].prices
    assert price.amount == 4
    assert price.then_amount == 8
    assert price.list_amount == 10


def test_price_tree_ignores_price_change_for_virtual_product():
    assert price_home_tree(build_change_data("EXTRAS", "MONTHLY", amount="5.00")).children[0].prices == []


def test_build_line_items_omits_virtual_products_and_multiplies_quantities():
    line_items = build_line_items([price_home_tree()])

    assert [(line_item.path, line_item.quantity) for line_item in line_items] == [("", 1), ("EXTRAS/TV", 6)]


def test_build_line_items_omits_subtree_with_zero_quantity():
    line_items = build_line_items([price_home_tree(build_change_data("EXTRAS", default=0))])

    assert [line_item.code for line_item in line_items] == ["HOME"]


def test_calculate_ongoing_monthly_excludes_only_timed_discounts():
    root = price_home_tree(
        build_change_data("", "MONTHLY", amount_off="5.00"),
        build_change_data("EXTRAS/TV", "MONTHLY", amount="0.00", months=3),
    )

    assert calculate_ongoing_monthly(build_line_items([root])) == 15 + 6 * 8
