import pytest

from apps.dashboard.services import delete_business_data
from tests.support.data import SAMPLE_FILES


@pytest.mark.usefixtures("sample_data")
def test_rewards_returns_new_lines_after_reset(api_client, load_files):
    api_client.post_purchase(100)
    [old_line] = api_client.get("rewards")["results"]
    delete_business_data()
    delete_business_data()  # The second reset finds an empty ledger.
    load_files(**SAMPLE_FILES)

    api_client.post_purchase(100, "new")

    [new_line] = api_client.get(f"rewards?after={old_line['rewardId']}")["results"]
    assert new_line["transactionId"] == "new"
