"""This module reads a PDF into pages of paragraphs and tables."""

import json
import statistics
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from citedesk.documents.blocks import Page, clean
from citedesk.documents.cells import Cell
from citedesk.documents.limits import MAX_CHARACTERS, MAX_PAGES, too_large
from citedesk.documents.lines import Line, cells_of, pages_from
from citedesk.errors import CitedeskError

_BASE_SECONDS = 20
_BYTES_FOR_A_SECOND = 50_000
_MOST_SECONDS = 300
_WAIT_FOR_A_CPU_SECOND = 4
"""On a busy machine a second of CPU takes longer on the clock."""
_LINES_IN_REACH = 12
_OCR = "Run OCR on it, for example with `ocrmypdf`, and import the result."


class _Word(NamedTuple):
    """This is a word as `pdf_process` describes it."""

    text: str
    left: int
    right: int
    top: int
    height: int
    emphasized: bool
    touches: bool

    @property
    def level(self) -> float:
        return self.top + self.height / 2


def pdf_pages(content: bytes) -> tuple[list[Page], list[str]]:
    """Return a PDF's pages, and remarks on those that have no text."""
    found = _run_pdfium(content)
    scanned = [number for number, page in enumerate(found, 1) if page["drawn"]]
    if scanned and all(page["drawn"] or not page["words"] for page in found):
        raise CitedeskError("bad_file", f"it is a scan: its pages are pictures, with no text layer. {_OCR}")
    heights = [word[4] for page in found for word in page["words"][::10]]
    usual_height = statistics.median(heights) if heights else 1
    lines = [_lines(page["words"], usual_height) for page in found]
    _check_legible(" ".join(word[0] for page in found for word in page["words"][:200]))
    pages = pages_from(lines)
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
            raise CitedeskError("bad_file", "it is an encrypted PDF. Save a copy without the password.")
        case "damaged":
            raise CitedeskError("bad_file", "it is a damaged PDF, or not a PDF at all. Download it again.")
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


def _lines(found: list[list[Any]], usual_height: float) -> list[Line]:
    """Return a page's lines in the order in which they were drawn, which keeps columns of prose apart."""
    runs: list[list[_Word]] = []
    for text, *place in found:
        word = _Word(clean(text), *place)
        if not word.text:
            continue
        if runs and _on_one_level(runs[-1][-1], word) and word.left > runs[-1][-1].left:
            runs[-1].append(word)
        else:
            runs.append([word])
    lines: list[list[_Word]] = []
    for run in runs:
        _place(run, lines)
    return [_line(sorted(words, key=lambda word: word.left), usual_height) for words in lines]


def _on_one_level(word: _Word, other: _Word) -> bool:
    return abs(word.level - other.level) < 0.45 * max(word.height, other.height)


def _place(run: list[_Word], lines: list[list[_Word]]) -> None:
    """Add a run of words to the page. A table may be drawn cell by cell, so a run can belong to a recent line."""
    first = run[0]
    position = len(lines)
    for number in range(len(lines) - 1, max(len(lines) - _LINES_IN_REACH, 0) - 1, -1):
        line = lines[number]
        if _on_one_level(line[0], first):
            beside = len(line) < 200 and all(
                word.right <= first.left + 5 or word.left >= run[-1].right - 5 for word in line
            )
            if beside and min(len(line), len(run)) < 8:
                line += run
                return
            position = len(lines)
            break
        if line[0].level < first.level:
            break
        if line[0].level - first.level < 6 * first.height:
            position = number
    lines.insert(position, run)


def _line(words: list[_Word], usual_height: float) -> Line:
    tallest = max(words[:3], key=lambda word: (word.text[0].isalnum(), word.height))
    whole: list[_Word] = []
    for word in words:
        if whole and word.text.isdigit() and len(word.text) < 3 and word.height < 0.8 * tallest.height:
            whole.append(word._replace(text=f"({word.text})"))
        elif whole and word.touches and word.text[0].isalpha() and whole[-1].text[-1].isalpha():
            whole[-1] = whole[-1]._replace(text=whole[-1].text + word.text, right=word.right)
        else:
            whole.append(word)
    opening = []
    for word in whole:
        if not word.emphasized and word.height < 1.3 * usual_height and any(map(str.isalpha, word.text)):
            break
        opening.append(word.text)
    emphasis = " ".join(opening)
    height = tallest.height
    cells = cells_of([Cell(word.text, word.left, word.right) for word in whole], 0.7 * height, 0.3 * height)
    if not any(map(str.isalpha, emphasis)) and not whole[0].emphasized:
        emphasis = ""
    return Line(cells, tallest.top, height, emphasis)
