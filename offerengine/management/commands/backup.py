from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.base.commands import NoChecksCommand, show_spinner
from offerengine.embedded.backups import write_backup


class Command(NoChecksCommand):
    help = "Writes all data, with users and API keys, to one file. The installation may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with show_spinner("Backing up"):
            write_backup(file)
        self.stdout.write(f"Wrote {file}.")
