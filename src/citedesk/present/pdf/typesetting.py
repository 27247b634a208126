"""This module runs Typst on the template. A report reaches it only as JSON, so no text is ever markup."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from citedesk.errors import CitedeskError, missing_extra
from citedesk.i18n import Phrase, translate

Data = dict[str, Any]
"""This is a part of a document in the form that the template reads."""

_TEMPLATE = Path(__file__).parent / "template" / "report.typ"
_BOXES = Phrase(
    "Some characters have no font on the computer that made this file. The HTML report shows them."
)


def require_typst() -> None:
    """Raise an error that names the fix, unless the `pdf` extra is installed."""
    if find_spec("typst") is None:
        raise missing_extra("A PDF", "pdf")


def typeset(document: Data, lang: str) -> bytes:
    """Return the PDF.

    Typst's own fonts come first, which give the same bytes on every computer. The archival standard PDF/A
    refuses a character that has no font, and that is how a need for the computer's fonts is found. If they
    lack it too, the file says so.
    """
    require_typst()
    import typst

    attempts = [(False, ""), (True, ""), (True, translate(_BOXES, lang))]
    for system_fonts, notice in attempts:
        try:
            return typst.compile(
                _TEMPLATE,
                format="pdf",
                ignore_system_fonts=not system_fonts,
                sys_inputs={"report": json.dumps(document | {"notice": notice})},
                pdf_standards=[] if notice else ["a-2b"],
                pdf_tags=False,  # a tag for each of a note's cells would swell the file
            )
        except typst.TypstError as error:
            cause = error.message
    raise CitedeskError("pdf_failed", f"Typst could not set the report ({cause}). Export it as HTML instead.")
