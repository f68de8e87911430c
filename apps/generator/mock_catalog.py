"""Generates a mock catalog document of any size. The same `CatalogSpec` and hour produce the same document."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from apps.generator.constants import MOCK_DIMENSION_NAMES

type JsonObject = dict[str, object]

TIMELINE_DURATION = timedelta(days=29)
VERSIONS_PER_PRODUCT = 3
VALUES_PER_DIMENSION = 10
RULE_SET_COUNT = 60
# The fraction of the products at each level, by name suffix. A bundle contains products of the preceding level.
LEVEL_FRACTIONS = {"": 0.8, "Pack": 0.12, "Bundle": 0.06, "Collection": 0.02}
NAME_PREFIXES = ["Basic", "Everyday", "Plus", "Family", "Pro", "Max", "Flex", "Student", "Business", "Travel"]
PRODUCT_TYPES = [
    "Broadband",
    "Mobile plan",
    "Router",
    "TV pass",
    "Handset",
    "Backup",
    "Insurance",
    "Music",
    "Roaming",
    "Alarm",
]


@dataclass(frozen=True)
class CatalogSpec:
    code: str
    products: int
    promotions: int
    slices: int
    dimensions: int
    seed: int


def build_mock_catalog(spec: CatalogSpec, now: datetime) -> JsonObject:
    """Return a catalog document whose time slices divide the `TIMELINE_DURATION` that starts at the next full hour."""
    return _CatalogGenerator(spec, now).build_document()


class _CatalogGenerator:
    """The order of the calls to `rng` determines the output for a seed."""

    def __init__(self, spec: CatalogSpec, now: datetime) -> None:
        self.spec = spec
        self.rng = random.Random(spec.seed)
        next_hour = now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        slice_duration = timedelta(minutes=TIMELINE_DURATION / spec.slices // timedelta(minutes=1))
        self.slice_boundaries = [(next_hour + slice_duration * index).isoformat() for index in range(1, spec.slices)]
        self.dimension_codes = [f"mock{name}" for name in MOCK_DIMENSION_NAMES[: spec.dimensions]]
        self.rules_by_code = self.build_rules()
        self.rule_set_codes = list(self.rules_by_code)
        # By bundle code, the child that every version contains. Overrides and adjustments target it.
        self.required_child_codes: dict[str, str] = {}

    def build_document(self) -> JsonObject:
        products = self.build_products()
        product_codes = list(products)
        promotions = [self.build_promotion(number, product_codes) for number in range(1, self.spec.promotions + 1)]
        offers: list[JsonObject] = [{"product": code} for code in product_codes]
        offers += [{"promotion": promotion["code"]} for promotion in promotions]
        for offer in offers:
            offer["sequence"] = self.rng.randrange(1000)
        values = [f"v{index}" for index in range(VALUES_PER_DIMENSION)]
        return {
            "dimensions": [{"code": code, "values": values, "default": values[0]} for code in self.dimension_codes],
            "ruleSets": [{"code": code, "rule": rule} for code, rule in self.rules_by_code.items()],
            "products": list(products.values()),
            "promotions": promotions,
            "catalogs": [{"code": self.spec.code, "name": f"Mock catalog {self.spec.code}", "offers": offers}],
        }

    def build_rules(self) -> dict[str, str]:
        """Return rules by rule set code. The first rules distinguish every value, to maximize the combinations."""
        rules = [f"{code} != 'v{index}'" for code in self.dimension_codes for index in range(1, VALUES_PER_DIMENSION)]
        while self.dimension_codes and len(rules) < RULE_SET_COUNT:
            left_code, right_code = self.rng.choices(self.dimension_codes, k=2)
            included_indexes = sorted(self.rng.sample(range(VALUES_PER_DIMENSION), 6))
            included_values = ", ".join(f"'v{index}'" for index in included_indexes)
            operator = self.rng.choice(["and", "or"])
            excluded_index = len(rules) % VALUES_PER_DIMENSION
            rules.append(f"{left_code} in ({included_values}) {operator} {right_code} != 'v{excluded_index}'")
        return {f"{self.spec.code}-R{number}": rule for number, rule in enumerate(rules, 1)}

    def sample_rule_set_codes(self) -> list[str]:
        count = min(len(self.rule_set_codes), self.rng.choice([0, 0, 1, 2]))
        return self.rng.sample(self.rule_set_codes, count)

    def sample_periods(self, max_count: int) -> list[JsonObject]:
        """Return up to `max_count` consecutive periods that cover all time and meet at slice boundaries."""
        boundaries = sorted(self.rng.sample(self.slice_boundaries, min(max_count - 1, len(self.slice_boundaries))))
        starts = [None, *boundaries]
        ends = [*boundaries, None]
        return [{"from": start, "until": end} for start, end in zip(starts, ends, strict=True)]

    def build_products(self) -> dict[str, JsonObject]:
        """Return the products by code, level by level."""
        counts = [int(self.spec.products * fraction) for fraction in LEVEL_FRACTIONS.values()]
        counts[0] += self.spec.products - sum(counts)
        products: dict[str, JsonObject] = {}
        previous_level_codes: list[str] = []
        for level, count in zip(LEVEL_FRACTIONS, counts, strict=True):
            level_codes = []
            for _ in range(count):
                number = len(products) + 1
                code = f"{self.spec.code}-P{number}"
                products[code] = self.build_product(code, number, level, previous_level_codes)
                level_codes.append(code)
            previous_level_codes = level_codes
        return products

    def build_product(self, code: str, number: int, level: str, candidate_child_codes: Sequence[str]) -> JsonObject:
        name = f"{self.rng.choice(NAME_PREFIXES)} {self.rng.choice(PRODUCT_TYPES).lower()} {level.lower()}".strip()
        is_virtual = level == "Pack" and self.rng.random() < 0.2
        price_cents = self.rng.randrange(3, 80) * 100 - 1
        child_codes = self.rng.sample(candidate_child_codes, min(len(candidate_child_codes), 4))
        if child_codes:
            self.required_child_codes[code] = child_codes[0]

        versions = []
        for index, period in enumerate(self.sample_periods(VERSIONS_PER_PRODUCT)):
            version = period | {
                "version": index + 1,
                "name": f"{name} {number}",
                "ruleSets": self.sample_rule_set_codes(),
                "attributes": {"term": f"{self.rng.choice([1, 12, 24])} months"},
            }
            if not is_virtual:
                prices = [{"charge": "MONTHLY", "amount": _format_cents(price_cents + 100 * index)}]
                if number % 2:
                    prices.append({"charge": "ONE_TIME", "amount": _format_cents(price_cents * 3)})
                version["prices"] = prices
            if child_codes:
                version["children"] = self.build_children(child_codes)
                if self.rng.random() < 0.3:
                    version["overrides"] = [{"path": child_codes[0], "charge": "ONE_TIME", "amount": "0.00"}]
            versions.append(version)
        return {"code": code, "virtual": is_virtual, "versions": versions}

    def build_children(self, child_codes: Sequence[str]) -> list[JsonObject]:
        """Return the first of `child_codes` as a required child, and up to two of the others as optional children."""
        required_code, *other_codes = child_codes
        optional_codes = self.rng.sample(other_codes, min(2, len(other_codes)))
        return [
            {"product": required_code, "min": 1, "max": 1, "default": 1},
            *({"product": code, "max": 3, "default": self.rng.randrange(3)} for code in optional_codes),
        ]

    def build_promotion(self, number: int, product_codes: Sequence[str]) -> JsonObject:
        items = []
        for product_code in self.rng.sample(product_codes, min(2, len(product_codes))):
            for period in self.sample_periods(self.rng.choice([1, 2])):
                adjustment = {
                    "charge": "MONTHLY",
                    "percentOff": self.rng.choice(["10", "25", "50"]),
                    "months": 3,
                    "path": self.required_child_codes.get(product_code, ""),
                }
                items.append(period | {"product": product_code, "adjustments": [adjustment]})
        return {
            "code": f"{self.spec.code}-D{number}",
            "name": f"{self.rng.choice(NAME_PREFIXES)} deal {number}",
            "ruleSets": self.sample_rule_set_codes(),
            "items": items,
        }


def _format_cents(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
