"""This module describes the texts that a note can cite."""

from citedesk.i18n import Phrase, translate
from citedesk.records.documents import Passage
from citedesk.records.evidence import Evidence
from citedesk.records.note import NoteSource
from citedesk.text.formatting import one_line, without_controls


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
    passages = [_of_passage(passage, evidence) for passage in evidence.passages]
    return {source.id: source for source in (*told, *posts, *passages)}


def _of_passage(passage: Passage, evidence: Evidence) -> NoteSource:
    before, after = evidence.surroundings.get(passage.id, ("", ""))
    return NoteSource(
        id=passage.id,
        number=0,
        kind="passage",
        title=one_line(" · ".join(filter(None, [passage.form, passage.place])) or passage.document),
        text=without_controls(passage.text),
        origin=one_line(passage.document),
        known_at=passage.known_at,
        before=without_controls(before),
        after=without_controls(after),
    )
