"""A worker takes up jobs in threads, for as long as its process wants."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Self

from citedesk.flows.jobs.registry import JOB_KINDS
from citedesk.flows.jobs.trying import claimed, try_job
from citedesk.runtime.context import Runtime

AT_ONCE = 4
_LOOK_EVERY = 1.0
"""A job that another process queues or drops is found within this many seconds."""
_TICK_EVERY = 20.0
_SUSPECT_AFTER = 2
"""Jobs whose process has died so many times run one at a time, so that one of them cannot fail the others."""


class Worker:
    """A worker runs a few jobs at a time from `start` to `close`, or within a `with` block.

    Its threads die with the process. The jobs that they had go on with the next worker.
    """

    def __init__(
        self, runtime: Runtime, *, at_once: int = AT_ONCE, ticks: Sequence[Callable[[], object]] = ()
    ) -> None:
        self._runtime, self._at_once, self._ticks = runtime, at_once, ticks
        self._tries_in_hand: dict[str, int] = {}
        self._woken, self._closed = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._dispatcher: threading.Thread | None = None
        self._last_fault = ""

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start(self) -> None:
        """Begin to take up jobs, unless it has begun already."""
        with self._starting:
            if self._dispatcher is None:
                self._closed.clear()
                self._dispatcher = threading.Thread(target=self._dispatch, name="jobs", daemon=True)
                self._dispatcher.start()

    def wake(self) -> None:
        """Look at the queue now, as after a job has been submitted."""
        self._woken.set()

    def close(self) -> None:
        """Take up no more jobs. Those in hand make no more calls here, and go on with the next worker."""
        with self._starting:
            if self._dispatcher is None:
                return
            self._closed.set()
            self.wake()
            self._dispatcher.join()
            self._dispatcher = None
        for job_id in list(self._tries_in_hand):
            self._logging_faults(self._runtime.journal.jobs.forgive_try, job_id)

    def _dispatch(self) -> None:
        next_tick = time.monotonic()
        while True:
            self._woken.clear()
            if self._closed.is_set():
                return
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + _TICK_EVERY
                for tick in self._ticks:
                    self._logging_faults(tick)
            self._logging_faults(self._take_up_due_jobs)
            self._woken.wait(_LOOK_EVERY)

    def _take_up_due_jobs(self) -> None:
        journal = self._runtime.journal
        for job_id, tries in journal.jobs.due(list(JOB_KINDS)):
            in_hand = dict(self._tries_in_hand)
            if len(in_hand) >= self._at_once:
                return
            has_suspect = max(in_hand.values(), default=0) >= _SUSPECT_AFTER
            if job_id in in_hand or (has_suspect and tries >= _SUSPECT_AFTER):
                continue
            with ExitStack() as lock:
                if lock.enter_context(claimed(journal, job_id)):
                    self._tries_in_hand[job_id] = tries
                    arguments = (self._work, job_id, lock.pop_all())
                    threading.Thread(target=self._logging_faults, args=arguments, daemon=True).start()

    def _work(self, job_id: str, lock: ExitStack) -> None:
        try:
            with lock:
                try_job(self._runtime, job_id)
        finally:
            del self._tries_in_hand[job_id]
        self.wake()

    def _logging_faults(self, work: Callable[..., object], *arguments: object) -> None:
        """The worker outlives a fault such as a database that is down, and does not log it every second."""
        try:
            work(*arguments)
        except Exception as error:
            fault = self._runtime.redactor()(repr(error))
            if fault != self._last_fault:
                logging.getLogger(__name__).error("The worker of jobs met a fault, and goes on: %s", fault)
            self._last_fault = fault
