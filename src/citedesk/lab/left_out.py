"""This module names the stocks and funds that a backtest's default universe leaves out."""

from collections import defaultdict
from collections.abc import Iterator

from citedesk.i18n import Phrase
from citedesk.lab.panel import Panel
from citedesk.settings.backtest import BacktestOptions

_MOST_NAMED = 8


def left_out(panel: Panel, options: BacktestOptions) -> Iterator[Phrase]:
    """Yield a warning for each other exchange that has stocks, and one for funds."""
    if options.universe is not None:
        return
    view, tested = panel.view, set(panel.grid.companies)
    benchmark = view.find(options.benchmark) if options.benchmark else None
    funds, by_exchange = [], defaultdict(list)
    for company in view.listed.values():
        if company.id in tested or company is benchmark or company.kind != "stock":
            continue
        if company.seems_fund:
            funds.append(view.symbol(company))
        else:
            by_exchange[company.exchange].append(view.symbol(company))
    for exchange, symbols in sorted(by_exchange.items()):
        yield Phrase(
            "Left out: the stocks on {exchange} ({count:,}), since a backtest takes one exchange. "
            "To test them, pass --universe {tickers}",
            exchange=exchange,
            count=len(symbols),
            tickers=_first_few(symbols),
        )
    if funds:
        yield Phrase(
            "Left out as funds ({count:,}): {tickers}. To test one, name it in --universe, "
            "or give it the type 'stock' in a companies table.",
            count=len(funds),
            tickers=_first_few(funds),
        )


def _first_few(symbols: list[str]) -> str:
    shown = sorted(symbols)[:_MOST_NAMED]
    return ",".join([*shown, "…"] if len(symbols) > _MOST_NAMED else shown)
