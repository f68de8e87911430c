"""After any refunds, a customer's rewards are those of the same purchases made for their net amounts."""

from datetime import UTC, datetime

import pytest
import time_machine

from apps.base import sql
from tests.support.data import LEDGER_AUDIT_SQL
from tests.support.offer_simulation import OfferSimulation

EVENT_COUNT = 80


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2080, 1, 1, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.mark.parametrize("seed", range(4))
def test_ledger_equals_reference_model_after_every_event(api_client, load_files, clock, seed):
    simulation = OfferSimulation(api_client, load_files, clock, seed)

    for apply_event in simulation.sample_events(EVENT_COUNT, payment_weight=3):
        apply_event()
        simulation.assert_rewards_match_model()

    assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0
    assert sql.fetch_value("SELECT count(*) FROM rewards WHERE kind = 'CORRECTION'") > 0


@pytest.mark.parametrize("seed", range(2))
def test_budgets_are_never_exceeded_and_equal_the_ledger(api_client, load_files, clock, seed):
    simulation = OfferSimulation(api_client, load_files, clock, seed, has_budgets=True)

    for apply_event in simulation.sample_events(EVENT_COUNT, payment_weight=3):
        apply_event()
        assert sql.fetch_value(LEDGER_AUDIT_SQL) == 0

    assert sql.fetch_value("SELECT count(*) FROM transactions WHERE answer LIKE '%budget_exceeded%'") > 0
