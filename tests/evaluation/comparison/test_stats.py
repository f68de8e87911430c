import pytest

from apps.evaluation.comparison.stats import BIN_BOUNDS_MS, build_histogram, calculate_percentile


@pytest.mark.parametrize(("percent", "expected"), [(50, 100), (95, 190), (99, 198)])
def test_calculate_percentile_returns_the_nearest_rank(percent, expected):
    assert calculate_percentile(range(1, 201), percent) == expected


def test_calculate_percentile_returns_none_for_an_empty_sample():
    assert calculate_percentile([], 50) is None


@pytest.mark.parametrize(("latency_ms", "expected_bound_ms"), [(0, 0.01), (1, 1), (1.001, 1.5), (60_000, 10_000)])
def test_build_histogram_counts_a_latency_in_its_bin(latency_ms, expected_bound_ms):
    assert build_histogram([latency_ms]) == [int(bound_ms == expected_bound_ms) for bound_ms in BIN_BOUNDS_MS]
