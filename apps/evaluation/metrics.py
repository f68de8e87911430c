"""The lookup metrics of one web process. Under `serve`, prometheus_client sums them over all processes."""

from prometheus_client import Counter, Histogram

_SOURCE_NAMES = ("redis", "postgres")
_LATENCY_BUCKETS_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5)

_lookup_counter = Counter("offerengine_lookups", "Lookups served, by the store that served them.", ["source"])
_latency_histogram = Histogram(
    "offerengine_lookup_seconds",
    "The latency of one query to the store. Concurrent lookups share a query.",
    ["source"],
    buckets=_LATENCY_BUCKETS_SECONDS,
)
_fallback_counter = Counter("offerengine_fallbacks", "Redis lookups that fell back to PostgreSQL.")

# labels() acquires a lock, so the labeled metrics are resolved once.
_lookup_counters_by_source = {name: _lookup_counter.labels(name) for name in _SOURCE_NAMES}
_latency_histograms_by_source = {name: _latency_histogram.labels(name) for name in _SOURCE_NAMES}


def record_lookups(source_name: str, served_count: int, fallback_count: int, fetch_seconds: float) -> None:
    """Record one query to a store. Its latency is recorded only if it served a lookup."""
    if served_count:
        _lookup_counters_by_source[source_name].inc(served_count)
        _latency_histograms_by_source[source_name].observe(fetch_seconds)
    if fallback_count:
        _fallback_counter.inc(fallback_count)
