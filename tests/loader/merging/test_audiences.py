import pytest

from tests.support.data import OFFER_TERM_COLUMNS, PAST_DATETIME, SAMPLE_FILES
from tests.support.loading import assert_run_succeeded, get_change_counts, get_problem_messages


def test_load_merges_audiences_after_customers_and_before_offers(api_client, load_files):
    files = SAMPLE_FILES | {
        "audiences": "name,rule\nGold,tier = 'gold'",
        "offers": f"merchantId,audience,{OFFER_TERM_COLUMNS}\n1,gold,FLAT,1,{PAST_DATETIME}",
    }

    assert_run_succeeded(load_files(**files))

    assert api_client.get_offer_ids(1) == [1]
    assert api_client.get_offer_ids(2) == []

    change_counts = get_change_counts(load_files(audiences="name,rule\nGOLD,age < 30"))

    assert change_counts == {"audiences": (0, 1)}
    assert api_client.get_offer_ids(1) == []
    assert api_client.get_offer_ids(2) == [1]


@pytest.mark.usefixtures("sample_data")
def test_load_reports_unknown_attribute_and_built_in_audience_name(load_files):
    run = load_files(audiences="name,rule\nA,color = 1\neveryone,age > 1")

    rule_problem, name_problem = get_problem_messages(run)
    assert rule_problem.startswith("audiences.csv, line 2, rule:")
    assert "color" in rule_problem
    assert name_problem.startswith("audiences.csv, line 3, name:")
