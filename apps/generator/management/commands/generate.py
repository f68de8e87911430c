from argparse import ArgumentParser
from pathlib import Path

from apps.base.commands import NoChecksCommand
from apps.generator.constants import MOCK_FILE_SIZES
from apps.generator.jobs import GENERATE_FILES_JOB
from apps.generator.schemas import MockFilesReport
from apps.generator.services import build_file_parameters
from apps.runs.cli import execute_run_with_progress


class Command(NoChecksCommand):
    help = "Writes mock merchants.csv, customers.csv and offers.csv, with ids that no stored row has."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name, size in MOCK_FILE_SIZES.items():
            flag = f"--{size.label.lower().replace(' ', '-')}"
            parser.add_argument(flag, dest=name, type=int, metavar="N", help=f"default: {size.default:,}")
        parser.add_argument("--seed", type=int, metavar="N", help="the same seed generates the same data")
        parser.add_argument(
            "--out",
            dest="output_directory",
            type=Path,
            metavar="DIR",
            help="default: a new subdirectory of the import directory",
        )

    def handle(self, *args: str, output_directory: Path | None, **options: int | None) -> None:
        run = execute_run_with_progress(GENERATE_FILES_JOB, build_file_parameters(options, output_directory))
        self.stdout.write("\n".join(run.get_report(MockFilesReport).paths_by_file_type.values()))
