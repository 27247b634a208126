"""This module says when the desk has changed its call on a stock."""

from datetime import date

from citedesk.evidence.attention import day_phrase, make_reason
from citedesk.flows.digest.past_notes import NoteHistory, PastNote, with_the_latest_call
from citedesk.flows.digest.period import Period
from citedesk.i18n import Phrase
from citedesk.records.digest import Reason, ReasonSource

CALLS = {"buy": Phrase("buy"), "hold": Phrase("hold"), "sell": Phrase("sell")}


def changed_call(history: NoteHistory, period: Period, seen_before: str | None, today: date) -> Reason | None:
    """Return a reason if the latest call differs from the one before it, and is new in this period.

    `seen_before` is the `notes_published_by` of the digest that this one follows. A note that was published after
    it is new whatever its date, since that digest could not have told of it.
    """
    calls = history.calls
    agreeing = with_the_latest_call(calls)
    if len(agreeing) == len(calls):
        return None
    for note in agreeing:
        if note.cutoff < period.since and (seen_before is None or note.row.published_at <= seen_before):
            return None
    changed, before = agreeing[-1], calls[len(agreeing)]
    wording = Phrase(
        "The desk's call moved to {now} on {day}, from {before} on {earlier_day}.",
        now=CALLS[changed.action],
        day=day_phrase(changed.row.as_of, today),
        before=CALLS[before.action],
        earlier_day=day_phrase(before.row.as_of, today),
    )
    if changed.by_model and not before.by_model:
        wording = Phrase.joined(" ", [wording, Phrase("The earlier call was made without a model.")])
    sources = [note_source(changed), note_source(before)]
    return make_reason("desk_changed", wording, day=changed.row.as_of, sources=sources)


def note_source(note: PastNote) -> ReasonSource:
    """Return a note as the source of a reason."""
    row = note.row
    return ReasonSource(kind="note", title=f"{row.ticker}, {row.as_of} ({row.model})", id=row.run_id)
