"""This module opens a web page that was saved as one file, and knows the SEC's pages that hold no filing."""

import email
import re

from citedesk.errors import CitedeskError

WEB_ARCHIVE_SUFFIXES = (".mht", ".mhtml")
_VIEWER = re.compile(r"(?:inline )?xbrl viewer|sec\.gov \| (?:inline )?xbrl viewer", re.I)
_REFUSAL = re.compile(
    r"sec\.gov \| (?:your request originates|request rate threshold|file unavailable|page not found)", re.I
)


def page_in_archive(content: bytes) -> bytes:
    """Return the largest HTML page in an MHTML file. The others are its frames, or the frame around it."""
    try:
        parts = [
            part
            for part in email.message_from_bytes(content).walk()
            if part.get_content_type() == "text/html"
        ]
    except RecursionError:
        parts = []
    pages = [page for part in parts if isinstance(page := part.get_payload(decode=True), bytes)]
    if not pages:
        raise CitedeskError("bad_file", "it is a web archive with no page in it. Save the page as HTML.")
    return max(pages, key=len)


def refuse_stand_in(title: str) -> None:
    """Raise if this is the title of a page that the SEC's site gives in place of a filing."""
    if _VIEWER.fullmatch(title):
        raise CitedeskError(
            "bad_file",
            "it is EDGAR's viewer, without the filing that it showed. "
            "Remove `ix?doc=/` from the address and save that page, or use `citedesk fetch`.",
        )
    if _REFUSAL.match(title):
        raise CitedeskError(
            "bad_file",
            "it is an error page from the SEC's site, and not the filing. "
            "Save the filing from a browser, or use `citedesk fetch`.",
        )
