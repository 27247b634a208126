"""An import reads what it can, and says what it cannot."""

import gzip

import polars as pl
import pytest

from citedesk import CitedeskError
from citedesk.market.schema import NEWS, POSTS, PRICES, STATEMENTS
from tests.ingest.helpers import files, stored
from tests.support.markets import DAY, full_market, load, prices

PLAIN = "date,ticker,close,volume\n2024-06-13,ACME,1234.5,1500000\n2024-06-14,ACME,1240.25,2000\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode(),
        PLAIN.replace("\n", "\r").encode(),
        PLAIN.replace(",", "\t").encode(),
        gzip.compress(PLAIN.encode(), mtime=0),
        f"Daily prices\nExported by a broker\n\n{PLAIN}\n,,,\n".encode(),
        'Fecha;Símbolo;Último;Vol.\n14.06.2024;ACME;"1.240,25";2K\n13.06.2024;ACME;1.234,5;1,5M\n'.encode(
            "cp1252"
        ),
        b'Date, Symbol, Close/Last, Volume\n6/14/2024, ACME, "$1,240.25", "2,000"\n6/13/2024, ACME, $1234.5, 1.5e6\n',
        b'DATE,TICKER,CLOSE,VOLUME\n"Jun 13, 2024",acme,1234.5,1500000\n14-Jun-24,$ACME,1240.25,2000\n',
        b"date,ticker,close,volume\n45456,ACME,1234.5,1500000\n20240614,ACME,1240.25,2000\n",
        PLAIN.replace(",ACME", " 00:00:00-04:00,ACME").encode(),
    ],
)
def test_however_it_was_saved(empty, tmp_path, content):
    (tmp_path / "file.csv").write_bytes(content)
    empty.import_data("file.csv")
    assert stored(empty, PRICES, pl.col("day").cast(pl.String), "company", "close", "volume") == [
        ("2024-06-13", "ACME", 1234.5, 1_500_000),
        ("2024-06-14", "ACME", 1240.25, 2_000),
    ]


@pytest.mark.parametrize(
    "written",
    [
        "2024-06-14T14:30:00Z",
        "2024-06-14 10:30:00.000-04:00",
        "2024-06-14T20:00+0530",
        "Fri, 14 Jun 2024 14:30:00 GMT",
        "6/14/2024 10:30 AM EDT",
        "2024-06-14 10:30 ET",
        "1718375400",
        "1718375400000",
    ],
)
def test_spellings_of_a_time(empty, written):
    load(empty, {"news": f'ticker,published_at,headline\nACME,"{written}",Hello\n'})
    assert stored(empty, NEWS, "known_at")[0][0].isoformat() == "2024-06-14T14:30:00+00:00"


@pytest.mark.parametrize(
    ("text", "flag", "options"),
    [
        ("date,ticker,close\n03/04/2024,ACME,5\n", "--date-order", {"date_order": "dmy"}),
        ("date;ticker;close\n2024-04-03;ACME;1.234\n", "--decimal", {"decimal": ","}),
        ("date,ticker,headline\n2024-04-03 10:00,ACME,Hello\n", "--tz", {"tz": "Europe/Madrid"}),
        ("date,close\n2024-04-03,5\n", "--ticker", {"ticker": "ACME"}),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(empty, text, flag, options):
    with pytest.raises(CitedeskError, match=flag):
        load(empty, {"data": text})
    assert load(empty, {"data": text}, **options).files[0].rows == 1


def test_parquet_gives_what_csv_gives(workspace, tmp_path):
    for name, table in full_market().items():
        table.write_parquet(tmp_path / f"{name}.parquet")
    before = files(workspace).keys()
    result = workspace.import_data(*tmp_path.glob("*.parquet"))
    assert result.tables.keys() >= {"prices", "news", "statements"}
    for name, change in result.tables.items():
        assert change.unchanged, name
        assert change.added == 0, name
        assert change.updated == 0, name
    assert [name.partition("-")[0] for name in before - files(workspace).keys()] == [
        "imports"
    ]  # only the log


def test_a_correction_replaces_and_an_empty_cell_erases_nothing(empty):
    load(empty, {"prices": PLAIN})
    result = load(empty, {"fix": f"date,ticker,close\n{DAY},ACME,1241\n"})
    assert result.tables["prices"].updated == 1
    assert stored(empty, PRICES, "close", "volume")[-1] == (1241, 2000)


def test_bad_rows_are_listed_by_line_and_the_rest_kept(empty):
    rows = [
        "2024-06-10,ACME,5",
        "",
        "2024-06-31,ACME,5",
        "2024-06-11,ACME,abc",
        "2024-06-12,ACME,-1",
        "2024-06-13,ACME,1,234",
        "2024-06-14,,5",
    ]
    report = load(empty, {"prices": "\n".join(["date,ticker,close", *rows])}).files[0]
    assert report.rows == 1
    assert {flaw.lines[0]: flaw.cause for flaw in report.flaws if flaw.effect == "not imported"} == {
        4: "no date",
        5: "no close",
        6: "a close of zero or less",
        7: "a different number of cells from the header",
        8: "no readable ticker",
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("foo,bar\n1,2\n", "none of its columns"),
        ("date,ticker,open\n2024-06-14,ACME,5\n", "needs a 'close' column"),
        ("date,ticker,close\nsoon,ACME,5\n", "no row could be used"),
        (
            'date,ticker,headline,body\n2024-06-14,ACME,"Open,b\n2024-06-14,ACME,Next,b\n',
            "line 2.*never closed",
        ),
        ("date,ticker,headline\n2024-06-14,ACME," + "x" * 1_100_000, "over 1,000,000 characters"),
        (
            "date,ticker,close\n" + "".join(f"2024-06-14 10:{m:02},ACME,{m + 1}\n" for m in range(30)),
            "daily bars",
        ),
    ],
    ids=range(7),
)
def test_a_failed_import_leaves_the_store_as_it_was(workspace, text, cause):
    before = files(workspace)
    with pytest.raises(CitedeskError, match=cause):
        load(workspace, {"good": prices("NEWCO", [1, 2]), "bad": text})
    assert files(workspace) == before


def test_a_post_belongs_to_each_of_its_cashtags(empty):
    texts = ["$acme and $BRK.B, $ACME again", "$A $B $C $D", "costs $5 in U$D", "a stray\rreturn for $BOLT"]
    load(empty, {"posts": "published_at,text\n" + "".join(f'2024-06-14T10:00Z,"{text}"\n' for text in texts)})
    assert stored(empty, POSTS, "company", "tags") == [("A", 4), ("ACME", 2), ("BOLT", 1), ("BRK-B", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "ticker,period_end,filed,Revenue (millions),Net income (millions)\nACME,2024-03-31,2024-05-01,12.5,(2)\n",
        "In thousands\nticker,period_end,filed,revenue,net_income\nACME,2024-03-31,2024-05-01,12500,-2000\n",
        "ticker,period_end,filed,metric,value\nACME,2024-03-31,2024-05-01,Revenue,12.5M\nACME,2024-03-31,2024-05-01,NetIncome,-2e6\n",
    ],
)
def test_statements_wide_long_and_scaled(empty, text):
    load(empty, {"statements": text})
    assert stored(empty, STATEMENTS, "metric", "value") == [("net_income", -2e6), ("revenue", 12.5e6)]


def test_extra_columns_do_not_change_what_a_table_is(empty):
    tables = {
        "bars": f"date,ticker,close,amount,eps,description,currency\n{DAY},SAN,4.5,9,1,text,eur\n",
        "events": f"ticker,ex_date,type,value\nSAN,{DAY},Cash dividend,0.1\n",
        "accounts": "ticker,period_end,filed,period,metric,value (€m)\nSAN,2023-12-31,2024-02-01,FY,revenue,12\n",
    }
    load(empty, tables, market="BME")
    facts = empty.evidence("SAN", DAY).facts
    assert [(facts[key].value, facts[key].unit) for key in ("close", "dividend", "revenue_ttm")] == [
        (4.5, "EUR"),
        (0.1, "EUR"),
        (12e6, "EUR"),
    ]
    with pytest.raises(CitedeskError, match="list of trades"):
        load(empty, {"trades": f"date,ticker,action,shares,price\n{DAY},SAN,buy,10,9\n"})


@pytest.mark.parametrize(("name", "ticker"), [("EURUSD1440", "EURUSD=X"), ("XAUUSD1440", "XAUUSD=X")])
def test_the_summary_names_the_ticker_that_a_metatrader_file_is_stored_under(
    cli, empty, tmp_path, name, ticker
):
    (tmp_path / f"{name}.csv").write_text(
        "2024.06.13,00:00,1.1,1.2,1.0,1.1,5\n2024.06.14,00:00,1.1,1.2,1.0,1.2,5\n"
    )
    assert f"Tickers: {ticker}\n" in cli("import", f"{name}.csv").out
