"""A table reads the same in every format and shape."""

import gzip
import io
import json
import zipfile
from datetime import date

import pytest

from citedesk import CitedeskError
from citedesk.ingest.watchlist import read_watchlist
from citedesk.market.schema import COMPANIES, MACRO, PRICES, STATEMENTS
from tests.ingest.helpers import stored, workbook
from tests.support.markets import load

BARS = [("ACME", "2024-06-13", 1.234), ("ACME", "2024-06-14", 1.5), ("NA", "2024-06-14", 7.0)]
RECORDS = [{"ticker": ticker, "date": day, "close": close} for ticker, day, close in BARS]


@pytest.mark.parametrize(
    "content",
    [
        "Date,ACME,NA\n2024-06-13,1.234,\n2024-06-14,1.5,7\n",
        ",ACME,NA\n2024-06-13,1.234,\n2024-06-14,1.5,7\n",
        "Fecha;ACME.Close;ACME.Volume;close_NA\n13/06/2024;1,234;5;\n14/06/2024;1,5;5;7\n",
        "Price,Close,Close,Open\nTicker,ACME,NA,NA\nDate,,,\n2024-06-13,1.234,,\n2024-06-14,1.5,7,7\n",
        "Ticker,ACME,NA\nPrice,Close,Close\nDate,,\n2024-06-13,1.234,\n2024-06-14,1.5,7\n",
        "ticker,2024-06-13,2024-06-14\nACME,1.234,1.5\nNA,,7\n",
        "date,ticker,field,value\n" + "".join(f"{d},{t},Close,{c}\n{d},{t},Volume,9\n" for t, d, c in BARS),
        "<TICKER>,<DATE>,<CLOSE>\n" + "".join(f"{t}.US,{d.replace('-', '')},{c}\n" for t, d, c in BARS),
        json.dumps(RECORDS),
        json.dumps({"status": "ok", "data": {"rows": RECORDS}}),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({name: [row[name] for row in RECORDS] for name in RECORDS[0]}),
        json.dumps({"columns": ["ticker", "date", "close"], "data": BARS}),
        json.dumps(
            {t: [{"date": d, "close": c} for ticker, d, c in BARS if ticker == t] for t in ("ACME", "NA")}
        ),
        gzip.compress(json.dumps(RECORDS).encode("utf-16"), mtime=0),
        workbook(
            Notes=[["Nothing here"]],
            ACME=[["Precios"], [], ["Fecha", "Cierre"], [date(2024, 6, 13), 1.234], ["14/06/2024", "1,5"]],
            NA=[["Date", "Close"], [date(2024, 6, 14), 7]],
        ),
    ],
    ids=range(16),
)
def test_every_shape_of_the_same_bars(empty, tmp_path, content):
    (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.encode())
    empty.import_data("file")
    assert stored(empty, PRICES, "company", "day", "close") == BARS


def test_statements_with_a_column_for_each_period(empty):
    text = "In millions\n,2024-03-31,2023-12-31\nTotal Revenue,12,11\nSales,1,1\n"
    text += "Diluted EPS,0.5,0.4\nFiled,2024-05-01,2024-02-01\n"
    load(empty, {"ACME": text})
    assert stored(empty, STATEMENTS, "day", "metric", "period_start", "value")[2:] == [
        ("2024-05-01", "eps_diluted", "2024-01-01", 0.5),
        ("2024-05-01", "revenue", "2024-01-01", 12e6),
    ]


def test_one_column_of_dates_settles_another(empty):
    load(empty, {"s": "ticker,period_start,period_end,revenue\nACME,01/04/2024,30/06/2024,5\n"})
    assert stored(empty, STATEMENTS, "period_start") == [("2024-04-01",)]


def test_freds_downloads_are_series_and_not_stocks(empty):
    load(
        empty,
        {
            "a": "observation_date,XYZ\n2024-01-01,1.5\n2024-02-01,.\n2024-03-01,2.5\n2024-04-01,3\n",
            "b": "observation_date,GDP_20240425,GDP_20240530\n2023-10-01,5,5\n2024-01-01,7,8\n",
        },
    )
    assert stored(empty, MACRO, "company", "day", "value", "assumed")[:4] == [
        ("GDP", "2024-04-25", 5, False),
        ("GDP", "2024-04-25", 7, False),
        ("GDP", "2024-05-30", 8, False),
        ("XYZ", "2024-03-01", 1.5, True),
    ]


def test_a_dry_run_shows_the_reading_and_map_overrides_it(empty, cli, tmp_path):
    (tmp_path / "ACME.csv").write_text("When;Settle;Price\n14.06.2024;1,5;9\n")
    assert "--map" in cli("import", "ACME.csv").err
    assert "fits no column" in cli("import", "ACME.csv", "--map", "date=Whn").err
    shown = cli("import", "ACME.csv", "--dry-run", "--map", "date=When", "--map", "Settle=close").out
    for part in ("semicolons", "'Settle' as close", "Ignored: 'Price'", "2024-06-14", "1.5"):
        assert part in shown
    assert not empty.home.exists()


def _bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(70 << 20))
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b'{"a":' * 100_000, "nested"),
        (lambda: b"<rss>" + b"<a>" * 100_000, "nested"),
        (lambda: b'<!DOCTYPE r [<!ENTITY a "aaaa">]><rss>&a;</rss>', "entities"),
        (lambda: gzip.compress(b"0,0\n" * (20 << 20), 9), "unzips"),
        (_bomb, "unzips"),
        (lambda: workbook(Sheet={0: ["date"], 1_000_000: [None] * 9_000 + [1]}), "far-off cell"),
        (lambda: b"x" * (17 << 20), "a line is over"),
        (lambda: b'{"chart": {"result": [{"timestamp": [1]}]}}', "not a whole one"),
        (lambda: b"PK\x03\x04 and no more", "not a spreadsheet"),
    ],
)
def test_what_is_past_a_limit_or_broken_is_refused(empty, tmp_path, make, cause):
    (tmp_path / "file").write_bytes(make())
    with pytest.raises(CitedeskError, match=cause):
        empty.import_data("file")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_can_be_on_the_last_line(empty, tmp_path, encoding):
    filler = "".join(f"S{n},{'x' * 500}\n" for n in range(10_000))
    (tmp_path / "names.csv").write_bytes(f"ticker,name\n{filler}OR,L’Oréal".encode(encoding))
    empty.import_data("names.csv")
    assert ("OR", "L’Oréal") in empty._runtime.store.snapshot().frame(COMPANIES)["symbol", "name"].rows()


def test_utf_16_with_no_mark_is_read(empty, tmp_path):
    (tmp_path / "ACME.csv").write_bytes("date,close\n2024-06-14,5\n".encode("utf-16-le"))
    empty.import_data("ACME.csv")
    assert stored(empty, PRICES, "day", "close") == [("2024-06-14", 5)]


@pytest.mark.parametrize(
    "content",
    [
        b'["acme", "BOLT"]',
        "# Mi selección\nACME\nBOLT\n".encode("cp1252"),
        gzip.compress(b"ACME BOLT"),
        workbook(List=[["Ticker"], ["ACME"], ["BOLT"]]),
    ],
    ids=["json", "cp1252", "gzip", "xlsx"],
)
def test_a_watchlist_in_any_format(tmp_path, content):
    (tmp_path / "list").write_bytes(content)
    assert read_watchlist(tmp_path / "list") == ["ACME", "BOLT"]
