"""The builders' output. The builders are pure: they use no database, clock or I/O."""

import itertools
from collections.abc import Iterable, Iterator

from apps.base.api.json import encode
from apps.catalog.snapshot import DatedData, Period

EntryPeriods = list[tuple[int, int, bytes]]
"""The start, end and JSON body of each entry of one key, sorted and without overlaps."""
KeyedEntries = tuple[str, EntryPeriods]
JobOutput = Iterator[KeyedEntries]
"""Yields each key once."""


def build_constant_entry(period: Period, body: object) -> EntryPeriods:
    """Return a single entry that has `body` throughout `period`."""
    return [(*period, encode(body))]


def merge_entries(bodies: Iterable[tuple[Period, object]]) -> EntryPeriods:
    """Encode `bodies`, and merge adjacent periods whose bodies are equal."""
    entries: EntryPeriods = []
    for (start, end), body in bodies:
        encoded_body = encode(body)
        if entries:
            previous_start, previous_end, previous_body = entries[-1]
            if previous_end == start and previous_body == encoded_body:
                entries[-1] = (previous_start, end, encoded_body)
                continue
        entries.append((start, end, encoded_body))
    return entries


def split_period(period: Period, intervals: Iterable[DatedData | Period]) -> list[Period]:
    """Split `period` at each start and end of `intervals` that is inside it."""
    boundaries = {
        boundary
        for interval in intervals
        for boundary in (interval.start, interval.end)
        if period.start < boundary < period.end
    }
    return list(itertools.starmap(Period, itertools.pairwise([period.start, *sorted(boundaries), period.end])))
