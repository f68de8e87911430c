"""The generator's job types."""

from pathlib import Path

from django.conf import settings

from apps.catalog.documents.importer import import_document
from apps.catalog.services import catalog_write_lock
from apps.generator.schemas import MockCatalogParameters, MockCatalogReport, MockFilesParameters, MockFilesReport
from apps.generator.services import build_catalog_document, find_unused_catalog_code, write_mock_files
from apps.runs.models import Run
from apps.runs.progress import Progress
from apps.runs.registry import JobType


def generate_catalog(run: Run, progress: Progress) -> MockCatalogReport:
    parameters = run.get_parameters(MockCatalogParameters)
    with catalog_write_lock():
        with progress.run_step("make"):
            catalog_code = find_unused_catalog_code()
            document = build_catalog_document(catalog_code, parameters)
        with progress.run_step("import") as step:
            counts_by_type = import_document(document)
            step.detail = f"{sum(counts['new'] for counts in counts_by_type.values()):,} rows"
    return MockCatalogReport(catalog_code, parameters.seed)


GENERATE_CATALOG_JOB = JobType(
    kind="generate-catalog",
    title="Mock catalog",
    steps={"make": "Generate the document", "import": "Import the document"},
    handler=generate_catalog,
    template="generator/catalog_report.html",
)


def generate_files(run: Run, progress: Progress) -> MockFilesReport:
    parameters = run.get_parameters(MockFilesParameters)
    # Each run has its own default directory, so that it cannot overwrite files that are being loaded.
    default_directory = settings.IMPORT_DIRECTORY / "generated" / str(run.id)[:8]
    paths = write_mock_files(parameters, Path(parameters.output_directory or default_directory), progress)
    return MockFilesReport(parameters.seed, paths)


GENERATE_FILES_JOB = JobType(
    kind="generate",
    title="Mock files",
    steps={"merchants": "Merchants", "customers": "Customers", "offers": "Offers"},
    handler=generate_files,
    template="generator/files_report.html",
)
