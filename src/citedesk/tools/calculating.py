"""This tool works out a formula over facts. Like the others, it reads only through the clock.

Its docstring is sent to models, so a change to it is a change to a prompt.
"""

from collections.abc import Collection
from typing import Annotated

from pydantic import Field

from citedesk.checker import formulas
from citedesk.errors import CitedeskError
from citedesk.evidence.audit.exhibit_facts import exhibit_facts
from citedesk.evidence.exhibits.assembly import with_exhibits
from citedesk.records.evidence import Fact
from citedesk.records.tools import Calculated
from citedesk.tools.builtin import Ticker, When
from citedesk.tools.clock import Clock
from citedesk.tools.registry import tool

_MOST_OTHER_STOCKS = 7
_Formula = Annotated[
    str,
    Field(
        max_length=400,
        description="Fact ids with + - * /, abs, min, max, mean, sum, cagr. No typed figures. A past period's is like "
        "revenue_q20250329 or revenue_y20240928, and another stock's like MSFT.pe_ratio.",
    ),
]


@tool(type="mixed", read_only=True)
def calculate(clock: Clock, ticker: Ticker, formula: _Formula, as_of: When = None) -> Calculated:
    """Work out a formula over a stock's facts, with units, such as `close / sma_50 - 1`."""
    view = clock.view(ticker, as_of)
    symbol = view.symbol(view.company(ticker))
    try:
        facts = _facts_for(clock, symbol, formulas.operands_of(formula), as_of)
        calculation = formulas.calculate(formula, facts)
    except formulas.FormulaError as error:
        raise CitedeskError("bad_formula", str(error)) from None
    return Calculated(
        ticker=symbol,
        cutoff=view.cutoff,
        formula=calculation.formula,
        result=formulas.fact_of(calculation, facts),
        operands=[facts[key] for key in calculation.operands],
    )


def _facts_for(clock: Clock, ticker: str, ids: list[str], as_of: str | None) -> dict[str, Fact]:
    """Return the facts of every stock that the ids name. Another stock's have its symbol in their ids and labels."""
    wanted: dict[str, list[str]] = {}
    for key in ids:
        symbol, _, name = key.rpartition(".")
        wanted.setdefault(symbol, []).append(name)
    if len(wanted.keys() - {""}) > _MOST_OTHER_STOCKS:
        raise formulas.FormulaError(f"A formula can name {_MOST_OTHER_STOCKS} other stocks. Use fewer.")
    facts = _facts_of(clock, ticker, wanted.pop(""), as_of) if "" in wanted else {}
    for symbol, names in wanted.items():
        for name, fact in _facts_of(clock, symbol, names, as_of).items():
            key = f"{symbol}.{name}"
            facts[key] = fact.model_copy(update={"id": key, "label": f"{symbol} {fact.label}"})
    return facts


def _facts_of(clock: Clock, ticker: str, wanted: Collection[str], as_of: str | None) -> dict[str, Fact]:
    """Return a stock's facts. The exhibits are slow to make, so their cells are added only if an id needs them."""
    gatherer = clock.gatherer(clock.view(ticker, as_of))
    evidence = gatherer.evidence(ticker)
    if all(key in evidence.facts for key in wanted):
        return dict(evidence.facts)
    evidence = with_exhibits(evidence, gatherer, clock.options)
    facts = dict(evidence.facts)
    for symbol, cell in exhibit_facts(evidence):
        is_a_peers = symbol != evidence.ticker
        facts[cell.id] = cell.model_copy(update={"label": f"{symbol} {cell.label}"}) if is_a_peers else cell
    return facts
