"""The parameters and reports of the generator's runs. The `name` of a field is its key in the stored JSON."""

import msgspec
from msgspec import field


class MockFilesParameters(msgspec.Struct):
    customer_count: int
    merchant_count: int
    offers_per_merchant: int
    seed: int
    output_directory: str | None = field(name="folder", default=None)
    """An absolute path, or None for a new subdirectory of the import directory."""

    @property
    def offer_count(self) -> int:
        return self.merchant_count * self.offers_per_merchant


class MockFilesReport(msgspec.Struct):
    seed: int
    paths_by_file_type: dict[str, str] = field(name="files")


class MockCatalogParameters(msgspec.Struct):
    products: int
    promotions: int
    slices: int
    dimensions: int
    seed: int


class MockCatalogReport(msgspec.Struct):
    catalog_code: str = field(name="catalog")
    seed: int
