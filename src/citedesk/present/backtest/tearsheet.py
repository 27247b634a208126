"""This module shows a backtest as one self-contained page: the verdict first, and the simulated desk last."""

import re
from typing import Any

from citedesk.i18n import Phrase
from citedesk.present.backtest import charts
from citedesk.present.backtest.charts import Curves, has_traded
from citedesk.present.backtest.model_tables import model_tables
from citedesk.present.backtest.study_charts import study_charts
from citedesk.present.backtest.study_tables import correlation_shades
from citedesk.present.backtest.tables import backtest_tables, summary
from citedesk.present.cells import Table, cell
from citedesk.present.labels import term
from citedesk.present.pages import render
from citedesk.records.lab import Backtest

_FINDINGS = {
    "edge": Phrase("An edge"),
    "no_edge": Phrase("No edge"),
    "too_short": Phrase("Too short to tell"),
    "likely_leak": Phrase("Likely leak: do not trust these figures"),
}
_TABLES_BY_SECTION = {
    "exposure": ("alpha", "factors"),
    "trust": ("confidence", "holdout", "set_aside", "leaks"),
    "fit": ("fitted", "fit"),
    "signals": ("signals", "decay", "quintiles", "correlations"),
    "costs": ("costs",),
    "desk": ("rounds", "hits"),
}
"""Any other table follows that of the strategies."""
_STRATEGIES_IN_WORDS = {"desk_unfiltered": "unfiltered desk", "model_one_call": "one-call model"}
"""Other languages have these in words already."""
_FOR_A_TERMINAL = re.compile(r"(?<![\w-])--[a-z]|`citedesk ")


def tear_sheet(result: Backtest, cumulative: Curves) -> str:
    """Return the tear sheet as an HTML page in English."""
    return render("tearsheet.html", "en", **tear_sheet_context(result, cumulative))


def tear_sheet_context(result: Backtest, cumulative: Curves) -> dict[str, Any]:
    """Return what `tearsheet.html` is given, in any language."""
    return {
        "result": result,
        "for_the_app": for_the_app,
        "summary": summary(result),
        "finding": finding_heading(result.verdict.label),
        "subject": term(result.subject),
        "figures": _key_figures(result),
        "sections": _tables_by_section(result),
        "charts": {
            "growth": charts.growth_chart(result, cumulative),
            "weights": charts.weights_chart(result.fit),
            "drag": charts.drag_chart(result, cumulative),
            "costs": charts.costs_chart(result, cumulative),
            "rounds": charts.rounds_chart(result),
        },
        "studies": study_charts(result.studies),
        "shades": correlation_shades(result.studies),
    }


def for_the_app(remark: str) -> str:
    """Return a remark with its strategies named in words, and with no sentence that names a flag or a command."""
    for name, words in _STRATEGIES_IN_WORDS.items():
        remark = remark.replace(name, words)
    sentences = re.split(r"(?<=\.) +", remark)
    return " ".join(sentence for sentence in sentences if not _FOR_A_TERMINAL.search(sentence))


def finding_heading(label: str) -> str:
    """Return a verdict's label as a heading."""
    return _FINDINGS[label]


def _tables_by_section(result: Backtest) -> dict[str, dict[str, Table]]:
    tables = {name: table for name, table in backtest_tables(result).items() if table.rows or table.note}
    if not has_traded(result, result.subject):
        tables.pop("confidence", None)
    if charts.rounds_chart(result) is None:
        tables.pop("rounds", None)
    sections = _TABLES_BY_SECTION | {"model": tuple(model_tables(result.model)) if result.model else ()}
    if result.verdict.likely_leak:
        sections = {"leak": ("leaks",)} | sections
    placed = {
        section: {name: tables.pop(name) for name in names if name in tables}
        for section, names in sections.items()
    }
    return {"leak": {}} | placed | {"strategies": tables}


def _key_figures(result: Backtest) -> list[tuple[str, str]]:
    """Return the name and value of the subject's main figures, over the same dates as the verdict's words."""
    earned = result.strategies[result.subject]
    if result.tested:
        earned = result.tested.strategies[result.subject]
    elif result.holdout:
        earned = result.holdout.before[result.subject]
    if not earned.turnover:
        return []
    figures: list[tuple[str, str]] = [
        (Phrase("net return a year"), cell(earned.net_pct / 100, ".1%")),
        (Phrase("net Sharpe"), Phrase.joined(" ± ", [cell(earned.sharpe_net), cell(earned.sharpe_se)])),
    ]
    if earned.alpha_pct is not None and earned.alpha_t is not None:
        alpha = Phrase("alpha a year (t {t:z.1f})", t=earned.alpha_t)
        figures += [(alpha, cell(earned.alpha_pct / 100, ".1%")), (Phrase("beta"), cell(earned.beta))]
    return [
        *figures,
        (Phrase("worst drawdown"), cell(earned.max_drawdown_pct / 100, ".1%")),
        (Phrase("turnover a period"), cell(earned.turnover)),
    ]
