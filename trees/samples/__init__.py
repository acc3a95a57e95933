"""The bundled tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.utils.functional import lazy

from trees.core.base import i18n

_ = lazy(i18n._, str)  # a sample's title becomes its table's name, in every language


@dataclass(frozen=True)
class SampleTable:
    slug: str
    target: str
    title: Any
    about: Any
    credit: str
    roles: dict[str, Any] = field(default_factory=dict)  # besides the target
    in_force: str = ""  # a formula that is true of the rows that are declined today

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.slug}.csv")


_ALL = (
    SampleTable(
        "applications",
        "bad",
        _("Loans (made up)"),
        _("20,000 made-up applications, with dates, amounts and a policy to beat."),
        "",
        roles={
            "split_by": "applied_on",
            "amount": "amount",
            "payoff": {"accept": "-0.6 * amount; 0.12 * amount", "decline": "0; 0"},
        },
        in_force="grade IN ('F', 'G') OR debt_to_income > 45",
    ),
    SampleTable(
        "credit-g",
        "class",
        _("German credit"),
        _("1,000 loans, good or bad. A small credit-risk job."),
        "H. Hofmann, UCI; CC BY 4.0",
    ),
    SampleTable(
        "play_ball",
        "PlayBall",
        _("Play ball"),
        _("14 days. The textbook table for ID3."),
        "Quinlan (1986), Mitchell",
    ),
    SampleTable(
        "weather_zh", "活动", _("Chinese weather"), _("The same 14 days, in Chinese."), "Quinlan (1986)"
    ),
    SampleTable(
        "wine", "类别", _("Wine"), _("178 wines of three kinds, in Chinese."), "Forina et al., UCI; CC BY 4.0"
    ),
    SampleTable("age_sex", "性别", _("Age and sex"), _("10 made-up people. See where a number is cut."), ""),
)
SAMPLES = {sample.slug: sample for sample in _ALL}
