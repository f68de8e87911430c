from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from apps.offers.eligibility import CustomerEntry
from apps.rewards.calculation import Purchase, evaluate_purchase
from apps.rewards.progress import CustomerProgress
from tests.support.calculation import CustomerHistory, build_offer

AMOUNTS = st.sampled_from([1, 2, 5, 20, 50]).map(Decimal)
OFFER_FIELDS = st.fixed_dictionaries(
    {
        "value": AMOUNTS,
        "min_spend": AMOUNTS,
        "reward_type": st.sampled_from(["FLAT", "PERCENTAGE"]),
        "spend_mode": st.sampled_from(["SINGLE", "CUMULATIVE"]),
        "stackable": st.booleans(),
        "max_uses": st.sampled_from([1, 2, 99]),
        "audience_id": st.sampled_from([0, 0, 0, 1]),
    }
)
OFFER_LISTS = st.lists(OFFER_FIELDS, min_size=2, max_size=7).map(
    lambda specs: [build_offer(offer_id, **fields) for offer_id, fields in enumerate(specs, 1)]
)
BUDGETS = st.dictionaries(st.integers(1, 7), AMOUNTS)
# Each event is a purchase, and then a refund of an earlier purchase: its index, and the percentage.
EVENTS = st.lists(st.tuples(AMOUNTS, st.integers(0, 20), st.sampled_from([0, 0, 10, 50, 100])), min_size=3, max_size=12)


def apply_events(history, events):
    for amount, index, percentage in events:
        history.add_purchases(amount)
        index %= len(history.purchases)
        history.refund(index, round(history.purchases[index].net_amount * percentage / 100, 2))


def test_fold_keeps_cumulative_reward_that_later_spend_has_earned():
    history = CustomerHistory(build_offer(1, 20, min_spend=100, spend_mode="CUMULATIVE")).add_purchases(100, 500)

    history.refund(0, 1)

    assert history.get_rewards() == [0, 20]


def test_fold_moves_single_use_reward_to_next_purchase():
    history = CustomerHistory(build_offer(1, 20, min_spend=50)).add_purchases(60, 60)

    history.refund(0, 60)

    assert history.get_rewards() == [0, 20]


def test_fold_moves_reward_to_next_best_offer():
    history = CustomerHistory(build_offer(1, 20, min_spend=100), build_offer(2, 15, reward_type="PERCENTAGE"))
    history.add_purchases(100)

    history.refund(0, "0.01")

    assert history.get_rewards() == [15]


def test_fold_feeds_one_non_stackable_reward_per_purchase():
    cumulative_offers = [build_offer(id_, value, 100, spend_mode="CUMULATIVE") for id_, value in ((2, 60), (3, 50))]

    history = CustomerHistory(build_offer(1, 70, min_spend=100), *cumulative_offers).add_purchases(100, 0, 0, 1)

    assert history.get_rewards() == [70, 0, 0, 0]


def test_fold_removes_earlier_spend_from_other_non_stackable_progress_only():
    history = CustomerHistory(
        build_offer(1, 9, 100, spend_mode="CUMULATIVE"),
        build_offer(2, 8, 150, spend_mode="CUMULATIVE"),
        build_offer(3, 7, 150, spend_mode="CUMULATIVE", stackable=True),
    )

    history.add_purchases(60, 60, 30)

    assert history.get_rewards() == [0, 9, 7]
    assert history.progress.get_counter(2, 0).amount == 30


def test_fold_gives_released_budget_to_purchase_that_it_declined():
    offer = build_offer(1, 10, reward_type="PERCENTAGE", max_uses=99)
    history = CustomerHistory(offer, budgets={1: 10}).add_purchases(80, 50)

    history.refund(0, 80)

    assert history.get_rewards() == [0, 5]
    assert history.remaining_budgets == {1: 5}


def test_fold_does_not_apply_raised_budget_to_earlier_purchase():
    history = CustomerHistory(build_offer(1, 10, reward_type="PERCENTAGE"), budgets={1: 10}).add_purchases(200)
    history.remaining_budgets[1] += 1000

    history.refund(0, 1)
    assert history.get_rewards() == [0]
    history.refund(0, 149)
    assert history.get_rewards() == [5]


def test_fold_keeps_reward_when_other_customers_have_exhausted_the_budget():
    offer = build_offer(1, 20, min_spend=100, spend_mode="CUMULATIVE")
    history = CustomerHistory(offer, budgets={1: 100}).add_purchases(60, 100)
    history.remaining_budgets[1] = Decimal(0)

    history.refund(0, 1)

    assert history.get_rewards() == [0, 20]


@settings(max_examples=200)
@given(OFFER_LISTS, EVENTS)
def test_fold_after_refunds_equals_fold_of_net_amounts(offers, events):
    history = CustomerHistory(*offers)
    apply_events(history, events)

    expected = CustomerHistory(*offers).add_purchases(*(each.net_amount for each in history.purchases))

    assert [each.outcome for each in history.purchases] == [each.outcome for each in expected.purchases]
    for offer in offers:
        assert history.progress.get_counter(offer.offer_id, 0) == expected.progress.get_counter(offer.offer_id, 0)


@settings(max_examples=200)
@given(OFFER_LISTS, BUDGETS, EVENTS)
def test_fold_stays_within_budgets_and_is_reproduced_without_them(offers, budgets, events):
    history = CustomerHistory(*offers, budgets=budgets)
    apply_events(history, events)
    paid_rewards = [purchase.outcome.rewards for purchase in history.purchases]

    for offer_id, budget in budgets.items():
        spent = sum(reward.amount for rewards in paid_rewards for reward in rewards if reward.offer_id == offer_id)
        assert 0 <= history.remaining_budgets[offer_id] == budget - spent
    history.remaining_budgets = {}
    history.replay(0)
    assert [purchase.outcome.rewards for purchase in history.purchases] == paid_rewards


@settings(max_examples=200)
@given(OFFER_LISTS, BUDGETS, AMOUNTS)
def test_evaluate_purchase_returns_same_rewards_when_decline_reasons_are_truncated(offers, budgets, amount):
    full, truncated = (
        evaluate_purchase(
            Purchase("P", amount, 1, offers, CustomerEntry(frozenset(), {}), max_explained_offers=limit),
            CustomerProgress(),
            budgets,
            budgets,
        )
        for limit in (100, 2)
    )
    explained_ids = sorted({*full.declined, *(reward.offer.offer_id for reward in full.rewards)})[:2]

    assert truncated.rewards == full.rewards
    assert truncated.unpaid == full.unpaid
    assert truncated.declined == {id_: reasons for id_, reasons in full.declined.items() if id_ in explained_ids}
