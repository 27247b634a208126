"""One brief's steps, as plain methods. An engine only decides when each is called."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from citedesk.desk.agenda import Turn
from citedesk.desk.roles import WRITER
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.steps import Desk, Halt, Minutes, Piece
from citedesk.records.evidence import Evidence, Week
from citedesk.records.runs import Brief, Note

STORIES = 5


class Source(Protocol):
    """Where a brief's data comes from. It is bound to its cutoff."""

    def prices(self, ticker: str) -> Evidence: ...

    def news(self, ticker: str) -> Week: ...


@dataclass(frozen=True)
class Recorded:
    """The source of a run that is resumed or replayed."""

    evidence: Evidence

    def prices(self, ticker: str) -> Evidence:
        return self.evidence

    def news(self, ticker: str) -> Week:
        return Week(facts={}, news=self.evidence.news, gaps=[])


@dataclass
class BriefSteps:
    ticker: str
    source: Source
    model: str
    open_desk: Callable[[Evidence], Desk]
    """Called once the evidence is in hand. Until then there is no run to record."""
    conclude: Callable[[Brief], Brief]
    """Publishes the brief or holds it for review, and records the outcome."""

    _prices: Evidence = field(init=False)
    _week: Week = field(init=False)
    _desk: Desk = field(init=False)
    _piece: Piece = field(init=False)
    _minutes: Minutes = field(init=False, default_factory=lambda: Minutes([], [], []))

    async def gather_prices(self) -> None:
        self._prices = await asyncio.to_thread(self.source.prices, self.ticker)

    async def gather_news(self) -> None:
        self._week = await asyncio.to_thread(self.source.news, self.ticker)

    def join(self) -> Literal["write", "no_news"]:
        prices, week = self._prices, self._week
        parts = {
            "facts": prices.facts | week.facts,
            "gaps": prices.gaps + week.gaps,
            "news": week.news[:STORIES],
        }
        self._desk = self.open_desk(prices.model_copy(update=parts))
        if not week.news:
            self._desk = replace(self._desk, writer=RulesWriter(threshold=0))
        self._piece = Piece(self._desk, Turn(WRITER))
        return "write" if week.news else "no_news"

    async def no_news(self) -> None:
        """There is nothing for a model to read, so templates state the prices."""
        await self.write()
        self.check()

    async def write(self) -> None:
        try:
            await self._piece.write()
        except Halt as halt:
            self._minutes.stops.append(halt.failure)

    def check(self) -> Literal["publish", "write", "abandon"]:
        self._piece.check()
        if isinstance(self._piece.result, Note):
            return "publish"
        return "abandon" if self._piece.result or self._minutes.stops else "write"

    def finish(self) -> Brief:
        minutes, evidence = self._minutes, self._desk.evidence
        minutes.add(self._piece.result)
        outcome = minutes.failure() or {"outcome": "published"}
        if minutes.dropped:
            reason = f"No draft passed the checks ({minutes.dropped[0].details['cause']})."
            outcome = {"outcome": "abandoned", "reason": reason}
        drafts = len(self._piece.rejections) + len(minutes.notes) if evidence.news else 0
        gaps = [gap for gap in evidence.gaps if gap.code != "no_news"]
        found = {"notes": minutes.notes, "gaps": gaps, "drafts": drafts, "no_news": not evidence.news}
        return self.conclude(Brief.model_validate(self._desk.heading(self.model) | found | outcome))


@dataclass(frozen=True)
class Engine:
    run: Callable[[BriefSteps], Awaitable[Brief]]
    mermaid: Callable[[], str]


def load_engine(name: str) -> Engine:
    if name == "llamaindex":
        from citedesk.desk.brief.on_llamaindex import ENGINE
    else:
        from citedesk.desk.brief.on_langgraph import ENGINE
    return ENGINE
