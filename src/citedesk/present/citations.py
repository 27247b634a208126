"""This module gathers the sources that a brief or a quick report cites, and names each for a reader."""

from collections.abc import Iterable, Mapping, Sequence

from citedesk.catalog import CATALOG, fact_name
from citedesk.i18n import Phrase, translate
from citedesk.present.calculations import workings
from citedesk.present.labels import label
from citedesk.present.note.source_names import source_name
from citedesk.present.prose import Segment, segments
from citedesk.records.claims import Calculation
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.runs import Point
from citedesk.text.formatting import format_value

_HEADLINE_FACTS = ("close", "return_20d", "market_return_20d", "volatility_20d")


class Citations:
    """These are the facts, calculations, stories, posts, events and passages that a report's points rest on."""

    def __init__(
        self,
        evidence: Evidence,
        keys: Iterable[str],
        lang: str,
        extra: Mapping[str, Fact],
        prose_lang: str,
        calculations: Sequence[Calculation] = (),
        *,
        old_wording: bool = False,
    ) -> None:
        self._lang, self._prose_lang, self._old_wording = lang, prose_lang, old_wording
        known = {**evidence.facts, **extra}
        cited = {*_HEADLINE_FACTS, *extra, *keys, *(key for found in calculations for key in found.operands)}
        self.facts = {key: fact for key, fact in known.items() if key in cited}
        self.workings = workings(calculations, self.facts, lang)
        self.headline = [known[key] for key in _HEADLINE_FACTS if key in known]
        self.stories = [story for story in (*evidence.news, *evidence.market_news) if story.ref in cited]
        self.posts = [post for post in evidence.posts if post.ref in cited]
        self.events = [event for event in evidence.events if event.ref in cited]
        self.passages = [passage for passage in evidence.passages if passage.id in cited]

    def name(self, fact: Fact) -> str:
        """Return the fact's name in the reader's language."""
        name = fact_name(fact.id, self._lang) if fact.id in CATALOG else fact.label
        return name + (f" ({label(fact.span, self._lang)})" if fact.span else "")

    def source(self, fact: Fact) -> str:
        """Return the fact's source in the reader's language."""
        return fact.source if self._old_wording else source_name(fact.source, self._lang)

    def segments(self, point: Point) -> list[Segment]:
        """Return the point's text, then a reference to each source that no figure in it links to already."""
        parts = list(segments(point.draft, point.claims, self.facts, self._prose_lang))
        linked = {
            part.source
            for part in parts
            if part.source in self.facts or (part.source and part.source in part.text)
        }
        for place, part in enumerate(parts):
            if part.calculation:
                linked.update(part.calculation.operands)
                parts[place] = part._replace(source=self.workings[part.calculation.formula].id)
        for key in point.cites:
            if key not in linked:
                parts += [
                    Segment(" "),
                    Segment(f"[{self.short_name(key)}]", key),
                ]
        return parts

    def short_name(self, key: str) -> str:
        """Return what a source is called where it is cited."""
        if key in self.facts:
            return self.name(self.facts[key])
        for passage in self.passages:
            if passage.id == key:
                return ", ".join(filter(None, [passage.form or passage.document, passage.section]))
        return key

    def move(self, event: CompanyEvent) -> str:
        """Return what the stock and the market did in an event's session, or "" if that is not known."""
        if event.stock_return is None:
            return ""
        stock, market = (
            "–" if value is None else format_value(value, "%", self._lang)
            for value in (event.stock_return, event.market_return)
        )
        move = Phrase(
            "on {day}: the stock {stock}, the market {market}",
            day=str(event.session),
            stock=stock,
            market=market,
        )
        return translate(move, self._lang)

    def tooltip(self, key: str) -> str:
        """Return what a reader sees on pointing at a citation."""
        if fact := self.facts.get(key):
            return f"{self.name(fact)} · {fact.period} · {self.source(fact)}"
        texts = {s.ref: s.headline for s in self.stories} | {p.ref: p.text for p in self.posts}
        texts |= {e.ref: e.headline for e in self.events} | {
            p.id: f"{p.document} · {p.place}" for p in self.passages
        }
        texts |= {working.id: f"{working.formula} · {working.text}" for working in self.workings.values()}
        return texts.get(key, "")
