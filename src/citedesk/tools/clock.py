"""This module sets the time that tools see."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer, GathererCache
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import parse_when
from citedesk.records.digest import Digest
from citedesk.settings.signals import EvidenceOptions


class DigestRequest(NamedTuple):
    """This is what a tool may ask of a digest. The watchlist is a name, and never a file."""

    tickers: list[str] | None
    watchlist: str | None
    as_of: str | None
    since: str | None


class Clock:
    """A clock gives tools their view of the market. They can ask for an earlier time, and never for a later."""

    def __init__(
        self,
        present: Callable[[], AsOf],
        gatherers: GathererCache,
        options: EvidenceOptions,
        locked: datetime | None,
        watchlists: Callable[[str], tuple[str, list[str]]] | None = None,
        digests: Callable[[AsOf, DigestRequest], Digest] | None = None,
    ) -> None:
        self.options, self.locked = options, locked
        self._present, self._gatherers, self._watchlists = present, gatherers, watchlists
        self._digests = digests

    def now(self) -> AsOf:
        """Return the latest view. An unlocked clock moves by the minute, so that close calls share their work."""
        market = self._present()
        return market.at(self.locked or market.cutoff.replace(second=0))

    def view(self, ticker: str | None, as_of: str | None) -> AsOf:
        """Return the view at `as_of`. The cutoff's own date means the cutoff, even before that day's close."""
        now, when = self.now(), parse_when(as_of)
        cutoff, later = now.cutoff_for(ticker, when)
        if later and (isinstance(when, datetime) or str(when) > f"{now.cutoff:%Y-%m-%d}"):
            message = (
                f"{as_of} is after the cutoff, {now.cutoff:%Y-%m-%dT%H:%MZ}. Give an earlier as_of, or none."
            )
            raise CitedeskError("after_cutoff", message)
        return self.gatherer(now.at(cutoff)).view

    def as_of_for_others(self, as_of: str | None) -> str:
        """Return what to ask another server for. Its close would be too late on the day of an earlier cutoff."""
        cutoff = self.view(None, as_of).cutoff
        is_moved_back = self.now().cutoff_for(None, parse_when(as_of))[1]
        return as_of if as_of and not is_moved_back else cutoff.isoformat()

    def gatherer(self, view: AsOf) -> EvidenceGatherer:
        """Return the evidence gatherer that calls with this view share."""
        return self._gatherers.of(view, self.options)

    def watchlist(self, name: str) -> tuple[str, list[str]]:
        """Return the name and the tickers of one of the workspace's watchlists. A path is never followed."""
        if self._watchlists is None:
            raise CitedeskError("not_found", "No watchlists can be read here. Leave the watchlist out.")
        return self._watchlists(name)

    def digest(self, request: DigestRequest) -> Digest:
        """Return a digest that is made from the latest view or an earlier one, and is not recorded."""
        if self._digests is None:
            raise CitedeskError("not_found", "No digest can be made here, since there is no journal.")
        return self._digests(self.now(), request)
