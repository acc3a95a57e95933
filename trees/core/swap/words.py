"""What an outcome's word means. A word that is not here is asked about, and never guessed."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from trees.core.base.i18n import _
from trees.core.data.stakes import outcome_key


class Meaning(StrEnum):
    DECLINE = "decline"
    ACCEPT = "accept"
    REVIEW = "review"
    CONTACT = "contact"
    SKIP = "skip"


class Purpose(StrEnum):
    DECLINING = "declining"
    TARGETING = "targeting"

    @property
    def flagged(self) -> Meaning:
        """What becomes of the rows that a rule picks out."""
        return Meaning.DECLINE if self is Purpose.DECLINING else Meaning.CONTACT

    @property
    def passed(self) -> Meaning:
        return Meaning.ACCEPT if self is Purpose.DECLINING else Meaning.SKIP

    @property
    def taken(self) -> Meaning:
        """The outcome of the rows that one does business with, which a swap is into or out of."""
        return Meaning.ACCEPT if self is Purpose.DECLINING else Meaning.CONTACT

    def knows(self, meaning: Meaning | None) -> bool:
        return meaning in (self.flagged, self.passed, Meaning.REVIEW)


_WORDS = {
    Meaning.DECLINE: "decline declined reject rejected deny denied refuse refused block blocked "
    "拒 拒件 拒贷 否决 拦截 不通过 未通过",
    Meaning.ACCEPT: "accept accepted approve approved pass passed allow allowed 批准 接受 核准 放行",
    Meaning.REVIEW: "review refer referred 人工 转人工 复核",
    Meaning.CONTACT: "contact contacted",
    Meaning.SKIP: "skip skipped",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}


def meaning_of(word: str) -> Meaning | None:
    return _MEANINGS.get(outcome_key(word))


def word_for(meaning: Meaning) -> str:
    """In the reader's language."""
    words = _("decline"), _("accept"), _("review"), _("contact"), _("skip")
    return dict(zip(Meaning, words, strict=True))[meaning]


def purpose_of(*vocabularies: Iterable[str]) -> Purpose:
    """By the first of these that shows one."""
    for words in vocabularies:
        meanings = {*map(meaning_of, words)}
        for purpose in Purpose:
            if meanings & {purpose.flagged, purpose.passed}:
                return purpose
    return Purpose.DECLINING


def flagged_among(outcomes: Sequence[str]) -> list[str]:
    """Those of a list of rules that single rows out. Where the words do not tell, any but the last one's."""
    words, purpose = [*dict.fromkeys(outcomes)], purpose_of(outcomes)
    passed = [word for word in words if meaning_of(word) is purpose.passed]
    if not passed and meaning_of(outcomes[-1]) is purpose.flagged:
        return [word for word in words if meaning_of(word) in (purpose.flagged, Meaning.REVIEW)]
    return [word for word in words if word not in (passed or outcomes[-1:])]
