"""Daily reward totals and budget forecasts."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from django.db.models import QuerySet, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from apps.base.money import ZERO
from apps.offers.models import Offer
from apps.rewards.models import Reward

SPEND_RATE_PERIOD = timedelta(days=7)
MAX_FORECAST_PERIOD = timedelta(days=3650)


@dataclass(frozen=True)
class BudgetForecast:
    remaining_budget: Decimal
    daily_spend: Decimal
    exhausted_on: date | None
    """None if nothing is being paid, or the offer ends first."""


def sum_rewards_by_day(rewards: QuerySet[Reward], last_day: date, days: int) -> dict[date, Decimal]:
    """Return the total of `rewards` for each of the `days` days that end on `last_day`."""
    first_day = last_day - timedelta(days=days - 1)
    recent_rewards = rewards.filter(occurred_at__gte=timezone.make_aware(datetime.combine(first_day, time())))
    paid = dict(recent_rewards.order_by().values_list(TruncDate("occurred_at")).annotate(paid=Sum("amount")))
    return {day: paid.get(day, ZERO) for day in (first_day + timedelta(days=offset) for offset in range(days))}


def forecast_budget(offer: Offer, paid_recently: Decimal, now: datetime) -> BudgetForecast | None:
    """Return the forecast for `offer`, or None if it has no budget.

    The spend rate is `paid_recently` over SPEND_RATE_PERIOD, or over the offer's age if shorter (at least one day).
    """
    if offer.budget is None:
        return None
    day_count = max(timedelta(days=1), min(SPEND_RATE_PERIOD, now - offer.start_date)) / timedelta(days=1)
    remaining_budget = offer.budget - offer.spent
    daily_spend = max(ZERO, paid_recently / Decimal(day_count))
    if not daily_spend or not offer.is_listed or remaining_budget / daily_spend > MAX_FORECAST_PERIOD.days:
        return BudgetForecast(remaining_budget, daily_spend, None)
    exhausted_at = now + timedelta(days=float(remaining_budget / daily_spend))
    if offer.end_date and offer.end_date <= exhausted_at:
        return BudgetForecast(remaining_budget, daily_spend, None)
    return BudgetForecast(remaining_budget, daily_spend, timezone.localdate(exhausted_at))


def forecast_offer(offer: Offer) -> BudgetForecast | None:
    """Return the budget forecast for `offer` from its ledger lines, or None if it has no budget."""
    now = timezone.now()
    recent_rewards = Reward.objects.filter(offer=offer, occurred_at__gt=now - SPEND_RATE_PERIOD).aggregate(
        paid=Sum("amount", default=ZERO)
    )
    return forecast_budget(offer, recent_rewards["paid"], now)
