"""The views that upload files, preview their load and confirm it."""

import uuid

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from apps.base.admin.views import render_page
from apps.base.exceptions import ApplicationError, InvalidInputError
from apps.loader import services
from apps.loader.file_types import FILE_TYPES
from apps.loader.forms import OptionsForm, UploadForm
from apps.loader.jobs import LOAD_JOB
from apps.loader.parameters import LoadParameters
from apps.runs.models import Run


def upload_files(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        files = {name: form.cleaned_data[name] for name in FILE_TYPES if form.cleaned_data[name]}
        services.check_load_permissions(request.user, files, form.options)
        try:
            return redirect(services.load_uploads(files, form.options, form.get_mapping_names(files)))
        except ApplicationError as error:
            form.add_error(None, error.message)
    return render_page(request, "loader/upload.html", "Load files", form=form)


def get_load_or_404(
    request: HttpRequest, run_id: uuid.UUID, file_type_name: str | None = None
) -> tuple[Run, LoadParameters]:
    """Return a load run and its parameters, after checking that the user may read its files and load them again."""
    run = get_object_or_404(Run, id=run_id, kind=LOAD_JOB.kind, is_cleared=False)
    parameters = run.get_parameters(LoadParameters)
    if (file_type_name and file_type_name not in parameters.files) or parameters.is_from_command:
        raise Http404
    services.check_load_permissions(request.user, parameters.files, parameters.options)
    return run, parameters


@require_POST
def repeat_preview(request: HttpRequest, run_id: uuid.UUID) -> HttpResponse:
    _, parameters = get_load_or_404(request, run_id)
    form = OptionsForm(request.POST, file_type_names=parameters.files)
    if not form.is_valid():
        raise InvalidInputError(" ".join(str(message) for messages in form.errors.values() for message in messages))
    services.check_load_permissions(request.user, parameters.files, form.options)
    return redirect(services.enqueue_preview(parameters.files, form.options, form.get_mapping_names(parameters.files)))


@require_POST
def confirm_preview(request: HttpRequest, run_id: uuid.UUID) -> HttpResponse:
    preview, _ = get_load_or_404(request, run_id)
    return redirect(services.confirm_preview(preview))
