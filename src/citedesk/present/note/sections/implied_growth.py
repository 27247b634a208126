"""This module works out the growth that today's price implies, and sets it beside the company's record.

A holder earns the dividend yield, the growth of a figure per share, and the change in the multiple on that figure:

    (1 + return) = (1 + yield) * (1 + growth) * (exit multiple / multiple now) ** (1 / years)

With a required return assumed, an exit multiple gives the growth, and a rate of growth gives the exit multiple.
"""

from citedesk.evidence.own_past import comparable_today
from citedesk.i18n import Phrase
from citedesk.present.note.sections.flag_warnings import unadjusted_one_offs
from citedesk.present.note.sections.growth_record import Pace, growth_record
from citedesk.present.note.sections.multiples import NAMES
from citedesk.present.note.sections.statement_periods import Accounts
from citedesk.present.note.writing import NoteWriter
from citedesk.records.note import Block, Heading, Table

_YEARS, _REQUIRED_RETURN = 5, 9.0
_HIGHEST_LASTING_YIELD = 10
"""A yield above this percentage is a special dividend, or is about to be cut."""
_CLEARLY_LOWER, _SAME_MULTIPLE = 0.9, 0.04
_ROUND_MULTIPLES = (
    0.1,
    0.2,
    0.3,
    0.5,
    0.7,
    1,
    1.2,
    1.5,
    2,
    2.5,
    3,
    4,
    6,
    8,
    10,
    12,
    15,
    20,
    25,
    30,
    40,
    50,
    75,
)
_GROWS = {
    "pe_ratio": Phrase("earnings per share"),
    "ps_ratio": Phrase("sales per share"),
    "pb_ratio": Phrase("book value per share"),
}
_ASSUMED_BY = Phrase("the note's own round figure")


def implied_growth(note: NoteWriter, accounts: Accounts, main: str) -> list[Block]:
    """Return what the price needs of growth and of the multiple, or nothing if that would only repeat assumptions."""
    if main == "pb_ratio" and not accounts.is_lender:  # only a lender's book says what it can earn
        return []
    if main == "pe_ratio" and unadjusted_one_offs(note):
        return []
    if note.has("dividend") and not note.has("dividend_yield"):  # a part of the return is not known
        return []
    holding = _Holding(note, main)
    findings = [holding.at_a_lower_multiple(), *holding.at_its_own_pace(growth_record(note, accounts, main))]
    if not any(findings):
        return []
    return [
        Heading(text=note.words(Phrase("The growth that the price implies"))),
        note.paragraph(holding.premise(), *findings),
        holding.table(),
    ]


class _Holding:
    """This is a share that is held for five years to earn the required return."""

    def __init__(self, note: NoteWriter, main: str) -> None:
        self._note, self._main, self._now = note, main, comparable_today(main, note.ledger.figures)
        self._names = {"name": NAMES[main], "figure": _GROWS[main]}
        self._has_yield = (
            note.has("dividend_yield") and note.value("dividend_yield") <= _HIGHEST_LASTING_YIELD
        )
        self._from_the_price = "(1 + implied_return / 100)"
        """This is the factor by which the price must rise each year."""
        if self._has_yield:
            self._from_the_price += " / (1 + dividend_yield / 100)"
        note.ledger.assume(
            "implied_years", Phrase("Years for which the stock is held"), _YEARS, "count", _ASSUMED_BY
        )
        note.ledger.assume(
            "implied_return", Phrase("Required yearly return"), _REQUIRED_RETURN, "%", _ASSUMED_BY
        )

    def premise(self) -> str:
        """Return the sentence that states the assumptions."""
        required = self._note.show("implied_return")
        if self._has_yield:
            return Phrase(
                "Take a holder who wants {required} a year for five years, dividends included.",
                required=required,
            )
        return Phrase(
            "Take a holder who wants {required} a year for five years, counting no dividend.",
            required=required,
        )

    def at_a_lower_multiple(self) -> str:
        """Say what growth is needed if the multiple falls to its own median or its peers'. No rise is counted on."""
        note = self._note
        anchors = {
            f"{self._main}_median": Phrase("its own median"),
            f"{self._main}_peer_median": Phrase("the peers' median"),
        }
        for key, anchor in anchors.items():
            if note.has(key) and note.value(key) < _CLEARLY_LOWER * note.value(self._now):
                return Phrase(
                    "If the {name} falls to {anchor} of {exit}, {figure} must grow {growth} a year.",
                    anchor=anchor,
                    exit=note.show(key),
                    growth=note.show(self._growth_at(key)),
                    **self._names,
                )
        return ""

    def at_its_own_pace(self, record: list[Pace]) -> list[str]:
        """Say on what multiple the stock must end if the company grows as it has."""
        note = self._note
        sentences: list[str] = []
        for pace in record:
            formula = f"{self._now} * ({self._from_the_price} / (1 + {pace.figure} / 100)) ** implied_years"
            label = Phrase(
                "{name} needed in five years, with growth at {pace}", name=NAMES[self._main], pace=pace.when
            )
            needed = note.ledger.calculate(f"implied_exit_at_{pace.figure}", label, formula, "x")
            values = {
                "rate": note.show(pace.figure),
                "pace": pace.when,
                "exit": note.show(needed),
                **self._names,
            }
            change = note.value(needed) / note.value(self._now) - 1
            if abs(change) <= _SAME_MULTIPLE:
                sentences.append(
                    Phrase(
                        "Growth in {figure} of {rate} a year, {pace}, is just enough if the {name} holds.",
                        **values,
                    )
                )
            elif change > 0:
                sentences.append(
                    Phrase(
                        "Growth in {figure} of {rate} a year, {pace}, is not enough unless the {name} rises to {exit}.",
                        **values,
                    )
                )
            else:
                sentences.append(
                    Phrase(
                        "Growth in {figure} of {rate} a year, {pace}, is enough unless the {name} falls below {exit}.",
                        **values,
                    )
                )
        return sentences

    def table(self) -> Table:
        """Return the growth that is needed at two round multiples below today's, and at one above it."""
        note, now = self._note, self._note.value(self._now)
        others = [multiple for multiple in _ROUND_MULTIPLES if abs(multiple / now - 1) > _SAME_MULTIPLE]
        lower, higher = [one for one in others if one < now][-2:], [one for one in others if one > now][:1]
        label = Phrase("{name} in five years", name=NAMES[self._main])
        exits = [
            note.ledger.assume(f"implied_exit_{place}", label, multiple, "x", _ASSUMED_BY)
            for place, multiple in enumerate([*lower, *higher], 1)
        ]
        heads = [Phrase("Well below today's"), Phrase("Below today's")][2 - len(lower) :]
        heads += [Phrase("Above today's")] if higher else []
        rows = [
            note.row(label, *map(note.cell, exits)),
            note.row(Phrase("Growth needed"), *(note.cell(self._growth_at(key)) for key in exits)),
        ]
        return Table(
            id="implied_growth",
            title=note.words(
                Phrase("Yearly growth in {figure} that the price needs", figure=_GROWS[self._main])
            ),
            columns=["", *map(note.words, heads)],
            rows=rows,
            notes=[
                note.words(Phrase("Each further point of required return needs about a point more growth."))
            ],
        )

    def _growth_at(self, exit_multiple: str) -> str:
        formula = (
            f"100 * ({self._from_the_price} * ({self._now} / {exit_multiple}) ** (1 / implied_years) - 1)"
        )
        label = Phrase("Yearly growth in {figure} that the price needs", figure=_GROWS[self._main])
        key = f"implied_growth_at_{exit_multiple.removeprefix('implied_')}"
        return self._note.ledger.calculate(key, label, formula, "%")
