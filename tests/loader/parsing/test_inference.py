import pytest

from tests.loader.parsing.utils import parse_file, parse_valid_rows

AMBIGUOUS_DATE_CSV = "offerId,startDate\n1,03/04/2027\n"
AMBIGUOUS_AMOUNT_CSV = 'offerId,minSpend\n1,"1,250"\n'


@pytest.mark.parametrize(
    ("content", "expected_column", "expected_values", "expected_option"),
    [
        (AMBIGUOUS_DATE_CSV, "startDate", "3 April 2027 or 4 March 2027", "date order"),
        (AMBIGUOUS_AMOUNT_CSV, "minSpend", "1250 or 1.25", "decimal mark"),
    ],
)
def test_read_reports_ambiguous_column(content, expected_column, expected_values, expected_option):
    [problem] = parse_file("offers", content).problems

    assert f"line 2, {expected_column}" in problem
    assert f"could be {expected_values}," in problem
    assert expected_option in problem


@pytest.mark.parametrize(("date_order", "expected_date"), [("dmy", "2027-04-03"), ("mdy", "2027-03-04")])
def test_read_applies_date_order_option(date_order, expected_date):
    [offer] = parse_valid_rows("offers", AMBIGUOUS_DATE_CSV, date_order=date_order)

    assert offer["start_date"] == f"{expected_date}T00:00:00+00:00"


@pytest.mark.parametrize(("decimal_mark", "expected_amount"), [("comma", "1.25"), ("point", "1250.00")])
def test_read_applies_decimal_mark_option(decimal_mark, expected_amount):
    [offer] = parse_valid_rows("offers", AMBIGUOUS_AMOUNT_CSV, decimal_mark=decimal_mark)

    assert offer["min_spend"] == expected_amount


@pytest.mark.parametrize(
    ("content", "field", "expected_value"),
    [
        (AMBIGUOUS_DATE_CSV + "2,01/13/2027", "start_date", "2027-03-04T00:00:00+00:00"),
        (AMBIGUOUS_AMOUNT_CSV + "2,0.5", "min_spend", "1250.00"),
    ],
)
def test_read_infers_notation_from_another_row(content, field, expected_value):
    ambiguous_row, _ = parse_valid_rows("offers", content)

    assert ambiguous_row[field] == expected_value


def test_read_infers_attribute_type_from_whole_column():
    lines = [
        "customerId,Member since,ZIP,phone,score,mixed,unused",
        "1,25/12/2020,08123,+15550100,1.5,5,",
        "2,01/02/2021,90210,,,five,",
    ]

    parsed_file = parse_file("customers", "\n".join(lines))

    assert parsed_file.problems == []
    assert parsed_file.attribute_types == {
        "memberSince": "DATE",
        "zip": "TEXT",
        "phone": "TEXT",
        "score": "NUMBER",
        "mixed": "TEXT",
    }
    assert parsed_file.rows[1] == {
        "customer_id": "2",
        "memberSince": "2021-02-01",
        "zip": "90210",
        "phone": None,
        "score": None,
        "mixed": "five",
    }
    assert "New attribute: memberSince (date)." in parsed_file.notes


def test_read_reports_postal_code_in_number_attribute():
    attribute_types = parse_file("customers", "customerId,zip\n1,90210").attribute_types

    [problem] = parse_file("customers", "customerId,zip\n2,02134", attribute_types=attribute_types).problems

    assert "looks like a code" in problem


def test_read_reports_other_notation_after_first_batch():
    lines = [f"{number};{number},5" for number in range(1, 6001)]

    [problem] = parse_file("customers", "\n".join(["customerId;walletBalance", *lines, "6001;1.5"])).problems

    assert "line 6002, walletBalance" in problem
