"""This module says which results and guidance a company gave in the period, in statements, releases or stories."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property

import polars as pl

from citedesk.documents.kinds import kind_of
from citedesk.documents.stored import StoredDocument
from citedesk.evidence.attention.period import Period
from citedesk.evidence.attention.stock_news import StockNews, has_headline
from citedesk.evidence.attention.urgency import BACKGROUND, URGENCY, make_reason
from citedesk.evidence.attention.words import value_phrase
from citedesk.evidence.events import MAY_BE_OLD_NEWS
from citedesk.evidence.releases import release_excerpts
from citedesk.evidence.reports import EDGAR_PUBLISHER
from citedesk.evidence.statements import Statements, statements_of
from citedesk.evidence.wording.reader import Finding
from citedesk.evidence.wording.spans import QUARTER
from citedesk.i18n import Phrase
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS, STATEMENTS
from citedesk.records.digest import Reason, ReasonSource
from citedesk.records.events import CompanyEvent
from citedesk.signals.periods import SAME_END
from citedesk.text.formatting import is_currency, one_line

RESULTS_WORDS = (
    r"(?i)result|earning|profit|revenue|sales|income|loss|\beps\b|quarter|\b(?:q[1-4]|[1-4]q|h[12]|fy)|estimate"
    r"|expectation|beneficio|ingresos|ventas|trimestre|\bgana|\bpierde|p[eé]rdida"
)
_GUIDANCE_WORDS = (
    r"guid|outlook|forecast|\bview|warn|preannounce|target|goal|range|expects|\bsees\b|projects|flags"
    r"|prev[eéi]|espera|advierte|objetivo|gu[ií]a|estrat[eé]gico"
)
_UNCHANGED = re.compile(r"\b(?:reaffirm|reiterat|maintain|affirm|keeps|backs|confirm|mantiene)", re.I)
_MEASURES = {"revenue": Phrase("revenue"), "eps_diluted": Phrase("EPS")}
_LONGEST_DELAY = timedelta(days=200)
"""A period that is first seen later than this after its end is history that was filled in, and no news."""
_RELEASE_OF_THE_NEXT_QUARTER = range(95, 170)
"""A release that comes this many days after the newest statement's period gives the quarter after that one."""
_YEAR_BEFORE_THE_NEXT_QUARTER = timedelta(weeks=39)
_QUARTER, _FEW_REPORT_WITHIN, _BETWEEN_RESULTS = timedelta(weeks=13), timedelta(weeks=2), timedelta(days=45)
_NAMES_ITS_QUARTER = re.compile(r"\b(?:q[1-4]|[1-4]q|(?:first|second|third|fourth)[ -]quarter)", re.I)
_MOST_REPORT_WITHIN = timedelta(days=60)
_LONG_KNOWN = timedelta(days=7)
"""Results that were announced this long before the period need no attention when their statements come."""


def with_new_statements(period: Period, companies: Sequence[str]) -> set[str]:
    """Return the companies whose income for a later period than before became known in the period."""
    rows = period.view.rows(STATEMENTS, companies, columns=["metric", "period_end"])
    end, is_old = pl.col("period_end"), pl.col("known_at") <= period.since
    ends = (
        rows.filter(pl.col("metric").is_in(["revenue", "net_income", "eps_diluted"]))
        .group_by("company")
        .agg(now=end.max(), before=pl.when(is_old).then(end).max().fill_null(date(1900, 1, 1)))
    )
    is_recent = pl.col("now") >= period.since.date() - _LONGEST_DELAY
    return set(ends.filter(pl.col("now") > pl.col("before") + SAME_END, is_recent)["company"])


def with_announcing_headlines(period: Period, companies: Sequence[str]) -> set[str]:
    """Return the companies with a headline in the period that could be about results or guidance."""
    rows = period.view.rows(NEWS, companies, after=period.since, columns=["headline"])
    return set(rows.filter(pl.col("headline").str.contains(f"{RESULTS_WORDS}|{_GUIDANCE_WORDS}"))["company"])


class Announcements:
    """This writes one company's lines about its results and its guidance."""

    def __init__(
        self, period: Period, company: Company, news: StockNews, documents: Sequence[StoredDocument]
    ) -> None:
        """`documents` are those of the period."""
        self._period, self._company, self._news, self._documents = period, company, news, documents

    def results(self, *, has_statements: bool) -> Reason | None:
        """Return the period's results, with the figures of the statements, or else those of the release."""
        events = self._news.new_events("results")
        event = next((one for one in events if one.stories or one.lead != MAY_BE_OLD_NEWS), None)
        if has_statements and (reason := self._from_statements(event)):
            return reason
        if event and self._retells_old_results(event):
            event = None
        parts, figures, sources = self._from_release()
        if event:
            day = self._day_of(event)
        elif parts and any(kind_of(one) != "transcript" for one in self._documents):
            day = self._period.day_of(sources[0].known_at or self._period.view.cutoff)
        else:
            return None
        line = Phrase("Reported results on {day}", day=self._period.say(day))
        if event and not parts:
            line, sources = self._with_headline(line, event), self._news.sources_of(event)
        else:
            self._news.told.update([event.id] if event else [])
            line = Phrase("{what}: {figures}.", what=line, figures=Phrase.joined("; ", parts))
        return make_reason("results", line, day=day, figures=figures, sources=sources)

    def guidance(self) -> Reason | None:
        """Return the guidance that a release or a call gives in figures, or else that which a story tells."""
        stated = [one for one in self._findings if one[0].guidance]
        if stated:
            return self._guidance_in_figures(stated)
        for event in self._news.new_events("guidance")[:1]:
            day = self._day_of(event)
            line = self._with_headline(
                Phrase("News of its guidance on {day}", day=self._period.say(day)), event
            )
            urgency = BACKGROUND if _UNCHANGED.search(event.headline) else None
            return make_reason(
                "guidance", line, day=day, sources=self._news.sources_of(event), urgency=urgency
            )
        return None

    def _retells_old_results(self, event: CompanyEvent) -> bool:
        """Say whether a lone story comes too soon after the last results to be about the next."""
        if _is_sure(event):
            return False
        day = self._day_of(event)
        if self._earlier_announcement(day - _BETWEEN_RESULTS):
            return True
        latest = self._statements.current("revenue") or self._statements.current("net_income")
        if latest is None or latest.known_at > self._period.since:
            return False
        after_next_quarter = day - latest.end - _QUARTER
        if _NAMES_ITS_QUARTER.search(event.headline):
            return after_next_quarter <= timedelta(0)
        return after_next_quarter < _FEW_REPORT_WITHIN

    def _day_of(self, event: CompanyEvent) -> date:
        """Return the day of the first story, unless that was a recap of an earlier session."""
        return min(self._period.day_of(event.known_at), event.session or date.max)

    def _with_headline(self, line: Phrase, event: CompanyEvent) -> Phrase:
        if event.id in self._news.told or not has_headline(event):
            return Phrase("{what}.", what=line)
        return Phrase("{what}: {headline}", what=line, headline=self._news.tell(event))

    @cached_property
    def _statements(self) -> Statements:
        return statements_of(self._period.view, self._company, years=2)

    def _from_statements(self, event: CompanyEvent | None) -> Reason | None:
        statements, parts, figures = self._statements, [], dict[str, float]()
        current = {item: now for item in _MEASURES if (now := statements.current(item))}
        latest = next(iter(current.values()), None) or statements.current("net_income")
        if latest is None:
            return None
        for item, now in current.items():
            before = statements.year_before(item, now)
            earlier = before.value if before and before.unit == now.unit else None
            parts.append(_compared(item, now.value, earlier, now.unit, figures))
        if not parts:
            parts.append(Phrase("net income {amount}", amount=value_phrase(latest.value, latest.unit)))
            figures["net_income"] = latest.value
        values = {"end": self._period.say(latest.end), "figures": Phrase.joined("; ", parts)}
        if statements.span == "year":
            line = Phrase("Results for the year to {end}: {figures}.", **values)
        else:
            line = Phrase("Results for the quarter to {end}: {figures}.", **values)
        urgency = None
        if announced := None if event else self._earlier_announcement(latest.end):
            line = Phrase("{line} They were announced on {day}.", line=line, day=self._period.say(announced))
            is_old = announced < self._period.day_of(self._period.since) - _LONG_KNOWN
            urgency = BACKGROUND if latest.assumed or is_old else URGENCY["filing"]
        elif latest.assumed and event is None:
            line = Phrase("{line} The filing date is assumed, so this may be old news.", line=line)
            is_old = self._period.day_of(latest.known_at) - latest.end > _MOST_REPORT_WITHIN
            urgency = BACKGROUND if is_old else URGENCY["results_due"]
        sources = [ReasonSource(kind="statement", title=one_line(latest.source), known_at=latest.known_at)]
        if event:
            self._news.told.add(event.id)
            sources += self._news.sources_of(event)
        day = self._period.day_of(latest.known_at)
        return make_reason("results", line, day=day, figures=figures, sources=sources, urgency=urgency)

    def _earlier_announcement(self, end: date) -> date | None:
        """Return the day on which stories or a release gave a period's results, if that was before `since`."""
        earlier = Period(self._period.view, self._period.calendar.close_on(end), self._period.calendar)
        events = StockNews(earlier, self._company).new_events("results")
        # One story alone may be a late retelling of the period before.
        sure = filter(_is_sure, events)
        days = (self._day_of(one) for one in sure if one.known_at <= self._period.since)
        return max(days, default=None)

    @cached_property
    def _findings(self) -> list[tuple[Finding, ReasonSource]]:
        """Return the revenue and EPS that the period's releases and calls state beyond doubt, the newest first."""
        found = []
        for document in reversed(self._documents):
            for excerpt in release_excerpts(self._period.view, document, self._company.name, one_line):
                source = ReasonSource(
                    kind="document",
                    title=one_line(document.source),
                    known_at=document.known_at,
                    id=excerpt.id,
                )
                found += [(one, source) for one in excerpt.findings if one.plain and _item_of(one)]
        return found

    def _from_release(self) -> tuple[list[Phrase], dict[str, float], list[ReasonSource]]:
        parts, figures, sources = [], dict[str, float](), []
        for finding, source in self._findings:
            item = _item_of(finding)
            if finding.guidance or finding.adjusted or finding.period.span != QUARTER or item in figures:
                continue
            unit = self._unit_of(finding)
            parts.append(_compared(item, _signed(finding), self._year_before(item, unit), unit, figures))
            sources += [] if source in sources else [source]
        return parts, figures, sources

    def _year_before(self, item: str, unit: str) -> float | None:
        """Return the figure of a year before the quarter that a release gives, if the statements lead up to it."""
        newest = self._statements.newest
        if (self._period.today - newest).days not in _RELEASE_OF_THE_NEXT_QUARTER:
            return None
        before = self._statements.ending(item, "quarter", newest - _YEAR_BEFORE_THE_NEXT_QUARTER)
        return before.value if before and before.unit == unit else None

    def _guidance_in_figures(self, stated: list[tuple[Finding, ReasonSource]]) -> Reason:
        parts, figures, sources = [], dict[str, float](), []
        for finding, source in stated:
            item, unit = _item_of(finding), self._unit_of(finding)
            if item in figures:
                continue
            figures[item], amount = _signed(finding), value_phrase(_signed(finding), unit)
            if finding.upper:
                high = figures[f"{item}_high"] = _signed(finding, upper=True)
                amount = Phrase("{low} to {high}", low=amount, high=value_phrase(high, unit))
            name = (
                Phrase("adjusted {measure}", measure=_MEASURES[item]) if finding.adjusted else _MEASURES[item]
            )
            when = [f"({one_line(finding.period.words, 40)})"] if finding.period.words else []
            parts.append(Phrase.joined(" ", [name, amount, *when]))
            sources += [] if source in sources else [source]
        line = Phrase("Gave guidance: {figures}.", figures=Phrase.joined("; ", parts))
        day = self._period.day_of(sources[0].known_at or self._period.view.cutoff)
        return make_reason("guidance", line, day=day, figures=figures, sources=sources)

    def _unit_of(self, finding: Finding) -> str:
        unit = finding.figure.unit
        return unit if is_currency(unit) and len(unit) == 3 else self._statements.currency


def _is_sure(event: CompanyEvent) -> bool:
    """Say whether more than one story, or the company itself, told of these results."""
    return event.stories > 1 or bool(event.documents) or event.publisher == EDGAR_PUBLISHER


def _item_of(finding: Finding) -> str:
    """Return the statement item that a finding gives, or nothing if a digest does not show it."""
    return {"revenue": "revenue", "eps": "eps_diluted"}.get(finding.metric, "")


def _signed(finding: Finding, *, upper: bool = False) -> float:
    figure = finding.upper if upper and finding.upper else finding.figure
    return -figure.value if finding.loss or figure.sign < 0 else figure.value


def _compared(item: str, now: float, before: float | None, unit: str, figures: dict[str, float]) -> Phrase:
    """Write a figure against that of a year before, and add the numbers to `figures`."""
    figures[item] = now
    stated = Phrase.joined(" ", [_MEASURES[item], value_phrase(now, unit)])
    if before is None:
        return stated
    figures[f"{item}_year_before"] = before
    if item == "revenue" and before > 0:
        growth = figures["revenue_growth"] = 100 * (now / before - 1)
        return Phrase("{figure}, {growth:+z.1f}% on the year", figure=stated, growth=growth)
    return Phrase("{figure}, from {before} a year before", figure=stated, before=value_phrase(before, unit))
