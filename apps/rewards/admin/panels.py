"""The reward panels of the offer and customer change pages."""

from typing import Any

from django.http import HttpRequest
from django.utils import timezone

from apps.base.admin import panels
from apps.base.charts import build_daily_chart
from apps.offers.models import Customer, Offer
from apps.rewards import budgets
from apps.rewards.explanations import explain_offers
from apps.rewards.forms import BacktestForm, ExplanationForm
from apps.rewards.models import Reward
from apps.runs.models import Run

CHART_DAYS = 42


@panels.register(Offer, "rewards/offer_spending.html", "rewards.view_reward")
def get_spending_context(request: HttpRequest, offer: Offer) -> dict[str, Any]:
    rewards = Reward.objects.filter(offer=offer)
    latest = rewards.order_by("-occurred_at").values_list("occurred_at", flat=True).first()
    if latest is None:
        return {"forecast": budgets.forecast_offer(offer)}
    # The chart ends today, or on the day of the latest reward if it would otherwise be mostly empty.
    is_recent = (timezone.now() - latest).days < CHART_DAYS // 2
    daily_totals = budgets.sum_rewards_by_day(rewards, timezone.localdate(None if is_recent else latest), CHART_DAYS)
    return {"chart": build_daily_chart(daily_totals, "Amount paid"), "forecast": budgets.forecast_offer(offer)}


@panels.register(Offer, "rewards/offer_backtests.html", "runs.run_backtests")
def get_backtests_context(request: HttpRequest, offer: Offer) -> dict[str, Any]:
    previous_runs = Run.objects.filter(kind="backtest", parameters__offerId=offer.pk).order_by("-created_at")[:5]
    return {"form": BacktestForm.for_offer(offer), "previous_runs": previous_runs}


@panels.register(Customer, "rewards/customer_explanation.html", "offers.view_offer")
def get_explanation_context(request: HttpRequest, customer: Customer) -> dict[str, Any]:
    form = ExplanationForm(request.GET if "merchant" in request.GET else None)
    if not form.is_valid():
        return {"form": form}
    merchant = form.cleaned_data["merchant"]
    explanation = explain_offers(customer.pk, merchant.pk, form.cleaned_data["amount"], form.cleaned_data["at"])
    return {"form": form, "merchant": merchant, "explanation": explanation}


@panels.register(Customer, "rewards/customer_rewards.html", "rewards.view_reward")
def get_rewards_context(request: HttpRequest, customer: Customer) -> dict[str, Any]:
    return {"lines": Reward.objects.filter(customer=customer).select_related("offer").order_by("-pk")[:10]}
