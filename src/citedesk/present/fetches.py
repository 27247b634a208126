"""This module says what a fetch got and missed, with each outcome stated once."""

import re
from typing import NamedTuple

from citedesk.i18n import Phrase
from citedesk.present.imports import sentence, table_name
from citedesk.records.imports import FetchReport

_SOURCE_NAMES = {
    "yahoo": "Yahoo Finance",
    "edgar": "SEC EDGAR",
    "finnhub": "Finnhub",
    "alphavantage": "Alpha Vantage",
    "stocktwits": "Stocktwits",
    "fred": "FRED",
}
_SOURCE_OF_A_FAILURE = re.compile(r"(?:^|(?<=; ))\w+(?=: )")
_BESIDES = Phrase("The market and the economy")
_USUAL_CAUSES = {
    "no such symbol": Phrase("The source does not know this ticker. Check its spelling."),
    "cannot be reached|the connection failed": Phrase(
        "The source could not be reached. Check the connection."
    ),
    "it is failing|it is limiting requests": Phrase("The source is busy or down. Try again later."),
    "it answered HTTP 40[13]": Phrase("The source refused the request."),
}
"""A failure is kept in English. These say the usual ones in plain words, by a pattern that finds them."""


class Outcome(NamedTuple):
    """This is how a request ended."""

    state: str
    """It is `answered`, `failed` or `not_fetched`."""
    details: str
    """This names the source, or says why there was none."""
    needs: tuple[str, ...] = ()

    @property
    def usual_cause(self) -> Phrase | None:
        """Return the details in plain words, if they are one of the usual failures."""
        found = (cause for pattern, cause in _USUAL_CAUSES.items() if re.search(pattern, self.details))
        return next(found, None)


def outcomes_of(report: FetchReport) -> dict[str, dict[Outcome, list[str]]]:
    """Return the data that had each outcome: for each stock that was asked for, and then for all the rest."""
    ended = [
        (ticker, kind, Outcome("answered", _source_name(source)))
        for ticker, sources in report.result.sources.items()
        for kind, source in sources.items()
    ]
    for missing in report.result.missing:
        state = "failed" if missing.failed or missing.optional else "not_fetched"
        reason = _SOURCE_OF_A_FAILURE.sub(lambda source: _source_name(source[0]), missing.reason)
        ended.append((missing.ticker, missing.kind, Outcome(state, sentence(reason), tuple(missing.needs))))

    groups: dict[str, dict[Outcome, list[str]]] = {ticker: {} for ticker in (*report.tickers, _BESIDES)}
    for ticker, kind, outcome in ended:
        is_own = ticker in report.tickers
        name = _kind_name(kind) if is_own or kind in ("market_news", "feeds") else ticker
        groups[ticker if is_own else _BESIDES].setdefault(outcome, []).append(name)
    return {heading: outcomes for heading, outcomes in groups.items() if outcomes}


def _kind_name(kind: str) -> str:
    return Phrase("Filings") if kind == "filings" else table_name(kind)


def _source_name(source: str) -> str:
    return _SOURCE_NAMES.get(source, source)
