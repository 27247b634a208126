"""This module keeps all the sources of one conversation, each under an id of its own."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from citedesk.agent.sources.built_in import READERS
from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.person import facts_given
from citedesk.agent.sources.report import report_sources
from citedesk.agent.sources.source import Source, ToolResult
from citedesk.agent.sources.unknown import read_unknown
from citedesk.checker import Checker, Item
from citedesk.market.asof import AsOf
from citedesk.records.answers import AnswerSource
from citedesk.records.evidence import Fact
from citedesk.records.runs import Research
from citedesk.text.formatting import format_value, one_line

_LONGEST_LABEL, _LONGEST_QUOTATION = 160, 2_000


@dataclass(frozen=True)
class _Kept:
    """This is a source as the checker reads it, and as a reader is shown it."""

    item: Item
    shown: AnswerSource


class Sources:
    """These are the tool results and the person's messages. Each is read once, when it is added.

    A fact's id has its company and its day, as in `AAPL.close_d20250509`. Any shorter name, such as
    `AAPL.close` or `close`, stands for it for as long as that name fits no other fact.
    """

    def __init__(self, view: AsOf) -> None:
        self._companies, self._today = Companies(view), view.cutoff.date()
        self.given: dict[str, Fact] = {}
        """These are the numbers that the person gave, by the ids under which a formula can use them."""
        self._kept: dict[str, _Kept] = {}
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        """These are the ids of the sources that came with one name, which a number then tells apart."""
        self._names: dict[str, dict[str, None]] = defaultdict(dict)
        """These are the ids that each name fits, in order."""
        self._parts: dict[str, set[str]] = defaultdict(set)
        self._tickers: set[str] = set()
        self._undated: set[str] = set()
        """These are the ids of the sources that a sentence may use without giving a time."""
        self._checkers: dict[tuple[str, bool], Checker] = {}

    def add_message(self, text: str) -> None:
        """Add what the person said, which supports only statements about the person."""
        key = self._new_id("message")
        shown = AnswerSource(id=key, label=one_line(text, _LONGEST_LABEL), text=_cut(text), personal=True)
        self._keep(_Kept(Item(key, text, personal=True), shown))
        self._undated.add(key)
        for fact in facts_given(text, self._today):
            self.given[fact.id] = fact
            shown = AnswerSource(id=fact.id, label=fact.label, text=_cut(text), personal=True)
            self._keep(_Kept(Item(fact.id, fact=fact, personal=True), shown))
            self._undated.add(fact.id)

    def add_result(self, result: ToolResult) -> None:
        """Add the facts and texts in a tool's result."""
        self._add(self._read(result), {"tool": result.tool, "call": result.call})

    def add_report(self, report: Research) -> None:
        """Add the figures and the cited texts of the report that the conversation is about."""
        self._add(report_sources(report, self._companies), {"report": report.run_id})

    def _add(self, sources: Iterable[Source], given_by: Mapping[str, object]) -> None:
        for source in sources:
            prefix = f"{source.ticker}." if source.ticker and not source.is_passage else ""
            key = self._same_as(source, prefix + source.name)
            if key is None:
                key = self._new_id(prefix + source.name)
                self._keep(_Kept(self._item(key, source), _shown(key, source).model_copy(update=given_by)))
            if source.fact or source.short_name:
                for name in filter(None, (source.name, source.short_name)):
                    self._names[name][key] = self._names[prefix + name][key] = None
            if not source.needs_a_date:
                self._undated.add(key)
            if source.part_of:
                self._parts[source.part_of].add(key)
                self._parts[prefix + source.part_of].add(key)
        self._checkers.clear()

    def checker(self, about: str, with_past_bars: bool) -> Checker:
        """Return a checker for sentences about one company, or about none. It lasts until more sources come."""
        left_out = set[str]() if with_past_bars else self._kept.keys() - self._undated
        key = about, bool(left_out)
        if key not in self._checkers:
            self._checkers[key] = Checker(
                [item for item in self._items_with_names() if item.id not in left_out],
                by_id=False,
                about=self._companies.described(about),
                others=self._companies.other_than(about),
            )
        return self._checkers[key]

    def subject_of(self, sentence: str, before: str) -> str:
        """Return the company that a sentence is about: the one that it names, or else that of the one `before`.

        Only companies that have sources count. A sentence that names several is about no one of them.
        """
        named = (
            self._companies.named_in(sentence, self._tickers) if len(self._tickers) > 1 else [*self._tickers]
        )
        if not named:
            return before
        return named[0] if len(named) == 1 else ""

    def named(self, name: str) -> list[str]:
        """Return the ids of the sources that a name fits, oldest first."""
        return list(self._names.get(name, ())) or ([name] if name in self._kept else [])

    def cited_with(self, name: str) -> set[str]:
        """Return the ids of what a citation covers: each text of that name, and the facts that came with it."""
        return {*self.named(name), *self._parts.get(name, ())}

    @property
    def items(self) -> list[Item]:
        """Return the sources as the checker reads them."""
        return [kept.item for kept in self._kept.values()]

    def companies_of(self, names: Iterable[str]) -> set[str]:
        """Return the symbols of the companies whose sources have these names."""
        return {
            symbol for name in names for key in self.named(name) if (symbol := self._kept[key].shown.company)
        }

    def fact(self, key: str) -> Fact | None:
        """Return the fact with this id, if there is one."""
        return self._kept[key].item.fact if key in self._kept else None

    def shown(self, key: str, lang: str) -> AnswerSource | None:
        """Return the source with this id as a reader is shown it, if there is one."""
        if key not in self._kept:
            return None
        shown, fact = self._kept[key].shown, self.fact(key)
        return (
            shown.model_copy(update={"value": format_value(fact.value, fact.unit, lang)}) if fact else shown
        )

    def _read(self, result: ToolResult) -> list[Source]:
        """Another citedesk's tools are read like ours. Any other server may use their names for something else."""
        if reader := READERS.get(result.tool.rpartition(".")[2]):
            with suppress(ValueError):
                return list(reader(result, self._companies))
        return list(read_unknown(result, self._companies))

    def _item(self, key: str, source: Source) -> Item:
        fact, period_name = source.fact, ""
        if fact and source.ticker and _is_of_a_statement(fact):
            period_name = self._companies.period_name(source.ticker, fact.period)
        company = source.owner or self._companies.described(source.ticker)
        dated = None if source.is_passage else source.day
        return Item(key, source.text, fact, company=company, period_name=period_name, dated=dated)

    def _same_as(self, source: Source, name: str) -> str | None:
        """Return the id under which an earlier result gave the same source, if one did."""
        for key in self._namesakes[name]:
            item = self._kept[key].item
            if item.text == source.text and _same_fact(item.fact, source.fact):
                return key
        return None

    def _new_id(self, name: str) -> str:
        earlier = self._namesakes[name]
        earlier.append(f"{name}_{len(earlier) + 1}" if earlier else name)
        return earlier[-1]

    def _keep(self, kept: _Kept) -> None:
        self._kept[kept.item.id] = kept
        if kept.shown.company:
            self._tickers.add(kept.shown.company)
        self._checkers.clear()

    def _items_with_names(self) -> list[Item]:
        aliases: dict[str, list[str]] = defaultdict(list)
        for name, keys in self._names.items():
            if len(keys) == 1:
                aliases[next(iter(keys))].append(name)
        for key, kept in self._kept.items():
            if kept.item.fact and kept.item.aliases != tuple(aliases[key]):
                self._kept[key] = replace(kept, item=replace(kept.item, aliases=tuple(aliases[key])))
        return self.items


def _is_of_a_statement(fact: Fact) -> bool:
    """A multiple is dated by the day of its price, which is no period of the company's."""
    return fact.topic == "fundamental" and ("/" in fact.period or fact.known_at.date() > fact.period_end)


def _same_fact(one: Fact | None, other: Fact | None) -> bool:
    """Tools round a value to different numbers of digits."""
    if one is None or other is None:
        return one is other
    alike = (one.label, one.unit) == (other.label, other.unit)
    return alike and math.isclose(one.value, other.value, rel_tol=1e-8, abs_tol=1e-6)


def _shown(key: str, source: Source) -> AnswerSource:
    fact = source.fact
    day = str(source.day) if source.day else None
    return AnswerSource(
        id=key,
        label=one_line(fact.label if fact else source.label, _LONGEST_LABEL),
        company=source.ticker or None,
        period=fact.period if fact else day,
        passage_id=source.name if source.is_passage else None,
        origin=(fact.source if fact else source.origin) or None,
        text=_cut(fact.quote if fact else source.quotation),
    )


def _cut(text: str | None) -> str | None:
    return one_line(text, _LONGEST_QUOTATION) if text and len(text) > _LONGEST_QUOTATION else text or None
