"""This module shows a sweep as one self-contained page."""

from typing import Any

from citedesk.present.backtest.tearsheet import finding_heading, for_the_app
from citedesk.present.backtest.verdict_tables import confidence_table, leaks_table, set_aside_table
from citedesk.present.cells import Table
from citedesk.present.pages import render
from citedesk.present.sweep import words
from citedesk.present.sweep.heat_maps import heat_maps
from citedesk.present.sweep.setting_names import AS_TYPED, Naming
from citedesk.present.sweep.tables import points_table
from citedesk.records.sweep import Sweep


def sweep_page(result: Sweep, lang: str = "en") -> str:
    """Return the sweep as an HTML page."""
    return render("sweep.html", lang, **sweep_context(result))


def sweep_context(result: Sweep, naming: Naming = AS_TYPED) -> dict[str, Any]:
    """Return what `sweep.html` is given, in any language."""
    return {
        "result": result,
        "for_the_app": for_the_app,
        "summary": words.summary(result),
        "finding": finding_heading(result.verdict.label),
        "about_the_best": words.about_the_best(result, naming),
        "about_overfitting": words.about_overfitting(result),
        "about_surroundings": words.about_surroundings(result, naming),
        "about_the_grid": words.about_the_grid(result, naming),
        "heat_maps": heat_maps(result, naming),
        "points": points_table(result, naming=naming),
        "scrutiny": _scrutiny_tables(result),
    }


def _scrutiny_tables(result: Sweep) -> list[Table]:
    """Return the figures that the verdict on the best rests on."""
    tables = [
        confidence_table(result.confidence, result.subject),
        leaks_table(result.leak_checks),
        set_aside_table(result.set_aside),
    ]
    return [table for table in tables if table.rows]
