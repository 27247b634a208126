"""This module writes a digest as Markdown, as a standalone page, and as the body of a page of the app."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from urllib.parse import quote

from citedesk.present.digest.links import AppLinks
from citedesk.present.digest.outline import outline_of
from citedesk.present.digest.sparkline import HEIGHT, WIDTH, sparkline
from citedesk.present.pages import render
from citedesk.records.digest import Digest, DigestNote


def markdown(digest: Digest, language: str = "en") -> str:
    """Return the digest as Markdown."""
    return render("digest.md", language, outline=outline_of(digest, language), note_link=_file_beside)


def page(digest: Digest, language: str = "en") -> str:
    """Return the digest as one HTML file, which loads nothing. It links to its notes in the same folder."""
    return _html("digest.html", digest, language, lambda note: _file_beside(note, ".html"))


def body(
    digest: Digest,
    language: str = "en",
    *,
    run_link: Callable[[str], str] | None = None,
    links: AppLinks | None = None,
) -> str:
    """Return the page's `<article>`, for a page that has `style.css`, `note.css` and `digest.css`.

    `run_link` gives the address of a note from its run's id. With `links`, stocks and sources lead to the app's pages.
    """
    return _html(
        "digest_body.html",
        digest,
        language,
        lambda note: run_link(note.run_id) if run_link and note.run_id else None,
        links,
    )


def _html(
    template: str,
    digest: Digest,
    language: str,
    note_link: Callable[[DigestNote], str | None],
    links: AppLinks | None = None,
) -> str:
    return render(
        template,
        language,
        outline=outline_of(digest, language, in_app=links is not None),
        links=links,
        chart=partial(sparkline, since=digest.since.date(), as_of=digest.as_of),
        chart_box=f"0 0 {WIDTH} {HEIGHT}",
        note_link=note_link,
    )


def _file_beside(note: DigestNote, suffix: str = ".md") -> str | None:
    if note.outcome != "published" or not note.report_path:
        return None
    return quote(PurePath(note.report_path).with_suffix(suffix).name)
