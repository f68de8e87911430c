"""The combinations of dimension values that a catalog's rules distinguish."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import msgspec

from apps.base.exceptions import ConflictError
from apps.catalog.snapshot import DimensionData, DimensionValue, RuleSetData
from apps.rules.compiler import Rule, RuleError, compile_rule

Context = Mapping[str, DimensionValue]
RuleEvaluator = Callable[[Sequence[str], Sequence[Context]], list[tuple[int, ...]]]
"""Returns, for each context, the indexes of the jsonpaths that it fails."""


@functools.lru_cache(maxsize=4096)
def compile_dimension_rule(rule: str, dimension_types: tuple[tuple[str, str], ...]) -> Rule:
    return compile_rule(rule, dict(dimension_types), "dimension")


def compile_rule_set(rule_set: RuleSetData, dimensions: Iterable[DimensionData]) -> Rule:
    """Return the compiled rule, or raise `ConflictError` if it is invalid."""
    dimension_types = tuple((dimension.code, dimension.type) for dimension in dimensions)
    try:
        return compile_dimension_rule(rule_set.rule, dimension_types)
    except RuleError as error:
        raise ConflictError(f"Rule set {rule_set.code}: {error}") from None


def apply_defaults(context: Context, dimensions: Iterable[DimensionData]) -> Context:
    """Return `context` with the default of each dimension that it omits."""
    defaults = {dimension.code: dimension.default for dimension in dimensions if dimension.default is not None}
    return defaults | dict(context)


class ContextSpace(msgspec.Struct, dict=True):
    """Numbers the combinations in a mixed radix, with one digit for each dimension in `value_groups`."""

    dimensions: list[DimensionData]
    value_groups: dict[str, list[list[DimensionValue | None]]] = msgspec.field(name="groups")
    """By dimension, groups of values that no rule distinguishes. The first has the default, or None for no value."""
    uncacheable_codes: list[str] = msgspec.field(name="uncacheable")
    cached_count: int = msgspec.field(name="cached")
    """The combinations with a lower number are cached."""

    @property
    def combination_count(self) -> int:
        return math.prod(map(len, self.value_groups.values()))

    def get_combination_values(self, combination: int) -> dict[str, list[DimensionValue | None]]:
        """Return the group of values that `combination` selects in each dimension."""
        values = {}
        for code, groups in self.value_groups.items():
            combination, digit = divmod(combination, len(groups))
            values[code] = groups[digit]
        return values

    def get_representative_context(self, combination: int) -> Context:
        """Return one context that belongs to `combination`."""
        groups = self.get_combination_values(combination)
        context = {code: group[0] for code, group in groups.items() if group[0] is not None}
        return apply_defaults(context, self.dimensions)

    @functools.cached_property
    def _value_offsets(self) -> dict[str, dict[DimensionValue | None, int]]:
        """By dimension, what each value adds to a combination's number."""
        offsets = {}
        stride = 1
        for code, groups in self.value_groups.items():
            offsets[code] = {value: digit * stride for digit, group in enumerate(groups) for value in group}
            stride *= len(groups)
        return offsets

    def find_combination(self, context: Context) -> int | None:
        """Return the number of `context`'s combination, or None if it is not cached."""
        combination = 0
        for code, value in context.items():
            if code in self.uncacheable_codes:
                return None
            if code in self._value_offsets:
                combination += self._value_offsets[code].get(value, self.cached_count)
        return combination if combination < self.cached_count else None


def build_context_space(
    dimensions: list[DimensionData], rules: Iterable[Rule], evaluate_rules: RuleEvaluator, max_cached_count: int
) -> ContextSpace:
    """Group each dimension's values by their results in the parts of `rules` that use the dimension."""
    rule_parts = {part for rule in rules for part in rule.parts}
    space = ContextSpace(dimensions, value_groups={}, uncacheable_codes=[], cached_count=0)
    for dimension in dimensions:
        paths = [path for code, path in rule_parts if code == dimension.code]
        if paths and not dimension.cacheable:
            space.uncacheable_codes.append(dimension.code)
        elif paths:
            values = list(dict.fromkeys([dimension.default, *dimension.values]))
            results = evaluate_rules(paths, [{} if value is None else {dimension.code: value} for value in values])
            groups: dict[tuple[int, ...], list[DimensionValue | None]] = {}
            for value, failed_indexes in zip(values, results, strict=True):
                groups.setdefault(failed_indexes, []).append(value)
            space.value_groups[dimension.code] = list(groups.values())
    space.cached_count = min(space.combination_count, max_cached_count)
    return space
