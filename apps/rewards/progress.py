"""A customer's uses and cumulative progress, and the record of a purchase's effect on them. It does no I/O.

The array-like structs are stored as JSON. A new field goes last and has a default.
"""

from collections.abc import Mapping
from decimal import Decimal

import msgspec

from apps.base.money import ZERO


class Contribution(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """The spend that one purchase adds to a cumulative offer's progress."""

    amount: Decimal
    is_exclusive: bool
    """Whether the offer was not stackable. The spend then feeds whichever non-stackable reward is paid first."""


decode_contributions = msgspec.json.Decoder(dict[str, Contribution]).decode


class PaidReward(msgspec.Struct, array_like=True, gc=False):
    offer_id: int
    slot: int
    assignment_id: int | None
    """None if the customer had the offer through its audience."""
    amount: Decimal


class ConsumedProgress(msgspec.Struct, array_like=True, gc=False):
    """The contributions of earlier purchases that a reward removed from one counter."""

    offer_id: int
    slot: int
    contributions: dict[str, Contribution]


class PurchaseOutcome(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    """What a purchase has earned after all refunds so far. A replay undoes it, and then replaces it."""

    rewards: list[PaidReward] = []
    consumed: list[ConsumedProgress] = []
    budget_limits: dict[int, Decimal] = {}
    """By offer id, what a budget had left for the purchase, if that was too little."""
    exhausted_offer_ids: list[int] = []
    is_migrated: bool = False
    """Whether a migration read the outcome from the ledger. The fold may give another."""

    @property
    def total_reward(self) -> Decimal:
        return sum((reward.amount for reward in self.rewards), ZERO)

    def get_consumed(self, offer_id: int, slot: int) -> dict[str, Contribution]:
        for consumed in self.consumed:
            if consumed.offer_id == offer_id and consumed.slot == slot:
                return consumed.contributions
        return {}


class Counter(msgspec.Struct, gc=False):
    """A row of `assignment_progress`."""

    uses: int = 0
    amount: Decimal = ZERO
    contributions: dict[str, Contribution] = {}
    """By purchase id. `amount` is their sum."""


_UNUSED_COUNTER = Counter()


class CustomerProgress(msgspec.Struct, gc=False):
    counters: dict[tuple[int, int], Counter] = {}
    """By offer id and slot."""
    changed_keys: set[tuple[int, int]] = set()

    def get_counter(self, offer_id: int, slot: int) -> Counter:
        """Return the counter for reading only."""
        return self.counters.get((offer_id, slot), _UNUSED_COUNTER)

    def count_use(self, offer_id: int, slot: int) -> None:
        self._edit_counter(offer_id, slot).uses += 1

    def contribute(self, offer_id: int, slot: int, purchase_id: str, amount: Decimal, *, is_exclusive: bool) -> None:
        counter = self._edit_counter(offer_id, slot)
        counter.contributions[purchase_id] = Contribution(amount, is_exclusive)
        counter.amount += amount

    def consume(self, offer_id: int, slot: int, *, is_exclusive: bool) -> list[ConsumedProgress]:
        """Empty the counter of a cumulative reward that is paid, and return every contribution that was removed.

        The spend that fed an exclusive reward also leaves the progress of the other non-stackable offers.
        """
        spent = self.get_counter(offer_id, slot).contributions
        if not spent:
            return []
        consumed = [ConsumedProgress(offer_id, slot, spent)]
        self._set_contributions((offer_id, slot), {})
        for key, counter in self.counters.items() if is_exclusive else ():
            removed = {id_: each for id_, each in counter.contributions.items() if each.is_exclusive and id_ in spent}
            if removed:
                consumed.append(ConsumedProgress(*key, removed))
                kept = {id_: each for id_, each in counter.contributions.items() if id_ not in removed}
                self._set_contributions(key, kept)
        return consumed

    def undo(self, outcomes: Mapping[str, PurchaseOutcome]) -> None:
        """Restore the state from before the latest purchases, whose `outcomes` are by id, in arrival order."""
        restored: dict[tuple[int, int], dict[str, Contribution]] = {}
        for outcome in outcomes.values():
            for reward in outcome.rewards:
                self._edit_counter(reward.offer_id, reward.slot).uses -= 1
            for consumed in outcome.consumed:
                restored.setdefault((consumed.offer_id, consumed.slot), {}).update(consumed.contributions)
        for key, counter in self.counters.items():  # The counter of an offer that was deleted since stays deleted.
            current = counter.contributions
            earlier = {id_: each for id_, each in (restored.get(key, {}) | current).items() if id_ not in outcomes}
            if earlier != current:
                self._set_contributions(key, earlier)

    def _set_contributions(self, key: tuple[int, int], contributions: dict[str, Contribution]) -> None:
        counter = self._edit_counter(*key)
        counter.contributions = contributions
        counter.amount = sum((each.amount for each in contributions.values()), ZERO)

    def _edit_counter(self, offer_id: int, slot: int) -> Counter:
        key = (offer_id, slot)
        self.changed_keys.add(key)
        counter = self.counters.get(key)
        if counter is None:
            counter = self.counters[key] = Counter()
        return counter
