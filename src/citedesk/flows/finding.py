"""`find` works out which companies and which reports a few words mean."""

import re
from collections.abc import Sequence
from datetime import date

from citedesk.documents.search_index import stems_of
from citedesk.documents.search_names import companies_with_texts, is_ordinary, named_among, short_name
from citedesk.documents.search_terms import vocabulary
from citedesk.journal.journal import Journal
from citedesk.market.cutoff import When
from citedesk.market.identity import Company
from citedesk.market.symbols import normalize
from citedesk.records.finding import Found, FoundCompany, FoundReport
from citedesk.runtime.context import Runtime
from citedesk.text.formatting import one_line

_LONGEST_QUERY, _MOST_COMPANIES, _MOST_REPORTS = 300, 8, 8
_SHORTEST_NAME = 4
_NEWEST_WITH_A_FOCUS = 2_000
"""A focus has no index, so it is looked for only in so many runs: a company's own, or else everyone's."""
_WORDS_FOR_KINDS = {
    "analyze": "note notes decision decisions nota notas decisión decisiones",
    "brief": "brief briefs resumen resúmenes",
    "proposal": "proposal proposals propuesta propuestas",
    "backtest": "backtest backtests",
    "sweep": "sweep sweeps barrido barridos",
    "digest": "digest digests boletín boletines",
    "chat": "chat chats conversation conversations conversación conversaciones",
}
_KINDS = {word: kind for kind, words in _WORDS_FOR_KINDS.items() for word in words.split()}


def find(runtime: Runtime, query: str, ticker: str | None, as_of: When, until: date | None) -> Found:
    """Return the companies known on that date, and the reports up to `until`, that fit the query."""
    view, query = runtime.present().on(ticker, as_of), one_line(query[:_LONGEST_QUERY])
    if ticker:
        chosen = view.owner(ticker)
        known = [chosen] if chosen.id in view.listed or chosen.id in companies_with_texts(view) else []
    else:
        known = list((companies_with_texts(view) | view.listed).values())
    by_symbol = {view.symbol(company): company for company in known}
    named = _named(by_symbol, query)
    tickers = [view.symbol(view.owner(ticker))] if ticker else list(named)[:_MOST_COMPANIES]
    topic = _without(query, list(named.values()))
    alike = _starting_like(by_symbol, query)
    first_word = re.split(r"[ '’]", query)[0]
    if not (tickers or alike) and len(first_word) >= _SHORTEST_NAME and not is_ordinary(first_word):
        alike = _starting_like(by_symbol, first_word)
    symbols = list(dict.fromkeys([*tickers, *alike]))[:_MOST_COMPANIES]
    companies = [
        FoundCompany(ticker=symbol, name=one.name, sector=one.sector, has_prices=one.id in view.listed)
        for symbol in symbols
        if (one := by_symbol.get(symbol))
    ]
    with_focus = _with_focus(runtime.journal, topic, tickers, until)
    latest = _latest(runtime.journal, topic, tickers or symbols, until)
    reports = {report.run.run_id: report for report in (*with_focus, *latest, *with_focus)}
    return Found(
        companies=companies, reports=list(reports.values())[:_MOST_REPORTS], tickers=tickers, topic=topic
    )


def _named(by_symbol: dict[str, Company], query: str) -> dict[str, str]:
    """Return the symbols of the companies that the query names, each with the words that name it.

    People type a ticker in small letters too. That counts if it is the whole query, or its first word and no
    ordinary one.
    """
    first, _, rest = query.partition(" ")
    named = {}
    if (symbol := normalize(first) or "") in by_symbol and not (rest and is_ordinary(first)):
        named[symbol] = first
    others = {company.id: words for company, words in named_among(by_symbol, query).items()}
    return named | {symbol: others[one.id] for symbol, one in by_symbol.items() if one.id in others}


def _without(query: str, names: Sequence[str]) -> str:
    """Leave the names out of the query, with any `'s` or `Inc.` after them. What is in quotes stays."""
    for name in names:
        spelt = r"\W+".join(map(re.escape, name.split()))
        ending = r"(?:['’]s|\.com)?(?:,? (?:inc|corp|corporation|co|company)\b\.?)?"
        query = re.sub(rf'("[^"]*")|(?<!\w)\$?{spelt}{ending}(?!\w)', r"\1", query, flags=re.I)
    return one_line(query) if re.search(r"\w", query) else ""


def _starting_like(by_symbol: dict[str, Company], query: str) -> list[str]:
    """Return the symbols that start with the query, then those whose names do, then those with it further on."""
    typed, words = query.lstrip("$").upper(), short_name(query)
    if not words:
        return []
    places = {}
    for symbol, company in by_symbol.items():
        name = short_name(company.name or "")
        if symbol.startswith(typed):
            places[symbol] = 0
        elif name.replace(" ", "").startswith(words.replace(" ", "")):
            places[symbol] = 1
        elif f" {words}" in name:
            places[symbol] = 2
    return sorted(places, key=lambda symbol: (places[symbol], len(symbol), symbol))


def _latest(journal: Journal, topic: str, tickers: Sequence[str], until: date | None) -> list[FoundReport]:
    """Return these companies' latest runs, of the kind that the topic names if it names one."""
    kind = next((_KINDS[word] for word in topic.lower().split() if word in _KINDS), None)
    if tickers:
        # A company has few runs and a kind has many, so only the company is looked up.
        limit = _MOST_REPORTS * (5 if kind else 1)
        runs = [run for ticker in tickers for run in journal.runs(limit, ticker=ticker, until=until)]
        runs = [run for run in runs if kind in (None, run.kind)]
    elif topic.lower() in _KINDS:
        runs = journal.runs(_MOST_REPORTS, kind=kind, until=until)
    else:
        runs = []
    runs.sort(key=lambda run: (run.as_of or run.started_at.date(), run.started_at), reverse=True)
    return [FoundReport(run=run) for run in runs]


def _with_focus(
    journal: Journal, topic: str, tickers: Sequence[str], until: date | None
) -> list[FoundReport]:
    """Return the notes whose focus has every word of the topic, in any inflection."""
    words = [word for word in topic.lower().split() if word not in _KINDS and word not in vocabulary().stop]
    wanted = set(stems_of([" ".join(words)])[0])
    if not wanted:
        return []
    focuses: dict[str, str] = {}
    for ticker in tickers or [""]:
        focuses |= journal.focuses("analyze", ticker or None, _NEWEST_WITH_A_FOCUS)
    reports: list[FoundReport] = []
    for (run_id, focus), stems in zip(focuses.items(), stems_of(list(focuses.values())), strict=True):
        if len(reports) < _MOST_REPORTS and wanted <= set(stems):
            run = journal.summary(run_id)
            if until is None or run.as_of is None or run.as_of <= until:
                reports.append(FoundReport(run=run, focus=focus))
    return reports
