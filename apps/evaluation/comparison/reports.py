"""Template contexts for the reports of latency comparisons."""

from django.db.models import QuerySet

from apps.base.charts import build_bar_chart
from apps.evaluation.comparison.schemas import ComparisonParameters, ComparisonReport, StoreComparison
from apps.evaluation.comparison.stats import BIN_BOUNDS_MS
from apps.evaluation.constants import STORE_LABELS
from apps.runs.choices import RunStatus
from apps.runs.models import Run

MAX_HISTORY_LENGTH = 10


def list_comparisons() -> QuerySet[Run]:
    """Return the successful comparison runs that still have a report, newest first."""
    return Run.objects.filter(kind="comparison", status=RunStatus.SUCCEEDED, is_cleared=False).order_by("-created_at")


def get_report_context(run: Run) -> dict[str, object]:
    report = run.get_report(ComparisonReport)
    return {
        "parameters": run.get_parameters(ComparisonParameters),
        "report": report,
        "sections": [_build_section("At the store", report.direct), _build_section("Through HTTP", report.http)],
        "fallback_count": report.direct.redis.fallback_count + report.http.redis.fallback_count,
        "comparisons": list_comparisons().filter(created_at__lte=run.created_at)[:MAX_HISTORY_LENGTH],
    }


def _build_section(title: str, comparison: StoreComparison) -> dict[str, object]:
    """Return the table and the histogram of `comparison`, without the empty bins at either end."""
    stats_by_store = {STORE_LABELS["postgres"]: comparison.postgres, STORE_LABELS["redis"]: comparison.redis}
    used_indexes = [
        index for index in range(len(BIN_BOUNDS_MS)) if any(stats.histogram[index] for stats in stats_by_store.values())
    ]
    indexes = range(used_indexes[0], used_indexes[-1] + 1)
    percentages_by_store = {
        store: [round(100 * stats.histogram[index] / (stats.warm_read_count or 1), 2) for index in indexes]
        for store, stats in stats_by_store.items()
    }
    labels = [f"{BIN_BOUNDS_MS[index]:g}" for index in indexes]
    chart = build_bar_chart(labels, percentages_by_store, x_title="Milliseconds, up to", y_title="% of lookups")
    return {"title": title, "stats_by_store": stats_by_store, "chart": chart}
