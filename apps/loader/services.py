"""Authorization and enqueuing of loads."""

import uuid
from collections.abc import Iterable, Mapping

import msgspec
from django.contrib.auth.models import AnonymousUser, PermissionsMixin
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError

from apps.base.exceptions import InvalidInputError
from apps.loader.file_types import CUSTOMERS, FILE_TYPES, TRANSACTIONS
from apps.loader.jobs import LOAD_JOB
from apps.loader.options import LoadOptions
from apps.loader.parameters import LoadParameters
from apps.loader.reports import get_confirmation_id
from apps.loader.schemas import LoadReport
from apps.loader.sources import FileSource
from apps.runs.choices import RunStatus
from apps.runs.models import Run
from apps.runs.services import enqueue_run


def check_load_permissions(
    user: PermissionsMixin | AnonymousUser, file_type_names: Iterable[str], options: LoadOptions
) -> None:
    """Raise PermissionDenied unless `user` may view, add and change every model that the load can write."""
    file_types = [FILE_TYPES[name] for name in file_type_names]
    if options.create_customers:
        file_types.append(CUSTOMERS)
    for file_type in file_types:
        opts = file_type.model._meta
        actions = [action for action in ("view", "add", "change") if action in opts.default_permissions]
        if not user.has_perms(f"{opts.app_label}.{action}_{opts.model_name}" for action in actions):
            raise PermissionDenied(f"This needs the permissions to {', '.join(actions)} {file_type.name}.")


def load_uploads(uploads: Mapping[str, UploadedFile], options: LoadOptions, mapping_names: Iterable[str] = ()) -> Run:
    """Store `uploads`, which are keyed by file type name, and enqueue their load."""
    run_id = uuid.uuid4()
    files = {name: FileSource.from_upload(upload, f"{run_id}/{name}") for name, upload in uploads.items()}
    return enqueue_run(LOAD_JOB, LoadParameters.build(files, options, mapping_names), id=run_id)


def load_from_import_directory(
    paths: Mapping[str, str], options: LoadOptions, mapping_names: Iterable[str] = ()
) -> Run:
    """Enqueue a load of `paths`, which are keyed by file type name and must be inside the import directory."""
    files = {name: FileSource.from_import_directory(path) for name, path in paths.items()}
    return enqueue_run(LOAD_JOB, LoadParameters.build(files, options, mapping_names))


def enqueue_preview(files: Mapping[str, FileSource], options: LoadOptions, mapping_names: Iterable[str]) -> Run:
    """Enqueue a dry run of files that are already stored."""
    preview_options = msgspec.structs.replace(options, dry_run=True)
    return enqueue_run(LOAD_JOB, LoadParameters.build(files, preview_options, mapping_names))


def confirm_preview(preview: Run) -> Run:
    """Enqueue the load that `preview` describes. Repeated calls return the same run."""
    parameters = preview.get_parameters(LoadParameters)
    if preview.status != RunStatus.SUCCEEDED or not parameters.options.dry_run:
        raise InvalidInputError("Only a preview that succeeded can be confirmed.")
    if preview.is_cleared:
        raise InvalidInputError("This preview has expired. Preview the files again.")
    report = preview.get_report(LoadReport)
    if TRANSACTIONS.name in report.files and report.files[TRANSACTIONS.name].digest is None:
        raise InvalidInputError(
            "An earlier version, which calculated rewards differently, made this preview. Preview the files again."
        )
    parameters.options.dry_run = False
    parameters.expected_fingerprints = report.get_fingerprints()
    run_id = get_confirmation_id(preview)
    try:
        return enqueue_run(LOAD_JOB, parameters, id=run_id)
    except IntegrityError:
        return Run.objects.get(id=run_id)
