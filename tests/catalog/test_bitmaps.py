import pytest

from apps.catalog.builders.bitmaps import build_bitmap, is_bit_set, to_bytes


def test_build_bitmap_sets_bit_of_each_index():
    assert build_bitmap([0, 3, 3, 9], bit_count=10) == 0b10_0000_1001


@pytest.mark.parametrize(
    ("bitmap", "bit_count", "expected"), [(0, 0, b""), (1, 8, b"\x01"), (1, 9, b"\x01\x00"), (256, 9, b"\x00\x01")]
)
def test_to_bytes_returns_little_endian_bytes_padded_to_bit_count(bitmap, bit_count, expected):
    assert to_bytes(bitmap, bit_count) == expected


def test_is_bit_set_returns_true_only_for_built_indexes():
    bitmap = to_bytes(build_bitmap([0, 7, 8, 16], bit_count=17), bit_count=17)

    assert [index for index in range(17) if is_bit_set(bitmap, index)] == [0, 7, 8, 16]
