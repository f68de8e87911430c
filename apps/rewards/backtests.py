"""Replays stored purchases against one offer in isolation. It writes nothing."""

import math
from collections import defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import starmap

import msgspec
from django.utils import timezone

from apps.base import sql
from apps.base.datetimes import to_timestamp_us
from apps.base.exceptions import InvalidInputError
from apps.base.money import ZERO
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID, MAX_TIMESTAMP_US, CustomerEntry
from apps.offers.models import Offer
from apps.rewards.calculation import UNLIMITED, Purchase, fold_purchases
from apps.rewards.progress import CustomerProgress
from apps.rewards.revision_cache import get_merchant_offers
from apps.rewards.revisions import OfferState
from apps.runs.progress import Step

load_sql = sql.create_sql_loader("apps.rewards")

DAY = timedelta(days=1)
MAX_PERIOD_LENGTH = timedelta(days=3660)
MAX_DEFAULT_PERIOD_LENGTH = timedelta(days=366)
OPEN_ENDED_PERIOD_LENGTH = timedelta(days=30)
ANY_CUSTOMER = CustomerEntry(frozenset(), {})


class BacktestPurchaseRow(msgspec.Struct, gc=False):
    """A row of read_backtest_purchases.sql."""

    transaction_id: str
    customer_id: int
    net_amount: Decimal
    occurred_at: datetime
    is_eligible: bool


class BacktestParameters(msgspec.Struct, rename="camel"):
    offer_id: int
    start: datetime = msgspec.field(name="from")
    end: datetime = msgspec.field(name="until")


class DailyCost(msgspec.Struct):
    day: date
    cost: Decimal


class BacktestReport(msgspec.Struct, rename="camel", kw_only=True):
    offer_id: int
    terms: str
    purchase_count: int = msgspec.field(name="purchases")
    customers_reached: int
    customers_rewarded: int
    reward_count: int = msgspec.field(name="rewards")
    cost: Decimal
    budget: Decimal | None
    cost_without_budget: Decimal
    budget_exhausted_on: date | None = msgspec.field(name="budgetRunsOutOn")
    cost_per_day: list[DailyCost]


def get_default_period_length(offer: Offer) -> timedelta:
    """Return the duration of `offer` in whole days, so that a backtest estimates the cost of running it once."""
    if offer.end_date is None:
        return OPEN_ENDED_PERIOD_LENGTH
    day_count = math.ceil((offer.end_date - offer.start_date) / DAY)
    return min(day_count * DAY, MAX_DEFAULT_PERIOD_LENGTH)


def build_backtest_parameters(offer: Offer, start: datetime | None, end: datetime | None) -> BacktestParameters:
    """Validate the period. `end` defaults to now, and `start` to the default period length before `end`."""
    end = end or timezone.now()
    start = start or end - get_default_period_length(offer)
    if not timedelta(0) < end - start <= MAX_PERIOD_LENGTH:
        raise InvalidInputError("The period must end after it starts, and last at most ten years.")
    return BacktestParameters(offer_id=offer.pk, start=start, end=end)


class BacktestReplay:
    """Accumulates what `offer` would have paid for a sequence of purchases."""

    def __init__(self, offer: OfferState, budget: Decimal | None) -> None:
        self.offer = offer
        self.remaining_budgets = {} if budget is None else {offer.offer_id: budget}
        self.customers: dict[int, CustomerProgress] = defaultdict(CustomerProgress)
        self.rewarded_customer_ids: set[int] = set()
        self.daily_costs: dict[date, Decimal] = defaultdict(Decimal)
        self.reward_count = 0
        self.budget_exhausted_on: date | None = None

    @property
    def total_cost(self) -> Decimal:
        return sum(self.daily_costs.values(), ZERO)

    def apply_purchase(self, purchase: BacktestPurchaseRow, day: date) -> None:
        offer_id = self.offer.offer_id
        timestamp_us = to_timestamp_us(purchase.occurred_at)
        folded = Purchase(purchase.transaction_id, purchase.net_amount, timestamp_us, [self.offer], ANY_CUSTOMER)
        evaluation = next(fold_purchases([folded], self.customers[purchase.customer_id], self.remaining_budgets))
        for reward in evaluation.rewards:
            self.reward_count += 1
            self.rewarded_customer_ids.add(purchase.customer_id)
            self.daily_costs[day] += reward.amount
        is_exhausted = self.remaining_budgets.get(offer_id, UNLIMITED) < self.offer.min_reward
        if is_exhausted or evaluation.outcome.budget_limits:
            self.budget_exhausted_on = self.budget_exhausted_on or day


def backtest_offer(parameters: BacktestParameters, step: Step) -> BacktestReport:
    """Replay the period's purchases with the offer's budget and, if it has one, also without."""
    time_zone = timezone.get_default_timezone()
    purchase_count = 0
    with sql.snapshot_transaction():
        offer = Offer.objects.filter(pk=parameters.offer_id).first()
        if offer is None:
            raise InvalidInputError(f"Offer {parameters.offer_id} has been deleted.")
        replay = BacktestReplay(_load_offer_state(offer), offer.budget)
        unbudgeted_replay = replay if offer.budget is None else BacktestReplay(replay.offer, None)
        query_parameters = {
            "offer_id": offer.pk,
            "merchant_id": offer.merchant_id,
            "start": parameters.start,
            "end": parameters.end,
        }
        for rows in sql.fetch_batches(load_sql("read_backtest_purchases"), query_parameters):
            purchases = list(starmap(BacktestPurchaseRow, rows))
            for purchase in purchases:
                if purchase.is_eligible:
                    day = purchase.occurred_at.astimezone(time_zone).date()
                    replay.apply_purchase(purchase, day)
                    if unbudgeted_replay is not replay:
                        unbudgeted_replay.apply_purchase(purchase, day)
            purchase_count += len(purchases)
            fraction = (purchases[-1].occurred_at - parameters.start) / (parameters.end - parameters.start)
            step.set_progress(fraction, f"{purchase_count:,} purchases")
    first_day = parameters.start.astimezone(time_zone).date()
    last_day = (parameters.end - timedelta(microseconds=1)).astimezone(time_zone).date()
    days = [first_day + offset * DAY for offset in range((last_day - first_day).days + 1)]
    return BacktestReport(
        offer_id=offer.pk,
        terms=offer.format_terms(),
        purchase_count=purchase_count,
        customers_reached=len(replay.customers),
        customers_rewarded=len(replay.rewarded_customer_ids),
        reward_count=replay.reward_count,
        cost=replay.total_cost,
        budget=offer.budget,
        cost_without_budget=unbudgeted_replay.total_cost,
        budget_exhausted_on=replay.budget_exhausted_on,
        cost_per_day=[DailyCost(day, replay.daily_costs.get(day, ZERO)) for day in days],
    )


def _load_offer_state(offer: Offer) -> OfferState:
    """Return the latest revision of `offer` as if it were active at all times, and for every customer."""
    revisions = get_merchant_offers([offer.merchant_id], version=None)[offer.merchant_id].revisions
    latest = next(revision for revision in reversed(revisions) if revision.offer_id == offer.pk)
    return msgspec.structs.replace(
        latest, start_us=-MAX_TIMESTAMP_US, end_us=MAX_TIMESTAMP_US, is_paused=False, audience_id=EVERYONE_AUDIENCE_ID
    )
