import pytest

from apps.loader.parsing.parsers import AttributeTextParser, DateParser, DateTimeParser, IdentifierParser, MoneyParser


@pytest.mark.parametrize(
    ("is_end", "expected_datetime"), [(False, "2027-03-14T05:00:00+00:00"), (True, "2027-03-15T04:00:00+00:00")]
)
def test_datetime_parser_returns_day_boundary_in_installation_time_zone(settings, is_end, expected_datetime):
    settings.TIME_ZONE = "America/New_York"

    assert DateTimeParser(is_end=is_end).parse("2027-03-14", "dmy") == expected_datetime


@pytest.mark.parametrize(("raw_value", "expected_id"), [("12", "12"), ("12.0", "12"), ("1.10", "1.10")])
def test_identifier_parser_strips_only_zero_fraction(raw_value, expected_id):
    assert IdentifierParser(255).parse(raw_value, "") == expected_id


@pytest.mark.parametrize("raw_value", [" $-   ", "  -   € "])
def test_money_parser_returns_zero_for_accounting_dash(raw_value):
    assert MoneyParser().parse(raw_value, "point") == "0.00"


@pytest.mark.parametrize(("raw_value", "expected_text"), [("TRUE", "true"), ("False", "false")])
def test_attribute_text_parser_lowercases_booleans(raw_value, expected_text):
    assert AttributeTextParser(255).parse(raw_value, "") == expected_text


@pytest.mark.parametrize(
    ("text", "expected_value"),
    [
        *((text, "2027-03-14") for text in ("2027-Mar-14", "14MAR2027", "Mar-14-2027", "14/Mar/27", "14. 3. 2027")),
        ("March 14, 2027 at 6:30 p.m.", "2027-03-14T18:30:00"),
        ("14/3/2027 6 PM", "2027-03-14T18:00:00"),
        ("2027-03-14 09:30 GMT+02:00", "2027-03-14T09:30:00+02:00"),
        ("2027-03-14 24:00", "2027-03-15T00:00:00"),
    ],
)
def test_date_parser_accepts_common_formats(text, expected_value):
    assert DateParser().parse_value(text, "dmy").isoformat() == expected_value
