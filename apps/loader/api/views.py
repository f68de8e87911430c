from collections.abc import Collection

from django.core.exceptions import PermissionDenied
from drf_spectacular.utils import extend_schema
from rest_framework import parsers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.access.choices import Scope
from apps.access.key_cache import CachedKey
from apps.base.exceptions import InvalidInputError
from apps.loader import services
from apps.loader.api.serializers import LocalFilesSerializer, UploadsSerializer
from apps.loader.file_types import FILE_TYPES, TRANSACTIONS
from apps.loader.options import LoadOptions
from apps.runs.api.serializers import AcceptedSerializer
from apps.runs.api.views import build_accepted_response

PATH_FIELDS = {name: f"{file_type.verbose_name}_file_path" for name, file_type in FILE_TYPES.items()}


def _authorize_load(request: Request, file_type_names: Collection[str], options: LoadOptions) -> None:
    """Raise PermissionDenied unless the request's user or API key may load these file types."""
    if request.user.is_authenticated:
        services.check_load_permissions(request.user, file_type_names, options)
    elif (
        isinstance(request.auth, CachedKey)
        and TRANSACTIONS.name in file_type_names
        and Scope.PURCHASE not in request.auth.scopes
    ):
        raise PermissionDenied("A transactions file pays rewards, so it needs a key with the purchase scope too.")


class LocalFilesView(APIView):
    permissions = ["runs.load_files"]

    @extend_schema(request=LocalFilesSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Start a load of files in the server's import directory. Each file is optional."""
        data = LocalFilesSerializer.validate_data(request.data)
        paths = {name: data[field] for name, field in PATH_FIELDS.items() if data.get(field)}
        options = LoadOptions.from_values(data)
        _authorize_load(request, paths, options)
        run = services.load_from_import_directory(paths, options, data.get("mapping", []))
        return build_accepted_response(request, run)


class UploadsView(APIView):
    permissions = ["runs.load_files"]
    parser_classes = [parsers.MultiPartParser]

    @extend_schema(request=UploadsSerializer, responses={202: AcceptedSerializer})
    def post(self, request: Request) -> Response:
        """Start a load of uploaded CSV, TSV or XLSX files. Each file is optional."""
        data = UploadsSerializer.validate_data(request.data)
        for name, files in request.FILES.lists():
            if len(files) > 1:
                raise InvalidInputError(
                    f"{name}: {len(files)} files were uploaded; a load takes one file of each type."
                )
        uploads = {name: data[name] for name in FILE_TYPES if name in data}
        options = LoadOptions.from_values(data)
        _authorize_load(request, uploads, options)
        run = services.load_uploads(uploads, options, data.get("mapping", []))
        return build_accepted_response(request, run)
