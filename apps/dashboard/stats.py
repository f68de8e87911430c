"""The reward statistics on the overview page."""

import time
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

import msgspec
from django.core.cache import cache
from django.db.models import Sum
from django.utils import timezone

from apps.base.charts import build_daily_chart
from apps.base.money import ZERO
from apps.offers.models import Merchant, Offer
from apps.rewards import budgets
from apps.rewards.models import Reward

PERIOD_DAYS = 30
MAX_ROW_COUNT = 5
FORECAST_HORIZON = timedelta(days=14)
CACHE_KEY = "overview"
# Totals are cached only if their queries are slower than this, so those of a small ledger are always current.
SLOW_QUERY_SECONDS = 0.03
CACHE_TTL_SECONDS = 60


class LedgerTotals(msgspec.Struct):
    """Sums of reward amounts. The cache stores them as JSON, under the encoded names."""

    by_day: list[tuple[date, Decimal]] = msgspec.field(name="days")
    by_top_merchant: list[tuple[int, Decimal]] = msgspec.field(name="merchants")
    by_budgeted_offer: list[tuple[int, Decimal]] = msgspec.field(name="paces")
    """Over `budgets.SPEND_RATE_PERIOD`. The others are over `PERIOD_DAYS`."""


@dataclass(frozen=True)
class RewardStats:
    total_amount: Decimal
    chart: dict[str, str] | None
    top_merchants: list[tuple[Merchant, Decimal]]
    depleting_budgets: list[tuple[Offer, budgets.BudgetForecast]]


def get_reward_stats() -> RewardStats:
    totals = _get_ledger_totals()
    amounts_by_day = dict(totals.by_day)
    merchants = Merchant.objects.in_bulk([merchant_id for merchant_id, _ in totals.by_top_merchant])
    return RewardStats(
        total_amount=sum(amounts_by_day.values(), ZERO),
        chart=build_daily_chart(amounts_by_day, "Amount paid") if any(amounts_by_day.values()) else None,
        top_merchants=[
            (merchants[merchant_id], amount)
            for merchant_id, amount in totals.by_top_merchant
            if merchant_id in merchants
        ],
        depleting_budgets=_find_depleting_budgets(dict(totals.by_budgeted_offer)),
    )


def _get_ledger_totals() -> LedgerTotals:
    if (cached_totals := cache.get(CACHE_KEY)) is not None:
        return msgspec.convert(cached_totals, LedgerTotals)
    started_at = time.monotonic()
    totals = _aggregate_ledger()
    if time.monotonic() - started_at > SLOW_QUERY_SECONDS:
        cache.set(CACHE_KEY, msgspec.to_builtins(totals), CACHE_TTL_SECONDS)
    return totals


def _aggregate_ledger() -> LedgerTotals:
    now = timezone.now()
    amounts_by_day = budgets.sum_rewards_by_day(Reward.objects.all(), timezone.localdate(), PERIOD_DAYS)
    recent_rewards = Reward.objects.filter(occurred_at__gt=now - timedelta(days=PERIOD_DAYS))
    merchant_totals = recent_rewards.values_list("merchant").annotate(total=Sum("amount")).order_by("-total")
    budgeted_rewards = Reward.objects.filter(
        occurred_at__gt=now - budgets.SPEND_RATE_PERIOD, offer__budget__isnull=False
    )
    return LedgerTotals(
        by_day=list(amounts_by_day.items()),
        by_top_merchant=list(merchant_totals[:MAX_ROW_COUNT]),
        by_budgeted_offer=list(budgeted_rewards.values_list("offer").annotate(total=Sum("amount")).order_by()),
    )


def _find_depleting_budgets(recent_spend_by_offer_id: dict[int, Decimal]) -> list[tuple[Offer, budgets.BudgetForecast]]:
    """Return the first offers whose budgets are forecast to be spent within `FORECAST_HORIZON`, earliest first."""
    now = timezone.now()
    last_date = timezone.localdate(now + FORECAST_HORIZON)
    forecasts = []
    for offer in Offer.objects.filter(pk__in=recent_spend_by_offer_id).select_related("merchant", "spend_counter"):
        forecast = budgets.forecast_budget(offer, recent_spend_by_offer_id[offer.pk], now)
        if forecast and forecast.exhausted_on and forecast.exhausted_on <= last_date:
            forecasts.append((forecast.exhausted_on, offer.pk, offer, forecast))
    return [(offer, forecast) for _, _, offer, forecast in sorted(forecasts)[:MAX_ROW_COUNT]]
