"""The data directory, and the paths that are derived from it."""

import contextlib
import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs
from django.core.exceptions import ImproperlyConfigured

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# A wheel contains templates/ and static/ inside the package; a checkout has them beside it.
IS_SOURCE_CHECKOUT = not (PACKAGE_DIRECTORY / "templates").is_dir()


@dataclass(frozen=True)
class DataDirectory:
    root: Path

    @classmethod
    def open(cls, path: str | None) -> Self:
        """Return the data directory at `path` or at the default path, creating it if necessary."""
        default_path = (
            PACKAGE_DIRECTORY.parent / ".data" if IS_SOURCE_CHECKOUT else platformdirs.user_data_path("offerengine")
        )
        data_directory = cls(Path(path or default_path).expanduser().resolve())
        try:
            data_directory.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            data_directory.files.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise ImproperlyConfigured(
                f"Cannot create the data directory {data_directory.root}: {error.strerror}. Set OFFERENGINE_HOME."
            ) from None
        return data_directory

    @property
    def files(self) -> Path:
        return self.root / "files"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def sockets(self) -> Path:
        """The socket directory. It is in /tmp because a socket path is limited to 104 bytes, and `root` is not."""
        digest = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]
        return Path(f"/tmp/offerengine-{os.geteuid()}-{digest}")

    @property
    def store_sockets(self) -> Path:
        return self.sockets / "stores"

    def get_or_create_secret_key(self) -> str:
        """Return the secret key. A new one is hard-linked atomically, so concurrent processes get the same key."""
        path = self.root / "secret-key"
        if not path.exists():
            with (
                tempfile.NamedTemporaryFile("w", dir=self.root) as temporary_file,
                contextlib.suppress(FileExistsError),
            ):
                temporary_file.write(secrets.token_urlsafe(50))
                temporary_file.flush()
                path.hardlink_to(temporary_file.name)
        return path.read_text()
