"""This command sets stocks side by side."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import AsOfFlag, JsonFlag, flags_of, named_tickers, open_workspace, with_flags
from citedesk.cli.output import console, print_json, table
from citedesk.settings.signals import PeerOptions, SignalOptions

if TYPE_CHECKING:
    from citedesk.records.comparison import ComparedCompany, ComparedFigure, StockComparison

_GROWTH = {
    "revenue_growth": "revenue\ngrowth",
    "eps_growth": "EPS\ngrowth",
    "gross_margin": "gross\nmargin",
    "operating_margin": "operating\nmargin",
    "net_margin": "net\nmargin",
}
_VALUATION = {
    "market_cap": "market\nvalue",
    "pe_ratio": "P/E",
    "ps_ratio": "P/S",
    "pb_ratio": "P/B",
    "ev_to_ebitda": "EV to\nEBITDA",
    "free_cash_flow_yield": "FCF\nyield",
    "dividend_yield": "dividend\nyield",
}
_RETURNS = {
    "return_on_equity": "on\nequity",
    "return_on_capital": "on invested\ncapital",
    "return_20d": "price,\n20 sessions",
    "return_3m": "price,\n3 months",
    "return_12m": "price,\n12 months",
}
_SCALES = {1e12: "T", 1e9: "B", 1e6: "M"}


@with_flags(flags_of(PeerOptions), flags_of(SignalOptions, only=["universe"]))
def compare(
    context: typer.Context,
    tickers: Annotated[
        list[str], typer.Argument(metavar="TICKER", help="Several stocks, or one to compare with its peers.")
    ],
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Compare stocks' growth, margins, valuation and returns."""
    workspace = open_workspace(context)
    comparison = workspace.compare(named_tickers(workspace, tickers, None), as_of, **settings)
    if as_json:
        print_json(comparison.to_json())
    else:
        _show(comparison)


def _show(comparison: "StockComparison") -> None:
    out, first = console(), comparison.companies[0]
    out.print(f"{first.ticker if comparison.basis else 'Comparison'}, as of {first.as_of}", style="bold")
    out.print(" ".join([comparison.description, *comparison.notes]))
    footnotes: dict[str, int] = {}
    for title, headings in (
        ("Growth and margins", _GROWTH),
        ("Valuation", _VALUATION),
        ("Returns", _RETURNS),
    ):
        rows = [
            [company.ticker, *(_cell(company, key, footnotes) for key in headings)]
            for company in comparison.companies
        ]
        periods = [_period(company) for company in comparison.companies]
        if comparison.median.keys() & headings.keys():
            medians = (_short(comparison.median[key]) if key in comparison.median else "" for key in headings)
            rows.append(["median", *medians])
            periods.append("")
        columns = "".join(f"|>{heading}" for heading in headings.values())
        if headings is _GROWTH:
            columns, rows = (
                f"{columns}|period",
                [[*row, period] for row, period in zip(rows, periods, strict=True)],
            )
        out.print(f"\n{title}", style="bold")
        out.print(table(columns, rows))
    if footnotes:
        out.print(
            "", table("|", ((f"[{number}]", reason) for reason, number in footnotes.items())), style="dim"
        )
    warned = defaultdict(list)
    for company in comparison.companies:
        for warning in company.warnings:
            warned[warning].append(company.ticker)
    if warned:
        out.print("", table("|", (("\n".join(names), warning) for warning, names in warned.items())))


def _cell(company: "ComparedCompany", key: str, footnotes: dict[str, int]) -> str:
    """Write a figure, or the number of the footnote that says why there is none."""
    if key in company.figures:
        return _short(company.figures[key])
    reason = company.reasons[company.withheld[key]]
    return f"[{footnotes.setdefault(reason, len(footnotes) + 1)}]"


def _short(figure: "ComparedFigure") -> str:
    if figure.unit in ("%", "x"):
        return f"{round(figure.value, 1) + 0.0:,.1f}{figure.unit}".replace("-", "−")
    size = next((size for size in _SCALES if figure.value >= size), 1.0)
    return f"{figure.value / size:,.{2 if size == 1e12 else 1}f}{_SCALES.get(size, '')} {figure.unit}"


def _period(company: "ComparedCompany") -> str:
    return f"{company.span} to {company.period.rpartition('/')[2]}" if company.period else ""
