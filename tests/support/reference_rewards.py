"""A naive model of eligibility and rewards that shares no code with the product.

It stores every event, and has no refund arithmetic: it pays all purchases again, from the first, on their net amounts.
"""

import copy
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal("0.01")


@dataclass
class ReferencePurchase:
    purchase_id: str
    customer: int
    merchant: int
    amount: Decimal
    timestamp: datetime
    offers: dict
    """The terms that it meets, by offer id."""
    is_member: bool
    assignments: dict


@dataclass
class ReferenceRefund:
    customer: int
    merchant: int
    amount: Decimal
    timestamp: datetime
    purchase_id: str | None
    allocations: Counter = field(default_factory=Counter)


@dataclass
class ReferenceState:
    rewards: list = field(default_factory=list)
    """(purchase id, customer, offer id, amount)"""
    uses: Counter = field(default_factory=Counter)
    """By (customer, offer id, position among the customer's assignments), as `progress` is."""
    progress: defaultdict = field(default_factory=lambda: defaultdict(list))


def calculate_reward(terms, spend):
    if spend < terms["minSpend"]:
        return 0
    percentage_reward = (spend * terms["rewardValue"] / 100).quantize(CENT, ROUND_HALF_UP)
    return min(
        terms["rewardValue"] if terms["rewardType"] == "FLAT" else percentage_reward, terms["maxCap"] or spend, spend
    )


def is_in_period(start, end, timestamp):
    return (start is None or start <= timestamp) and (end is None or timestamp < end)


class ReferenceRewards:
    def __init__(self, tiers, audience_tier):
        self.tiers = tiers
        self.audience_tier = audience_tier
        self.revisions = defaultdict(list)
        self.assignments = defaultdict(dict)
        self.purchases = {}
        self.refunds = {}

    def save_offer(self, offer_id, terms, published_at):
        self.revisions[offer_id].append((published_at, terms))

    def assign_offer(self, customer, offer_id, start, end):
        self.assignments[customer].setdefault(offer_id, {})[start] = end

    def build_purchase(self, purchase_id, customer, merchant, amount, timestamp):
        offers = {}
        for offer_id, revisions in sorted(self.revisions.items()):
            published = [terms for published_at, terms in revisions if published_at <= timestamp]
            offers[offer_id] = published[-1] if published else revisions[-1][1]
        is_member = self.tiers[customer] == self.audience_tier
        assignments = copy.deepcopy(self.assignments[customer])
        return ReferencePurchase(purchase_id, customer, merchant, amount, timestamp, offers, is_member, assignments)

    def add_purchase(self, *arguments):
        purchase = self.build_purchase(*arguments)
        self.purchases[purchase.purchase_id] = purchase
        for refund in self.refunds.values():
            if refund.purchase_id == purchase.purchase_id:
                self.allocate(refund)
        self.allocate_waiting_credits(purchase)

    def add_refund(self, refund_id, refund):
        self.refunds[refund_id] = refund
        self.allocate(refund)

    def relink(self, refund_id, purchase_id):
        refund = self.refunds[refund_id]
        released_ids = list(refund.allocations)
        refund.allocations.clear()
        refund.purchase_id = purchase_id
        self.allocate(refund)
        for released_id in released_ids:
            self.allocate_waiting_credits(self.purchases[released_id])

    def allocate_waiting_credits(self, purchase):
        for refund in self.refunds.values():
            if refund.purchase_id is None and purchase in self.list_candidates(refund):
                self.allocate(refund)

    def list_candidates(self, credit):
        end = (credit.timestamp + timedelta(days=1)).replace(hour=0, minute=0, second=0, microsecond=0)
        candidates = [
            each
            for each in self.purchases.values()
            if (each.customer, each.merchant) == (credit.customer, credit.merchant)
            and is_in_period(end - timedelta(days=180), end, each.timestamp)
        ]
        return sorted(candidates, key=lambda each: each.timestamp)[::-1]

    def allocate(self, refund):
        if refund.purchase_id:
            if refund.purchase_id in self.purchases and refund.amount <= self.get_refundable_amount(refund.purchase_id):
                refund.allocations[refund.purchase_id] = refund.amount
                self.displace_credits(refund.purchase_id)
            return
        ids = [each.purchase_id for each in self.list_candidates(refund)]
        unallocated_amount = refund.amount - refund.allocations.total()
        for purchase_id in [id_ for id_ in ids if self.get_net_amount(id_) == unallocated_amount] + ids:
            if amount := min(refund.amount - refund.allocations.total(), self.get_net_amount(purchase_id)):
                refund.allocations[purchase_id] += amount

    def displace_credits(self, purchase_id):
        displaced_credits = []
        for _, credit in sorted(self.refunds.items(), key=lambda item: (item[1].timestamp, item[0]), reverse=True):
            if self.get_net_amount(purchase_id) < 0 and not credit.purchase_id and credit.allocations[purchase_id]:
                del credit.allocations[purchase_id]
                displaced_credits.insert(0, credit)
        for credit in displaced_credits:
            self.allocate(credit)
        if displaced_credits:
            self.allocate_waiting_credits(self.purchases[purchase_id])

    def get_refundable_amount(self, purchase_id):
        linked_amount = sum(each.allocations[purchase_id] for each in self.refunds.values() if each.purchase_id)
        return self.purchases[purchase_id].amount - linked_amount

    def get_net_amount(self, purchase_id):
        return self.purchases[purchase_id].amount - sum(each.allocations[purchase_id] for each in self.refunds.values())

    def list_usable_counters(self, purchase, state):
        """Return the key of each counter through which `purchase` can earn an offer."""
        keys = []
        for offer_id, terms in purchase.offers.items():
            in_audience = terms["audience"] == "everyone" or (terms["audience"] == "Chosen" and purchase.is_member)
            periods = list(enumerate(purchase.assignments.get(offer_id, {None: None} if in_audience else {}).items()))
            periods.sort(key=lambda each: (each[1][0] is not None, each[1][0]))
            keys += [
                (purchase.customer, offer_id, position)
                for position, (start, end) in periods
                if terms["merchantId"] == purchase.merchant
                and terms["status"] == "ACTIVE"
                and is_in_period(terms["startDate"], terms["endDate"], purchase.timestamp)
                and is_in_period(start, end, purchase.timestamp)
                and state.uses[purchase.customer, offer_id, position] < (terms["usesPerCustomer"] or 10**9)
            ]
        return keys

    def list_available_offers(self, customer, merchant, timestamp, state):
        keys = self.list_usable_counters(self.build_purchase("", customer, merchant, 0, timestamp), state)
        return sorted({offer_id for _, offer_id, _ in keys})

    def pay_all(self):
        """Return the state after every purchase, had it been made for its net amount. Budgets are ignored."""
        state = ReferenceState()
        net_amounts = {purchase_id: self.get_net_amount(purchase_id) for purchase_id in self.purchases}
        for purchase in self.purchases.values():
            if net_amounts[purchase.purchase_id]:
                self.pay(purchase, net_amounts, state)
        return state

    def pay(self, purchase, net_amounts, state):
        due_amounts = {}
        for key in self.list_usable_counters(purchase, state):
            terms = purchase.offers[key[1]]
            spend = net_amounts[purchase.purchase_id]
            if terms["spendMode"] == "CUMULATIVE":
                state.progress[key].append((purchase.purchase_id, terms["stackable"]))
                spend = sum(net_amounts[purchase_id] for purchase_id, _ in state.progress[key])
            if amount := calculate_reward(terms, spend):
                due_amounts[key] = amount
        stackable_keys = [key for key in due_amounts if purchase.offers[key[1]]["stackable"]]
        exclusive_keys = [key for key in due_amounts if key not in stackable_keys]
        unrewarded_amount = net_amounts[purchase.purchase_id]
        for key in ([max(exclusive_keys, key=due_amounts.get)] if exclusive_keys else []) + stackable_keys:
            terms = purchase.offers[key[1]]
            amount = due_amounts[key]
            spent_ids = [purchase.purchase_id]
            if terms["spendMode"] == "SINGLE":
                amount = min(amount, unrewarded_amount)
                unrewarded_amount -= amount
            else:
                spent_ids = [purchase_id for purchase_id, _ in state.progress.pop(key)]
            if amount:
                state.rewards.append((purchase.purchase_id, purchase.customer, key[1], amount))
                state.uses[key] += 1
            for contributions in () if terms["stackable"] else state.progress.values():
                contributions[:] = [each for each in contributions if each[1] or each[0] not in spent_ids]
