"""Random events that are applied to both the application and the reference model."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from apps.base import sql
from tests.support.data import MERCHANTS_CSV
from tests.support.loading import assert_run_succeeded
from tests.support.reference_rewards import ReferenceRefund, ReferenceRewards

CUSTOMER_IDS = (1, 2, 3)
MERCHANT_IDS = (1, 2)
TIERS = ("gold", "silver", None)
OFFER_COUNT = 6
DAY = timedelta(days=1)


def build_csv(*rows):
    lines = [rows[0], *(["" if value is None else str(value) for value in row.values()] for row in rows)]
    return "\n".join(",".join(line) for line in lines)


class OfferSimulation:
    """`clock` is a time_machine traveller. With `has_budgets`, the model's amounts are only upper limits."""

    def __init__(self, api_client, load_files, clock, seed, *, has_budgets=False):
        self.api_client = api_client
        self.load_files = load_files
        self.clock = clock
        self.has_budgets = has_budgets
        self.rng = random.Random(seed)
        self.model = ReferenceRewards(dict(zip(CUSTOMER_IDS, TIERS, strict=True)), audience_tier="gold")
        self.submitted_bodies = []
        self.delayed_purchases = []
        self.purchase_count = 0
        assert_run_succeeded(load_files(merchants=MERCHANTS_CSV, customers="customerId,tier\n1,gold\n2,silver\n3,\n"))
        api_client.post("audiences", {"name": "Chosen", "rule": "tier = 'gold'"})
        for offer_id in range(1, OFFER_COUNT):
            self.save_offer(offer_id)

    @property
    def now(self):
        return datetime.now(UTC)

    def sample_value(self, *values):
        return self.rng.choice(values)

    def sample_period(self):
        start = self.now + self.sample_value(-3, -2, -1, 0, 1) * DAY
        return start, self.sample_value(None, None, start + 4 * DAY, start + 7 * DAY)

    def sample_amount(self, max_amount):
        return Decimal(self.rng.randint(1, int(max_amount * 100))) / 100

    def sample_events(self, count, payment_weight=1):
        weights = {
            self.save_offer: 3,
            self.assign_offer: 2,
            self.change_tier: 1,
            self.change_rule: 1,
            self.advance_clock: 1.5,
            self.post_purchase: 10 * payment_weight,
            self.post_refund: 3 * payment_weight,
            self.post_credit: 2 * payment_weight,
            self.post_early_refund: 1 * payment_weight,
            self.relink_credit: 1 * payment_weight,
            self.retry_transaction: 1 * payment_weight,
            self.post_batch: 1 * payment_weight,
        }
        return self.rng.choices(list(weights), list(weights.values()), k=count)

    def save_offer(self, offer_id=None):
        offer_id = offer_id or self.rng.randint(1, OFFER_COUNT)
        start, end = self.sample_period()
        spent_amount = sql.fetch_value("SELECT get_offer_spent(%s)", [offer_id])
        offer = {
            "merchantId": self.sample_value(1, 1, 1, 2),
            "rewardType": self.sample_value("FLAT", "PERCENTAGE"),
            "rewardValue": Decimal(self.sample_value("3", "7.5", "15", "40")),
            "minSpend": Decimal(self.sample_value(0, 20, 50, 90)),
            "maxCap": self.sample_value(None, None, Decimal(6)),
            "startDate": start,
            "endDate": end,
            "audience": self.sample_value("everyone", "everyone", "everyone", "Chosen", "assigned"),
            "spendMode": self.sample_value("SINGLE", "CUMULATIVE"),
            "stackable": self.sample_value(True, False, False),
            "usesPerCustomer": self.sample_value(1, 2, None),
            "budget": self.sample_value(None, spent_amount + 8, spent_amount + 25) if self.has_budgets else None,
            "status": self.sample_value(*["ACTIVE"] * 5, "PAUSED"),
        }
        if self.sample_value("file", "api", "api", "api") == "file":
            row = offer | {"offerId": offer_id, "usesPerCustomer": offer["usesPerCustomer"] or "unlimited"}
            assert_run_succeeded(self.load_files(offers=build_csv(row)))
        elif offer_id in self.model.revisions:
            self.api_client.patch(f"offers/{offer_id}", offer)
        else:
            self.api_client.post("offers", offer | {"offerId": offer_id})
        # time_machine cannot move PostgreSQL's clock, which is decades behind the simulated one.
        sql.execute("UPDATE offer_revisions SET published_at = %s WHERE published_at <= now()", [self.now])
        self.model.save_offer(offer_id, offer, self.now)

    def assign_offer(self):
        customer_id = self.sample_value(*CUSTOMER_IDS)
        offer_id = self.sample_value(*self.model.revisions)
        start, end = self.sample_period()
        start = self.sample_value(start, start, None)
        row = {"customerId": customer_id, "offerId": offer_id, "startDate": start, "endDate": end}
        assert_run_succeeded(self.load_files(assignments=build_csv(row)))
        self.model.assign_offer(customer_id, offer_id, start, end)

    def change_tier(self):
        customer_id = self.sample_value(*CUSTOMER_IDS)
        tier = self.sample_value(*TIERS)
        self.api_client.patch(f"customers/{customer_id}", {"attributes": {"tier": tier}})
        self.model.tiers[customer_id] = tier

    def change_rule(self):
        self.model.audience_tier = self.sample_value("gold", "silver")
        self.api_client.patch("audiences/1", {"rule": f"tier = '{self.model.audience_tier}'"})

    def advance_clock(self):
        self.clock.shift(self.sample_value(DAY, DAY / 2))

    def sample_purchase(self):
        self.purchase_count += 1
        return {
            "transactionId": f"P{self.purchase_count}",
            "customerId": self.sample_value(1, *CUSTOMER_IDS),
            "merchantId": self.sample_value(1, 1, 1, 2),
            "amount": self.sample_value(Decimal(0), Decimal(30), *(self.sample_amount(70) for _ in range(8))),
            "occurredAt": self.now - self.sample_value(0, 0, 1, 2) * DAY,
        }

    def take_purchase(self):
        """Return the body of the next purchase to arrive, and add it to the model."""
        is_delayed = self.delayed_purchases and self.sample_value(True, False)
        body = self.delayed_purchases.pop(0) if is_delayed else self.sample_purchase()
        self.model.add_purchase(*body.values())
        return body

    def take_refund(self):
        refundable_ids = [id_ for id_ in self.model.purchases if self.model.get_refundable_amount(id_)]
        if not refundable_ids:
            return self.take_purchase()
        purchase_id = self.sample_value(*refundable_ids)
        max_amount = self.model.get_refundable_amount(purchase_id)
        return self.add_refund(self.sample_value(max_amount, self.sample_amount(max_amount)), purchase_id)

    def take_credit(self):
        net_amounts = [amount for id_ in self.model.purchases if (amount := self.model.get_net_amount(id_))]
        amount = self.sample_value(self.sample_amount(90), *net_amounts[-2:])
        return self.add_refund(amount, None, self.sample_value(1, *CUSTOMER_IDS), self.sample_value(1, 1, 1, 2))

    def take_early_refund(self):
        purchase = self.sample_purchase()
        self.delayed_purchases.append(purchase)
        return self.add_refund(self.sample_amount(purchase["amount"] + 5), purchase["transactionId"])

    def add_refund(self, amount, purchase_id, customer_id=None, merchant_id=None):
        refund_id = f"R{len(self.model.refunds)}"
        occurred_at = self.now - self.sample_value(0, 0, 1) * DAY
        self.model.add_refund(refund_id, ReferenceRefund(customer_id, merchant_id, amount, occurred_at, purchase_id))
        return {
            "transactionId": refund_id,
            "customerId": customer_id,
            "merchantId": merchant_id,
            "amount": -amount,
            "occurredAt": occurred_at,
            "refundOf": purchase_id,
        }

    def send_transaction(self, body):
        self.submitted_bodies.append(body)
        return self.api_client.post("transactions", body)

    def post_purchase(self):
        body = self.take_purchase()
        explanation = self.api_client.get(
            "customers/{customerId}/merchants/{merchantId}/explain?amount={amount}&at={occurredAt:%FT%TZ}".format(
                **body
            )
        )
        response = self.send_transaction(body)

        if self.model.get_net_amount(body["transactionId"]) == body["amount"]:
            for offer in explanation["offers"]:
                rewards = [reward["amount"] for reward in response["rewards"] if reward["offerId"] == offer["offerId"]]
                assert (offer["reward"] or 0) == sum(rewards)
                assert bool(offer["reward"]) != bool(offer["reasons"])

    def post_refund(self):
        self.send_transaction(self.take_refund())

    def post_credit(self):
        self.send_transaction(self.take_credit())

    def post_early_refund(self):
        assert self.send_transaction(self.take_early_refund())["unmatched"] == "unknown_purchase"

    def post_batch(self):
        choices = [*[self.take_purchase] * 3, self.take_refund, self.take_credit, self.take_early_refund]
        bodies = [take_body() for take_body in self.rng.choices(choices, k=6)]
        self.submitted_bodies += bodies
        self.api_client.post("transactions/batch", bodies)

    def relink_credit(self):
        links = [
            (body, purchase_id)
            for body in self.submitted_bodies
            if (credit := self.model.refunds.get(body["transactionId"])) and not credit.purchase_id
            for purchase_id, purchase in self.model.purchases.items()
            if purchase.customer == credit.customer and credit.amount <= self.model.get_refundable_amount(purchase_id)
        ]
        if links:
            body, purchase_id = self.sample_value(*links)
            self.send_transaction(body | {"refundOf": purchase_id})
            self.model.relink(body["transactionId"], purchase_id)

    def retry_transaction(self):
        if self.submitted_bodies:
            self.api_client.post("transactions", self.sample_value(*self.submitted_bodies), expected_status=200)

    def assert_rewards_match_model(self):
        state = self.model.pay_all()
        expected_rewards = Counter()
        expected_balances = Counter()
        for purchase_id, customer_id, offer_id, amount in state.rewards:
            expected_rewards[purchase_id, offer_id] += amount
            expected_balances[customer_id] += amount
        expected_progress = Counter()
        for (customer_id, offer_id, _), contributions in state.progress.items():
            expected_progress[customer_id, offer_id] += sum(self.model.get_net_amount(id_) for id_, _ in contributions)

        assert fetch_sums("purchase_id, offer_id", "amount", "rewards") == expected_rewards
        assert fetch_sums("customer_id, offer_id", "progress", "assignment_progress") == expected_progress
        assert Counter(dict(sql.fetch_all("SELECT customer_id, wallet_balance FROM customers"))) == expected_balances


def fetch_sums(key_columns, column, table):
    rows = sql.fetch_all(f"SELECT {key_columns}, sum({column}) FROM {table} GROUP BY {key_columns}")
    return Counter({tuple(key): total for *key, total in rows})
