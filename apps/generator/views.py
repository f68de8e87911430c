import uuid

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from apps.base.admin.views import render_page
from apps.base.exceptions import ApplicationError
from apps.generator.forms import MockCatalogForm, MockFilesForm
from apps.generator.jobs import GENERATE_CATALOG_JOB, GENERATE_FILES_JOB
from apps.generator.schemas import MockFilesReport
from apps.generator.services import build_catalog_parameters, build_file_parameters
from apps.loader.options import LoadOptions
from apps.loader.services import load_from_import_directory
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.services import enqueue_run


def generate_files(request: HttpRequest) -> HttpResponse:
    form = MockFilesForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(enqueue_run(GENERATE_FILES_JOB, build_file_parameters(form.cleaned_data)))
        except ApplicationError as error:
            form.add_error(None, error.message)
    return render_page(request, "generator/generate_files.html", "Generate mock files", form=form)


def generate_catalog(request: HttpRequest) -> HttpResponse:
    form = MockCatalogForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(enqueue_run(GENERATE_CATALOG_JOB, build_catalog_parameters(form.cleaned_data)))
    return render_page(request, "generator/generate_catalog.html", "Generate a mock catalog", form=form)


@require_POST
def load_generated_files(request: HttpRequest, run_id: uuid.UUID) -> HttpResponse:
    run = get_object_or_404(Run, id=run_id, kind=GENERATE_FILES_JOB.kind, status=RunStatus.SUCCEEDED, is_cleared=False)
    return redirect(load_from_import_directory(run.get_report(MockFilesReport).paths_by_file_type, LoadOptions()))
