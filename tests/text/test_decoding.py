"""Files come out as they were written. Short Western text never comes out as another script."""

import pytest

from citedesk import CitedeskError
from citedesk.text.decoding import decode
from tests.support.encoded_files import CHINESE, JAPANESE, WESTERN, files_with

WORDS = [
    "Nestlé",
    "Acme’s",
    "£5m",
    "5 €",
    "Año",
    "ÚLTIMO",
    "AÇÃO",
    "L’Oréal",
    "Größe",
    "“A” – B",
    "¿Qué?",
    "1\xa0234",
]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("word", WORDS)
def test_western_text(word, encoding):
    for text in (f"ticker,name\nACME,{word}\n", "ACME,1\n" * 2_000 + word):
        assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "日付,終値", "日期,收盘", "🚀 $ACME", "# coding: cp1252\né"])
def test_any_utf_8(text):
    assert decode(text.encode()) == text


def test_line_ends():
    assert decode(b"a\r\nb\rc\n") == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("phrases", "encoding"),
    [(WESTERN, "cp1252"), (JAPANESE, "shift_jis"), (CHINESE, "gbk"), (WESTERN + CHINESE, "utf-8")],
    ids=["cp1252", "shift_jis", "gbk", "utf-8"],
)
def test_a_file_of_many_phrases(phrases, encoding):
    for start in range(3):
        for text in files_with(",".join(phrases[start::3])):
            assert decode(text.encode(encoding)) == text.replace("\r\n", "\n")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("shift", range(4))
def test_the_sample_of_a_long_file_ends_between_characters(encoding, shift):
    text = "id" + "x" * shift + "\n".join(CHINESE) * 500
    assert decode(text.encode(encoding)) == text


def test_bytes_that_fit_no_known_encoding_are_refused_by_name():
    with pytest.raises(CitedeskError, match=r"notes\.txt is not text .* Save it as UTF-8"):
        decode(b"name\n\x81\n", name="notes.txt")
