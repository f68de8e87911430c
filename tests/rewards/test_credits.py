from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from apps.rewards.credits import allocate_credit
from apps.rewards.schemas import PartyIdentifiers, TransactionRecord

MIDNIGHT = datetime(2026, 7, 1, tzinfo=UTC)


def build_record(transaction_id, amount, age_hours=0, merchant_id=1, history_only=False):
    occurred_at = MIDNIGHT - timedelta(hours=age_hours)
    return TransactionRecord(
        transaction_id, PartyIdentifiers(), 1, merchant_id, Decimal(amount), occurred_at, history_only
    )


PURCHASES = [build_record("old", 30, 72), build_record("new", 50, 24), build_record("middle", 30, 48)]


@pytest.mark.parametrize(
    ("amount", "expected"),
    [
        (30, {"middle": 30}),
        (20, {"new": 20}),
        (90, {"new": 50, "middle": 30, "old": 10}),
        (200, {"new": 50, "middle": 30, "old": 30}),
    ],
)
def test_allocate_credit_returns_newest_exact_match_or_else_newest_first(amount, expected):
    assert allocate_credit(build_record("credit", -amount), PURCHASES, UTC) == expected


@pytest.mark.parametrize(
    ("age_hours", "is_candidate"), [(-24, False), (-23.9, True), (179 * 24, True), (179 * 24 + 0.1, False)]
)
def test_allocate_credit_uses_the_180_days_up_to_the_end_of_its_day(age_hours, is_candidate):
    allocations = allocate_credit(build_record("credit", -5), [build_record("purchase", 5, age_hours)], UTC)

    assert bool(allocations) is is_candidate


def test_allocate_credit_ends_its_day_in_the_given_time_zone():
    purchases = [build_record("before", 5, -3), build_record("after", 5, -5)]

    assert allocate_credit(build_record("credit", -5), purchases, ZoneInfo("America/New_York")) == {"before": 5}


def test_allocate_credit_ignores_other_merchants():
    assert allocate_credit(build_record("credit", -30, merchant_id=2), PURCHASES, UTC) == {}


def test_allocate_credit_gives_history_only_credit_to_history_only_purchases():
    purchases = [*PURCHASES, build_record("history", 99, 96, history_only=True)]

    assert allocate_credit(build_record("credit", -30, history_only=True), purchases, UTC) == {"history": 30}
