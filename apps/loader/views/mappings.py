"""The page that maps another system's columns to the fields of a file type."""

import uuid

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from apps.base.admin.views import render_page
from apps.base.exceptions import InvalidInputError
from apps.loader import services
from apps.loader.exceptions import FileFormatError
from apps.loader.file_types import FILE_TYPES
from apps.loader.forms import MappingForm
from apps.loader.parsing.files import open_sheets
from apps.loader.parsing.headers import sample_columns
from apps.loader.parsing.mapping import ColumnMapping
from apps.loader.views.uploads import get_load_or_404


def edit_mapping(request: HttpRequest, run_id: uuid.UUID, file_type_name: str) -> HttpResponse:
    """Render the mapping form for one file of a load. On submission, save the mapping and preview the files with it."""
    _, parameters = get_load_or_404(request, run_id, file_type_name)
    file_type = FILE_TYPES[file_type_name]
    source = parameters.files[file_type_name]
    try:
        with source.open() as file:
            samples = sample_columns(open_sheets(file, parameters.options.encoding), file_type)
    except FileFormatError as error:
        raise InvalidInputError(str(error)) from None
    is_htmx_request = "HX-Request" in request.headers
    form = MappingForm(
        request.POST or None,
        file_type,
        samples,
        parameters.mappings.get(file_type_name, ColumnMapping()),
        is_submitted=request.method == "POST" and not is_htmx_request,
        can_change_mapping=request.user.has_perm("loader.change_savedmapping"),
    )
    if form.is_valid():
        saved_mapping = form.save()
        mapping_names = [mapping.name for name, mapping in parameters.mappings.items() if name != file_type_name]
        mapping_names.append(saved_mapping.name)
        return redirect(services.enqueue_preview(parameters.files, parameters.options, mapping_names))
    if is_htmx_request:
        return TemplateResponse(request, "loader/mapping_form.html", {"form": form})
    return render_page(request, "loader/mapping.html", f"Map {source.name}", form=form)
