"""Starting a binning: from a table, or from a tree's cuts."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path

from trees import access, storage
from trees.core.binning.splits import cuts_in_tree
from trees.core.data.roles import feature_names
from trees.core.models.bins.slots import Slots
from trees.core.models.tree.model import Tree
from trees.forms.bins.start import BinForm, TreeBinsForm
from trees.http import Request
from trees.models import Revision, Role
from trees.services.bins import binning, crosses
from trees.views.pages import ModelPage, table_page
from trees.views.tables.loading import earlier_setup, keep_roles


def bin_columns(request: Request, pk: UUID) -> HttpResponse:
    dataset = access.dataset(request.user, pk, Role.EDITOR)
    if dataset.current is None:
        return redirect(dataset)
    setup = earlier_setup(request, dataset, "bins", "bin")
    earlier = _earlier(request)
    features = storage.content_of(earlier).used_features if earlier else ()
    form = BinForm(
        request.POST or None,
        dataset=dataset,
        snapshot=dataset.current,
        setup=setup,
        columns=[feature.name for feature in features] or request.GET.getlist("column"),
        features=features,
    )
    if not form.is_valid():
        return table_page(request, dataset, "bins/form.html", form=form)
    keep_roles(request, form)
    name = form.cleaned_data["name"]
    pairs = crosses.searches_of(earlier) if earlier else binning.crosses_in(setup)
    ticked = {*feature_names(form.table, form.source.roles)}
    pairs = [pair for pair in pairs if {*pair[:2]} <= ticked]
    return redirect(
        binning.start_binning(form.source, form.params, user=request.user, name=name, crosses=pairs)
    )


def _earlier(request: Request) -> Revision | None:
    """The binning that is to be made again, with the columns and crosses that it now has."""
    pk = request.GET.get("model")
    return access.revision(access.model(request.user, pk, kind="bins"), None) if pk else None


def tree_bins(request: Request, pk: UUID) -> HttpResponse:
    page = ModelPage.of(request, pk, Tree, Role.EDITOR if request.method == "POST" else Role.VIEWER)
    columns = cuts_in_tree(page.content)
    form = TreeBinsForm(request.POST or None, columns=[column.feature.name for column in columns])
    if form.is_valid():
        return redirect(binning.start_from_tree(page.revision, user=request.user, **form.cleaned_data))
    shown = [(column, _cuts_or_groups(column)) for column in columns]
    return page.render("bins/from_tree.html", "tree_bins", form=form, columns=shown)


def _cuts_or_groups(column: Slots) -> str:
    if column.feature.kind.ordered:
        return ", ".join(column.cut_texts)
    return " | ".join(map(column.described, range(column.n_ordinary_bins)))


urlpatterns = [
    path("tables/<uuid:pk>/bin/", bin_columns, name="bin"),
    path("models/<uuid:pk>/cuts/", tree_bins, name="tree_bins"),
]
