"""This module reads a PDF into pages of paragraphs and tables."""

import json
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from citedesk.documents.blocks import Page
from citedesk.documents.layout import pages_from
from citedesk.documents.limits import MAX_CHARACTERS, MAX_PAGES, too_large
from citedesk.documents.pdf_lines import lines_of
from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase

_BASE_SECONDS = 20
_BYTES_FOR_A_SECOND = 50_000
_MOST_SECONDS = 300
_WAIT_FOR_A_CPU_SECOND = 4
"""On a busy machine a second of CPU takes longer on the clock."""
_OCR = Phrase("Run OCR on it, for example with `ocrmypdf`, and import the result.")


def pdf_pages(content: bytes) -> tuple[list[Page], list[str]]:
    """Return a PDF's pages, and remarks on those that have no text."""
    found = _run_pdfium(content)
    scanned = [number for number, page in enumerate(found, 1) if page["drawn"]]
    if scanned and all(page["drawn"] or not page["words"] for page in found):
        raise CitedeskError(
            "bad_file", Phrase("it is a scan: its pages are pictures, with no text layer. {fix}", fix=_OCR)
        )
    _check_legible(" ".join(word[0] for page in found for word in page["words"][:200]))
    pages = pages_from(lines_of([page["words"] for page in found]))
    for number, page in enumerate(pages, 1):
        for block in page:
            block.page = number
    if not scanned:
        return pages, []
    which = f"Page {scanned[0]} has" if len(scanned) == 1 else f"Pages {_ranges(scanned)} have"
    return pages, [f"{which} no text, as in a scan. Run OCR on the file to search all of it."]


def _run_pdfium(content: bytes) -> list[dict[str, Any]]:
    seconds = min(_BASE_SECONDS + len(content) // _BYTES_FOR_A_SECOND, _MOST_SECONDS)
    script = Path(__file__).with_name("pdf_process.py")
    command = [sys.executable, "-P", str(script), str(MAX_PAGES), str(MAX_CHARACTERS), str(seconds)]
    too_hard = CitedeskError(
        "bad_file",
        f"it is a damaged PDF, or needs over {seconds} seconds or 1 GB of memory to read. "
        "Open it in a PDF viewer, and print it to a new PDF.",
    )
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, check=True, timeout=seconds * _WAIT_FOR_A_CPU_SECOND
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        raise too_hard from error
    pages = [json.loads(line) for line in done.stdout.splitlines()]
    match pages[-1].get("problem") if pages else "damaged":
        case "encrypted":
            raise CitedeskError(
                "bad_file", Phrase("it is an encrypted PDF. Save a copy without the password.")
            )
        case "damaged":
            raise CitedeskError(
                "bad_file", Phrase("it is a damaged PDF, or not a PDF at all. Download it again.")
            )
        case "pages":
            raise too_large(f"{MAX_PAGES:,} pages")
        case "characters":
            raise too_large(f"{MAX_CHARACTERS:,} characters, or 500,000 on a page")
    return pages


def _check_legible(sample: str) -> None:
    """Refuse a PDF whose fonts do not say which letters they draw."""
    unknown = sum(1 for character in sample if not character.isprintable() or character == "\ufffd")
    if unknown > len(sample) / 5:
        raise CitedeskError("bad_file", f"its fonts do not say which letters they draw, as in a scan. {_OCR}")


def _ranges(numbers: list[int]) -> str:
    """Write 1, 2, 3 and 7 as "1-3, 7"."""
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
