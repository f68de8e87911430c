"""Measures the latency of the same requests on both stores, in alternating rounds. It does no I/O of its own."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass, field

from apps.evaluation.comparison import stats
from apps.evaluation.comparison.schemas import LatencyStats, StoreComparison

type Fetcher[Request] = Callable[[Request], Awaitable[bytes | None]]
"""Returns a store's response body for a request, or None if the request fell back to the other store."""

MIN_COLD_READ_COUNT = 20
# The stores alternate after this many requests per client, so that a temporary slowdown affects both.
REQUESTS_PER_CLIENT_PER_ROUND = 25


@dataclass
class LatencySeries[Request: Hashable]:
    """The measurements of one store."""

    fetch_body: Fetcher[Request]
    warm_latencies_ms: list[float] = field(default_factory=list)
    cold_latencies_ms: list[float] = field(default_factory=list)
    fallback_count: int = 0
    # Throughput counts only the warm rounds that had no fallback.
    throughput_request_count: int = 0
    throughput_seconds: float = 0

    async def run_round(self, requests: Sequence[Request], concurrency: int, *, is_cold: bool) -> dict[Request, int]:
        """Send `requests` from `concurrency` clients, and return the hash of each body that the store served."""
        pending_requests = iter(requests)
        latencies_ms = self.cold_latencies_ms if is_cold else self.warm_latencies_ms
        body_hashes = {}

        async def run_client() -> None:
            for request in pending_requests:
                request_started_at = time.perf_counter()
                body = await self.fetch_body(request)
                if body is None:
                    self.fallback_count += 1
                else:
                    latencies_ms.append((time.perf_counter() - request_started_at) * 1000)
                    body_hashes[request] = hash(body)

        previous_fallback_count = self.fallback_count
        started_at = time.perf_counter()
        await asyncio.gather(*(run_client() for _ in range(concurrency)))
        if not is_cold and self.fallback_count == previous_fallback_count:
            self.throughput_seconds += time.perf_counter() - started_at
            self.throughput_request_count += len(requests)
        return body_hashes

    def calculate_stats(self) -> LatencyStats:
        latencies_ms = sorted(self.warm_latencies_ms)
        seconds = self.throughput_seconds
        return LatencyStats(
            warm_read_count=len(latencies_ms),
            p50_ms=stats.calculate_percentile(latencies_ms, 50),
            p95_ms=stats.calculate_percentile(latencies_ms, 95),
            p99_ms=stats.calculate_percentile(latencies_ms, 99),
            requests_per_second=round(self.throughput_request_count / seconds) if seconds else None,
            first_read_ms=round(self.cold_latencies_ms[0], 3) if self.cold_latencies_ms else None,
            cold_p50_ms=stats.calculate_percentile(sorted(self.cold_latencies_ms), 50),
            fallback_count=self.fallback_count,
            histogram=stats.build_histogram(latencies_ms),
        )


def get_cold_read_count(concurrency: int) -> int:
    """Return the size of the cold round, which includes the first request of every client."""
    return max(MIN_COLD_READ_COUNT, concurrency)


def split_into_rounds[Request](requests: Sequence[Request], concurrency: int) -> list[Sequence[Request]]:
    """Return the cold round, followed by the warm rounds."""
    cold_read_count = get_cold_read_count(concurrency)
    round_size = REQUESTS_PER_CLIENT_PER_ROUND * concurrency
    return [requests[:cold_read_count], *itertools.batched(requests[cold_read_count:], round_size, strict=False)]


async def measure_stores[Request: Hashable](
    fetch_from_postgres: Fetcher[Request],
    fetch_from_redis: Fetcher[Request],
    rounds: Sequence[Sequence[Request]],
    concurrency: int,
    on_progress: Callable[[float], None],
) -> StoreComparison:
    """Run each of `rounds` on both stores, alternating which goes first. The first round counts as cold."""
    postgres = LatencySeries(fetch_from_postgres)
    redis = LatencySeries(fetch_from_redis)
    mismatch_count = 0
    for index, requests in enumerate(rounds):
        first_series, second_series = (postgres, redis) if index % 2 else (redis, postgres)
        first_hashes = await first_series.run_round(requests, concurrency, is_cold=index == 0)
        second_hashes = await second_series.run_round(requests, concurrency, is_cold=index == 0)
        for request in first_hashes.keys() & second_hashes.keys():
            if first_hashes[request] != second_hashes[request]:
                # The data can change between the two rounds, so only a difference that persists is a mismatch.
                bodies = {await fetch_from_postgres(request), await fetch_from_redis(request)} - {None}
                if len(bodies) > 1:
                    mismatch_count += 1
        on_progress((index + 1) / len(rounds))
    return StoreComparison(mismatch_count, postgres.calculate_stats(), redis.calculate_stats())
