"""This module ranks several stocks' decisions in a table, for the terminal."""

from collections.abc import Sequence

from citedesk.present.cells import Table, cell
from citedesk.present.saved_rule import notes_on_views, view_cell
from citedesk.records.runs import Analysis

_ABOUT_THE_VERDICT = (
    "“verdict” is the rule's mean score. Whatever that is, the rule holds if its signals disagree sharply."
)


def ranking_table(results: Sequence[Analysis]) -> Table:
    """Return the terminal's table of several stocks' decisions, the best first."""
    repeated = any(result.stability for result in results)
    columns = ["ticker", "desk", "rating", "agreement", "rule", "verdict", "run"]
    if not repeated:
        columns.remove("agreement")
    views = {result.ticker: result.saved_rule for result in results if result.saved_rule}
    has_views = any(view.action for view in views.values())
    if has_views:
        columns.insert(-1, "saved rule")
    rows = []
    for result in _ranked(results):
        if result.decision:
            row = [result.ticker, result.decision.action, str(result.decision.rating)]
        else:
            row = [result.ticker, "abstains" if result.stability else result.outcome, ""]
        if repeated:
            row.append(cell(result.stability.agreement if result.stability else None, ".0%"))
        row += [result.rule.action or "n/a", cell(result.rule.verdict, "+.2f")]
        if has_views:
            row.append(view_cell(views.get(result.ticker)))
        rows.append([*row, result.run_id])
    notes = [_ABOUT_THE_VERDICT, *notes_on_views(views)]
    return Table(f"Ranked, as of {results[0].as_of}", columns, rows, " ".join(notes))


def _ranked(results: Sequence[Analysis]) -> list[Analysis]:
    """Sort by the desk's rating, then by the rule's verdict. Those with no decision come last."""

    def rank(result: Analysis) -> tuple[float, float, str]:
        rating = result.decision.rating if result.decision else float("-inf")
        return -rating, -(result.rule.verdict or 0), result.ticker

    return sorted(results, key=rank)
