import json
from decimal import Decimal

import pytest

from apps.base import sql
from apps.rules.compiler import Comparison, RuleError, compile_rule

ATTRIBUTE_TYPES = {"tier": "TEXT", "age": "NUMBER", "memberSince": "DATE", "notes": "TEXT", "größe": "NUMBER"}
ATTRIBUTES = {"tier": "gold", "age": 40, "memberSince": "2019-05-01", "notes": 'it\'s "x" \\ %s', "größe": 1.5}


def evaluate_rule(rule, attributes):
    path = compile_rule(rule, ATTRIBUTE_TYPES).path
    return sql.fetch_value("SELECT (%s::jsonb @@ %s::jsonpath) IS TRUE", [json.dumps(attributes), path])


@pytest.mark.parametrize(
    ("rule", "expected", "expected_without_attributes"),
    [
        ("tier = 'gold'", True, False),
        ("tier != 'gold'", False, False),
        ("tier <> 'silver'", True, False),
        ("not tier = 'silver'", True, True),
        ("tier in ('gold', 'platinum') and age >= 25", True, False),
        ("tier not in ('silver')", True, False),
        ("not (tier in ('silver'))", True, True),
        ("age < 18 or age > 39.5 and tier = 'gold'", True, False),
        ("(age < 18 or age > 39) AND NOT Tier = 'gold'", False, False),
        ("member_since < 2020-01-01 and memberSince >= '2019-05-01'", True, False),
        ("notes = 'it''s \"x\" \\ %s'", True, False),
        ("größe > -2 and tier = ‘gold’", True, False),
        ("tier = 'x\" || 1 == 1 || $.a == \"'", False, False),
        (f"age in ({','.join(map(str, range(2000)))})", True, False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_compile_rule_returns_jsonpath_that_postgresql_evaluates(
    running_stores, rule, expected, expected_without_attributes
):
    """Every comparison with a missing attribute is false."""
    assert evaluate_rule(rule, ATTRIBUTES) == expected
    assert evaluate_rule(rule, {}) == expected_without_attributes


@pytest.mark.parametrize(
    ("rule", "expected_message"),
    [
        ("teir = 'gold'", "Did you mean tier"),
        ("zzz = 1", "Known: age, größe, memberSince, notes, tier"),
        ("age = '25'", "age is a number"),
        ("tier = 5", "in quotes"),
        ("tier = gold", "character 8.*in quotes"),
        ("memberSince > '2020-02-30'", "is a date"),
        ("tier = 'gold' and", "ends too soon"),
        ("tier = 'gold", "character 8"),
        ("", "ends too soon"),
        ("not " * 60 + "age = 1", "nest at most"),
        ("age = 1 or " * 1000, "at most 10,000"),
    ],
    ids=lambda value: value[:30],
)
def test_compile_rule_raises_for_invalid_rule(rule, expected_message):
    with pytest.raises(RuleError, match=expected_message):
        compile_rule(rule, ATTRIBUTE_TYPES)


@pytest.mark.parametrize(
    ("rule", "expected_path"),
    [
        ("Tier = 'gold'", '$."tier" == "gold"'),
        ("age <> 1.50", '$."age" != 1.50'),
        ("member_since < 2020-01-01", '$."memberSince" < "2020-01-01"'),
        ("notes = 'it''s \"x\"'", '$."notes" == "it\'s \\"x\\""'),
        ("not age in (1, 2)", '!(($."age" == 1 || $."age" == 2))'),
        ("age not in (1, 2)", '($."age" != 1 && $."age" != 2)'),
        ("age = 1 or age = 2 and age = 3", '($."age" == 1 || ($."age" == 2 && $."age" == 3))'),
        ("age in (1, 2, 3, 4)", '(($."age" == 1 || $."age" == 2) || ($."age" == 3 || $."age" == 4))'),
    ],
)
def test_compile_rule_returns_jsonpath(rule, expected_path):
    assert compile_rule(rule, ATTRIBUTE_TYPES).path == expected_path


def test_compile_rule_returns_comparisons_and_attribute_names():
    rule = compile_rule("Tier = 'gold' and age >= 25", ATTRIBUTE_TYPES)

    assert rule.comparisons == (Comparison("tier", "==", "gold"), Comparison("age", ">=", Decimal(25)))
    assert rule.names == {"tier", "age"}


def test_compile_rule_returns_maximal_single_attribute_predicates():
    rule = compile_rule("(age < 18 or age > 65) and tier = 'gold'", ATTRIBUTE_TYPES)

    assert rule.parts == (("age", '($."age" < 18 || $."age" > 65)'), ("tier", '$."tier" == "gold"'))


def test_compile_rule_uses_noun_in_error_message():
    with pytest.raises(RuleError, match=r'There is no dimension "region"\. There are none yet\.'):
        compile_rule("region = 'west'", {}, "dimension")
