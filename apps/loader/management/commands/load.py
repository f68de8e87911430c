import contextlib
import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from apps.base.commands import NoChecksCommand, escape_control_characters
from apps.base.exceptions import InvalidInputError
from apps.loader.file_types import FILE_TYPES
from apps.loader.jobs import LOAD_JOB
from apps.loader.options import OPTIONS, LoadOptions
from apps.loader.parameters import LoadParameters
from apps.loader.reports import format_report
from apps.loader.schemas import LoadReport
from apps.loader.sources import FileSource
from apps.runs.cli import execute_run_with_progress, format_problems


class Command(NoChecksCommand):
    help = "Loads CSV, TSV or XLSX files, and returns when both lookups show the result."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name in FILE_TYPES:
            parser.add_argument(f"--{name}", metavar="FILE", type=Path, action="append")
        parser.add_argument(
            "--mapping", metavar="NAME", action="append", default=[], help="a mapping saved in the admin"
        )
        for name, option in OPTIONS.items():
            flag = f"--{name.replace('_', '-')}"
            if option.is_flag:
                parser.add_argument(flag, action="store_true", help=option.help_text)
            else:
                parser.add_argument(flag, choices=option.choices or None, help=option.help_text)

    def handle(self, *args: Any, **options: Any) -> None:
        with contextlib.ExitStack() as stack:
            files = {
                name: stack.enter_context(_prepare_source(name, options[name])) for name in FILE_TYPES if options[name]
            }
            parameters = LoadParameters.build(files, LoadOptions.from_values(options), options["mapping"])
            run = execute_run_with_progress(LOAD_JOB, parameters)
        for line in (*format_report(run.get_report(LoadReport)), *format_problems(run), run.steps[-1]["detail"]):
            self.stdout.write(escape_control_characters(line))


@contextlib.contextmanager
def _prepare_source(file_type_name: str, paths: Sequence[Path]) -> Iterator[FileSource]:
    """Yield the source for the only path in `paths`. A pipe is copied to a temporary file, because a load seeks."""
    if len(paths) > 1:
        raise InvalidInputError(f"--{file_type_name} is given {len(paths)} times; a load takes one file of each type.")
    [path] = paths
    if not path.exists() or path.is_dir():
        raise InvalidInputError(f"There is no file {path}.")
    if path.is_file():
        yield FileSource(path.name, "command", str(path.resolve()))
        return
    with tempfile.NamedTemporaryFile() as temporary_file:
        with path.open("rb") as pipe:
            shutil.copyfileobj(pipe, temporary_file)
        temporary_file.flush()
        yield FileSource(file_type_name, "command", temporary_file.name)
