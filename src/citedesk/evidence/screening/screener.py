"""This module runs a screen: it decides each stock, sorts the matches, and accounts for all the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from citedesk.checker.formulas.conditions import TextTest, ids_of
from citedesk.checker.formulas.syntax import ids_in
from citedesk.errors import CitedeskError
from citedesk.evidence.screening.deciding import Judge, text_matches
from citedesk.evidence.screening.population import Population
from citedesk.evidence.screening.query import Query, refusing
from citedesk.evidence.screening.stock_facts import Lack
from citedesk.market.exchange_rates import ExchangeRates
from citedesk.market.identity import Company
from citedesk.records.screen import Screen, ScreenCell, ScreenedStock, Undecided
from citedesk.text.formatting import HUNDREDTHS, one_line, whole_currency

_MOST_OTHER_STOCKS = 7
_MOST_TEXTS_NAMED = 12


@dataclass(frozen=True)
class _Match:
    company: Company
    key: float | str | Lack
    row: ScreenedStock | None
    """Under a limit, a row is made only once the stock is known to be shown."""


class Screener:
    """A screener runs one query over one population."""

    def __init__(self, query: Query, population: Population) -> None:
        self._query, self._population = query, population
        self._currency = query.currency or population.commonest_currency()
        self._rates = ExchangeRates(population.latest.view)
        self._rates_asked: dict[tuple[str, str], float | None] = {}
        self._others = {symbol: population.other(symbol) for symbol in self._other_symbols()}

    @refusing("the screen")
    def run(self, watchlist: str | None) -> Screen:
        """Return the screen. `watchlist` is the name of the list that the stocks came from."""
        query, population = self._query, self._population
        matches: list[_Match] = []
        lacking: dict[str, dict[str, str]] = defaultdict(dict)
        rejected = 0
        for company in population.companies:
            judge = self._judge(company)
            verdict = judge.decide(query.condition) if query.condition else True
            if verdict is True:
                key = judge.sort_key(query.sort.tree) if query.sort else judge.stock.ticker
                matches.append(_Match(company, key, None if query.limit else self._row(judge)))
            elif verdict is False:
                rejected += 1
            else:
                for lack in verdict:
                    lacking[lack.fact][judge.stock.ticker] = lack.reason
        unsorted = [match for match in matches if isinstance(match.key, Lack)]
        in_order = [match for match in matches if not isinstance(match.key, Lack)]
        in_order.sort(key=lambda match: match.key, reverse=query.descending)
        shown = [*in_order, *unsorted][: query.limit]
        stocks = [match.row or self._row(self._judge(match.company)) for match in shown]
        view = population.latest.view
        return Screen(
            as_of=population.day,
            cutoff=view.cutoff,
            condition=query.text,
            sort=query.sort.described.id if query.sort else None,
            descending=query.descending,
            watchlist=watchlist,
            screened=len(population.companies),
            matched=len(matches),
            rejected=rejected,
            undecided=len(population.companies) - len(matches) - rejected,
            columns=[column.described for column in query.columns],
            stocks=stocks,
            left_out=sorted(map(_undecided, lacking, lacking.values()), key=lambda group: -group.count),
            unpriced=population.unpriced,
            currency=self._currency,
            rates=self._rates.used,
            notes=[
                *query.advice,
                *self._text_notes(),
                *self._currency_notes(),
                *self._sort_notes(len(unsorted)),
            ],
        )

    def _other_symbols(self) -> list[str]:
        ids = [key for test in self._query.tests for key in ids_of(test)]
        ids += [key for column in self._query.columns for key in ids_in(column.tree)]
        symbols = sorted({key.rpartition(".")[0] for key in ids} - {""})
        if len(symbols) > _MOST_OTHER_STOCKS:
            raise CitedeskError(
                "bad_formula", f"A screen can name {_MOST_OTHER_STOCKS} other stocks. Use fewer."
            )
        return symbols

    def _judge(self, company: Company) -> Judge:
        return Judge(self._population.facts_of(company), self._others, self._currency, self._rate)

    def _rate(self, source: str, target: str) -> float | None:
        if (source, target) not in self._rates_asked:
            known = self._rates.find(source, target) is not None
            self._rates_asked[source, target] = self._rates.rate(source, target) if known else None
        return self._rates_asked[source, target]

    def _row(self, judge: Judge) -> ScreenedStock:
        cells = {column.described.id: judge.cell(column.tree) for column in self._query.columns}
        stock = judge.stock
        return ScreenedStock(
            ticker=stock.ticker,
            name=stock.company.name_on(stock.today),
            as_of=stock.today,
            values={key: cell for key, cell in cells.items() if isinstance(cell, ScreenCell)},
            missing={key: cell.reason for key, cell in cells.items() if isinstance(cell, Lack)},
            warnings=stock.warnings,
        )

    def _text_notes(self) -> Iterator[str]:
        """Say when a text in the condition is no stock's, since it may be misspelt."""
        for test in self._query.tests:
            if not isinstance(test, TextTest) or "." in test.id:
                continue
            found = (
                self._population.facts_of(company).text(test.id) for company in self._population.companies
            )
            texts = sorted({one_line(text, 80) for text in found if isinstance(text, str)})
            for wanted in test.texts:
                if texts and not any(text_matches(text, (wanted,), partly=test.partly) for text in texts):
                    near = get_close_matches(wanted, texts, _MOST_TEXTS_NAMED, cutoff=0)
                    verb = "contains" if test.partly else "is"
                    yield f"No stock's {test.id} {verb} {one_line(wanted, 80)!r}. The nearest are: {'; '.join(near)}."

    def _currency_notes(self) -> Iterator[str]:
        whole = whole_currency(self._currency)[0]
        foreign = {source: rate for (source, _), rate in self._rates_asked.items() if source != whole}
        if converted := sorted(source for source, rate in foreign.items() if rate):
            closes = ", ".join(f"{used.symbol} {used.rate:g} on {used.day}" for used in self._rates.used)
            yield (
                f"Amounts in {', '.join(converted)} were compared in {whole} ({closes}). "
                "Each is shown in its own currency."
            )
        for source in sorted(foreign.keys() - set(converted)):
            yield f"Amounts in {source} were not compared. {self._rates.why_missing(source, whole)}"
        quoted = {company.currency for company in self._population.companies}
        if self._rates_asked and self._currency in HUNDREDTHS:
            yield f"A typed price is in {self._currency}, as prices are quoted. Totals and earnings are in {whole}."
        elif self._rates_asked and whole in map(HUNDREDTHS.get, quoted):
            yield f"A typed price is in {whole}, though some prices are quoted in hundredths of it."

    def _sort_notes(self, unsorted: int) -> Iterator[str]:
        if unsorted and self._query.sort:
            subject = "1 match has" if unsorted == 1 else f"{unsorted:,} matches have"
            yield f"{subject} no {self._query.sort.described.id} to sort by. Such a stock comes last."


def _undecided(fact: str, reasons: dict[str, str]) -> Undecided:
    counts = dict(Counter(reasons.values()).most_common())
    return Undecided(fact=fact, count=len(reasons), tickers=list(reasons), reasons=counts)
