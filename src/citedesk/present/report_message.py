"""This module makes the message that carries a published decision or brief."""

from citedesk.i18n import Phrase, translate
from citedesk.present.brief_opening import opening_of
from citedesk.present.labels import label
from citedesk.present.pages import render
from citedesk.present.review_status import markdown_with_status
from citedesk.present.small_print import small_print
from citedesk.records.delivery import Message
from citedesk.records.note import plain
from citedesk.records.runs import Analysis, Research
from citedesk.text.formatting import format_day, one_line

_MOST_EVENTS, _MOST_POINTS = 3, 4


def report_message(result: Research) -> Message:
    """Return the report in the run's language: whole as text, and its first points as HTML and for a chat."""
    subject, headline, points = _subject(result), _headline(result), _points(result)
    closing = small_print(result)
    html = render(
        "report_email.html",
        result.lang,
        subject=subject,
        headline=headline,
        points=points,
        small_print=closing,
    )
    short = "\n".join([headline, *(f"• {point}" for point in points), "", closing]).strip()
    return Message(subject=subject, text=markdown_with_status(result), html=html, short=short)


def _subject(result: Research) -> str:
    day = format_day(result.as_of, result.lang)
    if isinstance(result, Analysis) and result.decision:
        call = label(result.decision.action, result.lang)
        subject = Phrase("{ticker}: {call}, as of {day}", ticker=result.ticker, call=call, day=day)
    else:
        subject = Phrase("{ticker}: the week to {day}", ticker=result.ticker, day=day)
    return translate(subject, result.lang)


def _headline(result: Research) -> str:
    if isinstance(result, Analysis) and result.note:
        return one_line(plain([span for span in result.note.headline if not span.is_citation]))
    return ""


def _points(result: Research) -> list[str]:
    """A brief starts with its week's events. The last note is the one that concludes."""
    lines = []
    if not isinstance(result, Analysis):
        opening = opening_of(result)
        lines += [str(event) for event in opening.events[:_MOST_EVENTS]]
        lines += [opening.no_news] if opening.no_news else []
    for conclusion in result.notes[-1:]:
        lines += [point.text for point in (conclusion.thesis or conclusion.points)[:_MOST_POINTS]]
    return [one_line(line) for line in lines]
