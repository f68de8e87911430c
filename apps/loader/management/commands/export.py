from argparse import ArgumentParser
from typing import Any

from apps.base.commands import NoChecksCommand
from apps.loader.exports import render_export
from apps.loader.file_types import EXPORT_FILE_TYPES


class Command(NoChecksCommand):
    help = "Writes stored rows to standard output as UTF-8 CSV that loads back unchanged."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file_type", choices=EXPORT_FILE_TYPES)

    def handle(self, *args: Any, file_type: str, **options: Any) -> None:
        self.write_chunks(render_export(EXPORT_FILE_TYPES[file_type]))
