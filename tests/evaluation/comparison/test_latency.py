import asyncio

import msgspec

from apps.evaluation.comparison.latency import measure_stores, split_into_rounds

ROUNDS = [[(0, 0)], [(1, 1), (2, 2)], [(3, 3), (4, 4)]]


def run_comparison(get_redis_body=lambda pair: b"[]", on_fetch=lambda store: None):
    """Return the stored form of a comparison of fake stores, in which PostgreSQL always returns no offers."""

    async def fetch_from_postgres(pair):
        on_fetch("postgres")
        return b"[]"

    async def fetch_from_redis(pair):
        on_fetch("redis")
        return get_redis_body(pair)

    comparison = measure_stores(fetch_from_postgres, fetch_from_redis, ROUNDS, 1, lambda fraction: None)
    return msgspec.to_builtins(asyncio.run(comparison))


def test_measure_stores_alternates_the_first_store():
    stores = []

    run_comparison(on_fetch=stores.append)

    assert stores == [
        *("redis", "postgres"),
        *("postgres", "postgres", "redis", "redis"),
        *("redis", "redis", "postgres", "postgres"),
    ]


def test_measure_stores_reports_cold_reads_separately():
    stats = run_comparison()["redis"]

    assert stats["count"] == 4
    assert sum(stats["histogram"]) == 4
    assert stats["firstRead"] is not None


def test_measure_stores_excludes_fallbacks_from_redis_latencies():
    comparison = run_comparison(lambda pair: None)

    assert comparison["redis"]["count"] == 0
    assert comparison["redis"]["fallbacks"] == 5
    assert comparison["redis"]["p50"] is None
    assert comparison["redis"]["perSecond"] is None
    assert comparison["postgres"]["count"] == 4
    assert comparison["mismatches"] == 0


def test_measure_stores_returns_no_mismatch_for_equal_bodies():
    assert run_comparison()["mismatches"] == 0


def test_measure_stores_counts_a_persistent_difference_as_a_mismatch():
    assert run_comparison(lambda pair: b"[1]" if pair == (3, 3) else b"[]")["mismatches"] == 1


def test_measure_stores_ignores_a_transient_difference():
    bodies = iter([b"[1]"])

    assert run_comparison(lambda pair: next(bodies, b"[]"))["mismatches"] == 0


def test_split_into_rounds_returns_the_cold_round_first():
    rounds = split_into_rounds(range(130), concurrency=2)

    assert [len(requests) for requests in rounds] == [20, 50, 50, 10]


def test_split_into_rounds_returns_a_cold_read_for_every_client():
    assert len(split_into_rounds(range(100), concurrency=32)[0]) == 32
