"""These limits keep a huge or hostile document from taking all the time or memory."""

from citedesk.errors import CitedeskError

MAX_BYTES = 100 << 20
MAX_PAGES = 2_000
MAX_PASSAGES = 20_000
MAX_CHARACTERS = 20_000_000
"""This counts the text that a reader sees. A long 10-K has about a million."""
MAX_MARKDOWN_CHARACTERS = 2_000_000
MAX_TAGS = 3_000_000
MAX_LINES = 400_000


def too_large(excess: str) -> CitedeskError:
    """Return the error for a document that has too much of something, such as "2,000 pages"."""
    return CitedeskError("too_large", f"it has over {excess}, the most that a document may have. Split it.")
