"""This module makes the message that carries a published decision or brief."""

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import label
from citedesk.present.report import html
from citedesk.present.review_status import markdown_with_status
from citedesk.present.small_print import small_print
from citedesk.records.delivery import Message
from citedesk.records.note import plain
from citedesk.records.runs import Analysis, Research
from citedesk.text.formatting import format_day, one_line

_MOST_POINTS = 4


def report_message(result: Research) -> Message:
    """Return the whole report for an inbox, and its first points for a chat, in the run's language."""
    day = format_day(result.as_of, result.lang)
    if isinstance(result, Analysis) and result.decision:
        call = label(result.decision.action, result.lang)
        subject = Phrase("{ticker}: {call}, as of {day}", ticker=result.ticker, call=call, day=day)
    else:
        subject = Phrase("{ticker}: the week to {day}", ticker=result.ticker, day=day)
    return Message(
        subject=translate(subject, result.lang),
        text=markdown_with_status(result),
        html=html(result),
        short="\n".join([*_opening(result), "", small_print(result)]),
    )


def _opening(result: Research) -> list[str]:
    lines = []
    if isinstance(result, Analysis) and result.note:
        lines.append(one_line(plain([span for span in result.note.headline if not span.is_citation])))
    if result.notes:
        conclusion = result.notes[-1]
        points = conclusion.thesis or conclusion.points
        lines += [f"• {one_line(point.text)}" for point in points[:_MOST_POINTS]]
    return lines
