"""Verifies the balances and the counters against the ledger, and the ledger against a replay of the purchases.

It writes nothing and locks no row. Each comparison reads one snapshot, so concurrent purchases cause no difference.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import msgspec
from django.db import DataError

from apps.base import sql
from apps.base.money import ZERO
from apps.rewards.accounts import Accounts
from apps.rewards.batch_reader import PLANNER_SETTINGS_SQL, load_batch
from apps.rewards.batch_size import AdaptiveBatchSize
from apps.rewards.calculation import fold_purchases
from apps.rewards.progress import Counter, CustomerProgress, PurchaseOutcome, decode_contributions
from apps.rewards.schemas import TransactionRecord

load_sql = sql.create_sql_loader("apps.rewards")

MAX_EXAMPLES = 3
MAX_BATCH_CUSTOMERS = 5_000
MAX_BATCH_TRANSACTIONS = 5_000


class RewardKey(NamedTuple):
    purchase_id: str
    offer_id: int


@dataclass
class MoneyCheck:
    label: str
    checked_count: int = 0
    difference_count: int = 0
    examples: list[str] = field(default_factory=list)

    def add_subject(self, differences: Iterable[str]) -> None:
        """Count one checked subject, and count it as different if it has any `differences`."""
        self.checked_count += 1
        if difference := next(iter(differences), None):
            self.difference_count += 1
            if len(self.examples) < MAX_EXAMPLES:
                self.examples.append(difference)


@dataclass
class StoredCustomer:
    """What PostgreSQL has stored as the result of one customer's purchases."""

    purchases: list[TransactionRecord] = field(default_factory=list)
    """The applied ones, in arrival order."""
    ledger: dict[RewardKey, Decimal] = field(default_factory=dict)
    counters: dict[tuple[int, int], Counter] = field(default_factory=dict)


def verify_money() -> list[MoneyCheck]:
    """Run every check, and return the results."""
    outcome_check = MoneyCheck("customers' outcomes")
    replay_check = MoneyCheck("customers' replays")
    for customer_ids in _plan_batches():
        _verify_customers(customer_ids, outcome_check, replay_check)
    return [
        _run_sql_check("wallets", "verify_wallets"),
        _run_sql_check("offers' spend", "verify_offer_spend"),
        _run_sql_check("refund allocations", "verify_refunds"),
        outcome_check,
        replay_check,
    ]


def _run_sql_check(label: str, query_name: str) -> MoneyCheck:
    """Summarize a query that has one row per subject: a description of its difference, or NULL."""
    [(checked_count, difference_count, examples)] = sql.fetch_all(
        f"WITH subject (difference) AS ({load_sql(query_name)}) SELECT count(*), count(difference), "
        f"ARRAY(SELECT difference FROM subject WHERE difference IS NOT NULL LIMIT {MAX_EXAMPLES}) FROM subject"
    )
    return MoneyCheck(label, checked_count, difference_count, examples)


def _plan_batches() -> Iterator[list[int]]:
    """Yield all customer ids, in batches whose purchases and offers fit in memory. One customer is never split."""
    max_merchant_count = AdaptiveBatchSize().max_value
    last_id = -sql.MAX_ID
    while rows := sql.fetch_all(load_sql("read_transaction_counts"), [last_id, MAX_BATCH_CUSTOMERS]):
        customer_ids: list[int] = []
        transaction_total = 0
        merchant_total = 0
        for customer_id, transaction_count, merchant_count in rows:
            customer_ids.append(customer_id)
            transaction_total += transaction_count
            merchant_total += merchant_count
            last_id = customer_id
            if transaction_total >= MAX_BATCH_TRANSACTIONS or merchant_total >= max_merchant_count:
                yield customer_ids
                customer_ids = []
                transaction_total = 0
                merchant_total = 0
        if customer_ids:
            yield customer_ids


def _verify_customers(customer_ids: Sequence[int], outcome_check: MoneyCheck, replay_check: MoneyCheck) -> None:
    try:
        accounts, customers = _read_customers(customer_ids)
    except (DataError, msgspec.DecodeError) as error:
        if len(customer_ids) == 1:
            reason = str(error).partition("\n")[0]
            outcome_check.add_subject([f"customer {customer_ids[0]} has invalid stored JSON: {reason}"])
        else:
            middle_index = len(customer_ids) // 2
            _verify_customers(customer_ids[:middle_index], outcome_check, replay_check)
            _verify_customers(customer_ids[middle_index:], outcome_check, replay_check)
        return
    for customer_id, customer in customers.items():
        outcome_check.add_subject(_find_outcome_differences(customer))
        if all(purchase.snapshot and purchase.outcome for purchase in customer.purchases):
            replay_check.add_subject(_find_replay_differences(customer_id, customer, accounts))


def _read_customers(customer_ids: Sequence[int]) -> tuple[Accounts, dict[int, StoredCustomer]]:
    """Return the offers that a replay needs, and each of the customers who has a purchase, a reward or a counter."""
    with sql.snapshot_transaction():
        sql.execute(PLANNER_SETTINGS_SQL)
        first_purchase_rows, ledger_rows, counter_rows = sql.fetch_result_sets(
            [load_sql("read_verified_state")], {"customer_ids": sql.to_numeric_array_literal(customer_ids)}
        )
        accounts = load_batch(stored_ids=[purchase_id for (purchase_id,) in first_purchase_rows]).accounts
    customers: dict[int, StoredCustomer] = defaultdict(StoredCustomer)
    for customer_id, account in accounts.customers.items():
        customers[customer_id].purchases = [each for each in account.purchases if each.status == "APPLIED"]
    for customer_id, purchase_id, offer_id, amount in ledger_rows:
        customers[customer_id].ledger[RewardKey(purchase_id, offer_id)] = amount
    for customer_id, offer_id, slot, uses, amount, contributions in counter_rows:
        customers[customer_id].counters[offer_id, slot] = Counter(uses, amount, decode_contributions(contributions))
    return accounts, customers


def _find_outcome_differences(customer: StoredCustomer) -> Iterator[str]:
    for purchase in customer.purchases:
        if not (purchase.snapshot and purchase.outcome):
            yield f'purchase "{purchase.transaction_id}" is applied, but lacks its snapshot or its outcome'
    outcomes = {purchase.transaction_id: purchase.outcome for purchase in customer.purchases if purchase.outcome}
    yield from _find_ledger_differences(customer.ledger, outcomes, "its stored outcome")


def _find_replay_differences(customer_id: int, customer: StoredCustomer, accounts: Accounts) -> Iterator[str]:
    """Fold the purchases again, and compare the result with the ledger, the stored outcomes and the counters.

    A migrated outcome was calculated under earlier rules, so it is taken as it is.
    """
    outcomes = {purchase.transaction_id: purchase.outcome for purchase in customer.purchases if purchase.outcome}
    records = [purchase for purchase in customer.purchases if not outcomes[purchase.transaction_id].is_migrated]
    progress = _build_initial_progress(customer, outcomes)
    # Without remaining budgets, the fold applies only the limits that each outcome has recorded.
    evaluations = fold_purchases([accounts.build_purchase(record) for record in records], progress, {})
    replayed = {record.transaction_id: each.outcome for record, each in zip(records, evaluations, strict=True)}
    yield from _find_ledger_differences(customer.ledger, outcomes | replayed, "a replay")
    for purchase_id, outcome in replayed.items():
        # Only the paying counters are compared, because the offer of another can have been deleted since.
        for reward in outcome.rewards:
            stored_contributions = outcomes[purchase_id].get_consumed(reward.offer_id, reward.slot)
            if stored_contributions != outcome.get_consumed(reward.offer_id, reward.slot):
                yield f'purchase "{purchase_id}" consumed other progress in offer {reward.offer_id} than a replay does'
    for offer_id, slot in sorted(customer.counters.keys() | progress.counters.keys()):
        stored = customer.counters.get((offer_id, slot), Counter())
        expected = progress.get_counter(offer_id, slot)
        if stored != expected:
            yield (
                f"customer {customer_id} has {_describe_counter(stored)} in offer {offer_id}; "
                f"a replay gives {_describe_counter(expected)}"
            )


def _build_initial_progress(customer: StoredCustomer, outcomes: Mapping[str, PurchaseOutcome]) -> CustomerProgress:
    """Return the progress that, once the fold has undone the other outcomes, is that of the migrated ones alone.

    For a customer who has no migrated outcome, the fold therefore starts from nothing.
    """
    progress = CustomerProgress({key: Counter() for key in customer.counters})
    for outcome in outcomes.values():
        for reward in outcome.rewards:
            progress.count_use(reward.offer_id, reward.slot)
    migrated_amounts = {
        purchase.transaction_id: purchase.net_amount
        for purchase in customer.purchases
        if outcomes[purchase.transaction_id].is_migrated
    }
    for (offer_id, slot), counter in customer.counters.items():
        for purchase_id, contribution in counter.contributions.items():
            if amount := migrated_amounts.get(purchase_id):
                progress.contribute(offer_id, slot, purchase_id, amount, is_exclusive=contribution.is_exclusive)
    return progress


def _find_ledger_differences(
    ledger: Mapping[RewardKey, Decimal], outcomes: Mapping[str, PurchaseOutcome], source: str
) -> Iterator[str]:
    expected: dict[RewardKey, Decimal] = defaultdict(Decimal)
    for purchase_id, outcome in outcomes.items():
        for reward in outcome.rewards:
            expected[RewardKey(purchase_id, reward.offer_id)] += reward.amount
    for key in {**ledger, **expected}:
        ledger_amount = ledger.get(key, ZERO)
        expected_amount = expected.get(key, ZERO)
        if ledger_amount != expected_amount:
            yield (
                f'purchase "{key.purchase_id}" has {ledger_amount:.2f} from offer {key.offer_id} in the ledger; '
                f"{source} gives {expected_amount:.2f}"
            )


def _describe_counter(counter: Counter) -> str:
    return f"uses={counter.uses}, progress={counter.amount:.2f}, contributions={len(counter.contributions)}"
