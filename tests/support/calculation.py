"""Builders for the tests of the reward calculation, which need no database."""

from decimal import Decimal

from apps.base.money import CENT
from apps.offers.eligibility import EVERYONE_AUDIENCE_ID, MAX_TIMESTAMP_US, CustomerEntry
from apps.rewards.calculation import Purchase, fold_purchases
from apps.rewards.progress import CustomerProgress
from apps.rewards.revisions import OfferState, RewardTerms


def build_offer(offer_id, value, min_spend=0, reward_type="FLAT", spend_mode="SINGLE", **fields):
    """Return a revision that is for everyone, at all times, once per customer and not stackable."""
    terms = RewardTerms(reward_type, Decimal(value), Decimal(min_spend), None, spend_mode)
    defaults = {
        "start_us": 0,
        "end_us": MAX_TIMESTAMP_US,
        "audience_id": EVERYONE_AUDIENCE_ID,
        "max_uses": 1,
        "revision_id": offer_id,
        "merchant_id": 1,
        "published_us": 0,
        "stackable": False,
        "min_reward": max(CENT, terms.calculate_reward(terms.min_spend)),
        "current_budget": None,
    }
    return OfferState(offer_id=offer_id, terms=terms, **defaults | fields)


class CustomerHistory:
    """One customer's purchases, folded as the application does: a refund replays from the refunded purchase."""

    def __init__(self, *offers, budgets=()):
        self.offers = offers
        self.remaining_budgets = {offer_id: Decimal(amount) for offer_id, amount in dict(budgets).items()}
        self.progress = CustomerProgress()
        self.purchases = []

    def add_purchases(self, *amounts):
        for amount in amounts:
            customer = CustomerEntry(frozenset(), {})
            self.purchases.append(Purchase(f"P{len(self.purchases)}", Decimal(amount), 1, self.offers, customer))
            self.replay(-1)
        return self

    def refund(self, index, amount):
        self.purchases[index].net_amount -= Decimal(amount)
        self.replay(index)

    def replay(self, index):
        purchases = self.purchases[index:]
        evaluations = fold_purchases(purchases, self.progress, self.remaining_budgets)
        for purchase, evaluation in zip(purchases, evaluations, strict=True):
            purchase.outcome = evaluation.outcome

    def get_rewards(self):
        return [purchase.outcome.total_reward for purchase in self.purchases]
