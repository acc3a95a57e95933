import weakref
from threading import Event

import numpy as np

from trees.core.base.threads import in_parallel

MANY = 10**9


def test_finished_work_is_freed_while_the_other_threads_are_still_busy(monkeypatch):
    monkeypatch.setenv("RULEWOOD_THREADS", "2")
    began, ended = Event(), Event()

    def busy():
        began.set()
        return ended.wait(60)

    def nested():
        began.wait(60)
        held = weakref.ref(values := np.arange(3))
        taken = in_parallel(values.take, [2, 0], MANY)
        del values
        is_freed = held() is None
        ended.set()
        return taken, is_freed

    assert in_parallel(lambda work: work(), [nested, busy], MANY) == [([2, 0], True), True]
