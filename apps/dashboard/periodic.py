"""Deletion of expired files and reports."""

import contextlib
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage, default_storage
from django.db import transaction
from django.utils import timezone

from apps.runs.models import Problem, Run


def delete_expired_files_and_reports() -> None:
    """Delete the uploads, generated files, reports and problems that are older than `settings.RETENTION_DAYS`.

    The `Run` rows remain, because the history refers to them.
    """
    if settings.RETENTION_DAYS < 1:
        return
    cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
    with transaction.atomic():
        runs = Run.objects.filter(finished_at__lt=cutoff, is_cleared=False)
        Problem.objects.filter(run__in=runs).delete()
        runs.update(is_cleared=True, report={}, problem_count=0)
    # All other files in the import directory belong to the operator.
    for storage, directory in (
        (default_storage, "uploads"),
        (default_storage, "files/generated"),
        (FileSystemStorage(settings.IMPORT_DIRECTORY), "generated"),
    ):
        for path in list(_find_expired_paths(storage, directory, cutoff)):
            with contextlib.suppress(OSError):  # The path is a directory that still contains newer files.
                storage.delete(path)


def _find_expired_paths(storage: Storage, directory: str, cutoff: datetime) -> Iterator[str]:
    """Yield the files modified before `cutoff`, and each subdirectory that contains one after its files."""
    with contextlib.suppress(FileNotFoundError):  # It was never created, or another process has deleted it.
        subdirectories, files = storage.listdir(directory)
        for subdirectory in subdirectories:
            if expired_paths := list(_find_expired_paths(storage, f"{directory}/{subdirectory}", cutoff)):
                yield from (*expired_paths, f"{directory}/{subdirectory}")
        yield from (
            f"{directory}/{name}" for name in files if storage.get_modified_time(f"{directory}/{name}") < cutoff
        )
