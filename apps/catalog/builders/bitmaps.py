"""Sets of small non-negative integers, as `int` in memory and as little-endian bytes in entries."""

from collections.abc import Iterable


def build_bitmap(indexes: Iterable[int], bit_count: int) -> int:
    """Return the bitmap in which the bits at `indexes` are set. Each index must be below `bit_count`."""
    buffer = bytearray((bit_count + 7) // 8)
    for index in indexes:
        buffer[index >> 3] |= 1 << (index & 7)
    return int.from_bytes(buffer, "little")


def to_bytes(bitmap: int, bit_count: int) -> bytes:
    return bitmap.to_bytes((bit_count + 7) // 8, "little")


def is_bit_set(bitmap: bytes, index: int) -> bool:
    return bool(bitmap[index >> 3] >> (index & 7) & 1)
