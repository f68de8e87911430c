"""Locate the PostgreSQL and Redis binaries, installing them from conda-forge if necessary."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

import platformdirs
from django.conf import settings
lazy import rattler

from apps.base.exceptions import InvalidInputError

# A cluster can be opened only by the PostgreSQL major version that created it.
PACKAGES = ["postgresql 18.*", "redis-server 8.*"]
PREFIX_NAME = "postgresql-18-redis-8"


def find_binary(name: str) -> str:
    """Return the path of `name` in OFFERENGINE_BINARIES if it is set, and otherwise in the shared conda prefix."""
    if not settings.BINARY_DIRECTORY:
        return str(ensure_installed() / "bin" / name)
    path = Path(settings.BINARY_DIRECTORY).expanduser().resolve() / name
    if not path.is_file():
        raise InvalidInputError(f"OFFERENGINE_BINARIES ({settings.BINARY_DIRECTORY}) does not contain {name}.")
    return str(path)


def ensure_installed() -> Path:
    """Return the conda prefix that all installations share, installing the packages on first use."""
    # Under root the stores run as another user, who cannot access /root.
    cache_directory = (
        Path("/var/cache/offerengine") if os.geteuid() == 0 else platformdirs.user_cache_path("offerengine")
    )
    prefix = cache_directory / PREFIX_NAME
    marker_path = prefix / "installed"
    if marker_path.exists():
        return prefix
    previous_umask = os.umask(0o022)
    try:
        cache_directory.mkdir(parents=True, exist_ok=True)
        with (cache_directory / "lock").open("w") as lock_file:
            fcntl.flock(lock_file, fcntl.LOCK_EX)
            if not marker_path.exists():
                print(f"Installing PostgreSQL and Redis from conda-forge into {prefix} ...", file=sys.stderr)
                asyncio.run(install_packages(prefix, cache_directory / "packages"))
                marker_path.touch()
    finally:
        os.umask(previous_umask)
    return prefix


async def install_packages(prefix: Path, package_cache: Path) -> None:
    try:
        records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, target_prefix=prefix, cache_dir=package_cache, show_progress=sys.stderr.isatty())
    except Exception as error:  # rattler's errors have no common base class
        raise InvalidInputError(
            f"PostgreSQL and Redis could not be installed from conda-forge: {error}\n"
            "Set OFFERENGINE_BINARIES to a directory that contains their binaries, or set DATABASE_URL and REDIS_URL."
        ) from error
