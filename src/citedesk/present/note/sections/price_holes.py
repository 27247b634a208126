"""This module discloses runs of sessions that have no close, which the chart draws straight through."""

import shlex
from datetime import date
from itertools import pairwise

import numpy as np

from citedesk.i18n import Phrase
from citedesk.market.calendar import build_calendar
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Evidence
from citedesk.records.note import NamedGap

_FEWEST_SESSIONS = 3


def price_holes(note: NoteWriter) -> list[NamedGap]:
    """Return a gap that dates the longest hole in the chart's closes, if there is one."""
    holes = _holes(note.evidence)
    if not holes:
        return []
    longest = max(holes, key=len)
    days = {"first": note.day(longest[0]), "last": note.day(longest[-1])}
    if len(holes) == 1:
        missing = Phrase(
            "There are no closes from {first} to {last}, so a high or a low may be missed.", **days
        )
    else:
        missing = Phrase(
            "Several runs of closes are missing, the longest from {first} to {last}, so a high or a low may be missed.",
            **days,
        )
    ticker = shlex.quote(note.evidence.ticker)
    return [note.gap(missing, f"citedesk fetch {ticker} --kinds prices --start {holes[0][0]}")]


def _holes(evidence: Evidence) -> list[list[date]]:
    """Return each run of the exchange's sessions with no close. Its holidays are no hole."""
    apart = [
        pair for pair in pairwise(sorted(evidence.closes)) if (pair[1] - pair[0]).days > _FEWEST_SESSIONS
    ]
    if not apart:
        return []
    sessions = build_calendar(evidence.exchange).days
    runs = (
        sessions[(sessions > np.datetime64(start)) & (sessions < np.datetime64(end))] for start, end in apart
    )
    return [run.tolist() for run in runs if len(run) >= _FEWEST_SESSIONS]
