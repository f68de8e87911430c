from datetime import date

import iso18245
import pytest

from apps.generator import mock_data

TODAY = date(2027, 1, 5)


def generate_offers(offer_count, merchant_count):
    rows = mock_data.generate_offer_rows(1, range(1, offer_count + 1), range(1, merchant_count + 1), TODAY)
    return [dict(zip(mock_data.OFFER_COLUMNS, row, strict=True)) for row in rows]


@pytest.mark.parametrize("mcc", mock_data.MCC_PROFILES)
def test_mcc_profiles_has_only_iso_codes(mcc):
    assert iso18245.get_mcc(mcc).iso_description


def test_generate_merchant_rows_returns_unique_names():
    names = {name for _, _, name, _ in mock_data.generate_merchant_rows(1, range(1, 1001))}

    assert len(names) == 1000


def test_generate_customer_rows_returns_unique_addresses_in_a_reserved_domain():
    rows = mock_data.generate_customer_rows(1, range(1, 101), TODAY)
    emails = {row[mock_data.CUSTOMER_COLUMNS.index("email")] for row in rows}

    assert len(emails) == 100
    assert {email.partition("@")[2] for email in emails} == {"example.com"}


def test_generate_offer_rows_returns_5000_distinct_terms_for_one_merchant():
    offers = generate_offers(offer_count=5000, merchant_count=1)
    term_columns = [column for column in mock_data.OFFER_COLUMNS if not column.endswith("Id")]

    assert len({tuple(offer[column] for column in term_columns) for offer in offers}) == 5000


def test_generate_offer_rows_divides_the_ids_equally_among_merchants():
    offers = generate_offers(offer_count=4, merchant_count=2)

    assert {offer["offerId"]: offer["merchantId"] for offer in offers} == {1: 1, 2: 1, 3: 2, 4: 2}


def test_generate_offer_rows_returns_offers_that_are_live_for_a_month():
    offers = generate_offers(offer_count=500, merchant_count=50)

    assert max(offer["startDate"] for offer in offers) < "2027-01-05"
    assert min(offer["endDate"] for offer in offers) > "2027-02-05"
