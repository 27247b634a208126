"""A user's file is run once, and nobody gets it until it has run to its end."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from citedesk import CitedeskError
from citedesk.tools import loading
from citedesk.tools.loading import load_module

PAUSING = """
import signals
signals.runs.append(1)
signals.half_loaded.set()
assert signals.second_has_come.wait(60)
finished = True
"""


class WatchedLock:
    """This wraps a lock, and sets an event when a thread has to wait for it."""

    def __init__(self, lock, waiting):
        self._lock, self._waiting = lock, waiting

    def __enter__(self):
        if not self._lock.acquire(blocking=False):
            self._waiting.set()
            self._lock.acquire()

    def __exit__(self, *_):
        self._lock.release()


def test_a_second_thread_waits_for_a_half_loaded_file(tmp_path, monkeypatch):
    """The file pauses until the second thread is either waiting for it or has looked at it."""
    signals = SimpleNamespace(runs=[], half_loaded=threading.Event(), second_has_come=threading.Event())
    monkeypatch.setitem(sys.modules, "signals", signals)
    monkeypatch.setattr(loading, "_LOADING", WatchedLock(loading._LOADING, signals.second_has_come))
    (tmp_path / "mine.py").write_text(PAUSING)

    def names_in_module():
        names = set(vars(load_module("mine.py", tmp_path)))
        signals.second_has_come.set()
        return names

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(names_in_module)
        assert signals.half_loaded.wait(60)
        second = pool.submit(names_in_module)
        assert "finished" in second.result()
        assert "finished" in first.result()
    assert signals.runs == [1]


def test_a_file_can_load_another_and_one_that_failed_is_tried_again(tmp_path):
    (tmp_path / "outer.py").write_text(
        "from pathlib import Path\n"
        "from citedesk.tools.loading import load_module\n"
        "value = load_module('inner.py', Path(__file__).parent).value\n"
    )
    (tmp_path / "inner.py").write_text("value = 1 / 0")
    with pytest.raises(CitedeskError, match="ZeroDivisionError"):
        load_module("outer.py", tmp_path)
    (tmp_path / "inner.py").write_text("value = 7")
    assert load_module("outer.py", tmp_path).value == 7
