"""A compiler from rules such as `tier in ('gold', 'platinum') and age >= 25` to PostgreSQL's jsonpath."""

import difflib
import enum
import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

import lark

from apps.base.text import canonicalize_name

MAX_RULE_LENGTH = 10_000
MAX_DEPTH = 50

GRAMMAR = r"""
    ?start: disjunction
    ?disjunction: conjunction (_OR conjunction)*
    ?conjunction: factor (_AND factor)*
    ?factor: _NOT factor -> negation
        | "(" disjunction ")"
        | NAME OPERATOR value -> comparison
        | NAME _IN values -> in_list
        | NAME _NOT _IN values -> not_in_list
    values: "(" value ("," value)* ")"
    ?value: DATE | NUMBER | TEXT

    _OR.2: /or\b/i
    _AND.2: /and\b/i
    _NOT.2: /not\b/i
    _IN.2: /in\b/i
    NAME: /[^\W\d]\w*/
    OPERATOR: "<=" | ">=" | "!=" | "<>" | "==" | "=" | "<" | ">"
    DATE.2: /[0-9]{4}-[0-9]{2}-[0-9]{2}/
    NUMBER: /-?[0-9]{1,30}(\.[0-9]{1,30})?/
    TEXT: /'([^'\x00]|'')*'/ | /"([^"\x00]|"")*"/ | /[\u2018\u201c][^\u2019\u201d\x00]*[\u2019\u201d]/
    %ignore /\s+/
"""
TERMINAL_LABELS = {
    "NAME": "an attribute",
    "OPERATOR": "a comparison such as = or >=",
    "TEXT": "a number or a 'value in quotes'",
    "_AND": "and",
    "_OR": "or",
    "_IN": "in",
    "LPAR": "(",
    "RPAR": ")",
    "COMMA": "a comma",
}
JSONPATH_OPERATORS = {"=": "==", "<>": "!="}


class ValueType(enum.StrEnum):
    TEXT = "TEXT"
    NUMBER = "NUMBER"
    DATE = "DATE"


Constant = str | Decimal


class RuleError(ValueError):
    """An invalid rule. The message is shown to the user."""


@dataclass(frozen=True)
class Comparison:
    name: str
    operator: str
    constant: Constant


class AttributePredicate(NamedTuple):
    """A subexpression of a rule that refers to a single attribute."""

    name: str
    path: str


@dataclass(frozen=True)
class Rule:
    """A compiled rule."""

    path: str
    """A jsonpath predicate over a JSON object of attributes, which has no nulls and has dates in ISO 8601."""
    comparisons: tuple[Comparison, ...]
    parts: tuple[AttributePredicate, ...]
    """The maximal single-attribute subexpressions. Their results determine the result of the rule."""

    @property
    def names(self) -> frozenset[str]:
        """The names of the attributes that the rule refers to."""
        return frozenset(comparison.name for comparison in self.comparisons)


def compile_rule(text: str, attribute_types: Mapping[str, str], noun: str = "attribute") -> Rule:
    """Return the compiled rule, or raise `RuleError`.

    `attribute_types` maps each attribute's name to its `ValueType`. Error messages call an attribute a `noun`.
    """
    if len(text) > MAX_RULE_LENGTH:
        raise RuleError(f"A rule can have at most {MAX_RULE_LENGTH:,} characters.")
    try:
        tree = _get_parser().parse(text)
    except lark.UnexpectedInput as error:
        raise RuleError(_format_syntax_error(text, error)) from None
    compiler = _RuleCompiler(attribute_types, noun)
    path = compiler.compile_node(tree, depth=0)
    return Rule(path, tuple(compiler.comparisons), tuple(compiler.predicates))


@functools.cache
def _get_parser() -> lark.Lark:
    return lark.Lark(GRAMMAR, parser="lalr")


def _format_syntax_error(text: str, error: lark.UnexpectedInput) -> str:
    accepted_terminals = error.interactive_parser.accepts()
    expected = " or ".join(label for terminal, label in TERMINAL_LABELS.items() if terminal in accepted_terminals)
    if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
        return f"The rule ends too soon: expected {expected}."
    offset = error.pos_in_stream or 0
    return f'At character {offset + 1}, before "{text[offset : offset + 20]}": expected {expected}.'


class _RuleCompiler:
    """Translates a parse tree to jsonpath, and collects its comparisons and single-attribute predicates."""

    def __init__(self, attribute_types: Mapping[str, str], noun: str) -> None:
        self.attribute_types = attribute_types
        self.noun = noun
        self.names_by_canonical_name = {canonicalize_name(name): name for name in attribute_types}
        self.comparisons: list[Comparison] = []
        self.predicates: list[AttributePredicate] = []

    def compile_node(self, node: lark.Tree[Any], depth: int) -> str:
        """Return the jsonpath of `node`. If it refers to one attribute, it replaces its descendants' predicates."""
        comparison_start = len(self.comparisons)
        predicate_start = len(self.predicates)
        path = self.translate_node(node, depth)
        names = {comparison.name for comparison in self.comparisons[comparison_start:]}
        if len(names) == 1:
            self.predicates[predicate_start:] = [AttributePredicate(names.pop(), path)]
        return path

    def translate_node(self, node: Any, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise RuleError(f"A rule can nest at most {MAX_DEPTH} levels.")
        if node.data in ("disjunction", "conjunction", "negation"):
            operands = [self.compile_node(child, depth + 1) for child in node.children]
            if node.data == "negation":
                return f"!({operands[0]})"
            return _join_operands(operands, "&&" if node.data == "conjunction" else "||")
        if node.data == "comparison":
            name, operator, token = node.children
            return self.compile_comparison(name, JSONPATH_OPERATORS.get(operator, operator), token)
        name, values = node.children
        if node.data == "in_list":
            return _join_operands([self.compile_comparison(name, "==", token) for token in values.children], "||")
        # `not in` is a conjunction of inequalities instead of a negation, so that it is false for a missing attribute.
        return _join_operands([self.compile_comparison(name, "!=", token) for token in values.children], "&&")

    def compile_comparison(self, identifier: str, operator: str, token: lark.Token) -> str:
        name = self.resolve_attribute(identifier)
        constant = self.parse_constant(name, token)
        self.comparisons.append(Comparison(name, operator, constant))
        literal = f"{constant:f}" if isinstance(constant, Decimal) else json.dumps(constant, ensure_ascii=False)
        return f"$.{json.dumps(name, ensure_ascii=False)} {operator} {literal}"

    def resolve_attribute(self, identifier: str) -> str:
        """Return the name of the attribute that `identifier` matches, ignoring case and punctuation."""
        name = self.names_by_canonical_name.get(canonicalize_name(identifier))
        if name is not None:
            return name
        if suggestions := difflib.get_close_matches(identifier, list(self.attribute_types), 1):
            hint = f"Did you mean {suggestions[0]}?"
        elif self.attribute_types:
            hint = f"Known: {', '.join(sorted(self.attribute_types))}."
        else:
            hint = "There are none yet."
        raise RuleError(f'There is no {self.noun} "{identifier}". {hint}')

    def parse_constant(self, name: str, token: lark.Token) -> Constant:
        """Return the value of `token`, or raise `RuleError` if it does not have the type of the attribute `name`."""
        text = token[1:-1].replace(token[0] * 2, token[0]) if token.type == "TEXT" else str(token)
        if self.attribute_types[name] == ValueType.NUMBER:
            if token.type != "NUMBER":
                raise RuleError(f"{name} is a number, but {token} is not. Write it like 25, without quotes.")
            return Decimal(text)
        if self.attribute_types[name] == ValueType.DATE:
            try:
                return date.fromisoformat(text).isoformat()
            except ValueError:
                raise RuleError(f"{name} is a date, but {token} is not. Write it like '2027-03-14'.") from None
        if token.type != "TEXT":
            raise RuleError(f"{name} is text, so write '{token}' in quotes.")
        return text


def _join_operands(operands: list[str], operator: str) -> str:
    """Return `operands` joined by `operator` as a balanced tree, because PostgreSQL recurses once per level."""
    if len(operands) == 1:
        return operands[0]
    middle = len(operands) // 2
    return f"({_join_operands(operands[:middle], operator)} {operator} {_join_operands(operands[middle:], operator)})"
