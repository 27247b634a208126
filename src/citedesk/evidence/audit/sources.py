"""This module gathers the sources for a text about a stock, and checks the text against them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from citedesk.checker import Item
from citedesk.documents.stored import PASSAGE_ID, STORY, find_passage
from citedesk.evidence.audit.companies import (
    companies_spoken_of,
    every_name,
    other_companies,
    symbol_and_name,
)
from citedesk.evidence.audit.exhibit_facts import compared_facts, exhibit_facts
from citedesk.evidence.audit.fiscal_names import FiscalNames, fiscal_names_of
from citedesk.evidence.audit.grounds import Grounds
from citedesk.evidence.audit.library import passages_bearing_on
from citedesk.evidence.audit.named_times import times_named
from citedesk.evidence.audit.price_facts import PriceHistory
from citedesk.evidence.audit.statement_facts import statement_facts
from citedesk.evidence.exhibits.table import slugs_of
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import NEWS
from citedesk.records.claims import CheckResult
from citedesk.records.documents import Passage
from citedesk.records.evidence import Evidence, Fact
from citedesk.signals.financial_history import history_of
from citedesk.text.formatting import whole_currency
from citedesk.text.language import sentences

_STORIES_FOR = timedelta(days=30)
_EXTREME = re.compile(r"\b(?:(?:high|low)(?:s|est)?|peak\w*|trough|bottom\w*|máximos?|mínimos?)\b", re.I)
_INDICATOR = re.compile(r"\b(?:rsi|macd|[se]ma|atr|mfi|vwma|bollinger|average|media|relative strength)", re.I)


def audit(text: str, view: AsOf, evidence: Evidence) -> CheckResult:
    """Check a text against a stock's evidence, and against whatever else in the view it speaks of."""
    return StockSources(view, view.company(evidence.ticker), evidence).check(text)


class StockSources:
    """These are the sources for texts about one company. All of them were known by the view's cutoff."""

    def __init__(
        self, view: AsOf, company: Company, evidence: Evidence | None, given: Iterable[Item] = ()
    ) -> None:
        """A company with no prices has no `evidence`. `given` holds any sources from outside the store."""
        self._view = view.forgiving()  # the evidence has a gap already for a table that cannot be read
        self._company, self._evidence = company, evidence
        self._about = every_name(self._view, company)
        self._others = other_companies(self._view, company)
        self._fiscal_names: dict[str, FiscalNames] = {}
        self._items: dict[str, Item] = {}
        """These are the sources by their ids. Each check adds those that its text speaks of."""
        self._add(given)
        if evidence:
            self._add(self._from_evidence(evidence))
        self._add(self._recent_stories())

    def check(self, text: str) -> CheckResult:
        """Check a text. Documents and older stories are searched for the sentences that nothing else settles."""
        today = self._view.day_of(self._company)
        self._add(map(self._passage_item, _passages_cited(text, self._view)))
        for company in (self._company, *companies_spoken_of(text, self._view, self._others)):
            self._add(self._from_history(text, company))
        result = self.grounds.check(text)
        years, stories_until = times_named(text, today).years, self._view.cutoff - _STORIES_FOR
        found = passages_bearing_on(_unsettled(text, result), self._view, self._company, years, stories_until)
        if found:
            self._add(map(self._passage_item, found))
            result = self.grounds.check(text)
        return result.model_copy(update={"ticker": self._view.symbol(self._company), "as_of": today})

    def _add(self, items: Iterable[Item]) -> None:
        for item in items:
            self._items.setdefault(item.id, item)

    @property
    def grounds(self) -> Grounds:
        """Return all that the texts so far were held to."""
        others = [symbol_and_name(self._view, other) for other in self._others]
        return Grounds(list(self._items.values()), by_id=True, about=self._about, others=others)

    def _from_evidence(self, evidence: Evidence) -> Iterator[Item]:
        for fact in evidence.facts.values():
            yield self._fact_item(fact, self._company)
        for symbol, fact in exhibit_facts(evidence):
            yield self._fact_item(fact, self._view.company(symbol))
        yield from map(Item.of, evidence.posts)
        yield from map(Item.of, evidence.market_news)
        yield from map(Item.of, evidence.events)
        scores = {"verdict": evidence.rule.verdict, "disagreement": evidence.rule.disagreement}
        about_the_rule = [
            *(f"The {name} is {value:.6f}." for name, value in scores.items() if value is not None),
            f"It has {len(evidence.universe)} stocks.",
            *(gap.message for gap in evidence.gaps),
        ]
        yield Item("rule", "\n\n".join(about_the_rule))

    def _recent_stories(self) -> Iterator[Item]:
        """Yield the last month's stories in full. Those of the evidence can be cited by their refs too."""
        refs = {(one.id, one.known_at): one.ref for one in (self._evidence.news if self._evidence else ())}
        stories = self._view.rows(NEWS, [self._company.id], after=self._view.cutoff - _STORIES_FOR)
        for row in stories.iter_rows(named=True):
            story = "\n\n".join(
                filter(None, (row[name] for name in ("headline", "body", "publisher", "url")))
            )
            ref = refs.get((row["id"], row["known_at"]), row["id"])
            # A story that was published again under its id is a source each time.
            key = row["id"] if row["id"] not in self._items else f"{row['id']}-{row['known_at']:%Y%m%d%H%M%S}"
            yield Item(key, story, aliases=(ref,), dated=row["known_at"].date())

    def _from_history(self, text: str, company: Company) -> Iterator[Item]:
        """Yield a company's statements and prices. Another company's ids end in its symbol, as in the exhibits."""
        view, today = self._view, self._view.day_of(company)
        times = times_named(text, today)
        facts = list(statement_facts(history_of(view, company), whole_currency(company.currency)[0], times))
        if company.id in view.listed:
            prices = PriceHistory(view, company)
            facts += prices.facts(times)
            if _EXTREME.search(text):
                facts += prices.extremes(times)
            if company.id != self._company.id:
                facts += compared_facts(view, company)
            about_indicators = [part for part in _sentences_of(text) if _INDICATOR.search(part)]
            facts += prices.indicators(times_named("\n".join(about_indicators), today).days)
        (slug,) = slugs_of([view.symbol(company)]).values()
        for fact in facts:
            if company.id == self._company.id:
                yield self._fact_item(fact, company)
            else:
                yield self._fact_item(fact.model_copy(update={"id": f"{fact.id}_of_{slug}"}), company)

    def _fact_item(self, fact: Fact, company: Company) -> Item:
        if company.id not in self._fiscal_names:
            self._fiscal_names[company.id] = fiscal_names_of(self._view, company)
        from_a_statement = fact.topic == "fundamental" and fact.known_at.date() > fact.period_end
        return Item(
            fact.id,
            fact=fact,
            company=self._about if company.id == self._company.id else symbol_and_name(self._view, company),
            period_name=self._fiscal_names[company.id].of(fact.period) if from_a_statement else "",
        )

    def _passage_item(self, passage: Passage) -> Item:
        """Return a passage as a source. A story may be about any company, whichever one it is filed under."""
        if passage.form == STORY:
            return Item.of(passage)
        owner = self._view.owner(passage.ticker)
        company = self._about if owner.id == self._company.id else symbol_and_name(self._view, owner)
        return replace(Item.of(passage), company=company)


def _passages_cited(text: str, view: AsOf) -> list[Passage]:
    """Return the passages whose ids the text gives. The checker reports an id that is unknown."""
    ids = dict.fromkeys(found[0] for found in PASSAGE_ID.finditer(text.lower()))
    return [found.passage for cited in ids if (found := find_passage(view, cited))]


def _sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def _unsettled(text: str, result: CheckResult) -> Sequence[str]:
    """Return the sentences that have a claim which is not supported, and those that nothing checked."""
    spans = list(sentences(text))
    starts = [start for start, _ in spans]
    failed = (claim for claim in result.claims if claim.verdict != "supported")
    places = (spans[max(bisect_right(starts, claim.start) - 1, 0)] for claim in failed)
    return list(dict.fromkeys([*(text[start:end] for start, end in places), *result.unchecked]))
