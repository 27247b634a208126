"""This module describes the texts that a note can cite."""

import re
from datetime import date

from citedesk.i18n import Phrase, translate
from citedesk.present.note.filings import SEC_FORM, Filing, Filings, filing_day
from citedesk.records.documents import Passage
from citedesk.records.evidence import Evidence
from citedesk.records.note import NoteSource
from citedesk.text.formatting import format_day, one_line, without_controls

_FORM_IN_A_HEADLINE = re.compile(rf"\((?:Form )?({SEC_FORM})\)")
_FILED_FOR = re.compile(r"(?:\w+ report \(.+\)|Statements) filed for the period to (\d{4}-\d\d-\d\d)")
_LONGEST_HEADING = 80


def citable_sources(evidence: Evidence, lang: str) -> dict[str, NoteSource]:
    """Return the evidence's stories, events, posts and passages by the ids that cite them. None has its number yet."""
    told = [
        NoteSource(
            id=item.ref,
            number=0,
            kind=kind,
            title=one_line(item.headline),
            text=one_line(item.lead),
            origin=one_line(item.publisher or ""),
            url=item.url,
            known_at=item.known_at,
        )
        for kind, items in (("story", [*evidence.news, *evidence.market_news]), ("event", evidence.events))
        for item in items
    ]
    title = translate(Phrase("A post"), lang)
    posts = [
        NoteSource(
            id=post.ref, number=0, kind="post", title=title, text=one_line(post.text), known_at=post.known_at
        )
        for post in evidence.posts
    ]
    filings = _own_filings(evidence, lang)
    filed = {event.ref for event in evidence.events if not event.stories}
    told = [_as_filing(source, filings, lang) if source.id in filed else source for source in told]
    passages = [_of_passage(passage, evidence, filings, told, lang) for passage in evidence.passages]
    return {source.id: source for source in (*told, *posts, *passages)}


def origin_of(source: NoteSource, lang: str) -> str:
    """Return a source's publisher or file, and its day unless its title gives that."""
    day = format_day(source.day or source.known_at.date(), lang)
    return ", ".join(filter(None, [source.origin, "" if day in source.title else day]))


def _own_filings(evidence: Evidence, lang: str) -> Filings:
    """The peers' filings are left out, since one of them may have the same form and day."""
    origins = [origin for one in evidence.exhibits if one.id != "peers" for origin in one.origins]
    return Filings(((origin.source, origin.known_at) for origin in origins if not origin.assumed), lang)


def _as_filing(event: NoteSource, filings: Filings, lang: str) -> NoteSource:
    """Date an event that only a filing tells of, and put the headline that code gave it into the note's language."""
    form, period = _FORM_IN_A_HEADLINE.search(event.title), _FILED_FOR.fullmatch(event.title)
    if not (form or period):
        return event
    day, title = filing_day(event.known_at), event.title
    if period:
        name = form[1] if form else Phrase("Statements")
        end = format_day(date.fromisoformat(period[1]), lang)
        title = translate(Phrase("{report} for the period to {day}", report=name, day=end), lang)
    url = event.url or (filings.address_of(form[1], day) if form else None)
    return event.model_copy(update={"title": title, "day": day, "url": url})


def _of_passage(
    passage: Passage, evidence: Evidence, filings: Filings, told: list[NoteSource], lang: str
) -> NoteSource:
    before, after = evidence.surroundings.get(passage.id, ("", ""))
    name, origin, url = passage.form or "", one_line(passage.document), None
    heading = one_line(passage.heading or "", None if name == "story" else _LONGEST_HEADING)
    if name == "story":
        name = ""
        if same := next((story for story in told if story.title == heading), None):
            origin, url = same.origin or origin, same.url
    elif name == "transcript":
        name = translate(Phrase("Call transcript"), lang)
    elif re.fullmatch(SEC_FORM, name) and passage.day:
        name, url = Filing(name, passage.day).name(lang), filings.address_of(name, passage.day)
    page = translate(Phrase("page {number}", number=passage.page), lang) if passage.page else ""
    section = None if heading.startswith(f"{passage.section}.") else passage.section
    place = [name, section, heading, passage.speaker, page]
    return NoteSource(
        id=passage.id,
        number=0,
        kind="passage",
        title=one_line(" · ".join(filter(None, place)) or passage.document),
        text=without_controls(passage.text),
        origin=origin,
        url=url,
        known_at=passage.known_at,
        day=passage.day,
        before=without_controls(before),
        after=without_controls(after),
    )
