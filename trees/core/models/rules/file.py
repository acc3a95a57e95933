"""A rule set in a model file."""

from collections.abc import Iterator
from typing import Any, Literal

from trees.core.base.i18n import _
from trees.core.models.files.parts import ConditionPart, Fitted, Heading
from trees.core.models.files.reading import Reader, distinct
from trees.core.models.files.writing import Json, condition_part, counted_parts
from trees.core.models.rules.model import RuleSet


class RulePart(Fitted):
    conditions: list[ConditionPart]


class RulesFile(Heading):
    kind: Literal["rules"]
    rules: list[RulePart]
    default: Fitted


def write(ruleset: RuleSet) -> Json:
    *rules, default = _rules(ruleset)
    return {"rules": iter(rules), "default": default}


def _rules(ruleset: RuleSet) -> Iterator[Json]:
    tests = [*({"conditions": [*map(condition_part, rule)]} for rule in ruleset.rules), {}]
    parts = zip(tests, counted_parts(ruleset.counts), ruleset.values.tolist(), ruleset.outcomes, strict=True)
    return (test | counted | {"values": values, "answer": answer} for test, counted, values, answer in parts)


def read(file: RulesFile) -> RuleSet:
    reader = Reader(file)
    rules = tuple(tuple(map(reader.condition, rule["conditions"])) for rule in file["rules"])
    for rule in rules:
        distinct([condition.column for condition in rule], _("the columns of a rule"))
    parts = [*file["rules"], file["default"]]
    outcomes: Any = tuple(part["answer"] for part in parts)
    return RuleSet(
        reader.features, reader.target, rules, outcomes, reader.counts(parts), reader.values(parts)
    )
