import pytest

from apps.rewards.revisions import get_related_merchant_ids, group_by_merchant
from tests.support.calculation import build_offer


@pytest.fixture
def merchants():
    """One offer, created at time 100, edited at 200, and moved to merchant 2 at 300."""
    revisions = [
        build_offer(1, 10, revision_id=11, published_us=100),
        build_offer(1, 2, revision_id=12, published_us=200),
        build_offer(1, 2, revision_id=13, published_us=300, merchant_id=2),
    ]
    return group_by_merchant(revisions, [1, 2, 3])


@pytest.mark.parametrize(
    ("merchant_id", "timestamp_us", "max_revision_id", "expected_ids"),
    [
        pytest.param(1, 199, 13, [11], id="before an edit"),
        pytest.param(1, 200, 13, [12], id="from an edit"),
        pytest.param(1, 300, 13, [], id="moved away"),
        pytest.param(2, 300, 13, [13], id="moved here"),
        pytest.param(2, 299, 13, [], id="not yet moved here"),
        pytest.param(1, 250, 11, [11], id="edit committed after the arrival"),
        pytest.param(1, 150, 10, [], id="offer created after the arrival"),
        pytest.param(1, 50, 12, [12], id="backfill gets the terms at its arrival"),
    ],
)
def test_select_published_returns_revision_in_force(
    merchants, merchant_id, timestamp_us, max_revision_id, expected_ids
):
    revisions = merchants[merchant_id].select_published(timestamp_us, max_revision_id)

    assert [revision.revision_id for revision in revisions] == expected_ids


def test_get_related_merchant_ids_returns_merchants_that_shared_an_offer(merchants):
    assert get_related_merchant_ids([1], merchants) == {1, 2}
    assert get_related_merchant_ids([3], merchants) == {3}
