"""The ledger holds every figure and series of a note. A section can show a number only by entering it here."""

import math
from collections.abc import Mapping
from datetime import date, datetime

from citedesk.catalog import CATALOG, fact_name
from citedesk.evidence.arithmetic import Operand, operands_in, work_out
from citedesk.evidence.price_path import event_moves, notable_closes
from citedesk.i18n import Phrase, translate
from citedesk.present.note.exhibit_figures import exhibit_figures, exhibit_series
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.note import Figure, Series
from citedesk.text.formatting import format_day

CLOSES = "closes"
"""This is the id of the series of daily closes."""


class Ledger:
    """A ledger starts with the evidence's facts and cells, and sections add their own figures to it."""

    def __init__(self, evidence: Evidence, proposed: Mapping[str, Fact], lang: str) -> None:
        """`proposed` holds the trader's levels, which are assumptions."""
        self._lang, self._evidence = lang, evidence
        self.figures = {key: self._of_fact(fact) for key, fact in evidence.facts.items()}
        for key, cell in exhibit_figures(evidence, lang).items():
            label = self.figures[key].label if key in self.figures else cell.label
            self.figures[key] = cell.model_copy(update={"label": label})
        for fact in proposed.values():
            self.assume(
                fact.id, CATALOG[fact.id].name, fact.value, fact.unit, Phrase("the trader's proposal")
            )
        for past in notable_closes(evidence).values():
            self.close_on(past.period_end)
        for move in event_moves(evidence).values():
            label = Phrase("Price return on {day}", day=format_day(move.period_end, lang))
            if move.id.startswith("market"):
                label = Phrase("The market's price return on {day}", day=format_day(move.period_end, lang))
            self.figures[move.id] = self._of_fact(move).model_copy(update={"label": translate(label, lang)})
        self._show_formulas_of_facts()
        self.series = exhibit_series(evidence, lang)
        close = evidence.facts["close"]
        self.add_series(CLOSES, CATALOG["close"].name, close.unit, close.source, evidence.closes)

    def __contains__(self, key: object) -> bool:
        return key in self.figures

    def value(self, key: str) -> float:
        """Return a figure's value."""
        return self.figures[key].value

    def fact(
        self, key: str, label: str, value: float, unit: str, *, period: str, source: str, known_at: datetime
    ) -> str:
        """Enter a value that the evidence holds outside its facts, such as an event's move, and return its id."""
        self.figures[key] = Figure(
            id=key,
            kind="fact",
            label=translate(label, self._lang),
            value=value,
            unit=unit,
            period=period,
            source=translate(source, self._lang),
            known_at=known_at,
        )
        return key

    def close_on(self, day: date) -> str:
        """Enter the close of one of the chart's days, and return its id."""
        close, label = self._evidence.facts["close"], Phrase("Close on {day}", day=day)
        key, value = f"close_d{day:%Y%m%d}", self._evidence.closes[day]
        self.figures[key] = Figure(
            id=key,
            kind="fact",
            label=translate(label, self._lang),
            value=value,
            unit=close.unit,
            period=str(day),
            source=close.source,
        )
        return key

    def assume(self, key: str, label: str, value: float, unit: str, by: str) -> str:
        """Enter an assumption, and return its id. `by` says who made it."""
        label, source = translate(label, self._lang), translate(by, self._lang)
        self.figures[key] = Figure(
            id=key, kind="assumption", label=label, value=value, unit=unit, source=source
        )
        return key

    def calculate(self, key: str, label: str, formula: str, unit: str) -> str:
        """Work out a formula of `evidence.arithmetic` over figures and series, enter it, and return its id."""
        names = operands_in(formula)
        operands: dict[str, Operand] = {
            name: list(self.series[name].values.values()) if name in self.series else self.value(name)
            for name in names
        }
        self.figures[key] = Figure(
            id=key,
            kind="calculation",
            label=translate(label, self._lang),
            value=work_out(formula, operands),
            unit=unit,
            formula=formula,
            operands=names,
        )
        return key

    def add_series(self, key: str, label: str, unit: str, source: str, values: Mapping[date, float]) -> str:
        """Enter dated values that the evidence holds, and return their id."""
        label, source = translate(label, self._lang), translate(source, self._lang)
        self.series[key] = Series(label=label, unit=unit, source=source, values=dict(sorted(values.items())))
        return key

    def needed_for(self, shown: list[str]) -> tuple[dict[str, Figure], dict[str, Series]]:
        """Return these figures and series, with all that their formulas use."""
        figures, series, waiting = dict[str, Figure](), dict[str, Series](), list(shown)
        for key in waiting:  # the list grows as operands are found
            if key in self.series:
                series[key] = self.series[key]
            elif key not in figures:
                figures[key] = self.figures[key]
                waiting += figures[key].operands
        return figures, series

    def _show_formulas_of_facts(self) -> None:
        """Make a ratio such as `net_margin` the calculation that the table of quarters or years has for it."""
        for key, fact in self._evidence.facts.items():
            for letter in "qy":
                cell = self.figures.get(f"{key}_{letter}{fact.period_end:%Y%m%d}")
                if cell and cell.formula and math.isclose(cell.value, fact.value, rel_tol=1e-10):
                    worked = {"kind": cell.kind, "formula": cell.formula, "operands": cell.operands}
                    self.figures[key] = self.figures[key].model_copy(update=worked)

    def _of_fact(self, fact: Fact) -> Figure:
        return Figure(
            id=fact.id,
            kind="fact",
            label=fact_name(fact.id, self._lang) if fact.id in CATALOG else fact.label,
            value=fact.value,
            unit=fact.unit,
            period=fact.period,
            source=fact.source,
            known_at=fact.known_at,
        )
