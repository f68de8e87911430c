"""The cache misses of this process. Redis may have evicted the entries, so the publisher rewrites those that exist."""

from collections import defaultdict, deque

from apps.cache.registry import EntryType

# A miss that overflows the queue is recorded again by the entry's next reader.
_misses: deque[tuple[EntryType, int]] = deque(maxlen=1000)


def record_miss(entry_type: EntryType, entry_id: int) -> None:
    _misses.append((entry_type, entry_id))


def drain_misses() -> dict[EntryType, set[int]]:
    """Remove the recorded misses, and return their ids by entry type."""
    ids_by_entry_type = defaultdict(set)
    for _ in range(len(_misses)):
        entry_type, entry_id = _misses.popleft()
        ids_by_entry_type[entry_type].add(entry_id)
    return ids_by_entry_type
