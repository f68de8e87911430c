import pytest

from apps.base.exceptions import ConflictError
from apps.catalog.builders.trees import TreeResolver
from apps.catalog.snapshot import UNBOUNDED_US, ChildData
from tests.catalog.snapshots import build_price_data, build_product_data, build_snapshot, build_version_data


@pytest.fixture
def snapshot():
    """BOX contains LEAF, which has no version from 20 until 30, and whose price changes at 15."""
    prices = [build_price_data("1.00", end=15), build_price_data("2.00", start=15)]
    return build_snapshot(
        build_product_data("BOX", build_version_data(children=[ChildData("LEAF")])),
        build_product_data("LEAF", build_version_data(1, 10, 20, prices=prices), build_version_data(2, 30)),
    )


@pytest.mark.parametrize(
    ("timestamp_us", "expected_period", "expected_node_count"),
    [(9, (-UNBOUNDED_US, 10), 1), (10, (10, 15), 2), (19, (15, 20), 2), (20, (20, 30), 1), (30, (30, UNBOUNDED_US), 2)],
)
def test_resolve_tree_returns_period_in_which_no_descendant_changes(
    snapshot, timestamp_us, expected_period, expected_node_count
):
    interval = TreeResolver(snapshot).resolve_tree("BOX", timestamp_us)

    assert (interval.start, interval.end) == expected_period
    assert interval.tree.node_count == expected_node_count


def test_resolve_tree_returns_no_tree_between_versions(snapshot):
    assert TreeResolver(snapshot).resolve_tree("LEAF", 25) == (20, 30, None)


def test_resolve_tree_without_prices_ignores_price_changes(snapshot):
    interval = TreeResolver(snapshot, with_prices=False).resolve_tree("LEAF", 12)

    assert interval.start == 10
    assert interval.end == 20
    assert interval.tree.prices == {}


def test_resolve_tree_returns_same_instance_for_shared_subtree(snapshot):
    resolver = TreeResolver(snapshot)
    resolver.resolve_tree("LEAF", 30)

    [(_, subtree)] = resolver.resolve_tree("BOX", 11).tree.children

    assert resolver.resolve_tree("LEAF", 14).tree is subtree


def test_resolve_tree_raises_conflict_error_for_cycle():
    snapshot = build_snapshot(build_product_data("A", build_version_data(children=[ChildData("A")])))

    with pytest.raises(ConflictError, match="A is in a cycle, or more than 20 levels deep"):
        TreeResolver(snapshot).resolve_tree("A", 0)
