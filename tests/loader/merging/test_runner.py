import pytest

from apps.offers.models import Attribute, Customer, Merchant, Offer
from tests.support.data import (
    CUSTOMERS_CSV,
    FILES_WITHOUT_IDS,
    MERCHANTS_CSV,
    OFFER_TERM_COLUMNS,
    OFFERS_CSV,
    PAST_DATETIME,
    SAMPLE_FILES,
)
from tests.support.loading import assert_run_succeeded, get_change_counts, get_problem_messages


def test_load_reports_four_steps_with_row_counts(load_files):
    run = load_files(**SAMPLE_FILES)

    assert [step["name"] for step in run.steps] == ["merchants", "customers", "offers", "assign"]
    assert [step["status"] for step in run.steps] == ["SUCCEEDED"] * 4
    assert [step["counts"].get("new") for step in run.steps] == [2, 3, 2, None]
    assert run.report["directKeys"]["customers"] == 3


def test_load_reports_all_problems_and_writes_nothing(load_files):
    rows = {line: f"{line},1,FLAT,1,{PAST_DATETIME}" for line in range(2, 1001)}
    rows |= {7: f"7,1,FLAT,1O.00,{PAST_DATETIME}", 500: "500,1,FLAT,1,2027-02-30", 900: f"3,1,FLAT,2,{PAST_DATETIME}"}
    run = load_files(
        merchants=MERCHANTS_CSV,
        customers=CUSTOMERS_CSV,
        offers="\n".join([f"offerId,merchantId,{OFFER_TERM_COLUMNS}", *rows.values()]),
    )

    assert get_problem_messages(run) == [
        'offers.csv, line 7, rewardValue: "1O.00" is not a number. Write it like 10.00.',
        'offers.csv, line 500, startDate: "2027-02-30" is not a date. Write it like 2027-03-14 or 2027-03-14T09:30:00Z.',
        "offers.csv, line 900, offerId: Line 3 has the same offerId, but other values. Keep one of them.",
    ]
    assert not Merchant.objects.exists()
    assert not Customer.objects.exists()
    assert not Offer.objects.exists()
    assert not Attribute.objects.exists()


@pytest.mark.usefixtures("sample_data")
@pytest.mark.parametrize(
    ("file_type", "content", "expected_message"),
    [
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n9,FLAT,1,{PAST_DATETIME}", 'no merchant with the merchantId "9"'),
        (
            "offers",
            f"businessName,{OFFER_TERM_COLUMNS}\nNowhere,FLAT,1,{PAST_DATETIME}",
            "no merchant with the businessName",
        ),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n,FLAT,1,{PAST_DATETIME}", "needs a value for merchantId"),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n1,PERCENTAGE,150,{PAST_DATETIME}", "at most 100"),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS}\n1,FLAT,10%,{PAST_DATETIME}", "does not fit the reward type FLAT"),
        (
            "offers",
            f"merchantId,{OFFER_TERM_COLUMNS}\n1,PERCENTAGE,$10,{PAST_DATETIME}",
            "does not fit the reward type PERCENTAGE",
        ),
        ("offers", f"merchantId,{OFFER_TERM_COLUMNS},audience\n1,FLAT,1,{PAST_DATETIME},gold", 'no audience "gold"'),
        (
            "offers",
            f"merchantId,{OFFER_TERM_COLUMNS},title\n1,FLAT,1,{PAST_DATETIME},A\n1,FLAT,1,{PAST_DATETIME},B",
            "Line 2 has the same terms",
        ),
        ("offers", "offerId,maxCap\n1,0", "empty for no cap"),
        ("offers", "offerId,endDate\n1,2019-01-01", "after the start"),
        (
            "offers",
            "offerId,merchantId,rewardValue,startDate\n9,1,1,2027-01-01",
            "not stored yet, so the file needs the column rewardType",
        ),
        ("customers", "customerId,email\n4,ANN@example.com", "belongs to customer 1"),
        ("customers", "customerId,email\n4,x@example.com\n5,X@example.com", "also on line 2"),
        ("customers", "name,email\nDi,", "needs a value for customerId or externalId or email"),
        ("customers", "email\nnobody", "not an e-mail address"),
        ("customers", "customerId,age\n1,old", "not a number"),
        ("assignments", "customerId,offerId\n9,1", "no customer"),
        ("assignments", "customerId,offerId,endDate\n1,1,2030-01-01\n1,1,2031-01-01", "same customer, offer and start"),
    ],
)
def test_load_reports_cause_of_invalid_row(load_files, file_type, content, expected_message):
    [problem] = get_problem_messages(load_files(**{file_type: content}))

    assert expected_message in problem


@pytest.mark.parametrize(
    ("merchants", "expected_problem"),
    [
        ("merchantId,businessName,mccCode\n1,Cafe,x\n", "merchants.csv, line 2, mccCode"),
        ("businessName,mccCode\nCafe,x\n", "merchants.csv, line 2, mccCode"),
        ("x\n", "merchants.csv, line 1: No row names the columns"),
    ],
)
def test_load_does_not_report_offers_of_invalid_merchant(load_files, merchants, expected_problem):
    [problem] = get_problem_messages(load_files(merchants=merchants, offers=OFFERS_CSV))

    assert problem.startswith(expected_problem)


def test_dry_run_returns_counts_without_writing_rows_or_consuming_ids(load_files):
    change_counts = get_change_counts(load_files(**FILES_WITHOUT_IDS, dry_run=True))

    assert change_counts == {"merchants": (3, 0), "customers": (2, 0), "offers": (2, 0)}
    assert not Merchant.objects.exists()

    assert_run_succeeded(load_files(**FILES_WITHOUT_IDS))

    assert Customer.objects.earliest("pk").pk == 1


def test_load_accepts_correction_of_row_that_violates_constraint(load_files):
    rows = [f"1,1,PERCENTAGE,{value},{PAST_DATETIME}" for value in (150, 150, 15)]
    offers = "\n".join([f"offerId,merchantId,{OFFER_TERM_COLUMNS}", *rows])

    run = load_files(merchants=MERCHANTS_CSV, offers=offers, skip_bad_rows=True)

    assert assert_run_succeeded(run)["offers"]["skipped"] == 2
    assert Offer.objects.get().reward_value == 15
