"""Demo data that populates every page of a new installation."""

import random
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from apps.base.money import CENT
from apps.cache.transactions import write_transaction
from apps.dashboard.models import Installation
from apps.generator import services as generator
from apps.generator.jobs import GENERATE_FILES_JOB
from apps.generator.mock_data import MCC_PROFILES
from apps.generator.services import add_demo_catalog
from apps.loader import jobs as loader
from apps.loader.options import LoadOptions
from apps.loader.parameters import LoadParameters
from apps.loader.sources import FileSource
from apps.offers.choices import OfferStatus, SpendMode
from apps.offers.eligibility import ASSIGNED_AUDIENCE_ID
from apps.offers.models import Assignment, Audience, Customer, Merchant, Offer
from apps.rewards import services as rewards
from apps.rewards.schemas import PartyIdentifiers, TransactionInput
from apps.runs.cli import execute_run_with_progress

MOCK_FILE_PARAMETERS = {"customer_count": 5000, "merchant_count": 60, "offers_per_merchant": 4, "seed": 1}
PURCHASE_COUNT = 12_000
PURCHASE_HISTORY_DAYS = 35
UNMATCHED_FRACTION = 0.004
REFUNDED_FRACTION = 0.02
UNKNOWN_DESCRIPTORS = ["SQ *MARKET STALL", "CITY PARKING 0042", "WEB *TICKETS"]
AUDIENCE_RULES = {
    "Gold and platinum": "tier in ('gold', 'platinum')",
    "Under 25": "age < 25",
    "Loyal in the west": "region = 'west' and memberSince < '2022-01-01'",
}


def create_demo_data() -> None:
    """Generate and load the demo data, unless a merchant or a customer exists."""
    if Merchant.objects.exists() or Customer.objects.exists():
        return
    generation_run = execute_run_with_progress(
        GENERATE_FILES_JOB, generator.build_file_parameters(MOCK_FILE_PARAMETERS)
    )
    files = {
        file_type: FileSource.from_import_directory(path) for file_type, path in generation_run.report["files"].items()
    }
    execute_run_with_progress(loader.LOAD_JOB, LoadParameters(files, LoadOptions()))
    with write_transaction(exclusive=True):
        Installation.objects.update_or_create(pk=1, defaults={"has_demo_data": True})
        _vary_offers(random.Random(1))
    rewards.commit_transactions(_generate_transactions(random.Random(1)))
    add_demo_catalog()


def _vary_offers(rng: random.Random) -> None:
    """Apply a random variation to each offer except a merchant's first, which remains live for all customers."""
    now = timezone.now().replace(minute=0, second=0, microsecond=0)
    audiences = [Audience.objects.create(name=name, rule=rule) for name, rule in AUDIENCE_RULES.items()]
    variations: list[Mapping[str, object]] = [
        *({"audience": audience} for audience in audiences),
        {"audience_id": ASSIGNED_AUDIENCE_ID, "title": "Welcome back"},
        {"spend_mode": SpendMode.CUMULATIVE, "stackable": True, "uses_per_customer": 3},
        {"start_date": now + timedelta(days=6)},
        {"start_date": now - timedelta(days=60), "end_date": now - timedelta(days=4)},
        {"end_date": now + timedelta(days=3)},
        {"status": OfferStatus.PAUSED},
        {"budget": 900, "uses_per_customer": None},
    ]
    offer_ids_by_variation: dict[int, list[int]] = {}
    for index, pk in enumerate(Offer.objects.order_by("pk").values_list("pk", flat=True)):
        if index % MOCK_FILE_PARAMETERS["offers_per_merchant"]:
            offer_ids_by_variation.setdefault(rng.randrange(len(variations)), []).append(pk)
    for variation_index, offer_ids in offer_ids_by_variation.items():
        Offer.objects.filter(pk__in=offer_ids).update(**variations[variation_index])
    customer_ids = list(Customer.objects.values_list("pk", flat=True))
    Assignment.objects.bulk_create(
        Assignment(
            customer_id=customer_id, offer=offer, start_date=now - timedelta(days=2), end_date=now + timedelta(days=12)
        )
        for offer in Offer.objects.filter(audience_id=ASSIGNED_AUDIENCE_ID)
        for customer_id in rng.sample(customer_ids, 40)
    )


def _generate_transactions(rng: random.Random) -> list[TransactionInput]:
    """Return purchases and refunds, skewed towards the first merchants.

    The first customer has no purchases, and so can still redeem every offer.
    """
    now = timezone.now()
    merchants = list(Merchant.objects.order_by("pk"))
    customer_ids = list(Customer.objects.order_by("pk").values_list("pk", flat=True))[1:]
    ages_in_days = sorted((PURCHASE_HISTORY_DAYS * rng.random() for _ in range(PURCHASE_COUNT)), reverse=True)
    purchase_merchants = rng.choices(merchants, [1 / (index + 8) for index in range(len(merchants))], k=PURCHASE_COUNT)
    transactions = []
    for number, (age_in_days, merchant) in enumerate(zip(ages_in_days, purchase_merchants, strict=True), 1):
        amount = Decimal(MCC_PROFILES[merchant.mcc_code][1] * rng.lognormvariate(-0.1, 0.5)).quantize(CENT)
        identifiers = PartyIdentifiers(rng.choice(customer_ids), merchant_id=merchant.pk)
        occurred_at = now - timedelta(days=age_in_days)
        if rng.random() < UNMATCHED_FRACTION:
            identifiers = PartyIdentifiers(identifiers.customer_id, business_name=rng.choice(UNKNOWN_DESCRIPTORS))
        transactions.append(TransactionInput(f"demo-{number}", identifiers, amount, occurred_at))
        if rng.random() < REFUNDED_FRACTION:
            refunded_at = occurred_at + (now - occurred_at) / 10
            transactions.append(
                TransactionInput(f"demo-{number}-refund", PartyIdentifiers(), amount, refunded_at, f"demo-{number}")
            )
    return transactions
