"""What to do next with a model."""

from collections.abc import Iterator
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from trees import storage
from trees.core.data.flags import is_flag
from trees.models import Job, Revision
from trees.services.deliver.segments import has_segments
from trees.storage import bounds

_SHOWN = 2


class _Step(NamedTuple):
    route: str
    words: str
    is_done: bool | None = None  # None for a page that is only looked at


def next_steps(revision: Revision, opened: str) -> list[tuple[str, str]]:
    """The first few that are left, after the open page. A mere look is taken as done once later work is."""
    steps = [*_own_steps(revision), *_delivery(revision)]
    here = next((place for place, step in enumerate(steps) if step.route == opened), -1)
    last_done = max((place for place, step in enumerate(steps) if step.is_done), default=-1)
    left = [
        step
        for place, step in enumerate(steps)
        if place > here and (place > last_done if step.is_done is None else not step.is_done)
    ]
    return [(reverse(step.route, args=[revision.model_id]), step.words) for step in left[:_SHOWN]]


def _own_steps(revision: Revision) -> Iterator[_Step]:
    kind = revision.model.kind
    if has_segments(revision):
        yield _Step("segments", _("See the segments and get a list"))
    if revision.snapshot is None:
        return
    if kind == "tree":
        yield _Step("quality", _("Check how well it holds"))
    elif bounds.is_small(bounds.of_model(revision)):
        target = storage.content_of(revision).target
        if kind == "bins" and target.is_binary:
            yield _Step("classic_card", _("Make a scorecard of these bins"))
        elif kind != "bins" and not is_flag(target):
            in_force, other = _("Compare with the policy in force"), _("Compare with others")
            yield _Step("side_by_side", in_force if revision.snapshot.dataset.in_force else other)


def _delivery(revision: Revision) -> Iterator[_Step]:
    """The report comes after Verify, since it quotes the result."""
    model = revision.model
    done = model.jobs.filter(state=Job.State.DONE, arguments__revision=revision.number)
    kinds = {*done.filter(kind__in=("verify", "report")).values_list("kind", flat=True)}
    yield _Step("export", _("Export and verify"), "verify" in kinds)
    yield _Step("report", _("Write the report"), "report" in kinds)
    yield _Step("share", _("Publish it"), model.published_id == revision.pk)
    yield _Step("monitor", _("Monitor new rows"), model.batches.exists())
