import pytest

from apps.offers.models import Customer
from tests.support.data import NEW_OFFER_CSV, PAST_DATETIME
from tests.support.loading import assert_run_succeeded, get_problem_messages, request_preview

pytestmark = pytest.mark.usefixtures("sample_data")


def test_skip_bad_rows_skips_and_reports_dependent_rows(load_files):
    run = load_files(
        merchants="merchantId,businessName,mccCode\n3,Good,5814\n4,Bad,x",
        offers=f"{NEW_OFFER_CSV}\n3,FLAT,1,{PAST_DATETIME}\n4,FLAT,1,{PAST_DATETIME}\n3,PERCENTAGE,200,{PAST_DATETIME}",
        transactions="transactionId,customerId,merchantId,amount,occurredAt,refundOf\nA,1,3,9,2024-01-01,\nB,1,3,99,2024-01-02,A",
        skip_bad_rows=True,
    )

    reports = assert_run_succeeded(run).items()
    assert {name: report["new"] for name, report in reports} == {"merchants": 1, "offers": 1, "transactions": 1}
    assert {name: report["skipped"] for name, report in reports} == {"merchants": 1, "offers": 2, "transactions": 1}
    assert {name: report["unchanged"] for name, report in reports} == {"merchants": 0, "offers": 0, "transactions": 0}
    assert run.problem_count == 4


@pytest.mark.parametrize(
    ("offers", "expected_message"),
    [
        (f"{NEW_OFFER_CSV},max_capp\n1,FLAT,1,{PAST_DATETIME},5", "Did you mean maxCap?"),
        (f"{NEW_OFFER_CSV}\n1,FLAT,1,03/04/2027", "set the date order option"),
    ],
)
def test_skip_bad_rows_fails_for_fatal_problem(load_files, offers, expected_message):
    [problem] = get_problem_messages(load_files(offers=offers, skip_bad_rows=True))

    assert expected_message in problem


def test_skipped_assignment_creates_no_customer(load_files):
    lines = [
        "customerExternalId,offerId,startDate,endDate",
        "valid,1,,2030-01-01",
        "valid,1,,2031-01-01",
        "unknown offer,999,,",
        "no offer,,,",
        "end before start,1,2030-01-01,2029-01-01",
        "duplicate,1,2030-01-01,2029-01-01",
        "duplicate,1,2030-01-01,2028-01-01",
    ]

    run = load_files(assignments="\n".join(lines), create_customers=True, skip_bad_rows=True)

    assert assert_run_succeeded(run)["assignments"]["skipped"] == 6
    assert run.problem_count == 6
    assert list(Customer.objects.filter(pk__gt=3).values_list("external_id", flat=True)) == ["valid"]


def test_download_skipped_rows_returns_file_that_loads_after_correction(admin_client, run_queued_jobs, load_files):
    customers = 'externalId;name;walletBalance;age\n="007";=Bo;-1.250,50;old\nB;NaN;1;2'
    preview = request_preview(admin_client, run_queued_jobs, customers=customers)

    skipped_rows = admin_client.get(f"/admin/load/{preview.pk}/skipped/customers.csv").getvalue()
    run = load_files(customers=skipped_rows.replace(b"old", b"70"), skip_bad_rows=True)

    file_report = assert_run_succeeded(run)["customers"]
    assert file_report["new"] == 1
    assert file_report["skipped"] == 1
    customer = Customer.objects.get(external_id="007")
    assert customer.name == "=Bo"
    assert customer.wallet_balance == -1250.5
