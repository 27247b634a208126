"""This module works out the growth that today's price implies, and sets it beside the company's record.

A holder earns the dividend yield, the growth of a figure per share, and the change in the multiple on that figure.
With a required return and an exit multiple assumed, the growth is the one unknown:

    (1 + return) = (1 + yield) * (1 + growth) * (exit multiple / multiple now) ** (1 / years)
"""

import math
from dataclasses import dataclass

from citedesk.i18n import Phrase
from citedesk.present.note.sections.company_gaps import command_for
from citedesk.present.note.sections.flag_warnings import unadjusted_one_offs
from citedesk.present.note.sections.growth_record import growth_record
from citedesk.present.note.sections.multiples import NAMES
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Table

_YEARS = 5
_RETURNS = {"low": 7.0, "middle": 9.0, "high": 11.0}
_FEWEST_MONTHS_FOR_AN_EXIT = 36
"""The stock's own median is the central exit multiple only if it rests on this many month-ends."""
_HIGHEST_LASTING_YIELD = 10
"""A yield above this percentage is a special dividend, or is about to be cut."""
_SAME_MULTIPLE = 0.04
_CLEAR_DIFFERENCE = 2.5
"""Rates of growth within this many percentage points count as alike, since the assumptions are no finer."""
_ASSUMED_BY = Phrase("a round figure that the note assumes, and not a forecast")


@dataclass(frozen=True)
class _Basis:
    """A basis is the figure that has to grow, with the round multiples that a buyer might pay for it in the end."""

    grows: Phrase
    mature: float
    """This is about what a mature company fetches. It only places the grid."""
    round_multiples: tuple[float, ...]


_BASES = {
    "pe_ratio": _Basis(Phrase("earnings per share"), 16, (3, 4, 6, 8, 10, 12, 15, 20, 25, 30, 40)),
    "ps_ratio": _Basis(Phrase("sales per share"), 2, (0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 4, 6, 8, 10)),
    "pb_ratio": _Basis(Phrase("book value per share"), 1.3, (0.2, 0.3, 0.5, 0.7, 1, 1.2, 1.5, 2, 2.5, 3, 4)),
}


def implied_growth(note: NoteWriter, accounts: Accounts, main: str) -> list[Block]:
    """Return the growth that the price needs on central assumptions, the record beside it, and a grid of others."""
    if main == "pb_ratio" and not accounts.is_lender:  # only a lender's book says what it can earn
        sentence = Phrase(
            "The growth that the price implies needs twelve months' earnings or sales to start from."
        )
        return [note.gap(sentence, None if note.has("net_income_ttm") else command_for(note, "statements"))]
    grid = _Grid(note, main)
    needed = grid.growth("middle", grid.central)
    values = {
        "required": note.show(grid.returns["middle"]),
        "name": NAMES[main],
        "exit": note.show(grid.central),
        "figure": _BASES[main].grows,
        "growth": note.show(needed, unsigned=True),
    }
    if note.value(needed) >= 0:
        finding = Phrase(
            "For the stock to return {required} a year over five years and end on a {name} of {exit}, "
            "{figure} must grow {growth} a year.",
            **values,
        )
    else:
        finding = Phrase(
            "The stock would return {required} a year over five years, and end on a {name} of {exit}, "
            "even if {figure} shrank {growth} a year.",
            **values,
        )
    record = growth_record(note, accounts, main)
    if main == "pe_ratio" and unadjusted_one_offs(note):
        verdict: str = Phrase("The starting earnings include a one-off, so treat the comparison with care.")
    elif record.rates:
        weigh = _verdict_from_revenue if main == "pe_ratio" and record.is_of_revenue else _verdict
        verdict = weigh(note.value(needed), [note.value(key) for key in record.rates])
    else:
        verdict = Phrase("The statements known give no record of growth to hold that against.")
    caveat = (
        Phrase("Sales are worth that multiple only if they come to earn a profit.")
        if main == "ps_ratio"
        else ""
    )
    return [
        Heading(text=note.words(Phrase("The growth that the price implies"))),
        note.paragraph(finding, *record.sentences, verdict, caveat),
        grid.table(),
    ]


def _verdict(needed: float, achieved: list[float]) -> str:
    """Hold the growth that is needed against rates that the same figure has had."""
    if needed > max(achieved) + _CLEAR_DIFFERENCE:
        return Phrase("On these assumptions, the price asks for more than that.")
    if needed < min(achieved) - _CLEAR_DIFFERENCE:
        return Phrase("On these assumptions, the price asks for less than that.")
    if needed > min(achieved) + _CLEAR_DIFFERENCE:
        return Phrase("On these assumptions, the price needs something like the better of those rates.")
    if needed < max(achieved) - _CLEAR_DIFFERENCE:
        return Phrase("On these assumptions, about the lower of those rates would do.")
    return Phrase("On these assumptions, the price asks for about the same again.")


def _verdict_from_revenue(needed: float, achieved: list[float]) -> str:
    """Hold the growth that earnings need against that of revenue, which they match at a constant margin."""
    if needed > max(achieved) + _CLEAR_DIFFERENCE:
        return Phrase(
            "Revenue at that pace would not be enough: it would take wider margins or fewer shares too."
        )
    if needed < min(achieved) - _CLEAR_DIFFERENCE:
        return Phrase("Revenue at that pace would be enough, if margins hold.")
    return Phrase("Revenue at that pace would be about enough, if margins hold.")


class _Grid:
    """The grid holds the assumptions, and enters the growth that each pair of them needs."""

    def __init__(self, note: NoteWriter, main: str) -> None:
        self._note, self._main = note, main
        self._now = "pe_ratio_usual" if main == "pe_ratio" and note.has("pe_ratio_usual") else main
        self._has_yield = (
            note.has("dividend_yield") and note.value("dividend_yield") <= _HIGHEST_LASTING_YIELD
        )
        assume = note.ledger.assume
        assume("implied_years", Phrase("Years for which the stock is held"), _YEARS, "count", _ASSUMED_BY)
        self.returns = {
            name: assume(f"implied_return_{name}", Phrase("Required yearly return"), rate, "%", _ASSUMED_BY)
            for name, rate in _RETURNS.items()
        }
        label = Phrase("{name} in five years", name=NAMES[main])
        rounded = [
            assume(f"implied_exit_{place}", label, multiple, "x", _ASSUMED_BY)
            for place, multiple in enumerate(self._round_exits(), 1)
        ]
        self.central = rounded[1]
        self._exits: dict[str, str] = {
            self._now: Phrase("{multiple}, as today", multiple=note.cell(self._now))
        }
        """These are the ids of the exit multiples, with the names of their rows."""
        median = f"{main}_median"
        if note.has(median) and note.value(median) <= _BASES[main].round_multiples[-1]:
            self._exits[median] = Phrase("{multiple}, its own median", multiple=note.cell(median))
            if len(note.ledger.series[f"{main}_past"].values) >= _FEWEST_MONTHS_FOR_AN_EXIT:
                self.central = min(median, self._now, key=note.value)  # it counts on no rise in the multiple
        for key in rounded:
            alike = [
                one for one in self._exits if abs(note.value(key) / note.value(one) - 1) <= _SAME_MULTIPLE
            ]
            if not alike:
                self._exits[key] = note.cell(key)
            elif key == self.central:
                self.central = alike[0]

    def growth(self, required: str, exit_multiple: str) -> str:
        """Enter the yearly growth that one required return and one exit multiple need, and return its id."""
        after_dividends = " / (1 + dividend_yield / 100)" if self._has_yield else ""
        formula = (
            f"100 * ((1 + {self.returns[required]} / 100){after_dividends}"
            f" * ({self._now} / {exit_multiple}) ** (1 / implied_years) - 1)"
        )
        label = Phrase("Yearly growth in {figure} that the price needs", figure=_BASES[self._main].grows)
        key = f"implied_growth_{required}_at_{exit_multiple.removeprefix('implied_')}"
        return self._note.ledger.calculate(key, label, formula, "%")

    def table(self) -> Table:
        """Return a row for each exit multiple, under a row of the required returns."""
        note = self._note
        rows = [note.row(Phrase("Required yearly return"), *map(note.cell, self.returns.values()))]
        for key in sorted(self._exits, key=note.value):
            name = Phrase("Exit {name} of {multiple}", name=NAMES[self._main], multiple=self._exits[key])
            cells = [note.cell(self.growth(required, key)) for required in self.returns]
            rows.append(note.row(name, *cells, strong=key == self.central))
        notes = [
            Phrase(
                "The returns and the round multiples are assumptions. The bold row is the one in the text."
            )
        ]
        if self._has_yield:
            notes.append(Phrase("Dividends are reinvested at today's yield."))
        else:
            notes.append(
                Phrase("No dividend is counted. One would lower the growth needed by about its yield.")
            )
        if self._now == "pe_ratio_usual":
            notes.append(Phrase("Growth starts from earnings without the one-offs."))
        title = Phrase(
            "Yearly growth in {figure} that the price needs for five years", figure=_BASES[self._main].grows
        )
        heads = ["", Phrase("Lower return"), Phrase("Middle return"), Phrase("Higher return")]
        return Table(
            id="implied_growth",
            title=note.words(title),
            columns=[note.words(head) for head in heads],
            rows=rows,
            notes=[note.words(words) for words in notes],
        )

    def _round_exits(self) -> tuple[float, ...]:
        """Return three round multiples. The middle one lets a high multiple fade halfway to a mature company's."""
        basis, now = _BASES[self._main], self._note.value(self._now)
        aim = min(now, math.sqrt(now * basis.mature))
        inner = range(1, len(basis.round_multiples) - 1)
        middle = min(inner, key=lambda place: abs(math.log(basis.round_multiples[place] / aim)))
        return basis.round_multiples[middle - 1 : middle + 2]
