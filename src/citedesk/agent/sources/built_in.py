"""This module reads each built-in tool's result as facts and texts, each with its company."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date

from citedesk.agent.sources.companies import Companies
from citedesk.agent.sources.digests import digest_sources
from citedesk.agent.sources.screens import screen_sources
from citedesk.agent.sources.source import Source, ToolResult, dated, labelled_number, new_fact
from citedesk.agent.sources.texts import (
    event_sources,
    note_source,
    passage_source,
    post_source,
    story_sources,
)
from citedesk.evidence.statements import period_tag
from citedesk.market.statement_items import INSTANTS, SHARE_COUNTS
from citedesk.records.comparison import StockComparison
from citedesk.records.documents import Passage, PassageInContext, SearchResults
from citedesk.records.events import CompanyEvent
from citedesk.records.evidence import Fact, Post, Story, Topic
from citedesk.records.financials import FinancialPeriod
from citedesk.records.tools import (
    Bar,
    Calculated,
    Facts,
    InsiderTrade,
    Observation,
    Page,
    PriceSummary,
    Scores,
    Stock,
)

Reader = Callable[[ToolResult, Companies], Iterator[Source]]
"""A reader raises `ValidationError` if the result does not have its tool's shape."""
_BAR_LABELS = {
    "open": "Opening price",
    "high": "Intraday high price",
    "low": "Intraday low price",
    "close": "Close",
    "volume": "Trading volume",
}
_TRADES = {
    "P": "bought",
    "S": "sold",
    "A": "granted",
    "M": "exercised",
    "F": "withheld for tax",
    "G": "given",
}
_ITEM_NAMES = {
    "research_development": "Research and development",
    "eps_diluted": "Diluted EPS",
    "shares_diluted": "Diluted shares",
    "capex": "Capital expenditure",
    "cash": "Cash and cash equivalents",
    "pretax_income": "Income before tax",
}
_DOLLARS = re.compile(r"(?:(thousand|million|billion)s of )?(?:[\w.]+ ){0,2}dollars\b")
_SCALES = {None: 1.0, "thousand": 1e3, "million": 1e6, "billion": 1e9}


def _asked_about(result: ToolResult, companies: Companies) -> str:
    """Return the company of a page, which only the call names."""
    ticker = result.arguments.get("ticker")
    return companies.symbol(ticker) if isinstance(ticker, str) else ""


def _count(label: str, total: int, ticker: str, day: date) -> Source:
    return dated(new_fact(_slug(label), label, total, "count", day), ticker, short=False)


def _slug(words: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", words.lower()).strip("_")


def _stocks(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page = Page[Stock].model_validate(result.data)
    yield _count("Stocks found", page.total, "", page.cutoff.date())


def _facts(result: ToolResult, companies: Companies) -> Iterator[Source]:
    found = Facts.model_validate(result.data)
    ticker = companies.symbol(found.ticker)
    yield from (dated(fact, ticker) for fact in found.facts.values())
    yield from (note_source(gap.message, ticker) for gap in found.gaps)


def _price_summary(result: ToolResult, companies: Companies) -> Iterator[Source]:
    summary = PriceSummary.model_validate(result.data)
    ticker = companies.symbol(summary.ticker, summary.name)
    yield from _facts(result, companies)
    for day, close in summary.closes.items():
        fact = new_fact("close", "Close", close, summary.currency, day)
        yield replace(dated(fact, ticker, short=False), needs_a_date=True)


def _scores(result: ToolResult, companies: Companies) -> Iterator[Source]:
    scores = Scores.model_validate(result.data)
    ticker, rule = companies.symbol(scores.ticker), scores.rule
    yield from _facts(result, companies)
    for key, label, value, unit in (
        ("verdict", "The rule's verdict", rule.verdict, ""),
        ("disagreement", "The rule's disagreement", rule.disagreement, ""),
        ("seated", "Analysts seated", rule.seated, "count"),
    ):
        if value is not None:
            yield dated(new_fact(key, label, value, unit, scores.cutoff.date()), ticker)


def _bars(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page, ticker = Page[Bar].model_validate(result.data), _asked_about(result, companies)
    stated = re.match(r"In (\w+),", page.note or "")
    currency = stated[1] if stated else ""
    for place, bar in enumerate(page.items):
        is_latest = place == 0 and not result.arguments.get("offset")
        for key, label in _BAR_LABELS.items():
            if (value := getattr(bar, key)) is not None:
                fact = new_fact(key, label, value, "shares" if key == "volume" else currency, bar.day)
                yield replace(dated(fact, ticker, short=False), needs_a_date=not is_latest)
    yield _count("Sessions found", page.total, ticker, page.cutoff.date())


def _stories(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page, ticker = Page[Story].model_validate(result.data), _asked_about(result, companies)
    for story in page.items:
        yield from story_sources(story, ticker, companies)
    yield _count("Stories found", page.total, ticker, page.cutoff.date())


def _events(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page, ticker = Page[CompanyEvent].model_validate(result.data), _asked_about(result, companies)
    for event in page.items:
        yield from event_sources(event, ticker, companies)
    yield _count("Events found", page.total, ticker, page.cutoff.date())


def _posts(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page, ticker = Page[Post].model_validate(result.data), _asked_about(result, companies)
    yield from (post_source(post, ticker, companies) for post in page.items)
    yield _count("Posts found", page.total, ticker, page.cutoff.date())


def _insider_trades(result: ToolResult, companies: Companies) -> Iterator[Source]:
    page, ticker = Page[InsiderTrade].model_validate(result.data), _asked_about(result, companies)
    currency = companies.currency(ticker) if ticker else ""
    for trade in page.items:
        who, how = trade.insider or "an insider", _TRADES.get(trade.code, "traded")
        for key, label, value, unit in (
            ("insider_shares", f"Shares {how} by {who}", trade.shares, "shares"),
            ("insider_price", f"Price of the shares {how} by {who}", trade.price, currency),
            ("insider_holding", f"Shares owned by {who} after the trade", trade.owned_after, "shares"),
        ):
            if value is not None:
                yield dated(new_fact(key, label, value, unit, trade.traded), ticker, short=False)
    yield _count("Insiders' trades found", page.total, ticker, page.cutoff.date())


def _observations(result: ToolResult, companies: Companies) -> Iterator[Source]:
    for seen in Page[Observation].model_validate(result.data).items:
        key, unit = _slug(seen.series), (seen.unit or "").lower()
        label = f"{seen.name} ({seen.series})" if seen.name else seen.series
        if unit.startswith(("percent", "%")):
            yield dated(new_fact(key, label, seen.value, "%", seen.period), "")
        elif dollars := _DOLLARS.match(unit):
            yield dated(new_fact(key, label, seen.value * _SCALES[dollars[1]], "USD", seen.period), "")
        else:
            label += f", in {unit}" if unit else ""
            yield labelled_number(f"{key}_d{seen.period:%Y%m%d}", label, seen.value, when=str(seen.period))


def _financials(result: ToolResult, companies: Companies) -> Iterator[Source]:
    ticker = _asked_about(result, companies)
    for period in Page[FinancialPeriod].model_validate(result.data).items:
        start, end = period.period_start, period.period_end
        for key, value in period.values.items():
            part, _, item = key.rpartition(" ")
            label = _ITEM_NAMES.get(item, item.replace("_", " ").capitalize())
            fact = new_fact(
                f"{_slug(key)}_{period_tag(start, end)}",
                f"{part} {label.lower()}" if part else label,
                value,
                _statement_unit(item, period.currency),
                end if item in INSTANTS else f"{start}/{end}",
                "; ".join(period.sources),
                "fundamental",
            )
            yield dated(fact.model_copy(update={"known_at": period.known_at}), ticker)


def _statement_unit(item: str, currencies: str) -> str:
    """A period that mixes currencies does not say which value is in which, so none is claimed."""
    if item in SHARE_COUNTS:
        return "shares"
    return "" if "," in currencies else currencies


def _comparison(result: ToolResult, companies: Companies) -> Iterator[Source]:
    comparison = StockComparison.model_validate(result.data)
    names, day = comparison.measures, comparison.cutoff.date()
    for company in comparison.companies:
        ticker, origin = companies.symbol(company.ticker, company.name), "; ".join(company.sources)
        for key, figure in company.figures.items():
            period = figure.period or company.as_of
            topic: Topic = "fundamental" if period == company.period else "technical"
            fact = new_fact(key, names.get(key, key), figure.value, figure.unit, period, origin, topic)
            yield dated(fact, ticker)
        yield from (note_source(text, ticker) for text in (*company.warnings, *company.reasons.values()))
    for key, figure in comparison.median.items():
        label = f"{names.get(key, key)}: peers' median"
        median = new_fact(f"median_{key}", label, figure.value, figure.unit, day)
        yield replace(dated(median, ""), owner="Median")
    yield _count("Companies compared", len(comparison.companies), "", day)


def _calculated(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """A result that draws on several companies belongs to them all."""
    found = Calculated.model_validate(result.data)
    operands = [_operand(fact, companies.symbol(found.ticker), companies) for fact in found.operands]
    tickers = {operand.ticker for operand in operands}
    yield from operands
    if len(tickers) == 1:
        yield dated(found.result, tickers.pop())
    else:
        yield replace(dated(found.result, ""), owner=" ".join(map(companies.described, sorted(tickers))))


def _operand(fact: Fact, ticker: str, companies: Companies) -> Source:
    """Another stock's fact has that stock's symbol before its label, and in its id."""
    symbol, _, label = fact.label.partition(" ")
    if fact.id.startswith(f"{symbol}.") or ("_of_" in fact.id and companies.is_known(symbol)):
        plain = fact.model_copy(update={"id": fact.id.removeprefix(f"{symbol}."), "label": label})
        return dated(plain, companies.symbol(symbol))
    return dated(fact, ticker)


def _passages(passages: list[Passage], companies: Companies) -> Iterator[Source]:
    for passage in passages:
        yield passage_source(passage, companies.symbol(passage.ticker), companies)


def _search(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """The query and the notes repeat what the model asked for, so only the passages are sources."""
    return _passages(SearchResults.model_validate(result.data).results, companies)


def _passage_in_context(result: ToolResult, companies: Companies) -> Iterator[Source]:
    found = PassageInContext.model_validate(result.data)
    return _passages([found.passage, *found.before, *found.after], companies)


def _nothing(result: ToolResult, companies: Companies) -> Iterator[Source]:
    """A check's result repeats the model's own figures, so it is no source for them."""
    return iter(())


READERS: dict[str, Reader] = {
    "search_companies": _stocks,
    "price_summary": _price_summary,
    "price_history": _bars,
    "indicators": _facts,
    "news": _stories,
    "events": _events,
    "market_news": _stories,
    "insider_trades": _insider_trades,
    "macro": _observations,
    "weekly_tone": _facts,
    "posts": _posts,
    "statements": _facts,
    "scores": _scores,
    "check_claims": _nothing,
    "financials": _financials,
    "compare": _comparison,
    "digest": digest_sources,
    "screen": screen_sources,
    "calculate": _calculated,
    "search": _search,
    "passage": _passage_in_context,
}
