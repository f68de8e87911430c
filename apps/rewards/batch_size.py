"""Sizes the batches of long work, so that none holds its locks for long enough to delay a purchase noticeably."""

import contextlib
import time
from collections.abc import Iterator

from apps.base import sql
from apps.rewards.revision_cache import MAX_CACHED_REVISIONS

load_sql = sql.create_sql_loader("apps.rewards")

INITIAL_BATCH_SIZE = 50
MAX_BATCH_SIZE = 10_000
TARGET_SECONDS = 0.3


class AdaptiveBatchSize:
    """A batch size that follows the measured rate, so that a batch takes about TARGET_SECONDS."""

    def __init__(self) -> None:
        # A batch holds its merchants' offers in memory, so it must not span too many of the largest merchants.
        merchant_count = sql.fetch_value(load_sql("count_merchants_within_offer_limit"), [MAX_CACHED_REVISIONS])
        self.max_value = min(merchant_count or MAX_BATCH_SIZE, MAX_BATCH_SIZE)
        self.value = min(INITIAL_BATCH_SIZE, self.max_value)

    @contextlib.contextmanager
    def measure(self) -> Iterator[None]:
        """Time one batch of `value` items, and adjust `value` by a factor between 0.5 and 4."""
        started_at = time.monotonic()
        yield
        ratio = TARGET_SECONDS / max(time.monotonic() - started_at, 1e-6)
        min_value = min(INITIAL_BATCH_SIZE, self.max_value)
        self.value = max(min_value, min(round(self.value * min(max(ratio, 0.5), 4)), self.max_value))
