from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from apps.base.admin.options import COUNT_LIMIT, estimate_row_count
from apps.base.admin.views import render_page
from apps.dashboard.models import Installation
from apps.dashboard.services import delete_business_data
from apps.dashboard.stats import get_reward_stats
from apps.evaluation.comparison.reports import list_comparisons
from apps.monitoring.health import check_health
from apps.offers.models import Customer, Merchant, Offer
from apps.rewards.models import STATUS_FILTERS, Transaction
from apps.runs.admin import STATUS_COLORS
from apps.runs.models import Run

REWARD_STATS_PERMISSIONS = ["rewards.view_reward", "offers.view_offer", "offers.view_merchant"]
RECENT_RUN_COUNT = 6


def dashboard_callback(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    """Return `context` with the variables of the admin's index page."""
    is_empty = not (Merchant.objects.exists() or Customer.objects.exists())
    live_offers = Offer.objects.in_state("live")
    week_end = timezone.localdate() + timedelta(days=7)
    return context | {
        "title": "Overview",
        "is_empty": is_empty,
        "is_demo": has_demo_data(),
        "merchant_count": estimate_row_count(Merchant),
        "customer_count": estimate_row_count(Customer),
        "offer_counts": Offer.objects.count_by_state(),
        "ending_offer_count": live_offers.filter(end_date__date__lte=week_end).count(),
        "week_end": week_end,
        "count_limit": COUNT_LIMIT,
        "reward_stats": get_reward_stats() if request.user.has_perms(REWARD_STATS_PERMISSIONS) else None,
        "has_unmatched_transactions": Transaction.objects.filter(STATUS_FILTERS["UNMATCHED"]).exists(),
        "health": check_health(),
        "recent_runs": Run.objects.order_by("-created_at")[:RECENT_RUN_COUNT],
        "status_colors": STATUS_COLORS,
        "comparisons": list_comparisons()[:1],
    }


def has_demo_data() -> bool:
    return Installation.objects.filter(has_demo_data=True).exists()


def environment_callback(request: HttpRequest) -> list[str] | None:
    """Return the text and color of the label in the admin header, or None for no label."""
    return ["Demo data", "warning"] if request.user.is_authenticated and has_demo_data() else None


def reset_demo_data(request: HttpRequest) -> HttpResponse:
    """Confirm and delete all business data, if it is demo data. Real data requires the `reset` command."""
    if not has_demo_data():
        return redirect("admin:index")
    if request.method != "POST":
        return render_page(request, "dashboard/reset.html", "Start empty")
    delete_business_data()
    messages.success(request, "The installation is empty, and ready for your own files.")
    return redirect("admin:index")
