from dataclasses import dataclass


@dataclass(frozen=True)
class SizeParameter:
    """The label, default and inclusive range of a size that the admin, the API and the commands accept."""

    label: str
    default: int
    min_value: int
    max_value: int


MAX_OFFER_COUNT = 5_000_000
MAX_SEED = 2**31 - 1
SEED_HELP_TEXT = "The same seed generates the same data."

MOCK_DIMENSION_NAMES = [
    "Channel",
    "Region",
    "Segment",
    "Device",
    "Partner",
    "Term",
    "Language",
    "Campaign",
    "Band",
    "Source",
]

MOCK_FILE_SIZES = {
    "customer_count": SizeParameter("Customers", default=100_000, min_value=1, max_value=10_000_000),
    "merchant_count": SizeParameter("Merchants", default=500, min_value=1, max_value=1_000_000),
    "offers_per_merchant": SizeParameter("Offers per merchant", default=15, min_value=0, max_value=20_000),
}
MOCK_CATALOG_SIZES = {
    "products": SizeParameter("Products", default=5000, min_value=1, max_value=50_000),
    "promotions": SizeParameter("Promotions", default=500, min_value=0, max_value=10_000),
    "slices": SizeParameter("Time slices", default=50, min_value=1, max_value=1000),
    "dimensions": SizeParameter("Dimensions", default=3, min_value=0, max_value=len(MOCK_DIMENSION_NAMES)),
}
