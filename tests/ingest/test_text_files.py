"""A text file is told from markup, and is read in the encoding that it was saved in."""

import json

import pytest

from citedesk import CitedeskError
from citedesk.ingest.formats import read_file
from citedesk.ingest.vendors.context import ImportContext

FEED = (
    "<rss>\t<channel>\n<item><title>{}</title><pubDate>Fri, 14 Jun 2024 10:00:00 GMT</pubDate></item>"
    "</channel></rss>"
)


def table_of(tmp_path, content, **options):
    (tmp_path / "file").write_bytes(content)
    return read_file(tmp_path / "file", {}, ImportContext(), **options)[0]


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_headings_in_angle_brackets_are_a_table(tmp_path, delimiter, encoding):
    text = "<DATE>,<CLOSE>\r\n2024.06.14,5\r\n".replace(",", delimiter)
    table = table_of(tmp_path, text.encode(encoding))
    assert table.headings == ["<DATE>", "<CLOSE>"]
    assert table.cells["1"].to_list() == ["5"]


@pytest.mark.parametrize(
    "text",
    [
        "date,headline\n2024-06-14,Рост\n",
        json.dumps([{"headline": "Рост"}], ensure_ascii=False),
        FEED.format("Рост"),
    ],
)
def test_a_stated_encoding_overrides_detection(tmp_path, text):
    assert "Рост" in table_of(tmp_path, text.encode("cp1251"), encoding="windows-1251").cells.row(0)


@pytest.mark.parametrize(
    ("stated", "cause"), [("utf-8", "text in utf-8. Name its encoding"), ("hex", "not known")]
)
def test_a_stated_encoding_that_does_not_fit_is_refused(tmp_path, stated, cause):
    with pytest.raises(CitedeskError, match=cause):
        table_of(tmp_path, "ticker,name\nOR,L’Oréal\n".encode("cp1252"), encoding=stated)


@pytest.mark.parametrize(
    ("encoding", "headline"), [("shift_jis", "来期の配当を引き上げ"), ("gbk", "净利润同比增长")]
)
def test_japanese_and_chinese_files_read_right(tmp_path, encoding, headline):
    text = "date,headline\n" + "2024-06-13,Profit rises\n" * 3_000 + f"2024-06-14,{headline}\n"
    assert table_of(tmp_path, text.encode(encoding)).cells["1"][-1] == headline


def test_a_file_that_changes_its_encoding_far_down_is_refused_by_name(empty, tmp_path):
    line = "OR,L’Oréal\n"
    (tmp_path / "names.csv").write_bytes(f"ticker,name\n{line * 20_000}".encode() + line.encode("cp1252"))
    with pytest.raises(CitedeskError, match=r"names\.csv: not all of it is text in utf-8.*--encoding"):
        empty.import_data("names.csv")


@pytest.mark.parametrize(("encoding", "stated"), [("cp1252", ["cp1252"]), ("utf-8", []), ("utf-16", [])])
def test_the_summary_states_an_encoding_that_was_guessed(empty, tmp_path, encoding, stated):
    (tmp_path / "names.csv").write_text("ticker,name\nGLE,Société Générale\n", encoding)
    assumptions = empty.import_data("names.csv").files[0].assumptions
    assert [taken.value for taken in assumptions if taken.flag == "--encoding"] == stated
