"""The four things to make of a table in one click, and why one of them may not suit its target."""

from typing import Literal

from trees.core.base.errors import RulewoodError
from trees.core.base.i18n import _
from trees.core.binning import BinParams
from trees.core.data.roles import check_features, feature_names
from trees.core.data.sample import Sample
from trees.core.guide.columns import can_guide
from trees.core.rulesets.goal import PolicyParams, Purpose
from trees.core.rulesets.purposes import likely_purpose
from trees.core.scorecard.params import CardParams
from trees.core.tree.params import TreeParams
from trees.core.tree.plan import check_fits_target
from trees.core.validation import Validation
from trees.models import Job, User
from trees.services.bins import binning
from trees.services.library.source import Source
from trees.services.rules import rule_finding
from trees.services.scorecard import building
from trees.services.tables.profiles import TableProfile
from trees.services.tree import fitting

Goal = Literal["tree", "bins", "policy", "scorecard"]
Textbook = Literal["id3", "c45"]


def answers_of(profile: TableProfile) -> Sample:
    """Refuses a table of which nothing can be made."""
    check_features(feature_names(profile.outline, profile.roles))
    return profile.answers()


def faults(answers: Sample) -> dict[Goal, str]:
    """Why a goal cannot be reached with these answers. A tree and bins take any."""
    target, found = answers.target, dict[Goal, str]()
    if not can_guide(answers):
        too_few = _("This needs more rows of each answer, to tell a pattern from chance.")
        found = {"policy": too_few, "scorecard": too_few}
    elif target.followed is None:
        found["policy"] = _("Choose which answer you are looking for, and rules can find it.")
    if not target.is_binary:
        found["scorecard"] = _("This needs a target with just two answers, such as yes and no.")
    return found


def start(
    goal: Goal,
    profile: TableProfile,
    *,
    user: User,
    purpose: Purpose | None = None,
    algorithm: Textbook | None = None,
) -> Job:
    """With the table's own roles and the usual settings."""
    answers = answers_of(profile)
    if fault := faults(answers).get(goal):
        raise RulewoodError(fault)
    snapshot, roles = profile.snapshot, profile.roles
    source = Source(snapshot, roles, Validation.of())
    match goal:
        case "tree":
            growing = TreeParams.of(algorithm=algorithm) if algorithm else fitting.recommended(snapshot)
            check_fits_target(growing, answers.target)
            return fitting.start_fit(source, growing, user=user)
        case "bins":
            return binning.start_binning(source, BinParams.recommended(snapshot.rows), user=user)
        case "policy":
            params = PolicyParams.of(purpose=purpose or likely_purpose(roles))
            return rule_finding.start_policy(source, params, user=user)
        case "scorecard":
            return building.start_card(source, CardParams.of(), user=user)
