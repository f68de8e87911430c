"""The input files of the feature benchmarks. The generator writes three file types, and this module the other four."""

import csv
import random
from dataclasses import dataclass

import openpyxl

from benchmarks.datasets import sample_purchases, write_csv

FILE_TYPES = ["merchants", "aliases", "customers", "audiences", "offers", "assignments", "transactions"]
TIERS = ["bronze", "silver", "gold", "platinum"]


@dataclass(frozen=True)
class Workload:
    customer_count: int = 10_000
    merchant_count: int = 500
    offers_per_merchant: int = 3
    audience_count: int = 2
    assignment_count: int = 10_000
    assignee_count: int = 10_000
    """The assignments belong to the customers with ids from 1 to this number."""
    transaction_count: int = 10_000
    product_count: int = 0

    @property
    def offer_count(self):
        return self.merchant_count * self.offers_per_merchant


def write_remaining_files(directory, workload):
    """Write the file types that the generator omits to `directory`, and give every third offer an audience."""
    with (directory / "offers.csv").open() as file:
        offers = list(csv.DictReader(file))
    for offer in offers[::3]:
        offer["audience"] = f"Audience {random.randrange(workload.audience_count)}"
    write_csv(directory / "offers.csv", offers)

    merchant_ids = range(1, workload.merchant_count + 1)
    aliases = [{"merchantId": merchant_id, "alias": f"CARD {merchant_id} POS"} for merchant_id in merchant_ids]
    write_csv(directory / "aliases.csv", aliases)

    audiences = [
        {"name": f"Audience {index}", "rule": f"tier != '{random.choice(TIERS)}' and age >= {random.randint(18, 60)}"}
        for index in range(workload.audience_count)
    ]
    write_csv(directory / "audiences.csv", audiences)

    assignments = []
    for pair_index in random.sample(range(workload.assignee_count * workload.offer_count), workload.assignment_count):
        customer_index, offer_index = divmod(pair_index, workload.offer_count)
        assignments.append({"customerId": customer_index + 1, "offerId": offer_index + 1})
    write_csv(directory / "assignments.csv", assignments)

    purchases = sample_purchases(workload.transaction_count, "file", workload.customer_count, workload.merchant_count)
    write_csv(directory / "transactions.csv", purchases)


def convert_to_xlsx(csv_path):
    """Write an XLSX copy next to `csv_path`, with numbers as numeric cells."""
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    with csv_path.open() as file:
        for row in csv.reader(file):
            sheet.append([float(cell) if cell.replace(".", "", 1).isdigit() else cell for cell in row])
    workbook.save(csv_path.with_suffix(".xlsx"))
