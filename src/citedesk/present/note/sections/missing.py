"""This module gathers all that was missing or doubtful into one closing section."""

import re
from datetime import date

from citedesk.evidence.gaps import COUNT_GAPS, WITHHELD_BECAUSE
from citedesk.i18n import Phrase
from citedesk.market.doubts import CONFLICT, JUMP
from citedesk.market.symbols import ALWAYS_OPEN
from citedesk.present.labels import describe_gap, turn_label
from citedesk.present.note.history import has_gap
from citedesk.present.note.sections.company_gaps import gap_coded
from citedesk.present.note.sections.price_holes import price_holes
from citedesk.present.note.writing import NoteWriter
from citedesk.records.evidence import Gap
from citedesk.records.note import Block, Heading, NamedGap, Paragraph, Section

_ON_PAGE_ONE = (CONFLICT, JUMP, "unrecorded_split", "old_close", "old_statements")
"""A reader of page one alone would be misled without these."""
_SAID_ELSEWHERE = (
    "no_statements",
    "not_a_company",
    "own_history",
    "no_market",
    "no_benchmark",
    "missing_items",
)
_IMMATERIAL = (
    *("no_posts", "no_news", "unscored", "partial_score", "short_history", "no_range", "unknown_peers"),
    *(WITHHELD_BECAUSE.keys() - {"implausible", "possible_split", "unlike_currencies"}),
)
"""These bear only on the rule's scores, or explain a ratio that would mean nothing. The evidence lists them."""
_FETCH = re.compile(r"(citedesk fetch \S+) --kinds (\S+)")
_LONGEST_DETAIL = 300


def page_one_warnings(note: NoteWriter) -> list[Block]:
    """Return a warning of the doubts that bear on the figures of page one, if there are any."""
    doubts = [_described(note, gap) for gap in note.evidence.gaps if gap.code in _ON_PAGE_ONE]
    return [Paragraph(text=note.text(*doubts), style="warning")] if doubts else []


def with_gaps_gathered(note: NoteWriter, sections: list[Section]) -> list[Section]:
    """Return the sections without their named gaps, and then one that has them all. Emptied sections are left out."""
    gaps = [gap for section in sections for gap in _gaps_of(section)]
    blocks: list[Block] = [*_one_for_each_command([*gaps, *price_holes(note), *_never_known(note)])]
    if doubts := _doubts(note):
        blocks.append(note.bullets(doubts))
    missing = Section(
        id="missing", title=note.words(Phrase("What was missing")), blocks=blocks, place="appendix"
    )
    kept = [section for section in map(_without_gaps, sections) if section.blocks]
    ids = [section.id for section in kept]
    if blocks:  # it closes the note proper, to which the debate is an annex
        kept.insert(ids.index("debate") if "debate" in ids else len(kept), missing)
    return kept


def _gaps_of(section: Section) -> list[NamedGap]:
    gaps = [block for block in section.blocks if isinstance(block, NamedGap)]
    if section.id == "focus":  # away from its section, a gap has to say that it is about the focus
        return [gap.model_copy(update={"text": f"{section.title}: {gap.text}"}) for gap in gaps]
    return gaps


def _without_gaps(section: Section) -> Section:
    """Take out a section's gaps, and each heading that stood over nothing else."""
    kept: list[Block] = []
    for block in reversed(section.blocks):
        is_bare = isinstance(block, Heading) and (not kept or isinstance(kept[0], Heading))
        if not is_bare and not isinstance(block, NamedGap):
            kept.insert(0, block)
    return section.model_copy(update={"blocks": kept})


def _one_for_each_command(gaps: list[NamedGap]) -> list[NamedGap]:
    """Join the gaps that one command would fill. A gap that a wider one takes in is not named again."""
    sentences: dict[str | None, dict[str, None]] = {}
    for gap in gaps:
        if not any(_fetches_more(other.command, gap.command) for other in gaps):
            sentences.setdefault(gap.command, {})[gap.text] = None
    commands = sorted(sentences, key=lambda command: command is None)
    return [NamedGap(text=" ".join(sentences[command]), command=command) for command in commands]


def _fetches_more(command: str | None, than: str | None) -> bool:
    """Say whether a command fetches a company's statements and filings, and the other only one of those."""
    wide, narrow = _FETCH.fullmatch(command or ""), _FETCH.fullmatch(than or "")
    if not wide or not narrow or wide[1] != narrow[1]:
        return False
    return set(narrow[2].split(",")) < set(wide[2].split(",")) == {"statements", "filings"}


def _never_known(note: NoteWriter) -> list[NamedGap]:
    """Name what a reader would look for in a note on a company, and this one lacks."""
    if not note.has("revenue"):
        return []
    gaps = [
        note.gap(
            Phrase("No analysts' forecasts were available, so the note's own view is not set against them.")
        )
    ]
    if note.has("market_cap") and not note.has("shares_outstanding") and not has_gap(note, *COUNT_GAPS):
        sentence = Phrase("The market value uses an average count of shares, as no later count was known.")
        gaps.append(note.gap(sentence))
    if has_gap(note, "bank_or_insurer", "bank_shaped"):
        gaps.append(
            note.gap(Phrase("Credit losses, reserves and capital ratios are not covered: see its filings."))
        )
    return gaps


def _doubts(note: NoteWriter) -> list[str]:
    """Describe the run's own gaps that are material and that no section has named."""
    why_no_valuation = None if note.has("market_cap") else gap_coded(note, "valuation_")
    doubts: list[str] = []
    for gap in note.analysis.gaps:
        if gap.code.startswith("role_"):
            doubts.append(Phrase.joined(": ", [turn_label(gap.topic, note.lang), _described(note, gap)]))
        elif gap.code == "adjusted_prices":
            if note.evidence.exchange != ALWAYS_OPEN:  # a coin has no splits or dividends
                doubts.append(
                    Phrase("The prices are adjusted ones, so past levels may not be those that traded.")
                )
        elif gap.code not in (*_ON_PAGE_ONE, *_SAID_ELSEWHERE, *_IMMATERIAL) and gap != why_no_valuation:
            doubts.append(_described(note, gap))
    return doubts


def _described(note: NoteWriter, gap: Gap) -> str:
    """Describe a gap with its day in words. Its other details, such as an error's cause, stay as they were recorded."""
    details = {}
    for name, detail in gap.details.items():
        if name == "day":
            details[name] = note.day(date.fromisoformat(detail))
        else:
            details[name] = detail if name == "facts" else note.verbatim(detail, _LONGEST_DETAIL)
    return describe_gap(gap.model_copy(update={"details": details}), note.lang)
