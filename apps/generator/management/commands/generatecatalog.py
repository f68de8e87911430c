from argparse import ArgumentParser

from apps.base.commands import NoChecksCommand
from apps.generator.constants import MOCK_CATALOG_SIZES
from apps.generator.jobs import GENERATE_CATALOG_JOB
from apps.generator.schemas import MockCatalogReport
from apps.generator.services import build_catalog_document, build_catalog_parameters, find_unused_catalog_code
from apps.runs.cli import execute_run_with_progress


class Command(NoChecksCommand):
    help = "Writes a mock catalog document to standard output, with codes that no stored record has."

    def add_arguments(self, parser: ArgumentParser) -> None:
        for name, size in MOCK_CATALOG_SIZES.items():
            parser.add_argument(f"--{name}", type=int, metavar="N", help=f"default: {size.default:,}")
        parser.add_argument("--seed", type=int, metavar="N", help="the same seed generates the same data")
        parser.add_argument(
            "--import", dest="should_import", action="store_true", help="import the document, and print its code"
        )

    def handle(self, *args: str, should_import: bool, **options: int | None) -> None:
        parameters = build_catalog_parameters(options)
        if should_import:
            run = execute_run_with_progress(GENERATE_CATALOG_JOB, parameters)
            self.stdout.write(run.get_report(MockCatalogReport).catalog_code)
        else:
            document = build_catalog_document(find_unused_catalog_code(), parameters)
            self.write_chunks([document.decode().rstrip(), "\n"])
