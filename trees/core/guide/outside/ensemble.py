"""Another library's trees as flat arrays, and their scores.

An *input* is one of the model's features. Whichever library it came from, a row goes left at a node if its
float64 value is at most the cut, or else if its code is among the node's members.
"""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import scipy

from trees.core.data.table import Array

Link = Literal["identity", "sigmoid", "softmax", "exp", "square"]

LEAF = -1
_ZERO = 1.0000000180025095e-35  # LightGBM takes anything nearer to zero for zero


@dataclass(frozen=True)
class Input:
    name: str
    is_categorical: bool = False
    categories: list[str] | None = None  # in the order of their codes, if the file has them
    # XGBoost cuts short a list with letters beyond ASCII. It leaves each name's length, and the first bytes.
    lengths: list[int] | None = None
    beginning: list[int] | None = None


@dataclass(frozen=True)
class Header:
    library: str
    objective: str
    link: Link
    base: list[float]  # of each output, before the link
    inputs: list[Input]
    has_names: bool
    spare_lists: list[list[str]]  # of categories, in the order of inputs that the file does not name


class Nodes(NamedTuple):
    input: Array  # or LEAF
    cut: Array  # NaN where there are members instead
    left: Array
    right: Array
    blank_left: Array
    zero_is_blank: Array
    value: Array
    n_members: Array
    members: Array  # those of all nodes, one after another


@dataclass(frozen=True, eq=False)
class Ensemble:
    header: Header
    nodes: Nodes
    roots: Array
    outputs: Array  # that each tree adds to

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Ensemble":
        with np.load(io.BytesIO(stored), allow_pickle=False) as parts:
            header = json.loads(parts["header"].tobytes())
            header["inputs"] = [Input(**one) for one in header["inputs"]]
            nodes = Nodes(*(parts[name] for name in Nodes._fields))
            return cls(Header(**header), nodes, parts["roots"], parts["outputs"])

    def to_bytes(self) -> bytes:
        header, file = np.frombuffer(json.dumps(asdict(self.header)).encode(), np.uint8), io.BytesIO()
        np.savez_compressed(
            file, header=header, roots=self.roots, outputs=self.outputs, **self.nodes._asdict()
        )
        return file.getvalue()

    @property
    def gives_probabilities(self) -> bool:
        return self.header.link in ("sigmoid", "softmax")

    @cached_property
    def used(self) -> dict[int, Input]:
        """The inputs that some tree tests, by position."""
        return {i: self.header.inputs[i] for i in np.unique(self.nodes.input).tolist() if i != LEAF}

    def scores(self, values: Mapping[int, Array], n_rows: int) -> Array:
        """[row, output], as the library's own `predict` gives them. `values` has each used input's."""
        sums, nodes = np.repeat(np.array(self.header.base)[:, None], n_rows, axis=1), self.nodes
        for root, output in zip(self.roots, self.outputs, strict=True):
            waiting, own = [(root, np.arange(n_rows))], sums[output]
            while waiting:
                node, rows = waiting.pop()
                if nodes.input[node] == LEAF:
                    own[rows] += nodes.value[node]
                elif len(rows):
                    left = self.goes_left(node, values[nodes.input[node]].take(rows))
                    waiting += (
                        (nodes.left[node], rows.compress(left)),
                        (nodes.right[node], rows.compress(~left)),
                    )
        return _LINKS[self.header.link](sums.T)

    def goes_left(self, node: int, values: Array) -> Array:
        nodes, cut = self.nodes, self.nodes.cut[node]
        if cut != cut:
            members = nodes.members[self._member_ends[node] - nodes.n_members[node] : self._member_ends[node]]
            return np.where(np.isnan(values), nodes.blank_left[node], np.isin(np.trunc(values), members))
        left = ~(values > cut) if nodes.blank_left[node] else values <= cut
        if nodes.zero_is_blank[node]:
            return np.where(np.abs(values) <= _ZERO, nodes.blank_left[node], left)
        return left

    def paths(self, trees: int, depth: int) -> Iterator[tuple[tuple[int, bool], ...]]:
        """The way to every node of the first trees, down to a depth: each test, and whether to go left."""
        for root in self.roots[:trees].tolist():
            waiting: list[tuple[int, tuple[tuple[int, bool], ...]]] = [(root, ())]
            while waiting:
                node, way = waiting.pop()
                if way:
                    yield way
                if self.nodes.input[node] != LEAF and len(way) < depth:
                    sides = (self.nodes.left, True), (self.nodes.right, False)
                    waiting += ((int(child[node]), (*way, (node, side))) for child, side in sides)

    @cached_property
    def _member_ends(self) -> Array:
        return self.nodes.n_members.cumsum()


_LINKS: dict[str, Callable[[Array], Array]] = {
    "identity": np.asarray,
    "sigmoid": lambda sums: scipy.special.expit(sums),
    "softmax": lambda sums: scipy.special.softmax(sums, axis=1),
    "exp": lambda sums: np.exp(sums.clip(max=700)),
    "square": lambda sums: sums * np.abs(sums),
}
