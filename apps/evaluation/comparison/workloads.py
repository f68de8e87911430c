"""The two types of request that a latency comparison can send, directly to the stores and through HTTP."""

import asyncio
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar

lazy import aiohttp

from apps.base.exceptions import InvalidInputError
from apps.cache.event_loop import run_sync
from apps.cache.sources import PostgresSource, RedisSource
from apps.catalog.models import Listing
from apps.evaluation.comparison.catalog import CatalogRequest, fetch_catalog_body
from apps.evaluation.comparison.latency import measure_stores
from apps.evaluation.comparison.sampling import sample_catalog_requests, sample_pairs
from apps.evaluation.comparison.schemas import StoreComparison
from apps.evaluation.constants import STORE_URL_NAMES
from apps.evaluation.lookups import LookupPair, LookupSource, fetch_lookups
from apps.offers.models import Offer

type Rounds[Request] = Sequence[Sequence[Request]]

HTTP_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class ComparisonWorkload[Request: Hashable](ABC):
    expected_statuses: ClassVar[tuple[int, ...]]
    concurrency: int

    @abstractmethod
    def count_offers(self) -> int: ...

    @abstractmethod
    def sample_requests(self, count: int) -> list[Request]: ...

    @abstractmethod
    def build_path(self, request: Request, store: str) -> str:
        """Return the API path that sends `request` to `store`."""

    @abstractmethod
    def measure_direct(self, rounds: Rounds[Request], on_progress: Callable[[float], None]) -> StoreComparison:
        """Measure both stores from this process, without the web server."""

    async def measure_http(
        self, rounds: Rounds[Request], on_progress: Callable[[float], None], server_url: str, api_key: str
    ) -> StoreComparison:
        """Measure both stores through the web server at `server_url`."""

        async def fetch_body(store: str, request: Request) -> bytes | None:
            url = server_url + self.build_path(request, store)
            async with session.get(url, allow_redirects=False) as response:
                body = await response.read()
            if response.status not in self.expected_statuses:
                raise InvalidInputError(f"GET {url} returned status {response.status}.")
            return body if response.headers.get("X-Served-From") == store else None

        fetch_from_postgres = functools.partial(fetch_body, "postgres")
        fetch_from_redis = functools.partial(fetch_body, "redis")
        headers = {"Authorization": f"Bearer {api_key}"}
        timeout = aiohttp.ClientTimeout(HTTP_TIMEOUT_SECONDS)
        try:
            async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
                return await measure_stores(
                    fetch_from_postgres, fetch_from_redis, rounds, self.concurrency, on_progress
                )
        except aiohttp.ClientError, TimeoutError:
            raise InvalidInputError(
                f"The worker cannot reach the web server at {server_url}. Set OFFERENGINE_URL to its address."
            ) from None


@dataclass(frozen=True)
class LookupWorkload(ComparisonWorkload[LookupPair]):
    expected_statuses = (200, 204)

    def count_offers(self) -> int:
        return Offer.objects.count()

    def sample_requests(self, count: int) -> list[LookupPair]:
        return sample_pairs(count)

    def build_path(self, request: LookupPair, store: str) -> str:
        customer_id, merchant_id = request
        return f"/api/v1/evaluations/{STORE_URL_NAMES[store]}/customers/{customer_id}/merchants/{merchant_id}"

    def measure_direct(self, rounds: Rounds[LookupPair], on_progress: Callable[[float], None]) -> StoreComparison:
        async def fetch_body(source: LookupSource, pair: LookupPair) -> bytes | None:
            results = await fetch_lookups(source, [pair])
            return results.bodies[0]

        async def measure_new_sources() -> StoreComparison:
            postgres = PostgresSource(self.concurrency)
            redis = RedisSource()
            fetch_from_postgres = functools.partial(fetch_body, postgres)
            fetch_from_redis = functools.partial(fetch_body, redis)
            try:
                return await measure_stores(
                    fetch_from_postgres, fetch_from_redis, rounds, self.concurrency, on_progress
                )
            finally:
                await postgres.close()
                await redis.close()

        return asyncio.run(measure_new_sources())


@dataclass(frozen=True)
class CatalogWorkload(ComparisonWorkload[CatalogRequest]):
    # An offer that is not available in the sampled context returns 404.
    expected_statuses = (200, 404)
    catalog_code: str

    def count_offers(self) -> int:
        return Listing.objects.filter(catalog__code=self.catalog_code).count()

    def sample_requests(self, count: int) -> list[CatalogRequest]:
        return sample_catalog_requests(self.catalog_code, count)

    def build_path(self, request: CatalogRequest, store: str) -> str:
        return request.build_path(store)

    def measure_direct(self, rounds: Rounds[CatalogRequest], on_progress: Callable[[float], None]) -> StoreComparison:
        fetch_from_postgres = functools.partial(fetch_catalog_body, "postgres")
        fetch_from_redis = functools.partial(fetch_catalog_body, "redis")
        return run_sync(
            lambda: measure_stores(fetch_from_postgres, fetch_from_redis, rounds, self.concurrency, on_progress)
        )
