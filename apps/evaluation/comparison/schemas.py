"""The parameters and the report of a comparison run. The `name` of a field is its key in the stored JSON."""

import msgspec
from msgspec import field


class ComparisonParameters(msgspec.Struct):
    lookup_count: int = field(name="lookups")
    concurrency: int
    server_url: str = field(name="url")
    catalog_code: str = field(name="catalog", default="")
    """The catalog to request, or "" for offer lookups."""


class LatencyStats(msgspec.Struct):
    """One store's measurements. A statistic is None if its sample is empty, as when every request fell back."""

    warm_read_count: int = field(name="count")
    p50_ms: float | None = field(name="p50")
    p95_ms: float | None = field(name="p95")
    p99_ms: float | None = field(name="p99")
    requests_per_second: int | None = field(name="perSecond")
    first_read_ms: float | None = field(name="firstRead")
    cold_p50_ms: float | None = field(name="coldP50")
    fallback_count: int = field(name="fallbacks")
    histogram: list[int]


class StoreComparison(msgspec.Struct):
    mismatch_count: int = field(name="mismatches")
    postgres: LatencyStats
    redis: LatencyStats


class ComparisonReport(msgspec.Struct):
    customer_count: int = field(name="customers")
    offer_count: int = field(name="offers")
    cold_read_count: int = field(name="coldReads")
    mismatch_count: int = field(name="mismatches")
    direct: StoreComparison = field(name="store")
    http: StoreComparison
