from urllib.parse import unquote_plus

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.base.admin.views import render_page
from apps.base.exceptions import ApplicationError
from apps.evaluation.comparison.catalog import CatalogRequest
from apps.evaluation.comparison.reports import list_comparisons
from apps.evaluation.comparison.schemas import ComparisonParameters
from apps.evaluation.comparison.single import inspect_catalog_request, inspect_lookup
from apps.evaluation.forms import CatalogComparisonForm, LatencyComparisonForm, LookupComparisonForm
from apps.evaluation.jobs import COMPARISON_JOB, find_example_pair
from apps.offers.models import Customer, Merchant
from apps.runs.services import enqueue_run

MAX_LISTED_COMPARISONS = 20


def compare_lookup(request: HttpRequest) -> HttpResponse:
    if request.GET:
        form = LookupComparisonForm(request.GET)
    else:
        customer_id, merchant_id = find_example_pair()
        form = LookupComparisonForm({"customer": customer_id, "merchant": merchant_id})
    context = {}
    if form.is_valid():
        customer_id = form.cleaned_data["customer"]
        merchant_id = form.cleaned_data["merchant"]
        context = {
            "customer": Customer.objects.filter(pk=customer_id).first(),
            "merchant": Merchant.objects.filter(pk=merchant_id).first(),
            "inspection": inspect_lookup(customer_id, merchant_id),
        }
    return render_page(request, "evaluation/compare_lookup.html", "Compare one lookup", form=form, **context)


def compare_catalog_request(request: HttpRequest) -> HttpResponse:
    form = CatalogComparisonForm(request)
    context = {}
    if form.catalogs and form.is_valid():
        offer_code = form.cleaned_data["offer"] or None
        query_string = form.build_query(is_list=offer_code is None)
        catalog_request = CatalogRequest(form.cleaned_data["catalog"], offer_code, query_string)
        try:
            context = {
                "comparison": inspect_catalog_request(catalog_request),
                "request_path": unquote_plus(catalog_request.build_path("redis")),
            }
        except ApplicationError as error:
            form.add_error(None, error.message)
    return render_page(request, "evaluation/compare_catalog.html", "Compare one catalog request", form=form, **context)


def compare_latency(request: HttpRequest) -> HttpResponse:
    can_start = request.user.has_perm("runs.compare_stores")
    form = LatencyComparisonForm(request.POST if request.method == "POST" else None)
    if form.is_bound and not can_start:
        raise PermissionDenied
    if form.is_valid():
        # The worker sends an API key to this URL, so it must not come from the Host header, which the client controls.
        server_url = settings.INTERNAL_URL or f"http://127.0.0.1:{request.META['SERVER_PORT']}"
        parameters = ComparisonParameters(
            lookup_count=form.cleaned_data["lookups"],
            concurrency=form.cleaned_data["concurrency"],
            server_url=server_url,
            catalog_code=form.cleaned_data["catalog"],
        )
        return redirect(enqueue_run(COMPARISON_JOB, parameters))
    context = {"form": form, "can_start": can_start, "comparisons": list_comparisons()[:MAX_LISTED_COMPARISONS]}
    return render_page(request, "evaluation/compare_latency.html", "Compare latency", **context)
