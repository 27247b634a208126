"""The long patterns look ahead for the start of a word that they know. That must save time and lose no match."""

import re

import pytest

from citedesk.text import figures, numerals, periods, vocabulary

ENDINGS = ("", " 5", "24", "1 2024", " year", " year ago", " quarter", " million", " percent", " de 20 días")


@pytest.mark.parametrize(("module", "name"), [(periods, "_PATTERN"), (figures, "_FIGURE")])
def test_looking_ahead_loses_no_match(module, name):
    quick = getattr(module, name)
    assert module._OPENING in quick.pattern
    thorough = re.compile(quick.pattern.replace(module._OPENING, r"(?=\w)"), re.X)
    spelled_out = re.findall(r"[^\W\d_]+", thorough.pattern.replace("\\s", " "))
    words = {*spelled_out, *numerals.SMALL_NUMBERS, *periods.MONTHS, *figures.CURRENCIES, *vocabulary.FILLERS}
    text = "; ".join(word + ending for word in sorted(words) for ending in ENDINGS)
    found = [match.span() for match in thorough.finditer(text)]
    assert len(found) > 1000
    assert [match.span() for match in quick.finditer(text)] == found
