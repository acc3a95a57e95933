"""The values that a query computes from a row before its results. Each is written once, and used by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from trees.core.base.errors import RulewoodError
from trees.core.export.code.sql_functions import Functions
from trees.core.export.code.sql_syntax import Dialect
from trees.core.models.protocol import Names

_MYSQL_TEXT = "LONGTEXT CHARACTER SET utf8mb4"


@dataclass(frozen=True, eq=False)
class _Value:
    name: str  # quoted
    sql: str
    is_text: bool
    layer: int  # from 1. It uses only values of earlier layers
    reference: str


class Layers:
    def __init__(self, syntax: Dialect, functions: Functions, taken: Iterable[str]) -> None:
        self.syntax, self.functions, self.names = syntax, functions, Names(taken)
        self.values: dict[str, _Value] = {}

    def kept(self, sql: str, wanted: str, *, is_text: bool = False) -> str:
        """How to refer to the value from now on."""
        if sql not in self.values:
            layer = 1 + max(
                (value.layer for value in self.values.values() if value.reference in sql), default=0
            )
            if layer > self.functions.most_layers:
                raise RulewoodError(
                    "The derived columns take too many steps for this database. Supply them instead."
                )
            name = self.syntax.name(self.names.add(self.syntax.result_name(wanted)))
            alias = {"join": f"d{layer}", "layers": "t", "inside": "d"}[self.functions.keeps]
            self.values[sql] = _Value(name, sql, is_text, layer, f"{alias}.{name}")
        return self.values[sql].reference

    def query(self, results: dict[str, str], table: str, checks: str) -> str:
        """The table's own columns, and then the results under their quoted names."""
        own, before, source, layers = "t.*", "", self.syntax.aliased(table), _in_layers(self.values.values())
        if self.functions.keeps == "inside":
            results = {name: self._with_its_values(sql) for name, sql in results.items()}
        elif self.functions.keeps == "join":
            source = "\n".join([source, *map(self._joined, layers)])
        elif layers:
            own += " " + self.functions.join.format(", ".join(value.name for value in self.values.values()))
            # The checks come first, so that it is they that stop at a bad cell. A filter can follow an AND.
            before, source = _stacked(layers, source, checks), f"rulewood_{len(layers)} AS t"
            checks = "WHERE TRUE\n"
        body = ",\n  ".join([own, *(f"{sql} AS {name}" for name, sql in results.items())])
        return f"{before}SELECT\n  {body}\nFROM {source}\n{checks}"

    def _joined(self, layer: list[_Value]) -> str:
        columns = (
            f"{value.name} {_MYSQL_TEXT if value.is_text else 'DOUBLE'} PATH '$[{place}]'"
            for place, value in enumerate(layer)
        )
        return self.functions.join.format(
            alias=f"d{layer[0].layer}",
            named=_named(layer),
            values=",".join(f"\n  {value.sql}" for value in layer),
            names=", ".join(value.name for value in layer),
            columns=", ".join(columns),
        )

    def _with_its_values(self, result: str) -> str:
        """The OFFSET keeps SQLite from putting a copy of a value in the place of each use."""
        needed: list[_Value] = []
        for value in reversed(self.values.values()):
            if value.reference in result or any(value.reference in later.sql for later in needed):
                needed.append(value)
        if not needed:
            return result
        first, *others = (_named(layer, "\n      ") for layer in _in_layers(reversed(needed)))
        steps = [f"d1 AS (SELECT{first})"]
        steps += (
            f"d{number + 1} AS (SELECT d.*,{layer}\n      FROM d{number} AS d LIMIT 1 OFFSET 0)"
            for number, layer in enumerate(others, 1)
        )
        listed = ",\n    ".join(steps)
        return f"(WITH {listed}\n  SELECT {result} FROM d{len(steps)} AS d)"


def _in_layers(values: Iterable[_Value]) -> list[list[_Value]]:
    return [[*layer] for _, layer in groupby(sorted(values, key=lambda v: v.layer), lambda v: v.layer)]


def _named(layer: list[_Value], before: str = "\n  ") -> str:
    return ",".join(f"{before}{value.sql} AS {value.name}" for value in layer)


def _stacked(layers: list[list[_Value]], source: str, checks: str) -> str:
    steps = []
    for number, layer in enumerate(layers, 1):
        steps.append(f"rulewood_{number} AS (SELECT t.*,{_named(layer)}\nFROM {source}\n{checks})")
        source, checks = f"rulewood_{number} AS t", ""
    return "WITH " + ", ".join(steps) + "\n"
