"""This module gives the growth that a company has really had, without letting one year or one quarter make it."""

import math
from dataclasses import dataclass
from itertools import pairwise

from citedesk.evidence.exhibits.periods import ROWS
from citedesk.i18n import Phrase
from citedesk.present.note.sections.statement_periods import Accounts, Periods, has_one_off
from citedesk.present.note.writing import NoteWriter

_FASTEST_GUIDE = 40
"""A figure that changes by more than this percentage a year is rebounding or collapsing, and is no guide."""
_WIDEST_SPREAD = 15
"""Quarters whose rates of growth are more percentage points apart than this have no typical rate."""
_MOST_FROM_THE_FIRST_YEAR, _A_JUMP = 2 / 3, 0.15
_FEWEST_YEARS = 3


@dataclass(frozen=True)
class Compounded:
    """This is a figure's yearly growth from one fiscal year to a later one."""

    figure: str
    first_year: str
    last_year: str


@dataclass(frozen=True)
class Pace:
    """This is the id of a yearly rate of growth, with the words that say when the company had it."""

    figure: str
    when: Phrase


def compounded(
    note: NoteWriter, years: Periods | None, row: str, *, per_share: bool = False
) -> Compounded | None:
    """Enter a row's yearly growth over three or more fiscal years in a row, none of them negative.

    A first year is left out if the jump from it is most of the whole change, and for a figure per share so is
    an end year that holds a one-off.
    """
    keys = years.unbroken(row, len(years.ends)) if years else []
    if years is None or len(keys) < _FEWEST_YEARS or min(map(note.value, keys)) <= 0:
        return None
    if len(years.unbroken(f"{row.removesuffix('_diluted')}_growth", len(keys))) < len(keys) - 1:
        return None  # a year's growth was withheld, as for a split that is not recorded
    places = list(range(-len(keys), 0))
    while (per_share or row == "eps_diluted") and places and has_one_off(note, keys[places[-1]]):
        places.pop()
    if _is_the_first_years_doing([note.value(keys[place]) for place in places]):
        places.pop(0)
    if len(places) < _FEWEST_YEARS:
        return None
    first, last = keys[places[0]], keys[places[-1]]
    ratio, name = f"{last} / {first}", ROWS[row]
    if per_share:
        shares = [years.at("shares_diluted", place) for place in (places[0], places[-1])]
        if None in shares or not note.has("share_count_change"):
            return None
        ratio, name = f"{ratio} * {shares[0]} / {shares[1]}", Phrase("Sales per share")
    first_year, last_year = years.year_of(places[0]), years.year_of(places[-1])
    label = Phrase(
        "{name}: yearly growth, fiscal {first} to {last}", name=name, first=first_year, last=last_year
    )
    key = f"{row}_per_share_compounded" if per_share else f"{row}_compounded"
    formula = f"100 * (({ratio}) ** (1 / {len(places) - 1}) - 1)"
    return Compounded(note.ledger.calculate(key, label, formula, "%"), first_year, last_year)


def growth_record(note: NoteWriter, accounts: Accounts, main: str) -> list[Pace]:
    """Return the rates at which the figure behind a multiple has grown, for each share."""
    if main == "pb_ratio":
        paces = _of_book_value(note, accounts.latest)
    elif main == "ps_ratio":
        paces = _over_years(compounded(note, accounts.years, "revenue", per_share=True))
    else:
        paces = [
            *_over_years(compounded(note, accounts.years, "eps_diluted")),
            *_recent_eps(note, accounts.latest),
        ]
    return [pace for pace in paces if abs(note.value(pace.figure)) <= _FASTEST_GUIDE]


def _is_the_first_years_doing(values: list[float]) -> bool:
    steps = [math.log(later / earlier) for earlier, later in pairwise(values)]
    if len(steps) < 2 or abs(steps[0]) < _A_JUMP:
        return False
    return steps[0] * sum(steps) > 0 and abs(steps[0]) > _MOST_FROM_THE_FIRST_YEAR * abs(sum(steps))


def _over_years(record: Compounded | None) -> list[Pace]:
    if record is None:
        return []
    return [
        Pace(
            record.figure,
            Phrase("its pace from fiscal {first} to {last}", first=record.first_year, last=record.last_year),
        )
    ]


def _recent_eps(note: NoteWriter, quarters: Periods) -> list[Pace]:
    """Return the median growth of the last four quarters that no one-off distorts, if three of them agree."""
    if quarters.are_years:
        return []
    keys = [
        key
        for key in quarters.unbroken("eps_growth", 4)
        if not any(has_one_off(note, eps) for eps in note.ledger.figures[key].operands)
    ]
    rates = [note.value(key) for key in keys]
    if len(keys) < 3 or max(rates) - min(rates) > _WIDEST_SPREAD:
        return []
    label = Phrase("Median growth in EPS in recent quarters, without one-offs")
    rate = note.ledger.calculate("eps_growth_recent", label, f"median({', '.join(keys)})", "%")
    return [Pace(rate, Phrase("its median in recent quarters"))]


def _of_book_value(note: NoteWriter, periods: Periods) -> list[Pace]:
    rate = book_value_growth(note, periods)
    return [Pace(rate, Phrase("its pace over the last year"))] if rate else []


def book_value_growth(note: NoteWriter, periods: Periods) -> str | None:
    """Enter the growth of a lender's book value per share over the last year, and return its id."""
    now, before = periods.at("book_value_per_share"), periods.year_before("book_value_per_share")
    if now is None or before is None or not note.has("share_count_change"):
        return None  # without a change in the share count, a split may lie between the two
    label = Phrase("Growth in book value per share over a year")
    return note.ledger.calculate("book_value_per_share_growth", label, f"100 * ({now} / {before} - 1)", "%")
