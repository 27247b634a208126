"""`Frames` is the market's data as it was known at one moment, for a notebook or a signal function."""

import datetime as dt
from collections.abc import Collection, Iterator, Mapping

import polars as pl

from citedesk.errors import CitedeskError
from citedesk.frames import columns
from citedesk.frames.asking import Every, Names, Span, Start, chosen
from citedesk.frames.exchange_view import ExchangeView
from citedesk.frames.factors import FACTORS
from citedesk.frames.loading import Loader
from citedesk.frames.stocks import Stocks
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When, resolve_cutoff
from citedesk.market.statement_items import ITEMS
from citedesk.market.symbols import DEFAULT_EXCHANGE
from citedesk.settings.signals import SignalOptions


class Frames:
    """This gives the data that was known at a cutoff as polars frames. `.to_pandas()` converts any of them.

    `Workspace.frames` makes one, and a backtest hands one to a signal function that asks for it. It can be
    moved to an earlier moment, and never to a later one. Its methods have these arguments in common:

    - `tickers` is one stock or several, by an old or a new symbol. The default is the universe, with the stocks
      that have stopped trading. Each is shown under the symbol that it has at the cutoff.
    - `start` and `end` are the first and the last day. `start` can also be a `timedelta` before the cutoff.
    - `last` keeps only that many of the latest dates.
    - `every` is `daily`, `weekly` or `monthly`. The dates are each period's last session, and the latest session.
    """

    __slots__ = ("_day", "_stocks")

    def __init__(self, stocks: Stocks, day: dt.date | None = None) -> None:
        self._stocks, self._day = stocks, day

    def __repr__(self) -> str:
        return f"Frames(as_of={self.date}, stocks={len(self.tickers)})"

    @property
    def cutoff(self) -> dt.datetime:
        """Return the last moment that is seen, in UTC, on the exchange that has most of the universe."""
        return self._stocks.main_exchange.view.cutoff

    @property
    def date(self) -> dt.date:
        """Return the cutoff's date on that exchange. In a backtest, it is the decision's date."""
        return self._day or self._stocks.main_exchange.calendar.local_day(self.cutoff)

    @property
    def tickers(self) -> list[str]:
        """Return the universe, with the stocks that have stopped trading."""
        return [stock.ticker for stock in self._stocks.universe]

    def at(self, as_of: When) -> "Frames":
        """Return the frames of an earlier date or time, which share what these have loaded."""
        main = self._stocks.main_exchange
        if resolve_cutoff(as_of, main.calendar, self.cutoff)[1]:
            message = f"{as_of} is after the cutoff. Ask for {self.cutoff.isoformat()} or earlier."
            raise CitedeskError("after_cutoff", message)
        earlier = {
            name: ExchangeView(
                one.loader, one.view.at(resolve_cutoff(as_of, one.calendar, one.view.cutoff)[0])
            )
            for name, one in self._stocks.exchanges.items()
        }
        return Frames(Stocks(earlier, self._stocks.tested))

    def companies(self, tickers: Names = None) -> pl.DataFrame:
        """Return each company's name, sector and listing. The default is all that have prices, funds too."""
        return self._stocks.table(tickers)

    def prices(
        self,
        tickers: Names = None,
        *,
        start: Start = None,
        end: When = None,
        last: int | None = None,
        wide: bool | str = False,
    ) -> pl.DataFrame:
        """Return daily bars as traded, and `adj_close`, which allows for the splits and dividends so far.

        With `wide`, there is a column for each stock. It holds `adj_close`, or the column that `wide` names.
        """
        span = Span(start, end, last)
        if not wide:
            return self._stocks.gather(tickers, lambda one, some: one.prices(some, span), columns.PRICES)
        value = "adj_close" if wide is True else chosen([wide], columns.PRICE_LEVELS, "column of prices")[0]
        tickers = [stock.ticker for stock in self._stocks.named(tickers)]
        schema = columns.BY_DATE | columns.numbers([value])
        rows = self._stocks.gather(tickers, lambda one, some: one.prices(some, span), schema)
        return columns.widened(rows, value, tickers)

    def returns(
        self,
        tickers: Names = None,
        *,
        start: Start = None,
        end: When = None,
        last: int | None = None,
        every: Every = "daily",
        wide: bool = False,
    ) -> pl.DataFrame:
        """Return total returns from close to close, as fractions, each dated at the end of its period.

        With `wide`, there is a column for each stock.
        """
        span = Span(start, end, last, every)
        tickers = [stock.ticker for stock in self._stocks.named(tickers)]
        rows = self._stocks.gather(tickers, lambda one, some: one.returns(some, span), columns.RETURNS)
        return columns.widened(rows, "return", tickers) if wide else rows

    def statements(
        self,
        tickers: Names = None,
        *,
        items: Names = None,
        start: Start = None,
        end: When = None,
        revisions: bool = False,
    ) -> pl.DataFrame:
        """Return the statements' figures as filed, each with the moment at which it became known.

        A restated figure has its latest version by the cutoff. With `revisions`, each version has a row.
        `start` and `end` apply to `known_at`.
        """
        span, wanted = Span(start, end), chosen(items, ITEMS, "item")

        def read(exchange: ExchangeView, companies: list[str]) -> pl.DataFrame:
            rows = exchange.statements(companies, span, revisions=revisions)
            return rows if items is None else rows.filter(pl.col("item").is_in(wanted))

        return self._stocks.gather(tickers, read, columns.STATEMENTS)

    def stories(
        self, tickers: Names = None, *, start: Start = None, end: When = None, copies: bool = False
    ) -> pl.DataFrame:
        """Return the stories, with a tone from −1 to 1. Repeats of earlier ones come only with `copies`."""
        span = Span(start, end)
        rows = self._stocks.gather(tickers, lambda one, some: one.stories(some, span), columns.STORIES)
        return rows if copies else rows.filter(pl.col("copy_of").is_null())

    def posts(
        self, tickers: Names = None, *, start: Start = None, end: When = None, uncounted: bool = False
    ) -> pl.DataFrame:
        """Return the posts, with a lean of −1, 0 or 1. Those that no score counts come only with `uncounted`."""
        span = Span(start, end)
        rows = self._stocks.gather(tickers, lambda one, some: one.posts(some, span), columns.POSTS)
        return rows if uncounted else rows.filter("counted")

    def scores(
        self,
        tickers: Names = None,
        *,
        start: Start = None,
        end: When = None,
        last: int | None = None,
        every: Every = "weekly",
    ) -> pl.DataFrame:
        """Return the four scores, their inputs and the rule's answer, each as it was at its date's close."""
        span = Span(start, end, last, every)
        return self._stocks.gather(tickers, lambda one, some: one.scores(some, span), columns.SCORES)

    def factors(
        self,
        tickers: Names = None,
        *,
        names: Names = None,
        start: Start = None,
        end: When = None,
        last: int | None = None,
        every: Every = "weekly",
    ) -> pl.DataFrame:
        """Return valuation, growth, margins, quality, momentum and risk, each as it was at its date's close.

        The columns are facts of the evidence, in its units, so 12.5 is 12.5%. Asking for few `names` is quicker.
        """
        span, wanted = Span(start, end, last, every), chosen(names, FACTORS, "factor")
        schema = columns.BY_DATE | columns.numbers(wanted)
        return self._stocks.gather(tickers, lambda one, some: one.factors(some, span, wanted), schema)


def frames_on(market: AsOf, as_of: When, options: SignalOptions) -> Frames:
    """Return the frames of a date, which means its close on each stock's exchange, or of a moment."""
    exchanges = {}
    for name in _exchanges(market):
        view = market.at(resolve_cutoff(as_of, market.calendar(name), market.cutoff)[0])
        exchanges[name] = ExchangeView(Loader(view, name, options), view)
    return Frames(Stocks(exchanges, None))


def frames_through(
    market: AsOf, cutoffs: Mapping[dt.date, dt.datetime], options: SignalOptions, tested: Collection[str]
) -> Iterator[Frames]:
    """Yield the frames of each of a backtest's decisions. They share their tables, so each is made once."""
    loaders = {name: Loader(market, name, options, list(cutoffs.values())) for name in _exchanges(market)}
    members = frozenset(tested)
    for day, cutoff in cutoffs.items():
        view = market.at(cutoff)
        yield Frames(Stocks({name: ExchangeView(one, view) for name, one in loaders.items()}, members), day)


def _exchanges(market: AsOf) -> list[str]:
    return sorted({company.exchange for company in market.listed.values()}) or [DEFAULT_EXCHANGE]
