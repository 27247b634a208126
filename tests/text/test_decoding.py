"""Short Western files come out as they were written, and never as another script."""

import pytest

from citedesk import CitedeskError
from citedesk.text.decoding import decode

WORDS = ["Nestlé", "Acme’s", "£5m", "5 €", "Año", "ÚLTIMO", "AÇÃO", "Größe", "“A” – B", "¿Qué?", "1\xa0234"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("word", WORDS)
def test_western_text(word, encoding):
    for text in (word, f"{word}\n", f"ticker,name\nACME,{word}\n", "ACME,1\n" * 2_000 + word):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "日付,終値", "日期,收盘", "🚀 $ACME", "# coding: cp1252\né"])
def test_any_utf_8(text):
    assert decode(text.encode()) == text


def test_line_ends():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_bytes_that_fit_no_known_encoding_are_refused():
    with pytest.raises(CitedeskError, match="Save it as UTF-8"):
        decode("ソニー、増配".encode("shift_jis"))
