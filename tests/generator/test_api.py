from pathlib import Path

import pytest

from apps.offers.models import Customer, Merchant
from tests.support.data import MERCHANTS_CSV, SAMPLE_FILES, SMALL_MOCK_DATA_PATH
from tests.support.loading import assert_run_succeeded, get_problem_messages


def generate_file_contents(api_client, seed=1):
    paths = api_client.post(f"{SMALL_MOCK_DATA_PATH}&seed={seed}", expected_status=200)["files"]
    return {field_name: Path(path).read_text() for field_name, path in paths.items()}


@pytest.mark.parametrize(
    ("query_string", "field_name"),
    [
        ("customerCount=0", "customerCount"),
        ("customerCount=x", "customerCount"),
        ("customerCount=99999999", "customerCount"),
        ("customers=5", "customers"),
        ("merchantCount=1000000", "offersPerMerchant"),
    ],
)
def test_generate_returns_400_for_an_invalid_size(api_client, query_string, field_name):
    error = api_client.post(f"mock-data/generate?{query_string}", expected_status=400)

    assert error["code"] == "invalid"
    assert field_name in error["message"]


def test_generate_returns_the_same_files_only_for_the_same_seed(api_client):
    contents = generate_file_contents(api_client, seed=7)

    assert generate_file_contents(api_client, seed=7) == contents
    for field_name, other_content in generate_file_contents(api_client, seed=8).items():
        assert other_content != contents[field_name]


def test_generate_reserves_unused_ids(api_client, load_files, run_queued_jobs):
    assert_run_succeeded(load_files(**SAMPLE_FILES))

    paths = api_client.post(SMALL_MOCK_DATA_PATH, expected_status=200)["files"]
    assert api_client.post("customers", {"name": "Real"})["customerId"] == 54

    api_client.post("ingest/local-files", paths, 202)
    run_queued_jobs()
    assert Customer.objects.count() == 54
    assert Merchant.objects.get(pk=1).business_name == "Corner Cafe"


def test_load_rejects_mock_rows_whose_ids_belong_to_real_rows(api_client, load_files):
    mock_merchants_csv = generate_file_contents(api_client)["merchantFilePath"]
    assert_run_succeeded(load_files(merchants=MERCHANTS_CSV))

    run = load_files(merchants=mock_merchants_csv)

    assert "Generate the files again" in get_problem_messages(run)[0]
