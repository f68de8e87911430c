"""The locations of a load's files: uploads, the import directory, and paths passed to the command."""

import os
import uuid
from pathlib import Path
from typing import IO, Literal, Self

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from apps.base.exceptions import ErrorCode, InvalidInputError, RequestTooLargeError
from apps.loader.parsing.sheets import MAX_FILE_BYTES, MEGABYTE


class FileSource(msgspec.Struct, frozen=True):
    name: str
    location: Literal["upload", "import", "command"] = msgspec.field(name="place")
    path: str

    @classmethod
    def from_upload(cls, upload: UploadedFile, key: str) -> Self:
        """Store `upload` under `key`. The client's file name is only displayed, and never used as a path."""
        if (upload.size or 0) > MAX_FILE_BYTES:
            raise RequestTooLargeError(f"{upload.name} is larger than {MAX_FILE_BYTES // MEGABYTE:,} MB.")
        return cls(upload.name or key, "upload", default_storage.save(f"uploads/{key}", upload))

    @classmethod
    def from_import_directory(cls, path: str) -> Self:
        """Return the source for `path`.

        With shared storage, `path` may also be under files/ in the bucket, and a local file is copied to the bucket.
        """
        if not settings.STORAGE_URL:
            return cls(Path(path).name, "import", str(_resolve_existing_file(path)))
        resolved_path = resolve_import_path(path)
        if not os.path.isfile(resolved_path) and default_storage.exists(key := _get_shared_storage_key(resolved_path)):  # noqa: PTH113
            return cls(resolved_path.name, "upload", key)
        with _resolve_existing_file(path).open("rb") as file:
            return cls(resolved_path.name, "upload", default_storage.save(f"uploads/{uuid.uuid4()}/file", File(file)))

    def open(self) -> IO[bytes]:
        try:
            if self.location == "upload":
                return default_storage.open(self.path)
            # The path is validated again, because a symlink may have replaced the file while the run was queued.
            return (_resolve_existing_file(self.path) if self.location == "import" else Path(self.path)).open("rb")
        except OSError as error:
            raise InvalidInputError(f"{self.name} cannot be opened: {error.strerror}.") from None


def resolve_import_path(path: str) -> Path:
    """Return the real path of `path`, or raise InvalidInputError if that is outside the import directory."""
    directory = settings.IMPORT_DIRECTORY.resolve()
    resolved_path = Path(os.path.realpath(directory / path))
    if not resolved_path.is_relative_to(directory):
        raise InvalidInputError(
            f"{path} is outside the import directory, {directory}. Put the file there, or upload it.",
            code=ErrorCode.OUTSIDE_IMPORT_DIRECTORY,
        )
    return resolved_path


def _resolve_existing_file(path: str) -> Path:
    resolved_path = resolve_import_path(path)
    if not os.path.isfile(resolved_path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        raise InvalidInputError(
            f"There is no file {path} in the import directory, {settings.IMPORT_DIRECTORY}.",
            code=ErrorCode.NO_SUCH_FILE,
        )
    return resolved_path


def _get_shared_storage_key(path: Path) -> str:
    return f"files/{path.relative_to(settings.IMPORT_DIRECTORY.resolve())}"


def move_to_shared_storage(path: Path) -> str:
    """Make a new file in the import directory available to every server, and return the path by which to load it."""
    if not settings.STORAGE_URL or not path.is_relative_to(settings.IMPORT_DIRECTORY):
        return str(path)
    with path.open("rb") as file:
        key = default_storage.save(_get_shared_storage_key(path.resolve()), File(file))
    path.unlink()
    return key.removeprefix("files/")
