import pytest

from apps.base.exceptions import InvalidInputError
from apps.loader.models import SavedMapping
from tests.support.clients import post_upload
from tests.support.data import THIRD_PARTY_OFFERS_CSV
from tests.support.loading import get_problem_messages, read_export_rows

SHOP_MAPPING_RULES = {
    "columns": {
        "title": "Code",
        "external_id": "code",
        "reward_type": "Value Type",
        "reward_value": "Value",
        "start_date": "Start",
    },
    "constants": {"merchant_id": "2"},
    "keywords": {"reward_type": {"fixed_amount": "FLAT"}},
    "negated": ["reward_value"],
}


@pytest.fixture(autouse=True)
def shop_mapping(clean_stores):
    return SavedMapping.objects.create(name="Shop", kind="offers", rules=SHOP_MAPPING_RULES)


@pytest.mark.usefixtures("sample_data")
def test_upload_applies_named_mapping(api_client, run_queued_jobs):
    accepted = post_upload(api_client, offers=THIRD_PARTY_OFFERS_CSV, mapping="Shop", skipBadRows="true")
    run_queued_jobs()

    run = api_client.get(accepted["statusUrl"])
    assert run["status"] == "SUCCEEDED"
    assert run["report"]["files"]["offers"]["skipped"] == 1
    assert {problem["line"] for problem in run["problems"]} == {4}
    column_names = ("externalId", "title", "merchantId", "rewardType", "rewardValue", "status")
    new_offers = [offer for offer in read_export_rows("offers") if int(offer["offerId"]) > 2]
    assert [[offer[name] for name in column_names] for offer in new_offers] == [
        ["FIVE", "FIVE", "2", "FLAT", "5.00", "ACTIVE"],
        ["TEN", "TEN", "2", "PERCENTAGE", "10.00", "ACTIVE"],
    ]


@pytest.mark.usefixtures("sample_data")
def test_load_finds_mapping_by_case_insensitive_name(load_files):
    problems = get_problem_messages(load_files(offers=THIRD_PARTY_OFFERS_CSV, mapping=["shop"]))

    assert sorted(problem.partition(":")[0] for problem in problems) == [
        "offers.csv, line 4, Code",
        "offers.csv, line 4, Start",
        "offers.csv, line 4, Value Type",
    ]


@pytest.mark.usefixtures("sample_data")
def test_load_reports_positive_value_in_negated_column(load_files):
    run = load_files(offers=THIRD_PARTY_OFFERS_CSV.replace("-5.0", "5.0"), mapping=["Shop"])

    assert "above zero" in get_problem_messages(run)[0]


@pytest.mark.parametrize(
    ("file_type", "mapping_name", "expected_message"),
    [("offers", "Other", "Saved: Shop"), ("merchants", "Shop", "is for offers")],
)
def test_build_raises_for_unknown_or_inapplicable_mapping(load_files, file_type, mapping_name, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message):
        load_files(**{file_type: "x"}, mapping=[mapping_name])
