"""Validates the generator's parameters, and writes mock files and catalog documents."""

import csv
import itertools
import secrets
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
from django.utils import timezone

from apps.base.api.json import encode
from apps.base.exceptions import InvalidInputError
from apps.cache.transactions import write_transaction
from apps.catalog.documents.importer import import_document
from apps.catalog.jobs import BUILD_JOB, get_full_build_parameters
from apps.catalog.models import Catalog, Dimension, Product, Promotion, RuleSet
from apps.generator import mock_data
from apps.generator.constants import MAX_OFFER_COUNT, MAX_SEED, MOCK_CATALOG_SIZES, MOCK_FILE_SIZES, SizeParameter
from apps.generator.demo_catalog import build_demo_catalog
from apps.generator.mock_catalog import CatalogSpec, build_mock_catalog
from apps.generator.schemas import MockCatalogParameters, MockFilesParameters
from apps.loader.sources import move_to_shared_storage
from apps.offers.models import Customer, Merchant, Offer
from apps.offers.models.base import get_max_id, reserve_ids
from apps.runs.cli import execute_run_with_progress
from apps.runs.progress import Progress, Step

WRITE_BATCH_SIZE = 10_000


def build_file_parameters(
    params: Mapping[str, int | None], output_directory: Path | None = None
) -> MockFilesParameters:
    """Return validated parameters for mock files, with defaults for missing sizes and a random seed if none is set."""
    sizes = _validate_sizes(MOCK_FILE_SIZES, params)
    parameters = MockFilesParameters(
        **sizes, seed=_get_seed(params), output_directory=str(output_directory.resolve()) if output_directory else None
    )
    if parameters.offer_count > MAX_OFFER_COUNT:
        raise InvalidInputError(
            f"merchantCount ({parameters.merchant_count:,}) * offersPerMerchant ({parameters.offers_per_merchant:,}) "
            f"is {parameters.offer_count:,}; the maximum is {MAX_OFFER_COUNT:,}."
        )
    return parameters


def build_catalog_parameters(params: Mapping[str, int | None]) -> MockCatalogParameters:
    """Return validated parameters for a mock catalog, with defaults as in `build_file_parameters`."""
    return MockCatalogParameters(**_validate_sizes(MOCK_CATALOG_SIZES, params), seed=_get_seed(params))


def find_unused_catalog_code() -> str:
    """Return the first code MOCK<n> that no stored code equals or extends, so that an import overwrites nothing."""
    models = (Catalog, Product, Promotion, RuleSet)
    codes = (f"MOCK{number}" for number in itertools.count(1))
    return next(
        code
        for code in codes
        if not any(model.objects.filter(code__regex=rf"^{code}(-|$)").exists() for model in models)
    )


def build_catalog_document(catalog_code: str, parameters: MockCatalogParameters) -> bytes:
    """Return the JSON document of a mock catalog whose time slices start from now."""
    spec = CatalogSpec(catalog_code, **msgspec.structs.asdict(parameters))
    return encode(build_mock_catalog(spec, timezone.now()))


def write_mock_files(parameters: MockFilesParameters, output_directory: Path, progress: Progress) -> dict[str, str]:
    """Write the three CSV files with newly reserved ids, and return their paths by file type."""
    seed = parameters.seed
    today = timezone.now().date()
    with write_transaction(exclusive=True):
        merchant_ids = _reserve_id_range(Merchant, parameters.merchant_count)
        customer_ids = _reserve_id_range(Customer, parameters.customer_count)
        offer_ids = _reserve_id_range(Offer, parameters.offer_count)

    paths = {file_type: output_directory / f"{file_type}.csv" for file_type in ("merchants", "customers", "offers")}
    with progress.run_step("merchants") as step:
        rows = mock_data.generate_merchant_rows(seed, merchant_ids)
        _write_csv(paths["merchants"], mock_data.MERCHANT_COLUMNS, rows, len(merchant_ids), step)
    with progress.run_step("customers") as step:
        rows = mock_data.generate_customer_rows(seed, customer_ids, today)
        _write_csv(paths["customers"], mock_data.CUSTOMER_COLUMNS, rows, len(customer_ids), step)
    with progress.run_step("offers") as step:
        rows = mock_data.generate_offer_rows(seed, offer_ids, merchant_ids, today)
        _write_csv(paths["offers"], mock_data.OFFER_COLUMNS, rows, len(offer_ids), step)
    return {file_type: move_to_shared_storage(path) for file_type, path in paths.items()}


def _validate_sizes(sizes: Mapping[str, SizeParameter], params: Mapping[str, int | None]) -> dict[str, int]:
    values = {}
    for name, size in sizes.items():
        value = params.get(name)
        if value is None:
            value = size.default
        if not size.min_value <= value <= size.max_value:
            raise InvalidInputError(
                f"{size.label} must be from {size.min_value:,} to {size.max_value:,}, not {value:,}."
            )
        values[name] = value
    return values


def _get_seed(params: Mapping[str, int | None]) -> int:
    seed = params.get("seed")
    return secrets.randbelow(MAX_SEED) if seed is None else seed


def _reserve_id_range(model: type[Merchant | Customer | Offer], count: int) -> range:
    first_id = get_max_id(model) + 1 if model.objects.exists() else 1
    reserve_ids(model, first_id + count - 1)
    return range(first_id, first_id + count)


def _write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[mock_data.CsvRow], row_count: int, step: Step
) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            written_count = 0
            for batch in itertools.batched(rows, WRITE_BATCH_SIZE, strict=False):
                writer.writerows(batch)
                written_count += len(batch)
                step.set_progress(written_count / row_count, f"{written_count:,} rows")
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be written: {error.strerror}.") from None


def add_demo_catalog() -> None:
    """Import and build the demo catalog, unless a product, catalog or dimension exists."""
    if Product.objects.exists() or Catalog.objects.exists() or Dimension.objects.exists():
        return
    import_document(encode(build_demo_catalog(timezone.localdate())))
    execute_run_with_progress(BUILD_JOB, get_full_build_parameters(Catalog.objects.get()))
