from decimal import Decimal

from apps.catalog.builders.entries import build_constant_entry, merge_entries, split_period
from apps.catalog.cache.keys import build_redis_key, decode_value, encode_value, parse_redis_key
from apps.catalog.snapshot import Period


def test_build_constant_entry_encodes_decimals_as_exact_numbers():
    assert build_constant_entry(Period(1, 5), {"amount": Decimal("1.50")}) == [(1, 5, b'{"amount":1.50}')]


def test_merge_entries_merges_adjacent_periods_with_equal_bodies():
    bodies = [(Period(0, 1), 7), (Period(1, 2), 7), (Period(2, 3), 7), (Period(3, 4), 8)]

    assert merge_entries(bodies) == [(0, 3, b"7"), (3, 4, b"8")]


def test_merge_entries_does_not_merge_across_gap():
    assert merge_entries([(Period(0, 1), 7), (Period(2, 3), 7)]) == [(0, 1, b"7"), (2, 3, b"7")]


def test_split_period_splits_once_at_each_inner_boundary():
    assert split_period(Period(0, 10), [Period(6, 20), Period(3, 6)]) == [(0, 3), (3, 6), (6, 10)]


def test_split_period_ignores_boundaries_outside_period():
    assert split_period(Period(0, 10), [Period(-5, 0), Period(10, 15)]) == [(0, 10)]


def test_decode_value_returns_encoded_periods():
    periods = [(0, 1, b'{"a":1}'), (1, 5, b"[]")]

    assert [(start, end, bytes(body)) for start, end, body in decode_value(encode_value(periods))] == periods


def test_parse_redis_key_returns_address_whose_key_contains_colon():
    address = ("build", "prices", "FIBRE:12")

    assert parse_redis_key(build_redis_key(address).decode()) == address
