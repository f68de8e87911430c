"""The Prometheus gauges that describe the whole installation, computed on each scrape."""

from collections.abc import Iterator

from django.db.models import Count, Sum
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from apps.base import sql
from apps.monitoring.health import check_health
from apps.offers.models import OfferSpend
from apps.rewards.models import STATUS_FILTERS, Transaction
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.registry import job_types


class InstallationCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        health = check_health()
        gauges = {
            "cache_fresh": ("1 if lookups are served from Redis.", health.cache == "fresh"),
            "cache_lag_seconds": ("The age of the oldest unpublished change.", health.lag_seconds),
            "cache_waiting_entries": ("Cache entries pending publication.", health.pending_entry_count),
            "workers": ("Workers with a heartbeat in the last 20 seconds.", health.workers or 0),
            "rewards_paid": (
                "The sum of all rewards, net of corrections.",
                OfferSpend.objects.aggregate(paid=Sum("spent", default=0))["paid"],
            ),
            "ledger_position": (
                "The last id in the reward ledger.",
                sql.fetch_value("SELECT coalesce(max(reward_id), 0) FROM rewards"),
            ),
            "unmatched_transactions": (
                "Stored transactions with the status UNMATCHED.",
                Transaction.objects.filter(STATUS_FILTERS["UNMATCHED"]).count(),
            ),
        }
        for name, (description, value) in gauges.items():
            yield GaugeMetricFamily(f"offerengine_{name}", description, float(value))
        runs = GaugeMetricFamily("offerengine_runs", "Runs, by kind and status.", labels=["kind", "status"])
        run_counts = {
            (kind, status): count
            for kind, status, count in Run.objects.values_list("kind", "status").annotate(count=Count("*"))
        }
        for kind in job_types:
            for status in RunStatus.values:
                runs.add_metric([kind, status], run_counts.get((kind, status), 0))
        yield runs
