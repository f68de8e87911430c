import sys
from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from apps.base.commands import NoChecksCommand, escape_control_characters, show_spinner
from apps.base.exceptions import InvalidInputError, InvalidValueError
from apps.catalog import jobs, queries
from apps.catalog.constants import MAX_DOCUMENT_BYTES
from apps.catalog.documents.exporter import export_document
from apps.catalog.documents.importer import import_document
from apps.catalog.exceptions import InvalidDocumentError
from apps.catalog.validators import parse_datetime
from apps.runs.cli import execute_run_with_progress


class Command(NoChecksCommand):
    help = "Imports, exports and builds the product catalog."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        import_parser = actions.add_parser("import", help="import a JSON document atomically")
        import_parser.add_argument("file", metavar="FILE", help="- for standard input")
        import_parser.add_argument(
            "--dry-run", action="store_true", help="validate it and count the changes, but write nothing"
        )
        actions.add_parser("export", help="write the JSON document to standard output")
        build_parser = actions.add_parser("build", help="build every cache entry of a catalog")
        build_parser.add_argument("code", metavar="CODE")
        build_parser.add_argument("--from", dest="starts", metavar="T", help="default: now")
        build_parser.add_argument("--until", dest="ends", metavar="T", help="default: 30 days after the start")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        match action:
            case "import":
                self.handle_import(options["file"], dry_run=options["dry_run"])
            case "export":
                self.handle_export()
            case "build":
                self.handle_build(options["code"], options["starts"], options["ends"])

    def handle_import(self, file: str, *, dry_run: bool) -> None:
        try:
            with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
                content = stream.read(MAX_DOCUMENT_BYTES + 1)
        except OSError as error:
            raise InvalidInputError(f"{file} cannot be read: {error.strerror}.") from None
        try:
            with show_spinner("Importing"):
                counts = import_document(content, dry_run=dry_run)
        except InvalidDocumentError as error:
            lines = (f"  {escape_control_characters(line)}" for line in error.lines)
            raise InvalidInputError("\n".join(["Nothing was imported.", *lines])) from None
        for model_name, row_counts in counts.items():
            summary = ", ".join(f"{count:,} {outcome}" for outcome, count in row_counts.items() if count)
            self.stdout.write(f"{model_name}: {summary}")
        if dry_run or not counts:
            self.stdout.write("Nothing was written.")

    def handle_export(self) -> None:
        self.write_chunks([export_document().decode().rstrip(), "\n"])

    def handle_build(self, code: str, starts: str | None, ends: str | None) -> None:
        window_start = _parse_datetime_option("--from", starts)
        window_end = _parse_datetime_option("--until", ends)
        parameters = jobs.get_full_build_parameters(queries.get_catalog(code), window_start, window_end)
        run = execute_run_with_progress(jobs.BUILD_JOB, parameters)
        for step in run.steps:
            self.stdout.write(f"{step['title']:<26}{step['detail']:>18}{step['seconds']:>9.2f} s")
        self.stdout.write(f"{code} is built from {run.report['from']} until {run.report['until']}.")


def _parse_datetime_option(flag: str, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        return parse_datetime(text, is_end=flag == "--until")
    except InvalidValueError as error:
        raise InvalidInputError(f'{flag}: "{text}" {error}') from None
