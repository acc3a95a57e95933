"""The layout of a model file. Its many small parts are TypedDicts, which pydantic checks fastest."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from trees.core.data.features import DateOrder, DecimalMark

FORMAT = 2
Amount = Annotated[float, Field(ge=0)]
Position = Annotated[int, Field(ge=0, lt=2**31)]


@with_config(ConfigDict(strict=True, extra="forbid", allow_inf_nan=False))
class Part(TypedDict):
    pass


class NotationPart(Part, total=False):
    decimal: DecimalMark
    date_order: DateOrder
    short_year_first: bool
    first_year: Annotated[int, Field(ge=1, le=9900)]
    zone: Annotated[str, Field(pattern=r"^(?:[-+]\d\d:\d\d|[A-Za-z][A-Za-z0-9_/+-]{0,60})$")]
    trimmed: bool
    spellings: dict[str, str]
    literal: Literal["text", "number", "boolean"]
    percent: bool
    narrow: bool
    recipe: dict[str, Any]
    order: list[str]


class ColumnPart(Part):
    name: str
    kind: Literal["number", "category", "date", "text"]
    categories: NotRequired[list[str]]
    special: NotRequired[list[float]]
    order: NotRequired[list[str]]
    direction: NotRequired[Literal["rises", "falls"]]
    whole: NotRequired[bool]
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
    weight_squares: NotRequired[Amount]


class Fitted(Counted):
    values: list[float]
    answer: str | float


class ConditionPart(Part):
    column: str
    span: NotRequired[tuple[float | None, float | None]]
    include: NotRequired[list[str | float]]
    exclude: NotRequired[list[str | float]]
    blank: bool


class Heading(Part):
    format: Literal[1, 2]
    target: TargetPart
    columns: list[ColumnPart]
