from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from apps.base.admin.views import render_page
from apps.base.api import json
from apps.base.datetimes import to_timestamp_us
from apps.base.exceptions import ApplicationError, InvalidInputError
from apps.cache.event_loop import run_sync
from apps.catalog import jobs, services
from apps.catalog.constants import MAX_DOCUMENT_BYTES
from apps.catalog.documents.exporter import export_document
from apps.catalog.documents.importer import import_document
from apps.catalog.exceptions import CatalogConflictError, InvalidDocumentError
from apps.catalog.forms import BuildWindowForm, DocumentImportForm, StorefrontRequestForm, TimelineForm
from apps.catalog.models import Catalog, Version
from apps.catalog.models.base import PERIOD_ORDER_MESSAGE
from apps.catalog.snapshot import Period
from apps.catalog.storefront.params import DEFAULT_PAGE_SIZE
from apps.catalog.storefront.responses import StorefrontRequest
from apps.catalog.storefront.service import get_storefront_service
from apps.catalog.timeline import build_timeline
from apps.runs.services import enqueue_run


class _StorefrontResult(NamedTuple):
    body: dict[str, Any]
    served_from: str


def _call_storefront(request: StorefrontRequest) -> _StorefrontResult:
    """Return the API's response to `request`, or raise `InvalidInputError` with its error message."""
    status, headers, content = run_sync(lambda: get_storefront_service().get_response(request))
    body = json.decode(content)
    if status != 200:
        raise InvalidInputError(body["message"])
    return _StorefrontResult(body, dict(headers)[b"x-served-from"].decode())


def preview_storefront(request: HttpRequest) -> HttpResponse:
    form = StorefrontRequestForm(request)
    context: dict[str, Any] = {}
    if form.catalogs and form.is_valid():
        offset = form.cleaned_data["offset"] or 0
        try:
            result = _call_storefront(form.build_request())
            codes = [offer["code"] for offer in result.body["offers"]]
            context = {
                "offer_page": result.body,
                "served_from": result.served_from,
                "start_index": offset + 1,
                "end_index": offset + len(codes),
                "previous_offset": max(0, offset - DEFAULT_PAGE_SIZE) if offset else None,
            }
            context["offers"] = [_call_storefront(form.build_request(code)).body for code in codes]
            if selected_code := form.cleaned_data["offer"]:
                context["selected_offer"] = _call_storefront(form.build_request(selected_code)).body
            else:
                context["selected_offer"] = next(iter(context["offers"]), None)
        except ApplicationError as error:
            context["error_message"] = error.message
    return render_page(request, "catalog/preview.html", "Storefront preview", form=form, **context)


def show_timeline(request: HttpRequest) -> HttpResponse:
    form = TimelineForm(request)
    timeline = None
    if form.catalogs and form.is_valid():
        data = form.cleaned_data
        now = timezone.now()
        midnight = timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)
        starts = data["starts"] or midnight - timedelta(weeks=1)
        ends = data["ends"] or starts + timedelta(weeks=6)
        window = Period(to_timestamp_us(starts), to_timestamp_us(ends))
        if window.start < window.end:
            timeline = build_timeline(form.catalogs[data["catalog"]], window, now, data["search"], request.GET.get("p"))
        else:
            form.add_error("ends", PERIOD_ORDER_MESSAGE)
    return render_page(request, "catalog/timeline.html", "Catalog timeline", form=form, timeline=timeline)


def upload_document(request: HttpRequest) -> HttpResponse:
    form = DocumentImportForm()
    context: dict[str, Any] = {}
    if request.method == "POST":
        if not request.user.has_perm("catalog.import_catalog"):
            raise PermissionDenied
        form = DocumentImportForm(request.POST, request.FILES)
    if form.is_valid():
        content = form.cleaned_data["document"].read(MAX_DOCUMENT_BYTES + 1)
        dry_run = form.cleaned_data["dry_run"]
        try:
            context = {"counts": list(import_document(content, dry_run=dry_run).items()), "dry_run": dry_run}
        except InvalidDocumentError as error:
            context = {"document_errors": list(error.details.items())}
        except ApplicationError as error:
            form.add_error(None, error.message)
    return render_page(request, "catalog/document.html", "Import and export the catalog", form=form, **context)


def download_document(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, "catalog.json")}
    return HttpResponse(export_document(), content_type="application/json", headers=headers)


@require_POST
def start_build(request: HttpRequest, pk: int) -> HttpResponse:
    catalog = get_object_or_404(Catalog, pk=pk)
    form = BuildWindowForm(request.POST)
    if form.is_valid():
        try:
            return redirect(enqueue_run(jobs.BUILD_JOB, jobs.get_full_build_parameters(catalog, **form.cleaned_data)))
        except ApplicationError as error:
            messages.error(request, error.message)
    for field in form:
        for message in field.errors:
            messages.error(request, f"{field.label}: {message}")
    return redirect("admin:catalog_catalog_change", pk)


@require_POST
def copy_version(request: HttpRequest, pk: int) -> HttpResponse:
    draft = services.copy_as_draft(get_object_or_404(Version, pk=pk).pk)
    messages.success(request, f"{draft} is a draft. Storefronts will not see it until you release it.")
    return redirect("admin:catalog_version_change", draft.pk)


@require_POST
def release_version(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(Version, pk=pk)
    try:
        services.release_version(pk, end_predecessor="end_predecessor" in request.POST)
        messages.success(request, f"{version} is released.")
    except CatalogConflictError as error:
        messages.error(request, error.message)
    return redirect("admin:catalog_version_change", pk)
