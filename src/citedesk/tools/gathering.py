"""This module gathers a brief's data from an MCP server, through the gate."""

import asyncio
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from citedesk.errors import CitedeskError
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Story, Week
from citedesk.records.tools import Facts, Page, PriceSummary, Scores, Stock
from citedesk.signals.story_order import are_ranked
from citedesk.tools.gate import Gate

SERVER = "data"
USES = tuple(
    f"{SERVER}.{name}"
    for name in ("price_summary", "scores", "news", "weekly_tone", "events", "search_companies")
)
_M = TypeVar("_M", bound=BaseModel)


@dataclass(frozen=True)
class RemoteSource:
    """This source asks another citedesk's tools. Its methods block, so call them outside the loop's thread."""

    gate: Gate
    as_of: str | None
    loop: asyncio.AbstractEventLoop
    has_events: bool
    """A server of release 0.1.0 has no such tool, and another may have been told not to offer it."""

    def prices(self, ticker: str) -> Evidence:
        """Return the stock's price facts and the rule's answer."""
        summary = self._ask("price_summary", PriceSummary, ticker=ticker, with_closes=True)
        rule = self._ask("scores", Scores, ticker=ticker).rule
        return Evidence(**dict(summary), rule=rule, universe=[], news=[], posts=[])

    def news(self, ticker: str) -> Week:
        """Return the week's stories and their tone."""
        tone = self._ask("weekly_tone", Facts, ticker=ticker)
        page = self._ask("news", Page[Story], ticker=ticker)
        if page.next_offset is not None and are_ranked(page.items):  # release 0.1.0 has no other order
            page = self._ask("news", Page[Story], ticker=ticker, order="importance")
        newest_first = sorted(page.items, key=lambda story: (len(story.ref), story.ref))
        return Week(facts=tone.facts, gaps=tone.gaps, news=newest_first)

    def events_for_brief(self, ticker: str) -> list[CompanyEvent]:
        """Return the events of the last 90 days."""
        return self._ask("events", Page[CompanyEvent], ticker=ticker).items if self.has_events else []

    def tickers(self) -> list[str]:
        """Return every ticker that the server lists."""
        found: list[str] = []
        while True:
            page = self._ask("search_companies", Page[Stock], offset=len(found))
            found += [stock.ticker for stock in page.items]
            if not page.items or page.next_offset is None:
                return found

    def _ask(self, name: str, shape: type[_M], **arguments: object) -> _M:
        call = self.gate.call(f"{SERVER}.{name}", arguments | {"as_of": self.as_of})
        result = asyncio.run_coroutine_threadsafe(call, self.loop).result()
        if result.data is None:
            raise CitedeskError("tool_error", result.text)
        try:
            return shape.model_validate(result.data)
        except ValidationError:
            raise CitedeskError(
                "tool_error", f"The server's {name} is not citedesk's. Point --mcp at `citedesk mcp`."
            ) from None
