import pytest

from apps.base.text import to_camel_case
from apps.loader.api.serializers import LocalFilesSerializer, UploadsSerializer
from apps.loader.api.views import PATH_FIELDS
from apps.loader.file_types import FILE_TYPES
from apps.loader.options import OPTIONS
from apps.offers.models import Customer
from tests.support.clients import post_upload
from tests.support.data import MERCHANTS_CSV, SAMPLE_FILES, SMALL_MOCK_DATA_PATH


@pytest.mark.parametrize(
    ("serializer_class", "file_fields"), [(LocalFilesSerializer, PATH_FIELDS.values()), (UploadsSerializer, FILE_TYPES)]
)
def test_serializer_declares_every_file_type_and_option(serializer_class, file_fields):
    expected_names = [to_camel_case(name) for name in (*file_fields, *OPTIONS, "mapping")]

    assert list(serializer_class().fields) == expected_names


def test_local_files_loads_generated_files_on_worker(api_client, run_queued_jobs):
    generated = api_client.post(SMALL_MOCK_DATA_PATH, expected_status=200)

    accepted = api_client.post("ingest/local-files", generated["files"], 202)

    assert generated["customerCount"] == 50
    assert api_client.get(accepted["statusUrl"])["status"] == "QUEUED"

    run_queued_jobs()

    run = api_client.get(f"runs/{accepted['trackingId']}")
    assert run["status"] == "SUCCEEDED"
    assert run["problems"] == []
    assert len(run["steps"]) == 4
    assert api_client.get_offer_ids(1, 5) == [9, 10]


def test_upload_loads_files(api_client, run_queued_jobs):
    post_upload(api_client, **SAMPLE_FILES)
    run_queued_jobs()

    assert api_client.get_offer_ids() == [1, 2]


def test_upload_with_dry_run_returns_counts_and_writes_nothing(api_client, run_queued_jobs):
    accepted = post_upload(api_client, **SAMPLE_FILES, dryRun="true")
    run_queued_jobs()

    assert api_client.get(accepted["statusUrl"])["report"]["files"]["customers"]["new"] == 3
    assert not Customer.objects.exists()


@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({}, "Give at least one file"),
        ({"merchant": MERCHANTS_CSV}, "merchant: This field is unknown. Did you mean merchants?"),
        ({"merchants": "text"}, "merchants: The submitted data was not a file"),
        ({"merchants": MERCHANTS_CSV, "dryrun": "1"}, "dryrun: This field is unknown. Did you mean dryRun?"),
    ],
)
def test_upload_returns_400_for_invalid_fields(api_client, fields, expected_message):
    error = post_upload(api_client, 400, **fields)

    assert expected_message in error["message"]
