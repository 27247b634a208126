"""This module says why a part about the company has no data, and which command would bring it."""

import shlex

from citedesk.i18n import Phrase
from citedesk.present.labels import describe_gap
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Gap
from citedesk.records.note import NamedGap


def gap_coded(note: NoteWriter, *codes: str) -> Gap | None:
    """Return the evidence's first gap whose code starts with one of these."""
    return next((gap for gap in note.evidence.gaps if gap.code.startswith(codes)), None)


def command_for(note: NoteWriter, kind: str) -> str:
    """Return the command that brings statements or filings. They can be fetched only for a stock listed in the US."""
    ticker = shlex.quote(note.evidence.ticker)
    if note.evidence.currency == "USD" and "." not in ticker:
        return f"citedesk fetch {ticker} --kinds {kind}"
    return f"citedesk import FILE --ticker {ticker}"


def why_no_statements(note: NoteWriter) -> NamedGap:
    """Return the one gap that stands for the financials and the valuation."""
    if gap_coded(note, "not_a_company"):
        return note.gap(
            Phrase("A fund, an index or a coin has no statements, so there is nothing to value it on.")
        )
    if doubt := gap_coded(note, "valuation_too_high"):
        return note.gap(describe_gap(doubt, note.lang))
    sentence = Phrase(
        "No income statement was known on this date, so there are no financials and no valuation."
    )
    return note.gap(sentence, command_for(note, "statements,filings"))


def why_no_multiples(note: NoteWriter) -> NamedGap:
    """Return the gap that stands for the valuation of a company that has statements."""
    if doubt := gap_coded(note, "valuation_", "margin_over_100"):
        return note.gap(describe_gap(doubt, note.lang))
    if note.has("market_cap", "net_income_ttm"):
        return note.gap(
            Phrase(
                "Its earnings, sales and equity are too small or negative for a multiple to mean anything."
            )
        )
    sentence = Phrase(
        "A multiple needs a recent share count, with twelve months' results or a positive equity."
    )
    return note.gap(sentence, command_for(note, "statements"))
