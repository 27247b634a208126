"""This module says whether a person has reviewed a report, in the same words for every format."""

from typing import Literal

from citedesk.i18n import Phrase, translate
from citedesk.present.pages import markdown_text
from citedesk.records.runs import Research
from citedesk.text.formatting import format_day, one_line

ReviewState = Literal["awaiting", "approved", "rejected", "unreviewed"]


def review_state(result: Research) -> ReviewState:
    """Return where a report stands with its reviewer."""
    if result.review:
        return "approved" if result.review.approved else "rejected"
    return "awaiting" if result.outcome == "awaiting_review" else "unreviewed"


def review_status(result: Research, lang: str | None = None) -> str:
    """Return one line of plain text, in the run's language unless another is given. It holds a reviewer's words."""
    lang, review = lang or result.lang, result.review
    if review is None:
        is_waiting = review_state(result) == "awaiting"
        return translate(
            Phrase("Awaiting review") if is_waiting else Phrase("Not reviewed by a person"), lang
        )
    by, day = one_line(review.by), format_day(review.at.date(), lang)
    if review.approved:
        status = Phrase("Approved by {name} on {day}", name=by, day=day)
    else:
        status = Phrase("Rejected by {name} on {day}", name=by, day=day)
    reason = one_line(review.reason or "")
    return translate(status, lang) + (f": {reason}" if reason else "")


def markdown_with_status(result: Research) -> str:
    """Return the stored report or draft as a file should hold it, under its status if review was asked for.

    The stored text itself never changes, since it is what the reviewer read and what a replay reproduces.
    A published report of release 0.1.0 is saved as that release saved it.
    """
    text = result.report or result.draft or ""
    state = review_state(result)
    if state == "unreviewed" or (state == "approved" and result.desk_version is None):
        return text
    return f"> **{markdown_text(review_status(result))}**\n\n{text}"
