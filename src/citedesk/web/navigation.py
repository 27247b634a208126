"""This module groups the app's pages by what people come to do."""

from typing import NamedTuple

from citedesk.i18n import Phrase


class Link(NamedTuple):
    """A link names a page. It also stands for the pages under its path, and under each of the `others`."""

    name: Phrase
    path: str
    others: tuple[str, ...] = ()

    def leads_to(self, path: str) -> bool:
        """Say whether the page at a path belongs under this link."""
        return any(path == own or path.startswith(f"{own}/") for own in (self.path, *self.others))


class Section(NamedTuple):
    """A section is one tab of the header, which opens its first page."""

    name: Phrase
    pages: tuple[Link, ...]

    @property
    def path(self) -> str:
        """Return where its tab leads."""
        return self.pages[0].path


SECTIONS = (
    Section(
        Phrase("Home"),
        (Link(Phrase("Digest"), "/", ("/watchlists", "/digests")), Link(Phrase("Schedules"), "/schedules")),
    ),
    Section(
        Phrase("Research"),
        (
            Link(Phrase("New"), "/new", ("/quote",)),
            Link(Phrase("Companies"), "/companies", ("/documents", "/passages")),
            Link(Phrase("Week"), "/week"),
            Link(Phrase("Runs"), "/runs"),
            Link(Phrase("Tasks"), "/tasks"),
        ),
    ),
    Section(Phrase("Chat"), (Link(Phrase("Chat"), "/chat"),)),
    Section(Phrase("Review"), (Link(Phrase("Review"), "/review"), Link(Phrase("Audit"), "/audit"))),
    Section(
        Phrase("Results"),
        (
            Link(Phrase("Track record"), "/record"),
            Link(Phrase("Backtests"), "/backtests"),
            Link(Phrase("Spend"), "/spend"),
        ),
    ),
    Section(
        Phrase("Setup"),
        (
            Link(Phrase("Data"), "/data"),
            Link(Phrase("Add data"), "/imports"),
            Link(Phrase("Settings"), "/settings"),
            Link(Phrase("API"), "/api"),
        ),
    ),
)


class Navigation(NamedTuple):
    """This is the header's sections, with the one and the page that the reader is in."""

    sections: tuple[Section, ...]
    section: Section | None
    page: Link | None


def navigation_at(path: str) -> Navigation:
    """Return the navigation as it is seen from a page."""
    for section in SECTIONS:
        for page in section.pages:
            if page.leads_to(path):
                return Navigation(SECTIONS, section, page)
    return Navigation(SECTIONS, None, None)
