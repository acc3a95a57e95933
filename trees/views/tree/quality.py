"""A tree's Quality tab."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from trees import storage
from trees.core.base.labels import label
from trees.core.data.population import class_text
from trees.core.evaluation.metrics import FIGURES, headline_name
from trees.core.models.tree.model import Tree
from trees.core.tree.prune.by_size import Sizes
from trees.http import Request
from trees.models import Job, Role
from trees.services.tree import editing, fitting
from trees.views.pages import ModelPage
from trees.views.tree.node_page import whole_number

_MOST_CLASSES = 30  # in a confusion matrix
_MOST_COLUMNS = 25


def quality(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree)
    tree, report = page.content, page.revision.report
    titles = {"training": _("Training"), "validation": page.revision.provenance.title}
    samples = [{"title": title, **report[name]} for name, title in titles.items() if report.get(name)]
    comparison = page.model.jobs.filter(kind="compare", state=Job.State.DONE).first()
    curve, sizes = report.get("curve"), _sizes(page)
    deciles = list(zip(*(sample["deciles"] for sample in samples if sample["deciles"]), strict=True))
    return page.render(
        "tree/quality.html",
        "quality",
        report=report,
        target=tree.target,
        event=tree.target.followed_class,
        one_answer=tree.has_one_answer,
        samples=samples,
        figures=figure_rows([sample["figures"] for sample in samples]),
        classes=[
            (class_text(name), [s["by_class"][k] for s in samples])
            for k, name in enumerate(tree.target.classes)
        ],
        matrices=[
            _matrix(tree, sample) for sample in samples if 0 < len(sample["confusion"]) <= _MOST_CLASSES
        ],
        deciles=deciles,
        top=deciles[0] if deciles and len(deciles[0]) > 1 and tree.n_leaves > 1 else None,
        importances=_importances(tree),
        sizes=sizes,
        charts={
            "sizes": sizes,
            "samples": [{"title": sample["title"], "curve": sample["curve"]} for sample in samples],
            "pruning": curve and curve | {"scoring": label(curve["scoring"])},
        },
        comparison=comparison and comparison.result,
        compared=comparison and figure_rows([model["figures"] for model in comparison.result["models"]]),
    )


@require_POST
def choose_size(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree, Role.EDITOR)
    editing.choose_size(page.revision, whole_number(request.POST.get("leaves")), user=request.user)
    return redirect(f"{reverse('quality', args=[pk])}#sizes")


@require_POST
def compare(request: Request, pk: UUID) -> HttpResponse:
    return redirect(
        fitting.start_compare(ModelPage.of(request, pk, Tree, Role.EDITOR).model, user=request.user)
    )


def figure_rows(columns: list[dict[str, float | None]]) -> list[dict[str, Any]]:
    """A row for each figure, with its value in each column."""
    return [
        {
            "key": key,
            "name": _(name),
            "meaning": _(meaning),
            "values": [column.get(key) for column in columns],
        }
        for key, (name, meaning) in FIGURES.items()
        if any(key in column for column in columns)
    ]


def _sizes(page: ModelPage[Tree]) -> dict[str, Any] | None:
    whole = editing.whole_of(page.revision)
    tree, present = storage.content_of(whole, Tree), page.content.n_leaves
    if tree.n_leaves == 1:
        return None
    sizes, samples = Sizes(tree), {_("Training"): tree.counts}
    if held_out := fitting.validation_counts(whole.report):
        samples[page.revision.provenance.title] = held_out
    return {
        "figure": headline_name(tree.target),
        "titles": [*samples],
        "present": present,
        "rows": [
            {"leaves": leaves, "scores": [sizes.score(leaves, counts) for counts in samples.values()]}
            for leaves in sorted({*sizes.offered, present})
        ],
    }


def _matrix(tree: Tree, sample: dict[str, Any]) -> dict[str, Any]:
    rows = [
        (name, [(cell, round(45 * cell / (sum(cells) or 1))) for cell in cells])
        for name, cells in zip(map(class_text, tree.target.classes), sample["confusion"], strict=True)
    ]
    return {"title": sample["title"], "rows": rows}


def _importances(tree: Tree) -> list[tuple[str, float, int]]:
    shares = sorted(zip(tree.importances.tolist(), tree.features, strict=True), key=lambda pair: -pair[0])
    return [
        (f.name, share, round(100 * share / shares[0][0])) for share, f in shares[:_MOST_COLUMNS] if share
    ]


urlpatterns = [
    path("models/<uuid:pk>/quality/", quality, name="quality"),
    path("models/<uuid:pk>/size/", choose_size, name="choose_size"),
    path("models/<uuid:pk>/readability/", compare, name="compare_learners"),
]
