import uuid

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, StreamingHttpResponse

from apps.base.csv_export import build_csv_response
from apps.base.exceptions import InvalidInputError
from apps.loader import exports
from apps.loader.file_types import EXPORT_FILE_TYPES, FILE_TYPES
from apps.loader.skipped_rows import render_skipped_rows
from apps.loader.views.uploads import get_load_or_404


def download_template(request: HttpRequest, file_type_name: str) -> StreamingHttpResponse:
    if file_type_name not in FILE_TYPES:
        raise Http404
    return build_csv_response(
        f"{file_type_name}-template.csv", exports.render_template_file(FILE_TYPES[file_type_name])
    )


def download_export(request: HttpRequest, file_type_name: str) -> StreamingHttpResponse:
    """Stream the export, applying the changelist's search and filter parameters from the query string."""
    if file_type_name not in EXPORT_FILE_TYPES:
        raise Http404
    model_admin = admin.site.get_model_admin(EXPORT_FILE_TYPES[file_type_name].model)
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    try:
        queryset = model_admin.get_changelist_instance(request).queryset if request.GET else None
    except IncorrectLookupParameters:
        raise InvalidInputError("The list's filters are not valid.") from None
    return build_csv_response(
        f"{file_type_name}.csv", exports.render_export(EXPORT_FILE_TYPES[file_type_name], queryset)
    )


def download_skipped_rows(request: HttpRequest, run_id: uuid.UUID, file_type_name: str) -> StreamingHttpResponse:
    run, parameters = get_load_or_404(request, run_id, file_type_name)
    chunks = render_skipped_rows(run, parameters, FILE_TYPES[file_type_name])
    return build_csv_response(f"{file_type_name}-with-problems.csv", chunks)
