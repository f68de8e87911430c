import io

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.offers.models import Customer, Offer
from tests.support.clients import post_upload
from tests.support.data import NEW_OFFER_CSV, PAST_DATETIME, SAMPLE_FILES
from tests.support.loading import read_export_rows, request_preview

pytestmark = pytest.mark.usefixtures("sample_data")


def test_preview_returns_same_report_in_admin_api_and_command(
    admin_client, api_client, run_queued_jobs, load_files, tmp_path
):
    offers = (
        "offerId,merchantId,rewardType,rewardValue,startDate\n"
        f"1,1,PERCENTAGE,12,{PAST_DATETIME}\n2,1,FLAT,5,{PAST_DATETIME}\n3,2,FLAT,1,{PAST_DATETIME}\n"
    )
    stdout = io.StringIO()

    preview = request_preview(admin_client, run_queued_jobs, offers=offers)
    accepted = post_upload(api_client, offers=offers, dryRun="true")
    run_queued_jobs()
    inline_run = load_files(offers=offers, dry_run=True)
    call_command("load", "--offers", tmp_path / "offers.csv", "--dry-run", stdout=stdout)

    assert api_client.get(accepted["statusUrl"])["report"] == preview.report
    assert inline_run.report == preview.report
    file_report = preview.report["files"]["offers"]
    assert file_report["new"] == 1
    assert file_report["changed"] == 1
    assert file_report["unchanged"] == 1
    assert file_report["sample"]["changed"] == [
        {"id": 1, "differences": [{"label": "Reward value", "before": "10.00", "after": "12.00"}]}
    ]
    assert Offer.objects.count() == 2
    assert "Reward value 10.00 -> 12.00" in stdout.getvalue()
    assert "new: offerId 3" in stdout.getvalue()
    assert "gain an offer: 3" in stdout.getvalue()


def test_preview_page_shows_counts_impact_warnings_and_samples(admin_client, run_queued_jobs):
    offers = f"offerId,{NEW_OFFER_CSV}\n1,1,PERCENTAGE,12,{PAST_DATETIME}\n3,2,PERCENTAGE,0.10,{PAST_DATETIME}"
    preview = request_preview(admin_client, run_queued_jobs, offers=offers)

    page = admin_client.get(preview.get_absolute_url()).text

    assert '<td class="number">2</td><td class="number oe-strong">1</td><td class="number oe-strong">1</td>' in page
    assert "<strong>3</strong> customers would gain an offer, and <strong>0</strong> would lose one" in page
    assert "offers.csv, line 3: 0.10 is read as 0.10%." in page
    assert "A sample from offers.csv" in page
    assert "<td>Id 1</td>" in page
    assert "<th>rewardValue</th>" in page
    assert "<td>0.10</td>" in page


def test_confirm_returns_same_run_when_repeated(admin_client, run_queued_jobs):
    preview = request_preview(admin_client, run_queued_jobs, customers="email\nnew@example.com")

    first_response = admin_client.post(f"/admin/load/{preview.pk}/confirm/")
    second_response = admin_client.post(f"/admin/load/{preview.pk}/confirm/")
    run_queued_jobs()

    assert second_response["Location"] == first_response["Location"]
    assert Customer.objects.count() == 4
    assert "This preview was confirmed" in admin_client.get(preview.get_absolute_url()).text


@pytest.mark.parametrize(
    "offers",
    ["offerId,rewardValue\n1,10\n2,6", "offerId,rewardValue\n1,12"],
    ids=["different counts", "same counts and different overwritten value"],
)
def test_confirm_fails_if_stored_data_changed_since_preview(admin_client, api_client, run_queued_jobs, offers):
    preview = request_preview(admin_client, run_queued_jobs, offers=offers)
    api_client.patch("offers/1", {"rewardValue": 20})

    run_url = admin_client.post(f"/admin/load/{preview.pk}/confirm/")["Location"]
    run_queued_jobs()

    assert "has changed since the preview" in admin_client.get(run_url).text
    assert [offer["rewardValue"] for offer in read_export_rows("offers")] == ["20.00", "5.00"]


@pytest.mark.parametrize(
    ("offers", "expected_codes"),
    [
        (f"{NEW_OFFER_CSV}\n2,PERCENTAGE,0.10,{PAST_DATETIME}", ["fraction"]),
        (f"{NEW_OFFER_CSV}\n2,PERCENTAGE,0.5%,{PAST_DATETIME}", []),
        (f"{NEW_OFFER_CSV},endDate\n2,FLAT,1,{PAST_DATETIME},2021-01-01", ["ended"]),
        (f"{NEW_OFFER_CSV},audience\n2,FLAT,1,{PAST_DATETIME},Nobody", ["empty_audience"]),
        (f"{NEW_OFFER_CSV},audience\n2,FLAT,1,{PAST_DATETIME},assigned", ["empty_audience"]),
        (
            f"{NEW_OFFER_CSV},endDate\n2,FLAT,1,{PAST_DATETIME},2080-01-31 00:00\n2,FLAT,2,{PAST_DATETIME},",
            ["midnight_ends"],
        ),
        (
            f"{NEW_OFFER_CSV},endDate\n2,FLAT,1,{PAST_DATETIME},2080-01-31 00:00\n2,FLAT,2,{PAST_DATETIME},2080-01-31",
            [],
        ),
        (f"{NEW_OFFER_CSV}\n1,FLAT,6,{PAST_DATETIME}", ["near_duplicate"]),
        (f"{NEW_OFFER_CSV}\n1,FLAT,5,2020-02-01", ["near_duplicate"]),
        (f"{NEW_OFFER_CSV}\n1,FLAT,6,2020-02-01", []),
        (SAMPLE_FILES["offers"], []),
    ],
)
def test_preview_returns_warnings_for_suspicious_offers(api_client, load_files, offers, expected_codes):
    api_client.post("audiences", {"name": "Nobody", "rule": "age > 200"})

    warnings = load_files(offers=offers, dry_run=True).report["warnings"]

    assert [warning["code"] for warning in warnings] == expected_codes
    assert [warning["lines"] for warning in warnings] == [[2]] * len(expected_codes)


@pytest.mark.parametrize("dry_run", [False, True])
def test_load_of_merchants_skips_unneeded_report_queries(load_files, dry_run):
    with CaptureQueriesContext(connection) as queries:
        report = load_files(merchants="merchantId,mccCode\n1,742", dry_run=dry_run).report

    statements = " ".join(query["sql"] for query in queries)
    assert ('FROM "history"' in statements) == dry_run
    assert "old_customers" not in statements
    assert report.get("impact") == ({"customersGaining": 0, "customersLosing": 0} if dry_run else None)
