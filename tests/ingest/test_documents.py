"""A document is stored under the right company, and is known from the right moment or not at all."""

import gzip
import json
from datetime import UTC, date, datetime, timedelta

import pytest

from citedesk import CitedeskError
from citedesk.market.schema import DOCUMENTS, PRICES, STATEMENTS
from tests.ingest.helpers import rows
from tests.support.filings import annual_report, submission, submissions
from tests.support.markets import load, prices
from tests.support.vendor_server import Status

NOTE = "# Plant visit\n\nThe new line runs two shifts, and the manager expects a third by spring.\n"
CALL = (
    "{title}\n\nOperator: Welcome to the call.\n\nJo Park: Orders were strong.\n\n"
    "Operator: Our first question.\n\nJo Park: We expect more.\n"
)


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def texts(workspace):
    return list((workspace.home / "store" / "documents").glob("*"))


def test_a_filing_names_its_own_company_and_form_but_not_its_date(empty, tmp_path):
    file = tmp_path / "ACME-10-K-2024-02-20.html.gz"
    file.write_bytes(gzip.compress(annual_report().encode()))
    with pytest.raises(CitedeskError, match="Pass --filed"):
        empty.import_data(file)
    assert rows(DOCUMENTS).is_empty()
    (report,) = empty.import_data(file, filed="2024-02-20").files
    assert [(taken.what, taken.value) for taken in report.assumptions] == [("ticker", "ACME")]
    assert rows(DOCUMENTS).select("symbol", "form", "day", "period_end").rows() == [
        ("ACME", "10-K", date(2024, 2, 20), date(2023, 12, 31))
    ]
    assert rows(STATEMENTS).filter(metric="revenue").select("metric", "value", "day").rows() == [
        ("revenue", 4.2e9, date(2024, 2, 20))
    ]


@pytest.mark.parametrize(
    ("filed", "message"),
    [
        ("2023-12-31", "cannot have been filed"),
        (datetime.now(UTC).date() + timedelta(days=30), "still to come"),
        ("soon", "not a date"),
        ("02/03/2024", "--date-order"),
        ("2024-02-20 16:30", "--tz"),
    ],
)
def test_a_doubtful_date_is_refused(empty, tmp_path, filed, message):
    with pytest.raises(CitedeskError, match=message):
        empty.import_data(write(tmp_path, {"a.htm": annual_report()}) / "a.htm", filed=filed)


def test_a_time_with_its_zone_is_kept(empty, tmp_path):
    note = write(tmp_path, {"visit.md": NOTE}) / "visit.md"
    empty.import_data(note, ticker="vod", market="LSE", filed="2024-02-20T07:00+01:00")
    assert rows(DOCUMENTS).select("symbol", "known_at").rows() == [
        ("VOD.L", datetime(2024, 2, 20, 6, tzinfo=UTC))
    ]


def test_a_folders_index_describes_its_files(empty, tmp_path):
    index = "File;Ticker;Form;Filed\nk.htm;ACME;10k;20/02/2024\nnotes/v.md;BOLT;;01/03/2024\n"
    index += "gone.pdf;ACME;;01/03/2024\n"
    folder = write(tmp_path / "in", {"k.htm": annual_report(), "index.csv": index, "README.md": NOTE})
    write(folder / "notes", {"v.md": NOTE})
    result = empty.import_data(folder)
    assert rows(DOCUMENTS).select("symbol", "form", "day").rows() == [
        ("ACME", "10-K", date(2024, 2, 20)),
        ("BOLT", None, date(2024, 3, 1)),
    ]
    assert "--ticker and --filed" in result.skipped[str(folder / "README.md")]
    assert "gone.pdf" in result.notes[0]
    assert empty.import_data(folder / "k.htm").tables["documents"].unchanged == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("v.md,ACME,,someday", "line 2 is not a date"),
        ("v.md,ACME,,", "--filed"),
        ("v.md,a b c,,2024-03-01", "not a ticker"),
    ],
)
def test_a_listed_document_that_cannot_be_placed_stops_the_import(empty, tmp_path, line, message):
    folder = write(tmp_path / "in", {"v.md": NOTE, "index.csv": f"file,ticker,form,filed\n{line}\n"})
    write(folder, {"prices.csv": prices("ACME", [1, 2]).write_csv()})
    with pytest.raises(CitedeskError, match=message):
        empty.import_data(folder)
    assert rows(PRICES).is_empty()


def test_an_index_cannot_bring_in_a_file_from_outside_its_folder(empty, tmp_path):
    write(tmp_path, {"secret.md": NOTE})
    index = "file,ticker,filed\n../secret.md,ACME,2024-03-01\nk.htm,ACME,2024-03-01\n"
    empty.import_data(write(tmp_path / "in", {"index.csv": index, "k.htm": annual_report()}))
    assert rows(DOCUMENTS)["source"].to_list() == ["k.htm"]


def test_tables_called_index_or_saved_as_txt_are_still_tables(empty, tmp_path):
    files = {
        "index.csv": prices("^GSPC", [1, 2]).write_csv(),
        "a.txt": prices("ACME", [1, 2]).write_csv(separator="\t"),
    }
    files["news.txt"] = (
        "ticker,date,headline\nACME,2024-06-03,Acme wins a large order from a builder in Spain\n"
    )
    result = empty.import_data(write(tmp_path / "in", files))
    assert [report.kinds for report in result.files] == [["prices"], ["prices"], ["news"]]
    with pytest.raises(CitedeskError, match="--filed is for documents"):
        empty.import_data(tmp_path / "in", filed="2024-06-03")


@pytest.mark.parametrize("name", ["acme-20231231.htm", "0000000077-24-000001.htm", "renamed.html"])
def test_edgars_index_dates_a_filing(empty, tmp_path, name):
    index = submissions([("10-K", "2023-02-21", "2022-12-31"), ("10-K", "2024-02-20", "2023-12-31")])
    empty.import_data(write(tmp_path / "index", {"CIK77.json": json.dumps(index)}))
    empty.import_data(write(tmp_path, {name: annual_report()}) / name)
    assert rows(DOCUMENTS)["known_at"].to_list() == [datetime(2024, 2, 20, 21, 30, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("title", "day"),
    [
        ("Acme earnings call, 5 March 2024", date(2024, 3, 5)),
        ("Acme earnings call for the quarter ended March 31, 2024, held on May 2, 2024", date(2024, 5, 2)),
        ("Acme earnings call for the quarter ended March 31, 2024", None),
        ("Acme earnings call, 5 March 2024, corrected 9 March 2024", None),
    ],
)
def test_a_transcript_is_dated_by_its_title_only_where_that_is_plain(empty, tmp_path, title, day):
    file = write(tmp_path, {"call.txt": CALL.format(title=title)}) / "call.txt"
    if day is None:
        with pytest.raises(CitedeskError, match="--filed"):
            empty.import_data(file, ticker="ACME")
    else:
        empty.import_data(file, ticker="ACME")
        assert rows(DOCUMENTS).select("form", "day").rows() == [("transcript", day)]


def test_a_corrected_date_moves_the_text_and_its_figures_and_undo_moves_them_back(empty, tmp_path):
    file = write(tmp_path, {"k.htm": annual_report()}) / "k.htm"
    empty.import_data(file, filed="2024-01-02")
    empty.import_data(file, filed="2025-02-20")
    assert rows(DOCUMENTS)["day"].to_list() == [date(2025, 2, 20)]
    assert rows(STATEMENTS).filter(metric="revenue")["day"].to_list() == [date(2025, 2, 20)]
    empty.imports.undo("last")
    assert rows(DOCUMENTS)["day"].to_list() == [date(2024, 1, 2)]
    assert rows(STATEMENTS).filter(metric="revenue")["day"].to_list() == [date(2024, 1, 2)]


def test_an_edited_note_replaces_itself_and_undo_removes_its_text(empty, tmp_path):
    for text in (NOTE, NOTE.replace("two", "three")):
        empty.import_data(write(tmp_path, {"v.md": text}) / "v.md", ticker="ACME", filed="2024-03-01")
    (edited,) = rows(DOCUMENTS)["text_id"]
    assert len(texts(empty)) == 2
    empty.imports.undo("last")
    (first,) = rows(DOCUMENTS)["text_id"]
    assert first != edited
    assert [path.stem for path in texts(empty)] == [first]
    empty.imports.undo("last")
    assert not texts(empty)


def test_a_dry_run_keeps_no_text_and_a_ticker_that_the_filing_denies_is_named(empty, tmp_path):
    file = write(tmp_path, {"k.htm": annual_report()}) / "k.htm"
    (report,) = empty.import_data(file, ticker="BOLT", filed="2024-02-20", dry_run=True).files
    assert "gives its ticker as ACME" in " ".join(flaw.cause for flaw in report.flaws)
    assert not texts(empty)


def test_a_view_gives_no_passage_of_a_later_document(empty, tmp_path):
    load(empty, {"prices": prices("ACME", [1, 2])})
    empty.import_data(write(tmp_path, {"v.md": NOTE}) / "v.md", ticker="ACME", filed="2024-03-01")
    (text_id,), market = rows(DOCUMENTS)["text_id"], empty._runtime.present()
    assert "two shifts" in market.on("ACME", "2024-03-04").passages("ACME", text_id)["text"][0]
    with pytest.raises(CitedeskError, match="No such document"):
        market.on("ACME", "2024-03-01").passages("ACME", text_id)


@pytest.fixture
def edgar(vendors):
    entries = [("10-K", f"{year + 1}-02-20", f"{year}-12-31") for year in range(2020, 2025)]
    entries += [("10-Q", "2022-11-01", "2022-09-30"), ("10-Q", "2024-05-01", "2024-03-31")]
    entries += [("8-K", "2024-04-25", "2024-04-25"), ("10-Q", "2024-08-01", "2024-06-30")]
    quarter = "<html><p>Sales in the quarter to {} rose.</p></html>"
    vendors.routes |= {
        "/company_tickers.json": {"0": {"cik_str": 77, "ticker": "ACME", "title": "Acme"}},
        "/submissions/CIK0000000077.json": submissions(sorted(entries, key=lambda e: e[1], reverse=True)),
        **{f"/acme-{year}1231.htm": annual_report(year).encode() for year in range(2020, 2025)},
        **{f"/acme-{end}.htm": quarter.format(end).encode() for end in ("20220930", "20240331", "20240630")},
        "-24-000003.txt": submission(
            ("8-K", "<p>See the exhibit.</p>"), ("EX-99.1", "<p>Sales rose 5%.</p>")
        ).encode(),
    }
    return vendors


def test_fetch_brings_two_annual_reports_and_what_followed_as_of_the_date(keyed, edgar):
    assert keyed.fetch("ACME", "2024-06-14", kinds="filings").ok
    assert [(row["form"], str(row["known_at"].date())) for row in rows(DOCUMENTS).to_dicts()] == [
        ("10-K", "2023-02-20"),
        ("10-K", "2024-02-20"),
        ("EX-99.1", "2024-04-25"),
        ("10-Q", "2024-05-01"),
    ]
    edgar.requests.clear()
    keyed.fetch("ACME", "2024-09-02", kinds="filings")
    assert [path.rpartition("/")[2] for path, *_ in edgar.requests if "Archives" in path] == [
        "acme-20240630.htm"
    ]


def test_a_missing_or_unreadable_report_is_named_and_the_others_are_kept(keyed, edgar):
    edgar.routes["/acme-20221231.htm"] = Status(404)
    (missing,) = keyed.fetch("ACME", "2024-06-14", kinds="filings").missing
    assert "0000000077-23-" in missing.reason
    assert len(rows(DOCUMENTS)) == 3
    edgar.routes["/acme-20221231.htm"] = b"<html></html>"
    (missing,) = keyed.fetch("ACME", "2024-06-14", kinds="filings").missing
    assert "acme-20221231.htm: it has no text" in missing.reason


@pytest.mark.parametrize(
    "pointer",
    [
        ["Refer to the Annual Report to Stockholders, which is incorporated herein."] * 3,
        ['<a href="acme-2023xex13.htm">Portions of the 2023 Annual Report</a>'],
    ],
)
def test_fetch_follows_an_annual_report_to_the_exhibit_that_holds_its_discussion(keyed, edgar, pointer):
    edgar.routes["/acme-20231231.htm"] = annual_report(risks=pointer).encode()
    edgar.routes["-24-000004.txt"] = submission(
        ("10-K", "<p>x</p>"), ("EX-13", "<p>Margins rose.</p>")
    ).encode()
    assert keyed.fetch("ACME", "2024-03-01", kinds="filings").ok
    assert "EX-13" in rows(DOCUMENTS)["form"]
