"""This module names the stocks and funds that a backtest leaves out, and says what it converts."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from citedesk.i18n import Phrase
from citedesk.lab.membership import describe_gap, first_few, usual_currency
from citedesk.lab.panel import Panel
from citedesk.market.calendar import stamp
from citedesk.market.exchange_rates import rate_symbols
from citedesk.market.rate_history import RateHistory
from citedesk.market.schema import STATEMENTS
from citedesk.market.symbols import DEFAULT_EXCHANGE
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.statement_lines import conversion
from citedesk.text.formatting import whole_currency


def left_out(panel: Panel, options: BacktestOptions) -> Iterator[Phrase]:
    """Yield a warning for each group of stocks that is left out, and for what is or is not converted."""
    for gap in panel.rate_gaps:
        yield describe_gap(panel.view, gap)
    if options.universe is None:
        yield from _outside_the_default_universe(panel, options)
    if panel.currency is None:
        yield from _unconverted(panel)
        return
    traded = np.array(panel.grid.companies)[panel.live.any(axis=0)]
    sizes = Counter(panel.view.listed[key].exchange for key in traded)
    yield Phrase(
        "Returns are in {currency}, unhedged, for the stocks on {exchanges}.",
        currency=panel.currency,
        exchanges=", ".join(f"{name} ({count})" for name, count in sizes.most_common()),
    )
    yield from _foreign_statements(panel)


def _outside_the_default_universe(panel: Panel, options: BacktestOptions) -> Iterator[Phrase]:
    view = panel.view
    accounted_for = {*panel.grid.companies, *(key for gap in panel.rate_gaps for key in gap.companies)}
    benchmark = view.find(options.benchmark) if options.benchmark else None
    funds, by_exchange = [], defaultdict(list)
    for company in view.listed.values():
        if company.id in accounted_for or company is benchmark or company.kind != "stock":
            continue
        if company.seems_fund:
            funds.append(view.symbol(company))
        else:
            by_exchange[company.exchange].append(view.symbol(company))
    for exchange, symbols in sorted(by_exchange.items()):
        yield Phrase(
            "Left out: the stocks on {exchange} ({count:,}), since a backtest of a real model or of funds takes "
            "one exchange. To test them, pass --universe {tickers}",
            exchange=exchange,
            count=len(symbols),
            tickers=first_few(symbols),
        )
    if funds:
        yield Phrase(
            "Left out as funds ({count:,}): {tickers}. To test one, name it in --universe, "
            "or give it the type 'stock' in a companies table.",
            count=len(funds),
            tickers=first_few(funds),
        )


def _unconverted(panel: Panel) -> Iterator[Phrase]:
    """One exchange can quote in several currencies, as London does."""
    companies = [panel.view.listed[key] for key in panel.grid.companies]
    usual = usual_currency(companies)
    if others := [company for company in companies if whole_currency(company.currency)[0] != usual]:
        yield Phrase(
            "Not quoted in {currency}, and not converted ({count:,}): {tickers}. "
            "To convert their returns, pass --currency {currency}",
            currency=usual,
            count=len(others),
            tickers=first_few([panel.view.symbol(company) for company in others]),
        )


def _foreign_statements(panel: Panel) -> Iterator[Phrase]:
    """Name the stocks whose book value lacks a rate to their price's currency, and those that may be receipts."""
    view, cutoffs, rates = panel.view, panel.scores.timeline.cutoffs, RateHistory(panel.view)
    columns = {key: column for column, key in enumerate(panel.grid.companies)}
    lines = view.rows(STATEMENTS, panel.grid.companies, columns=["metric", "currency"]).filter(
        metric="equity"
    )
    changes = lines.filter(lines.select("company", "currency").to_struct().rle_id().is_first_distinct())
    lacking, symbols, receipts = set(), set(), set()
    rows = changes.select("company", "currency", "known_at").rows()
    for place, (key, currency, since) in enumerate(rows):
        company = view.listed[key]
        if conversion(currency, company.currency):
            continue
        in_use = panel.live[:, columns[key]] & (cutoffs >= stamp(since))
        if place + 1 < len(rows) and rows[place + 1][0] == key:
            in_use &= cutoffs < stamp(rows[place + 1][2])
        if np.isnan(rates.fresh(currency, company.currency, cutoffs[in_use])).any():
            lacking.add(view.symbol(company))
            symbols.update(rate_symbols(currency, company.currency))
        elif in_use.any() and company.exchange == DEFAULT_EXCHANGE and company.shares_each == 1:
            receipts.add(view.symbol(company))
    if lacking:
        yield Phrase(
            "No book-to-price on some dates, for lack of a rate from the statements' currency to the price's "
            "({count:,}): {tickers}. Get it with `citedesk fetch {symbols}`.",
            count=len(lacking),
            tickers=first_few(list(lacking)),
            symbols=" ".join(sorted(symbols)),
        )
    if receipts:
        yield Phrase(
            "Listed in the US with statements in another currency, and taken as one ordinary share each "
            "({count:,}): {tickers}. If one is a depositary receipt, import its adr_ratio.",
            count=len(receipts),
            tickers=first_few(list(receipts)),
        )
