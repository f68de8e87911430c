"""Base class and terminal helpers for management commands."""

import contextlib
import os
import sys
from collections.abc import Iterable

from django.core.management import BaseCommand
lazy from rich.console import Console


class NoChecksCommand(BaseCommand):
    """A command that skips Django's system checks."""

    # The tests run the system checks. They take 0.2 seconds, and some of them query PostgreSQL.
    requires_system_checks = []

    def write_chunks(self, chunks: Iterable[str]) -> None:
        """Write `chunks` to standard output, encoded as UTF-8 in every locale."""
        if hasattr(self.stdout, "reconfigure"):
            self.stdout.reconfigure(encoding="utf-8")
        try:
            for chunk in chunks:
                self.stdout.write(chunk, ending="")
            self.stdout.flush()
        except BrokenPipeError:  # The reader exited, as in `export customers | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_spinner(text: str) -> contextlib.AbstractContextManager[object]:
    """Return a context manager that shows a spinner with `text` if standard error is a terminal."""
    return Console(stderr=True).status(text) if sys.stderr.isatty() else contextlib.nullcontext()


def escape_control_characters(text: str) -> str:
    """Return `text` with its non-printable characters escaped, so that a terminal does not interpret them."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
