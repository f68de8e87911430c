"""Statistics of a sample of latencies, in milliseconds."""

import bisect
import math
from collections.abc import Iterable, Sequence

# The inclusive upper bounds of the histogram's bins: six per factor of ten, from 0.01 ms to 10 s.
BIN_BOUNDS_MS = [
    *(round(mantissa * 10**exponent, 4) for exponent in range(-2, 4) for mantissa in (1, 1.5, 2, 3, 5, 7)),
    10_000,
]


def calculate_percentile(sorted_latencies_ms: Sequence[float], percent: int) -> float | None:
    """Return the nearest-rank percentile, which is always a measured value, or None for an empty sample."""
    if not sorted_latencies_ms:
        return None
    rank = math.ceil(len(sorted_latencies_ms) * percent / 100)
    return round(sorted_latencies_ms[rank - 1], 3)


def build_histogram(latencies_ms: Iterable[float]) -> list[int]:
    """Return the count for each of `BIN_BOUNDS_MS`. The last bin also counts the latencies above its bound."""
    counts = [0] * len(BIN_BOUNDS_MS)
    for latency_ms in latencies_ms:
        index = bisect.bisect_left(BIN_BOUNDS_MS, latency_ms)
        counts[min(index, len(counts) - 1)] += 1
    return counts
