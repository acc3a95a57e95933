"""SVG, PNG and PDF. Layout holds the GIL and can take long, so it always runs in a child process."""

from collections.abc import Collection
from functools import partial

from trees.core.base.child import in_child
from trees.core.base.i18n import _
from trees.core.export.pictures.dot import MOST_NODES, graph_of
from trees.core.models.tree.model import Tree

PNG_NODES = 200  # with more, the text would shrink beyond reading
_DPI = 144
PNG_PIXELS = (12_000, 6_000)
_LIMITS = {
    "svg": {},
    "png": {"dpi": str(_DPI), "size": ",".join(str((pixels - 1) // _DPI) for pixels in PNG_PIXELS)},
    "pdf": {"size": "199,199"},  # readers refuse a page of more than 200 inches
}
_SLIDE_NODES = 40  # as many as can be read on a slide, which the PNG is then spread and scaled to fill
_AS_SLIDE = {"dpi": "160", "size": "16,9!", "ratio": str(9 / 16)}


def draw(
    format: str,
    tree: Tree,
    depth: int | None = None,
    unfolded: Collection[int] | None = None,
    max_nodes: int | None = None,
    seconds: float = 30,
    counts: bool | None = None,
) -> str | bytes:
    if max_nodes is None:
        max_nodes = PNG_NODES if format == "png" else MOST_NODES
    graph, nodes = graph_of(tree, depth, unfolded, max_nodes, counts)
    graph.graph_attr.update(_AS_SLIDE if format == "png" and 1 < nodes <= _SLIDE_NODES else _LIMITS[format])
    order = f"{format}\n{graph.source}".encode()
    picture = in_child(
        "trees.core.export.pictures.render:draw", order, seconds=seconds, doing=_("Drawing the picture")
    )
    return picture.decode() if format == "svg" else picture


svg, png, pdf = (partial(draw, format) for format in ("svg", "png", "pdf"))
