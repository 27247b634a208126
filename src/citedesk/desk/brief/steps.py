"""A brief's steps are plain methods. An engine only decides when each is called."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from citedesk.desk.brief.material import with_the_week, writers_turn
from citedesk.desk.drafting import Desk, DraftLoop
from citedesk.desk.rules_writer import RulesWriter
from citedesk.desk.stages import DeskResult
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Week
from citedesk.records.runs import Brief, Note
from citedesk.stops import Ending, RunStopped, ending_of


class BriefData(Protocol):
    """A brief gets its data from here, in two halves. The data is bound to its cutoff."""

    def prices(self, ticker: str) -> Evidence: ...

    def news(self, ticker: str) -> Week: ...

    def events_for_brief(self, ticker: str) -> list[CompanyEvent]: ...


@dataclass(frozen=True)
class RecordedData:
    """A run that is resumed or replayed reads the evidence that it recorded."""

    evidence: Evidence

    def prices(self, ticker: str) -> Evidence:
        return self.evidence

    def news(self, ticker: str) -> Week:
        return Week(facts={}, news=self.evidence.news, gaps=[])

    def events_for_brief(self, ticker: str) -> list[CompanyEvent]:
        return self.evidence.events


@dataclass
class BriefSteps:
    """The steps share their state here, so that an engine passes nothing between them."""

    ticker: str
    data: BriefData
    model: str
    open_desk: Callable[[Evidence], Desk]
    """This is called once the evidence is in hand. Until then there is no run to record."""

    _prices: Evidence = field(init=False)
    _week: Week = field(init=False)
    _events: list[CompanyEvent] = field(init=False)
    _desk: Desk = field(init=False)
    _loop: DraftLoop = field(init=False)
    _result: DeskResult = field(init=False, default_factory=DeskResult)

    async def gather_prices(self) -> None:
        """Get the returns, the volatility and the rule's answer."""
        self._prices = await asyncio.to_thread(self.data.prices, self.ticker)

    async def gather_news(self) -> None:
        """Get the week's stories, and the events."""
        self._week, self._events = await asyncio.to_thread(
            lambda: (self.data.news(self.ticker), self.data.events_for_brief(self.ticker))
        )

    def join(self) -> Literal["write", "no_news"]:
        """Put the two halves together, and name the next step."""
        prices, week = self._prices, self._week
        joined = prices.model_copy(
            update={"facts": prices.facts | week.facts, "gaps": prices.gaps + week.gaps}
        )
        self._desk = self.open_desk(with_the_week(joined, week.news, self._events))
        if not week.news:
            self._desk = replace(self._desk, writer=RulesWriter(threshold=0), verifier=None, check=None)
        self._loop = DraftLoop(self._desk, writers_turn(self._desk.evidence))
        return "write" if week.news else "no_news"

    async def no_news(self) -> None:
        """There is nothing for a model to read, so templates state the prices."""
        await self.write()
        await self.check()

    async def write(self) -> None:
        """Get the next draft."""
        try:
            await self._loop.write()
        except RunStopped as stop:
            self._result.add(stop.failure)

    async def check(self) -> Literal["publish", "write", "abandon"]:
        """Check the draft, and name the next step."""
        try:
            await self._loop.check()
        except RunStopped as stop:
            self._result.add(stop.failure)
        if isinstance(self._loop.result, Note):
            return "publish"
        return "abandon" if self._loop.result or self._result.stops else "write"

    def finish(self) -> Brief:
        """Return the brief, or the reason why there is none."""
        result, evidence = self._result, self._desk.evidence
        result.add(self._loop.result)
        ending = ending_of(result.stops)
        if result.dropped:
            ending = Ending(
                "abandoned", f"No draft passed the checks ({result.dropped[0].details['cause']})."
            )
        return Brief(
            **self._desk.heading(self.model),
            **ending.fields(),
            notes=result.notes,
            gaps=[gap for gap in evidence.gaps if gap.code != "no_news"],
            drafts=len(self._loop.rejections) + len(result.notes) if evidence.news else 0,
            no_news=not evidence.news,
            news_status=_news_status(evidence),
            events=evidence.events,
        )


def _news_status(evidence: Evidence) -> str | None:
    """It is None if the news could not be read, or came from a release that did not say why there was none."""
    if evidence.news:
        return "stories"
    return next((gap.details.get("status") for gap in evidence.gaps if gap.code == "no_news"), None)


@dataclass(frozen=True)
class Engine:
    """An engine runs a brief's steps in one library, and can draw them."""

    run: Callable[[BriefSteps], Awaitable[Brief]]
    mermaid: Callable[[], str]
