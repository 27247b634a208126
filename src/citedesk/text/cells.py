"""This module reads a table's cells as mentions, where row labels and column headings say what a sentence would."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from citedesk.text.figures import MONEY
from citedesk.text.measures import MEASURES
from citedesk.text.mentions import Mention, mask_periods, subjects_in
from citedesk.text.owners import capitalised_terms
from citedesk.text.tabular import Cell, Table
from citedesk.text.terms import Terms, terms_in, words_in
from citedesk.text.vocabulary import DIRECTIONS, MAY_FORECAST, Kind

_CHANGE = re.compile(
    r"chang|vari[ae]|growth|increase|decrease|\binc\b|\bchg\b|better|favou?rable|y/y|yoy", re.I
)
_INCOME_IN_BRACKETS = re.compile(r"\((?:gains?|income|benefit|profit|credit|increase)\)", re.I)
_USUAL_SCALES = (1e3, 1e6)
_LONGEST_LABEL = 300


class _Label(NamedTuple):
    """A label is what a row's first cell, a heading, a section or a caption says of the cells that it leads to."""

    words: frozenset[str]
    terms: Terms
    names: Terms
    subjects: frozenset[str]
    signs: frozenset[int]
    """These are the signs that its words give an amount, such as -1 for "Net loss"."""
    is_size: bool
    is_change: bool


@lru_cache(maxsize=4096)
def _label(text: str) -> _Label:
    masked = mask_periods(text)[0]
    words = words_in(masked)
    cues = {DIRECTIONS[word] for word in words if word in DIRECTIONS}
    return _Label(
        frozenset(words),
        terms_in(masked),
        capitalised_terms(masked),
        subjects_in(words),
        frozenset(sign for sign, kind in cues if kind in (Kind.NOUN, Kind.RESULT)),
        is_size=(0, Kind.SIZE) in cues,
        is_change=bool(_CHANGE.search(text)),
    )


def read_cells(table: Table) -> list[Mention]:
    """Return each cell with what its table says of it. Positions count from the table's start."""
    states_a_scale = any(cell.figure.scale > 1 for cell in table.cells)
    mentions = [_read_cell(cell, table) for cell in table.cells]
    for cell, mention in zip(table.cells, mentions, strict=True):
        amount = not cell.figure.unit or cell.figure.unit in MONEY
        if amount and not states_a_scale and not cell.scale_stated and "pershare" not in mention.terms:
            mention.likely_scales = _USUAL_SCALES
    return mentions


def _read_cell(cell: Cell, table: Table) -> Mention:
    texts = (cell.label, cell.heading, cell.section, table.caption)
    row, column, section, caption = (_label(text[:_LONGEST_LABEL]) for text in texts)
    figure = replace(cell.figure, start=cell.figure.start - table.start, end=cell.figure.end - table.start)
    if figure.value and _INCOME_IN_BRACKETS.search(cell.label[:_LONGEST_LABEL]) and not column.is_change:
        figure = replace(figure, sign=0)  # either sign may be the gain, and writers give the size alone
    mention = Mention(
        figure,
        period=cell.period,
        terms=(row.terms or section.terms) | column.terms or caption.terms & MEASURES or caption.terms,
        context=row.terms | column.terms | section.terms | caption.terms,
        names=row.names | column.names,
        subjects=row.subjects | section.subjects | column.subjects,
        focus=row.subjects,
        words=row.words,
        noun=table.currency,
        tabular=True,
        listed=not (row.terms or section.terms or column.terms),
        moves=column.is_change,
        cue="change" if row.is_change or section.is_change else "",
        magnitude=(row.is_size or section.is_size) and not row.is_change,
        may_forecast=any(
            not MAY_FORECAST.isdisjoint(label.words) for label in (row, column, section, caption)
        ),
    )
    if (column.signs if column.is_change else row.signs | column.signs) == {-1}:  # "Net loss | 500"
        mention.sign = -1
    elif column.is_change or row.is_change:
        mention.sign = 1
    return mention
