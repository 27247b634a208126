"""This module works out digests in the background, and keeps each until something that it was made from changes."""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import date
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.digest import DigestPreview
from citedesk.records.watchlists import WatchlistName
from citedesk.workspace.api import Workspace

_MOST_KEPT = 12
_SECONDS_AN_ERROR_IS_KEPT = 10
_log = logging.getLogger(__name__)


class Wanted(NamedTuple):
    """This says which digest is wanted. With no watchlist it is of every stock, and with no day it is of now."""

    watchlist: str | None
    day: date | None


@dataclass(frozen=True)
class WorkedOut:
    """This is a preview, or else the reason why there is none."""

    version: str | None
    """This is the workspace's `preview_version`, or None if that changed in the middle of the work."""
    preview: DigestPreview | None = None
    error: CitedeskError | None = None
    ended_at: float = field(default_factory=time.monotonic)
    markup: dict[tuple[str, bool], str] = field(default_factory=dict)
    """The page keeps what it has rendered here."""

    def holds_at(self, version: str) -> bool:
        """Say whether it is current. An error is soon tried again, since its cause may have passed."""
        if self.error and time.monotonic() > self.ended_at + _SECONDS_AN_ERROR_IS_KEPT:
            return False
        return self.version == version


class Latest(NamedTuple):
    """This is the last that was worked out, if anything was. Unless it is current, a newer one is on its way."""

    worked_out: WorkedOut | None
    is_current: bool


class Previews:
    """One digest is worked out at a time, so that pages stay quick."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, Lock()
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="digest-preview")
        self._kept = LRUCache[Wanted, WorkedOut](_MOST_KEPT)
        self._under_way: dict[Wanted, Future[None]] = {}

    def latest(self, wanted: Wanted, patience: float) -> Latest:
        """Return what there is. If it is not current, start on a new one and wait so many seconds for it."""
        version = self._workspace.preview_version(wanted.day)
        with self._lock:
            kept = self._kept.get(wanted)
            if kept and kept.holds_at(version):
                return Latest(kept, is_current=True)
            if wanted not in self._under_way and len(self._under_way) < _MOST_KEPT:
                self._under_way[wanted] = self._thread.submit(self._work_out, wanted)
            work = self._under_way.get(wanted)
        if work:
            wait([work], timeout=patience)
        with self._lock:
            kept = self._kept.get(wanted)
        return Latest(kept, is_current=kept is not None and kept.holds_at(version))

    def current(self, wanted: Wanted) -> DigestPreview:
        """Return the current preview, however long it takes."""
        with self._lock:
            kept = self._kept.get(wanted)
        if kept and kept.preview and kept.holds_at(self._workspace.preview_version(wanted.day)):
            return kept.preview
        return self._preview(wanted)

    def _preview(self, wanted: Wanted) -> DigestPreview:
        name = WatchlistName(wanted.watchlist) if wanted.watchlist else None
        return self._workspace.preview_digest(wanted.day, watchlist=name)

    def _work_out(self, wanted: Wanted) -> None:
        version = preview = error = None
        try:
            version = self._workspace.preview_version(wanted.day)
            preview = self._preview(wanted)
            if version != self._workspace.preview_version(wanted.day):
                version = None
        except CitedeskError as refusal:
            error = refusal
        except Exception:  # the reader would otherwise wait for ever
            _log.exception("A digest could not be worked out.")
            error = CitedeskError("internal", Phrase("The server's log has the cause."))
        with self._lock:
            self._kept[wanted] = WorkedOut(version, preview, error)
            del self._under_way[wanted]
