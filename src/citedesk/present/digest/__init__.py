"""This package shows a digest: as Markdown, as a page, and as a message for an inbox or a chat."""

from citedesk.present.digest.formats import body, markdown, page
from citedesk.present.digest.messages import message

__all__ = ["body", "markdown", "message", "page"]
