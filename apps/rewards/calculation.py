"""The fold that turns a customer's purchases into rewards and progress. It does no I/O.

Purchases, refunds, backtests, explanations and `verify` all call `fold_purchases`. docs/rewards.md states the rules.
"""

import operator
from collections.abc import Container, Iterator, Mapping, Sequence
from decimal import Decimal

import msgspec

from apps.base.money import ZERO
from apps.offers.eligibility import (
    IMPLICIT_ASSIGNMENTS,
    AssignmentState,
    CustomerEntry,
    DeclineReason,
    get_candidate_assignments,
    get_unmet_conditions,
)
from apps.rewards.progress import CustomerProgress, PaidReward, PurchaseOutcome
from apps.rewards.revisions import CUMULATIVE, OfferState

UNLIMITED = Decimal("Infinity")
_get_amount = operator.attrgetter("amount")


class Purchase(msgspec.Struct, gc=False):
    """Everything that the fold needs to know about a purchase."""

    purchase_id: str
    net_amount: Decimal
    timestamp_us: int
    offers: Sequence[OfferState]
    """The revisions that the purchase is evaluated against, ordered by offer id."""
    customer: CustomerEntry
    """The audiences and assignments that applied when the purchase arrived."""
    outcome: PurchaseOutcome | None = None
    """The result of the previous fold, or None if the purchase is folded for the first time."""
    max_explained_offers: int | None = 0
    """How many of the offers that were for the customer get decline reasons. None explains every offer."""


class RewardCandidate(msgspec.Struct, gc=False):
    offer: OfferState
    assignment: AssignmentState
    qualifying_spend: Decimal
    amount: Decimal


class PurchaseEvaluation(msgspec.Struct, gc=False):
    rewards: list[RewardCandidate] = []
    """In the order in which they are paid."""
    unpaid: list[RewardCandidate] = []
    """The cumulative offers that the purchase is eligible for, and that pay nothing for it."""
    declined: dict[int, list[DeclineReason]] = {}
    outcome: PurchaseOutcome = msgspec.field(default_factory=PurchaseOutcome)

    def decline(self, candidate: RewardCandidate, reasons: list[DeclineReason]) -> None:
        known_reasons = self.declined.setdefault(candidate.offer.offer_id, reasons)
        if known_reasons is not reasons:  # The customer has several assignments of the offer.
            known_reasons += [reason for reason in reasons if reason not in known_reasons]
        if candidate.offer.terms.is_cumulative:
            self.unpaid.append(candidate)


def fold_purchases(
    purchases: Sequence[Purchase], progress: CustomerProgress, remaining_budgets: dict[int, Decimal]
) -> Iterator[PurchaseEvaluation]:
    """Yield the evaluation of each purchase, and update `progress` and `remaining_budgets` with it.

    `purchases` are a customer's latest, in arrival order. Those that have an outcome are undone first, so the result
    is what they would have earned had they arrived with their current net amounts.
    """
    if outcomes := {purchase.purchase_id: purchase.outcome for purchase in purchases if purchase.outcome}:
        progress.undo(outcomes)
        for outcome in outcomes.values():
            _add_to_budgets(outcome.rewards, 1, remaining_budgets)
    released_budgets = dict.fromkeys(remaining_budgets if outcomes else (), ZERO)
    for purchase in purchases:
        previous = purchase.outcome
        if previous is None:
            evaluation = evaluate_purchase(purchase, progress, remaining_budgets, remaining_budgets)
        else:
            limits = _get_replay_limits(purchase, previous, remaining_budgets, released_budgets)
            evaluation = evaluate_purchase(purchase, progress, limits, previous.exhausted_offer_ids)
            for offer_id in previous.budget_limits.keys() & limits.keys():
                evaluation.outcome.budget_limits[offer_id] = limits[offer_id]
            _add_to_budgets(previous.rewards, 1, released_budgets)
        if evaluation.rewards or evaluation.unpaid:
            _apply_evaluation(purchase, evaluation, progress)
            _add_to_budgets(evaluation.outcome.rewards, -1, remaining_budgets)
            _add_to_budgets(evaluation.outcome.rewards, -1, released_budgets)
        yield evaluation


def _add_to_budgets(rewards: Sequence[PaidReward], sign: int, budgets: dict[int, Decimal]) -> None:
    for reward in rewards:
        if reward.offer_id in budgets:
            budgets[reward.offer_id] += sign * reward.amount


def _get_replay_limits(
    purchase: Purchase,
    previous: PurchaseOutcome,
    remaining_budgets: Mapping[int, Decimal],
    released_budgets: Mapping[int, Decimal],
) -> dict[int, Decimal]:
    """Return the most that each budgeted offer can pay for a replayed purchase.

    `remaining_budgets` include what this purchase and the later ones were paid. If a budget limited the purchase
    before, it gains only what earlier purchases of this replay have released, so a raise is not retroactive.
    """
    limits = {}
    for offer in purchase.offers:
        offer_id = offer.offer_id
        if offer_id in remaining_budgets or offer_id in previous.budget_limits:
            limits[offer_id] = min(
                remaining_budgets.get(offer_id, UNLIMITED),
                previous.budget_limits.get(offer_id, UNLIMITED) + max(ZERO, released_budgets.get(offer_id, ZERO)),
            )
    return limits


def evaluate_purchase(
    purchase: Purchase,
    progress: CustomerProgress,
    budget_limits: Mapping[int, Decimal],
    exhaustible_offer_ids: Container[int],
) -> PurchaseEvaluation:
    """Return what `purchase` earns, without changing `progress`.

    An offer in `exhaustible_offer_ids` whose limit is below its smallest reward does not count the purchase at all.
    """
    evaluation = PurchaseEvaluation()
    exclusive: list[RewardCandidate] = []
    stackable: list[RewardCandidate] = []
    amount = purchase.net_amount
    explains_all = purchase.max_explained_offers is None
    explanation_quota = len(purchase.offers) + 1 if explains_all else purchase.max_explained_offers or 0
    last_explained_id = 0
    assured_reward = ZERO  # The largest non-stackable reward so far that no budget can decline.
    for offer in purchase.offers:
        offer_id = offer.offer_id
        terms = offer.terms
        is_cumulative = terms.spend_mode == CUMULATIVE  # The property would take a tenth of this loop.
        # Among thousands of offers, most can be skipped without looking at the customer.
        if not (explanation_quota or is_cumulative) and terms.calculate_reward(amount) <= (
            ZERO if offer.stackable else assured_reward
        ):
            continue
        assignments = get_candidate_assignments(offer, purchase.customer)
        if not (assignments or explains_all):
            continue
        limit = budget_limits.get(offer_id)
        is_exhausted = limit is not None and limit < offer.min_reward and offer_id in exhaustible_offer_ids
        if is_exhausted:
            evaluation.outcome.exhausted_offer_ids.append(offer_id)
            evaluation.outcome.budget_limits[offer_id] = budget_limits[offer_id]
        is_eligible = False
        for assignment in () if is_exhausted else assignments:
            counter = progress.get_counter(offer_id, assignment.slot)
            if get_unmet_conditions(offer, assignment, counter.uses, purchase.timestamp_us):
                continue
            is_eligible = True
            spend = amount + counter.amount if is_cumulative else amount
            candidate = RewardCandidate(offer, assignment, spend, terms.calculate_reward(spend) if amount else ZERO)
            if not candidate.amount:
                evaluation.decline(candidate, [terms.explain_zero_reward(spend)])
            elif offer.stackable:
                stackable.append(candidate)
            else:
                exclusive.append(candidate)
                if limit is None and candidate.amount > assured_reward:
                    assured_reward = candidate.amount
        if explanation_quota and (is_eligible or explains_all or _is_in_window(assignments, purchase.timestamp_us)):
            explanation_quota -= 1
            last_explained_id = offer_id
            if not is_eligible:
                evaluation.declined[offer_id] = _explain_ineligible(purchase, offer, assignments, progress, limit)
    if exclusive or stackable:
        exclusive.sort(key=_get_amount, reverse=True)  # The sort is stable, so a tie goes to the lowest offer id.
        _select_rewards(evaluation, exclusive + stackable, amount, budget_limits)
    if not explanation_quota:
        evaluation.declined = {key: value for key, value in evaluation.declined.items() if key <= last_explained_id}
    return evaluation


def _is_in_window(assignments: Sequence[AssignmentState], timestamp_us: int) -> bool:
    return assignments is IMPLICIT_ASSIGNMENTS or any(
        each.start_us <= timestamp_us < each.end_us for each in assignments
    )


def _select_rewards(
    evaluation: PurchaseEvaluation,
    candidates: Sequence[RewardCandidate],
    purchase_amount: Decimal,
    budget_limits: Mapping[int, Decimal],
) -> None:
    """Pay the first non-stackable candidate that fits its budget, then each stackable one, and decline the others."""
    winner: OfferState | None = None
    paid_by_offer: dict[int, Decimal] = {}
    unrewarded_amount = purchase_amount
    for candidate in candidates:
        offer = candidate.offer
        reasons: list[DeclineReason] = []
        if winner and not offer.stackable:
            reasons.append(("better_offer", winner.offer_id))
        elif not offer.terms.is_cumulative:
            candidate.amount = min(candidate.amount, unrewarded_amount)
        if not candidate.amount:
            reasons.append(("purchase_exhausted", None))
        offer_total = paid_by_offer.get(offer.offer_id, ZERO) + candidate.amount
        limit = budget_limits.get(offer.offer_id)
        if limit is not None and offer_total > limit:
            reasons.append(("budget_exceeded", limit))
            evaluation.outcome.budget_limits[offer.offer_id] = limit
        if reasons:
            evaluation.decline(candidate, reasons)
            continue
        evaluation.rewards.append(candidate)
        paid_by_offer[offer.offer_id] = offer_total
        if not offer.stackable:
            winner = offer
        if not offer.terms.is_cumulative:
            unrewarded_amount -= candidate.amount
    for offer_id in paid_by_offer:
        evaluation.declined.pop(offer_id, None)


def _explain_ineligible(
    purchase: Purchase,
    offer: OfferState,
    assignments: Sequence[AssignmentState],
    progress: CustomerProgress,
    budget_limit: Decimal | None,
) -> list[DeclineReason]:
    """Return every reason why `offer`, which the customer cannot redeem, pays nothing for `purchase`."""
    unmet_by_assignment = []
    accumulated_spend = ZERO
    candidates: Sequence[AssignmentState | None] = assignments or [None]
    for assignment in candidates:
        counter = progress.get_counter(offer.offer_id, assignment.slot if assignment else 0)
        unmet_by_assignment.append(get_unmet_conditions(offer, assignment, counter.uses, purchase.timestamp_us))
        accumulated_spend = max(accumulated_spend, counter.amount)
    reasons = unmet_by_assignment[0]
    if len(unmet_by_assignment) > 1:
        # If only the offer's own conditions block one assignment, omit the other assignments' reasons.
        reasons = get_unmet_conditions(offer, IMPLICIT_ASSIGNMENTS[0], 0, purchase.timestamp_us)
        if reasons not in unmet_by_assignment:
            reasons = list(dict.fromkeys(reason for unmet in unmet_by_assignment for reason in unmet))
    spend = purchase.net_amount + accumulated_spend if offer.terms.is_cumulative else purchase.net_amount
    reward = offer.terms.calculate_reward(spend)
    if budget_limit is not None and budget_limit < max(reward, offer.min_reward):
        reasons.append(("budget_exceeded", budget_limit))
    if not reward:
        reasons.append(offer.terms.explain_zero_reward(spend))
    return reasons


def _apply_evaluation(purchase: Purchase, evaluation: PurchaseEvaluation, progress: CustomerProgress) -> None:
    """Count the uses and the progress, and record in the outcome what a later replay needs to undo them."""
    outcome = evaluation.outcome
    has_exclusive_reward = False
    for reward in evaluation.rewards:
        offer = reward.offer
        slot = reward.assignment.slot
        outcome.rewards.append(PaidReward(offer.offer_id, slot, reward.assignment.assignment_id, reward.amount))
        progress.count_use(offer.offer_id, slot)
        if offer.terms.is_cumulative:
            outcome.consumed += progress.consume(offer.offer_id, slot, is_exclusive=not offer.stackable)
        has_exclusive_reward |= not offer.stackable
    for candidate in evaluation.unpaid if purchase.net_amount else ():
        offer = candidate.offer
        if offer.stackable or not has_exclusive_reward:
            progress.contribute(
                offer.offer_id,
                candidate.assignment.slot,
                purchase.purchase_id,
                purchase.net_amount,
                is_exclusive=not offer.stackable,
            )
