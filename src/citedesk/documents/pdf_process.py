"""This script reads a PDF from standard input, and writes where its words are, as one line of JSON for each page.

It runs as a process of its own, since PDFium is not safe in threads, and a damaged or hostile file can make it
crash, hang or fill the memory. It imports nothing of citedesk, so that it starts quickly.
"""

import contextlib
import ctypes
import json
import math
import re
import sys
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

_MOST_MEMORY = 1 << 30
_MOST_CHARACTERS_ON_A_PAGE = 500_000
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
"""PDFium marks a hyphen at the end of a line, and puts no line break after it."""
_EMPHATIC_FONT = re.compile(rb"bold|black|heavy|demi|italic|oblique|-(?:bd|it)|medium|cmbx", re.I)
_ITALIC_OR_BOLD_FLAGS = 1 << 6 | 1 << 18
_FILLED_AND_STROKED = 2
"""A font without a bold face is made bold by drawing its outline too."""


def main(most_pages: int, most_characters: int, most_seconds: int) -> None:
    """Write the pages, or else a last line that names the `problem`."""
    content = sys.stdin.buffer.read()
    _limit_resources(most_seconds)
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        _write({"problem": "encrypted" if locked else "damaged"})
        return
    if len(document) > most_pages:
        _write({"problem": "pages"})
        return
    characters = 0
    for number in range(len(document)):
        try:
            page = document[number]
            text = page.get_textpage()
        except pypdfium2.PdfiumError:
            _write({"words": [], "drawn": True})
            continue
        characters += text.count_chars()
        if characters > most_characters or text.count_chars() > _MOST_CHARACTERS_ON_A_PAGE:
            _write({"problem": "characters"})
            return
        words = _words(text)
        _write({"words": words, "drawn": _is_drawn(page, len(words))})
        page.close()


def _limit_resources(seconds: int) -> None:
    """Limit memory and CPU time where the system allows it. The parent's clock holds everywhere."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_AS: _MOST_MEMORY, resource.RLIMIT_CPU: seconds, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def _write(message: dict[str, Any]) -> None:
    print(json.dumps(message, separators=(",", ":")))


def _is_drawn(page: Any, words: int) -> bool:
    """Say whether a page has a picture in place of text. A scan may still bear a stamp of a few words."""
    if words == 0:
        return bool(pdfium.FPDFPage_CountObjects(page) > 0) and _has_picture(page)
    return words < 12 and _has_picture(page)


def _has_picture(page: Any) -> bool:
    """Say whether images cover a third of the page, or it has so many shapes that they may be outlined letters."""
    width, height = page.get_size()
    covered = 0.0
    for image in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_IMAGE]):
        left, bottom, right, top = image.get_bounds()
        covered += (right - left) * (top - bottom)
    return bool(covered > width * height / 3 or pdfium.FPDFPage_CountObjects(page) > 300)


def _words(text_page: Any) -> list[tuple[str, int, int, int, int, bool, bool]]:
    """Return each word's text, left, right, top and height in tenths of a point, and two facts about it.

    These say whether it is emphasized, and whether only PDFium's guess parts it from the word before.
    """
    handle, count = text_page.raw, text_page.count_chars()
    text = text_page.get_text_range(errors="replace")
    if len(text) != count:
        codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(count))
        text = "".join(chr(code) if code <= sys.maxunicode else "\ufffd" for code in codes)
    matches = list(_WORD.finditer(text))
    angles = sorted(pdfium.FPDFText_GetCharAngle(handle, match.start()) for match in matches[::20])
    turns = round(angles[len(angles) // 2] / (math.pi / 2)) % 4 if angles else 0
    first, last = pdfium.FS_RECTF(), pdfium.FS_RECTF()
    words = []
    last_right, last_top, emphasized = 0.0, math.inf, False
    for match in matches:
        start, end = match.span()
        pdfium.FPDFText_GetLooseCharBox(handle, start, first)
        pdfium.FPDFText_GetLooseCharBox(handle, end - 1, last)
        left, right, top, height = _upright(first, last, turns)
        if not math.isfinite(left + right + top + height):
            left, right, top, height = 0, 0, 0, 1
        if (
            emphasized
            or abs(top - last_top) > 1
            or abs(left - last_right) > height
            or not words[-1][0][0].isalpha()
        ):
            emphasized = _is_emphasized(handle, start)
        touches = abs(left - last_right) < height / 12 and pdfium.FPDFText_IsGenerated(handle, start - 1) == 1
        place = (int(10 * left), int(10 * right), int(10 * top), max(int(10 * height), 1))
        words.append((match[0].replace("\x02", "-"), *place, emphasized, touches))
        last_right, last_top = right, top
    return words


def _upright(first: Any, last: Any, turns: int) -> tuple[float, float, float, float]:
    """Return a word's left, right, top and height as a reader sees them, on a page of text that may be turned."""
    if turns == 1:
        return -first.top, -last.bottom, -first.right, first.right - first.left
    if turns == 2:
        return -first.right, -last.left, first.bottom, first.top - first.bottom
    if turns == 3:
        return first.bottom, last.top, first.left, first.right - first.left
    return first.left, last.right, -first.top, first.top - first.bottom


def _is_emphasized(handle: Any, index: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    if flags.value & _ITALIC_OR_BOLD_FLAGS or _EMPHATIC_FONT.search(name.value):
        return True
    drawing = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
    return bool(drawing == _FILLED_AND_STROKED)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
