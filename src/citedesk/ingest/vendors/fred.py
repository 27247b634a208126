"""This module reads and fetches FRED's series with every vintage, so each revision is known from its own
release.
"""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors.client import SourceError
from citedesk.ingest.vendors.context import ImportContext
from citedesk.ingest.vendors.source import Remark, Source, Wanted

_EVER, _FOREVER = "1776-07-04", "9999-12-31"
_MOST_VINTAGES = 1_500
"""One request covers at most this many vintages, since FRED refuses a window with over 2,000."""
_REVISED_FOR = timedelta(days=5 * 366)


def read(document: dict[str, Any], context: ImportContext) -> list[RawTable] | None:
    """Return the table in saved observations, or None if the document is not FRED's."""
    if "seriess" in document:
        context.series += document["seriess"]
        raise no_table("it describes a FRED series, and holds no values. Import it with the observations.")
    if "observations" not in document or "realtime_start" not in document:
        return None
    described = {about["id"]: about for about in context.series if context.ticker in (None, about["id"])}
    return [_table(document["observations"], next(iter(described.values())) if len(described) == 1 else {})]


def _table(observations: list[dict[str, str]], about: Mapping[str, str]) -> RawTable:
    named = {"name": about.get("title"), "unit": about.get("units")}
    rows = (
        {"date": row["date"], "value": row["value"], "realtime_start": row["realtime_start"]} | named
        for row in observations
        if row["value"] != "."
    )
    return RawTable.of_records(rows, "FRED's observations", kind="macro", ticker=about.get("id"), decimal=".")


class Fred(Source):
    """FRED gives economic series."""

    name, kinds, key, url = "fred", ("macro",), "FRED_API_KEY", "https://api.stlouisfed.org/fred"

    def fetch(self, wanted: Wanted) -> Iterator[RawTable | Remark]:
        """Yield pages of observations, for one window of vintages after another."""
        (about,) = self._ask("/series", wanted)["seriess"]
        try:
            pages = self._pages("/series/vintagedates", "vintage_dates", wanted, realtime_start=_EVER)
            vintages = [day for page in pages for day in page]
        except SourceError as error:
            if "does not exist in ALFRED" not in error.message:
                raise
            yield Remark("FRED keeps no vintages of it, so its values are known only from this fetch on")
            for page in self._pages(
                "/series/observations", "observations", wanted, observation_start=wanted.since
            ):
                yield _table(page, about)
            return
        # The window opens on a real vintage, since FRED dates whatever is older from its first day.
        earlier = len([day for day in vintages if day <= str(wanted.since)])
        vintages = vintages[max(earlier - 1, 0) :]
        for first in range(0, len(vintages), _MOST_VINTAGES):
            following = vintages[first + _MOST_VINTAGES : first + _MOST_VINTAGES + 1]
            window = {
                "realtime_start": vintages[first],
                "realtime_end": date.fromisoformat(following[0]) - timedelta(1) if following else _FOREVER,
                "observation_start": wanted.since - _REVISED_FOR,
            }
            for page in self._pages("/series/observations", "observations", wanted, **window):
                yield _table(page, about)

    def _pages(self, path: str, name: str, wanted: Wanted, **parameters: object) -> Iterator[list[Any]]:
        offset = 0
        while page := (reply := self._ask(path, wanted, offset=offset, **parameters))[name]:
            yield page
            offset += len(page)
            if offset >= reply["count"]:
                return

    def _ask(self, path: str, wanted: Wanted, **parameters: object) -> dict[str, Any]:
        about = {"series_id": wanted.ticker, "api_key": self.client.key, "file_type": "json"}
        try:
            reply: dict[str, Any] = self.client.json(path, **about, **parameters)
        except SourceError as error:
            if "variable api_key" in error.message.lower():  # a bad key gets HTTP 400, as a bad series does
                raise SourceError(
                    f"it refuses the key in {self.key}: {error.message}", lasting=True
                ) from None
            raise
        if "error_message" in reply:
            raise SourceError(str(reply["error_message"])[:300])
        return reply
