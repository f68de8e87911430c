import pytest

from apps.base.text import canonicalize_name, normalize_text, parse_id, strip_decimal_suffix, to_camel_case


@pytest.mark.parametrize(
    ("text", "expected"),
    [("\ufeff T1\u200b\u00a0\n", "T1"), ("Cafe\u0301", "Caf\u00e9"), ("a  b", "a  b"), ("\u200b", "")],
)
def test_normalize_text_returns_trimmed_composed_text(text, expected):
    assert normalize_text(text) == expected


@pytest.mark.parametrize(("identifier", "expected"), [("12.0", "12"), ("12.00", "12"), ("0.0", "0")])
def test_strip_decimal_suffix_returns_integer_part(identifier, expected):
    assert strip_decimal_suffix(identifier) == expected


@pytest.mark.parametrize("identifier", ["12", "12.5", "12.000", "012.0", "T12.0"])
def test_strip_decimal_suffix_returns_other_identifiers_unchanged(identifier):
    assert strip_decimal_suffix(identifier) == identifier


@pytest.mark.parametrize(
    ("name", "expected"), [("uses_per_customer", "usesPerCustomer"), ("maxCap", "maxCap"), ("__all__", "__all__")]
)
def test_to_camel_case_joins_words(name, expected):
    assert to_camel_case(name) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Member_Since", "membersince"), ("Joe’s Bar #1", "joesbar1"), ("Größe", "grösse"), ("ＡＢ", "ab")],
)
def test_canonicalize_name_removes_case_whitespace_and_punctuation(name, expected):
    assert canonicalize_name(name) == expected


@pytest.mark.parametrize(("text", "expected"), [("0", 0), ("007", 7), ("-5", -5), (str(2**63 - 1), 2**63 - 1)])
def test_parse_id_returns_integer(text, expected):
    assert parse_id(text) == expected


@pytest.mark.parametrize(
    "text", ["", "1.0", "+1", " 1", "1\n", "1_000", "١", str(2**63), "9" * 5000], ids=lambda text: text[:20]
)
def test_parse_id_returns_none_for_invalid_text(text):
    assert parse_id(text) is None
