"""Generates realistic merchants, customers and offers. The same seed, ids and date produce the same rows.

Each file has its own random stream, so that changing the customer count leaves the merchants unchanged. Within a
stream, the order of the calls determines the output.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

lazy from faker import Faker

from apps.loader.constants import MOCK_EXTERNAL_ID_PREFIX

type CsvRow = Sequence[int | str]

# Customers are sampled one column at a time in batches of this size, so it affects the output for a seed.
CUSTOMER_BATCH_SIZE = 10_000
# Faker generates only about 10,000 names per second, so customers' names are sampled from pools of this size.
NAME_POOL_SIZE = 1000


class MerchantProfile(NamedTuple):
    name_suffixes: Sequence[str]
    typical_purchase_amount: int


class MockOfferTerms(NamedTuple):
    """The last six of `OFFER_COLUMNS`."""

    reward_type: str
    reward_value: str
    min_spend: str
    max_cap: str
    start_date: str
    end_date: str


MCC_PROFILES = {
    "5814": MerchantProfile(["Coffee", "Burgers", "Express"], 12),
    "5812": MerchantProfile(["Kitchen", "Bistro", "Grill"], 50),
    "5411": MerchantProfile(["Market", "Grocers", "Foods"], 60),
    "5462": MerchantProfile(["Bakery"], 15),
    "5541": MerchantProfile(["Fuel", "Service Station"], 50),
    "5912": MerchantProfile(["Pharmacy"], 25),
    "5651": MerchantProfile(["Outfitters", "Apparel"], 80),
    "5661": MerchantProfile(["Shoes"], 90),
    "5732": MerchantProfile(["Electronics"], 250),
    "5942": MerchantProfile(["Books"], 25),
    "5941": MerchantProfile(["Sports"], 90),
    "5251": MerchantProfile(["Hardware"], 50),
    "5712": MerchantProfile(["Furniture"], 400),
    "5995": MerchantProfile(["Pet Supplies"], 40),
    "5992": MerchantProfile(["Flowers"], 40),
    "7011": MerchantProfile(["Inn", "Hotel", "Suites"], 300),
    "7230": MerchantProfile(["Salon", "Barbers"], 50),
    "7832": MerchantProfile(["Cinemas"], 30),
    "7997": MerchantProfile(["Fitness"], 60),
    "4121": MerchantProfile(["Cabs"], 25),
    "0742": MerchantProfile(["Animal Hospital"], 150),
}
TIER_WEIGHTS = {"bronze": 50, "silver": 30, "gold": 15, "platinum": 5}
REGIONS = ["north", "south", "east", "west"]

MERCHANT_COLUMNS = ["merchantId", "externalId", "businessName", "mccCode"]
CUSTOMER_COLUMNS = [
    "customerId",
    "externalId",
    "name",
    "email",
    "walletBalance",
    "tier",
    "age",
    "region",
    "memberSince",
]
OFFER_COLUMNS = [
    "offerId",
    "externalId",
    "merchantId",
    "rewardType",
    "rewardValue",
    "minSpend",
    "maxCap",
    "startDate",
    "endDate",
]


def generate_merchant_rows(seed: int, merchant_ids: range) -> Iterator[CsvRow]:
    """Yield rows of `MERCHANT_COLUMNS`. A repeated name has the merchant's id appended, so that names are unique."""
    rng = _create_rng(seed, "merchants")
    faker = _create_faker(seed, "merchants")
    used_names = set()
    for merchant_id, mcc in zip(merchant_ids, _sample_mccs(seed, len(merchant_ids)), strict=True):
        name = f"{faker.last_name()} {rng.choice(MCC_PROFILES[mcc].name_suffixes)}"
        unique_name = f"{name} {merchant_id}" if name in used_names else name
        used_names.add(name)
        yield merchant_id, f"{MOCK_EXTERNAL_ID_PREFIX}{merchant_id}", unique_name, mcc


def generate_customer_rows(seed: int, customer_ids: range, today: date) -> Iterator[CsvRow]:
    """Yield rows of `CUSTOMER_COLUMNS`."""
    rng = _create_rng(seed, "customers")
    faker = _create_faker(seed, "customers")
    first_name_pool = [faker.first_name() for _ in range(NAME_POOL_SIZE)]
    last_name_pool = [faker.last_name() for _ in range(NAME_POOL_SIZE)]
    join_date_pool = [str(today - timedelta(days=days)) for days in range(1, 3650)]
    balance_pool = [f"{cents / 100:.2f}" for cents in range(0, 50_000, 5)]
    for batch in itertools.batched(customer_ids, CUSTOMER_BATCH_SIZE, strict=False):
        first_names = rng.choices(first_name_pool, k=len(batch))
        last_names = rng.choices(last_name_pool, k=len(batch))
        balances = rng.choices(balance_pool, k=len(batch))
        ages = rng.choices(range(18, 81), k=len(batch))
        regions = rng.choices(REGIONS, k=len(batch))
        join_dates = rng.choices(join_date_pool, k=len(batch))
        tiers = rng.choices(list(TIER_WEIGHTS), list(TIER_WEIGHTS.values()), k=len(batch))
        external_ids = [f"{MOCK_EXTERNAL_ID_PREFIX}{customer_id}" for customer_id in batch]
        names = [f"{first_name} {last_name}" for first_name, last_name in zip(first_names, last_names, strict=True)]
        # example.com is a reserved domain, so mail to a mock customer cannot be delivered.
        emails = [
            f"{first_name}.{last_name}.{customer_id}@example.com".lower()
            for first_name, last_name, customer_id in zip(first_names, last_names, batch, strict=True)
        ]
        yield from zip(batch, external_ids, names, emails, balances, tiers, ages, regions, join_dates, strict=True)


def generate_offer_rows(seed: int, offer_ids: range, merchant_ids: range, today: date) -> Iterator[CsvRow]:
    """Yield rows of `OFFER_COLUMNS`, divided equally among `merchant_ids`.

    Every offer is live from before `today` until at least a month after it. One merchant's offers have distinct terms,
    so that they can be identified without ids.
    """
    rng = _create_rng(seed, "offers")
    start_dates = [f"{today - timedelta(days=days)}T00:00:00Z" for days in range(2, 62)]
    end_dates = [f"{today + timedelta(days=days)}T23:59:59Z" for days in range(32, 182)]
    offers_per_merchant = len(offer_ids) // len(merchant_ids)
    unused_offer_ids = iter(offer_ids)
    for merchant_id, mcc in zip(merchant_ids, _sample_mccs(seed, len(merchant_ids)), strict=True):
        purchase_amount = MCC_PROFILES[mcc].typical_purchase_amount
        used_terms: set[MockOfferTerms] = set()
        while len(used_terms) < offers_per_merchant:
            terms = _sample_offer_terms(rng, purchase_amount, start_dates, end_dates)
            if terms not in used_terms:
                used_terms.add(terms)
                offer_id = next(unused_offer_ids)
                yield offer_id, f"{MOCK_EXTERNAL_ID_PREFIX}{offer_id}", merchant_id, *terms


def _sample_offer_terms(
    rng: random.Random, purchase_amount: int, start_dates: Sequence[str], end_dates: Sequence[str]
) -> MockOfferTerms:
    min_spend = _round_to_multiple_of_five(purchase_amount * rng.choice((0.5, 1, 1, 1.5, 2)))
    if rng.random() < 0.6:
        reward_type = "PERCENTAGE"
        reward_value = rng.choice((2, 3, 5, 5, 7.5, 10, 10, 12.5, 15, 20, 25))
        cap_amount = _round_to_multiple_of_five(min_spend * reward_value / 100 * rng.choice((2, 3, 5)))
        max_cap = f"{cap_amount}.00" if rng.random() < 0.85 else ""
    else:
        reward_type = "FLAT"
        reward_value = max(1, round(min_spend * rng.choice((0.05, 0.1, 0.15, 0.2))))
        max_cap = ""
    start_date = rng.choice(start_dates)
    end_date = rng.choice(end_dates)
    return MockOfferTerms(reward_type, f"{reward_value:.2f}", f"{min_spend}.00", max_cap, start_date, end_date)


def _round_to_multiple_of_five(amount: float) -> int:
    """Return the positive multiple of five that is nearest to `amount`."""
    return max(5, round(amount / 5) * 5)


def _sample_mccs(seed: int, merchant_count: int) -> list[str]:
    """Return each merchant's MCC. The merchant file and the offer file get the same list for the same `seed`."""
    return _create_rng(seed, "trades").choices(list(MCC_PROFILES), k=merchant_count)


def _create_rng(seed: int, stream_name: str) -> random.Random:
    """Return a generator seeded with `seed` and `stream_name`. Renaming a stream changes its output."""
    return random.Random(f"{seed} {stream_name}")


def _create_faker(seed: int, stream_name: str) -> Faker:
    faker = Faker("en_US", use_weighting=False)
    faker.seed_instance(f"{seed} {stream_name}")
    return faker
