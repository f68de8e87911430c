"""The latency comparison, which times the same random requests on both stores, directly and through HTTP."""

import asyncio
from collections.abc import Hashable
from datetime import timedelta

from apps.access.services import temporary_read_key
from apps.evaluation.comparison import reports
from apps.evaluation.comparison.latency import get_cold_read_count, split_into_rounds
from apps.evaluation.comparison.schemas import ComparisonParameters, ComparisonReport
from apps.evaluation.comparison.workloads import CatalogWorkload, ComparisonWorkload, LookupWorkload
from apps.evaluation.lookups import LookupPair
from apps.offers.models import Customer, Offer
from apps.runs.models import Run
from apps.runs.progress import Progress
from apps.runs.registry import JobType

API_KEY_LIFETIME = timedelta(hours=1)


def compare_stores(run: Run, progress: Progress) -> ComparisonReport:
    parameters = run.get_parameters(ComparisonParameters)
    if parameters.catalog_code:
        return _measure_workload(CatalogWorkload(parameters.concurrency, parameters.catalog_code), parameters, progress)
    return _measure_workload(LookupWorkload(parameters.concurrency), parameters, progress)


def _measure_workload[Request: Hashable](
    workload: ComparisonWorkload[Request], parameters: ComparisonParameters, progress: Progress
) -> ComparisonReport:
    cold_read_count = get_cold_read_count(workload.concurrency)
    sample_size = cold_read_count + parameters.lookup_count
    with progress.run_step("sample"):
        # Each measurement has its own sample, so that the first HTTP requests are cold too.
        direct_rounds = split_into_rounds(workload.sample_requests(sample_size), workload.concurrency)
        http_rounds = split_into_rounds(workload.sample_requests(sample_size), workload.concurrency)
    with progress.run_step("store") as step:
        direct = workload.measure_direct(direct_rounds, step.set_progress)
    with progress.run_step("http") as step, temporary_read_key("comparison run", API_KEY_LIFETIME) as api_key:
        http = asyncio.run(workload.measure_http(http_rounds, step.set_progress, parameters.server_url, api_key))
    return ComparisonReport(
        customer_count=Customer.objects.count(),
        offer_count=workload.count_offers(),
        cold_read_count=cold_read_count,
        mismatch_count=direct.mismatch_count + http.mismatch_count,
        direct=direct,
        http=http,
    )


def find_example_pair() -> LookupPair:
    """Return the first customer's id, and the id of a merchant where they have an offer. Each defaults to 1."""
    customer_id = Customer.objects.order_by("pk").values_list("pk", flat=True).first() or 1
    offers = Offer.objects.available_to(customer_id).order_by("pk")
    return customer_id, offers.values_list("merchant_id", flat=True).first() or 1


COMPARISON_JOB = JobType(
    kind="comparison",
    title="Comparison",
    steps={"sample": "Sample requests", "store": "Measure the stores", "http": "Measure through HTTP"},
    handler=compare_stores,
    template="evaluation/comparison_report.html",
    get_report_context=reports.get_report_context,
)
