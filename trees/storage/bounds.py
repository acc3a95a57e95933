"""What is small enough for the web process. Work on more goes to a job, or to the process of large pages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from django.core.files.storage import default_storage
from django.db.models import TextField
from django.db.models.functions import Cast, Length

from trees.models import Job, Revision, Snapshot

# Work is counted in the cells of a table. This many take about a tenth of a second.
SMALL = 500_000
_COLUMN = 2_000  # what a column costs however short it is
_JSON_BYTE = 2  # so that a tree is small up to about 700 leaves
_CELL_BYTES = 8

_objection: ContextVar[Callable[[bool], BaseException] | None] = ContextVar("objection", default=None)


class Large(BaseException):
    """Not an error, so that it passes every handler of errors, and undoes any transaction on its way."""

    def __init__(self, in_rows: bool) -> None:
        self.in_rows = in_rows  # and not in nodes, rules or columns


def of_columns(count: int) -> int:
    return _COLUMN * count


def of_table(snapshot: Snapshot) -> int:
    """Long texts count by their bytes."""
    return max(snapshot.cells, _size(snapshot.file.name) // _CELL_BYTES) + of_columns(snapshot.columns)


def of_model(revision: Revision | Job) -> int:
    return of_json(_size(revision.file.name))


def of_result(job: Job) -> int:
    """A scoring's has figures for every rule. The database measures it, so that it need not be loaded."""
    length = Length(Cast("result", TextField()))
    return of_json(Job.objects.filter(pk=job.pk).values_list(length, flat=True).first() or 0)


def of_json(size: int) -> int:
    return _JSON_BYTE * size


def is_small(cost: int) -> bool:
    return cost <= SMALL


def check(cost: int, *, in_rows: bool = False) -> None:
    """Whatever loads a table or a model calls this first, so that no route can forget to."""
    if (objection := _objection.get()) and not is_small(cost):
        raise objection(in_rows)


def check_rows(snapshot: Snapshot) -> None:
    check(of_table(snapshot), in_rows=is_small(of_columns(snapshot.columns)))


@contextmanager
def only_small(objection: Callable[[bool], BaseException] = Large) -> Iterator[None]:
    """In this block, `check` raises what `objection` gives."""
    token = _objection.set(objection)
    try:
        yield
    finally:
        _objection.reset(token)


def lift() -> None:
    """For the rest of the block."""
    _objection.set(None)


@lru_cache(10_000)
def _size(name: str) -> int:
    return default_storage.size(name)
