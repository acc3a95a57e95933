"""The layout of a model file. Its many small parts are TypedDicts, which pydantic checks fastest."""

from functools import cache
from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, with_config
from typing_extensions import TypedDict

FORMAT = 1
Amount = Annotated[float, Field(ge=0)]
Position = Annotated[int, Field(ge=0, lt=2**31)]


@with_config(ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))
class Part(TypedDict):
    pass


class NotationPart(Part, total=False):
    decimal: Literal[".", ","]
    date_order: Literal["ymd", "dmy", "mdy"]
    short_year_first: bool
    trimmed: bool
    spellings: dict[str, str]
    literal: Literal["text", "number", "boolean"]
    recipe: dict[str, Any]


class ColumnPart(Part):
    name: str
    kind: Literal["number", "category", "date", "text"]
    categories: NotRequired[list[str]]
    special: NotRequired[list[float]]
    had_blanks: bool
    notation: NotRequired[NotationPart]


class TargetPart(Part):
    name: str
    classes: list[str]
    event: str | None
    notation: NotRequired[NotationPart]


class Counted(Part):
    rows: Annotated[int, Field(ge=0, lt=2**63)]
    weight: Amount
    sums: list[float]


class Fitted(Counted):
    values: list[float]
    answer: str | float


class SplitPart(Part):
    column: str
    children: Annotated[list[Position], Field(min_length=1)]
    up_to: NotRequired[list[float | Literal["rest"] | None]]
    routes: NotRequired[list[list[str | float]]]
    blank: Position
    other: Position


class NodePart(Fitted):
    id: Position
    name: NotRequired[str]
    split: NotRequired[SplitPart]


class ConditionPart(Part):
    column: str
    span: NotRequired[tuple[float | None, float | None]]
    include: NotRequired[list[str | float]]
    exclude: NotRequired[list[str | float]]
    blank: bool


class RulePart(Fitted):
    conditions: list[ConditionPart]


class BinPart(Counted):
    label: str
    condition: ConditionPart
    woe: float | None


class Heading(Part):
    format: Literal[1]
    target: TargetPart
    columns: list[ColumnPart]


class TreeFile(Heading):
    kind: Literal["tree"]
    measure: Literal["gini", "entropy", "error", "variance"]
    nodes: Annotated[list[NodePart], Field(min_length=1)]


class RulesFile(Heading):
    kind: Literal["rules"]
    rules: list[RulePart]
    default: Fitted


class BinsFile(Heading):
    kind: Literal["bins"]
    woe_signs: list[Literal[1, -1]]
    bins: list[BinPart]


@cache
def model_file() -> TypeAdapter[Any]:
    """The validator. Its `json_schema()` is the format as JSON Schema."""
    return TypeAdapter(Annotated[TreeFile | RulesFile | BinsFile, Field(discriminator="kind")])
