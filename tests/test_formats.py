import gzip
import io
import json
import subprocess
import sys
import time
import zipfile
from datetime import date, timedelta

import polars as pl
import pytest
import xlsxwriter

from citedesk import CitedeskError, Workspace
from citedesk.market.schema import MACRO, NEWS, PRICES, STATEMENTS
from tests.support.markets import DAY, load, prices

BARS = [("ACME", "2024-06-13", 1.234), ("ACME", "2024-06-14", 1.5), ("NA", "2024-06-14", 7.0)]
RECORDS = [{"ticker": ticker, "date": day, "close": close} for ticker, day, close in BARS]


def stored(workspace, table, *columns):
    return workspace._runtime.present().rows(table).cast({pl.Date: pl.String}).select(*columns).rows()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 1, row)
    return file.getvalue()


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
    assert all(
        part in shown for part in ("semicolons", "'Settle' as close", "Ignored: 'Price'", "2024-06-14", "1.5")
    )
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


def test_a_killed_import_loses_nothing(workspace, spawn, tmp_path):
    pl.concat([prices(f"S{n}", range(1, 2_001)) for n in range(100)]).write_csv(tmp_path / "big.csv")
    store, reader = workspace.home / "store", workspace._runtime.present()
    before, process = set(store.iterdir()), spawn("import", "big.csv")
    while not set(store.glob("*.parquet")) - before and process.poll() is None:
        time.sleep(0.001)
    process.kill()
    process.wait()
    assert len(Workspace().coverage().tickers) in (12, 112)
    workspace.import_data("big.csv")
    assert (len(workspace.coverage().tickers), len(reader.rows(NEWS)) > 0, len(reader.listed)) == (
        112,
        True,
        12,
    )
    assert len(list(store.glob("prices-*"))) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_disk_that_fills_loses_nothing(workspace, tmp_path):
    prices("NEWCO", [1, 2]).write_csv(tmp_path / "new.csv")
    limited = (
        "import resource as r, citedesk.cli; r.setrlimit(r.RLIMIT_FSIZE, (9000, 9000)); citedesk.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", limited, "import", "new.csv"], capture_output=True, text=True
    )
    assert (done.returncode, "The store is as it was" in done.stderr) == (2, True)
    assert len(workspace.coverage().tickers) == 12


def test_data_shows_coverage_and_flaws(empty, cli):
    assert "citedesk fetch" in cli("data").out
    bars = [
        prices("GAPS", range(50, 80)).gather_every(2, 1),
        prices("OLD", [5, 6], "2024-01-05"),
        prices("HALF", [100, 101, 50, 51]),
    ]
    load(empty, {"prices": pl.concat(bars), "s": "ticker,period_end,revenue\nHALF,2023-12-31,5\n"})
    found = cli("data", "--json").json
    assert found["tickers"]["OLD"] == {"prices": {"rows": 2, "first": "2024-01-04", "last": "2024-01-05"}}
    assert [(flaw["ticker"], flaw["code"]) for flaw in found["flaws"]] == [
        ("GAPS", "missing_sessions"),
        ("HALF", "unrecorded_split"),
        ("HALF", "assumed_dates"),
        ("OLD", "stale"),
    ]
    assert "2024-06-13 (2:1)" in cli("data", "half").out


def test_rewordings_are_copies_and_other_stories_are_not(empty):
    headlines = {
        "Acme names new chairman of investment banking": False,
        "Acme names new chairman of investment banking, memo shows": True,
        "Acme price target raised at Citi on cloud demand": False,
        "Acme price target raised at Barclays on cloud demand": False,
        "Acme price target cut at Citi on cloud demand": False,
        "Acme sues Bolt over battery patents": False,
        "Bolt sues Acme over battery patents": False,
    }
    lines = "".join(f'ACME,2024-06-14T1{n}:00Z,"{headline}"\n' for n, headline in enumerate(headlines))
    load(empty, {"news": f"ticker,published_at,headline\n{lines}"})
    assert [bool(copy_of) for (copy_of,) in stored(empty, NEWS, "copy_of")] == list(headlines.values())


@pytest.mark.parametrize(
    ("ticker", "company", "currency", "market_cap"),
    [
        ("OCDO.L", "Ocado,", "GBP", 2_000),
        ("NPN.JO", "Naspers,", "ZAR", 2_000),
        ("OCDO.L", "Ocado,", "USD", "valuation_currency"),
        ("TSM", "Taiwan Semiconductor ADR,", "USD", "valuation_receipt"),
        ("TSM", "Taiwan Semiconductor ADR,5", "USD", 40_000),
    ],
)
def test_a_price_in_other_units_than_the_statements(empty, ticker, company, currency, market_cap):
    statement = f"ticker,period_end,filed,equity,shares,currency\n{ticker},2024-03-31,2024-05-01,500,1000,{currency}\n"
    load(
        empty,
        {"p": prices(ticker, [200]), "s": statement, "c": f"ticker,name,adr_ratio\n{ticker},{company}\n"},
    )
    evidence = empty.evidence(ticker, DAY)
    found = evidence.facts["market_cap"].value if "market_cap" in evidence.facts else None
    assert found == market_cap or (found is None and market_cap in [gap.code for gap in evidence.gaps])


def test_a_coin_trades_seven_days_a_week(empty):
    days = [date(2024, 6, 16) - timedelta(n) for n in range(60)]
    load(empty, {"BTC": pl.DataFrame({"date": days, "close": [100.0, 101.0] * 30})})
    evidence = empty.evidence("BTC", "2024-06-16")
    assert (evidence.exchange, evidence.facts["return_20d"].period) == ("24/7", "2024-05-27/2024-06-16")
    assert evidence.facts["volatility_20d"].value == pytest.approx(0.995 * (365 * 20 / 19) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("pattern", "ticker", "day", "close"),
    [
        ("AAPL Historical*", "AAPL", "2023-09-29", 171.21),
        ("AZO*", "AZO", "2023-01-23", 2318.96),
        ("*S&P*", "^GSPC", "2022-12-30", 3839.5),
        ("*IBEX*", "^IBEX", "2025-03-13", 12855.99),
        ("*Bitcoin*", "BTC-USD", "2023-01-01", 16618.4),
        ("AAPL_HistoricalQuotes*", "AAPL", "2020-02-28", 273.36),
        ("aapl_us_d_long*", "AAPL", "2010-04-26", 33.858),
        ("FCHI*", "^FCHI", "2026-01-30", 8137.03),
        ("TSLA_price_first*", "TSLA", "2024-12-31", 403.84),
        ("MSFT_history*", "MSFT", "2025-05-30", 460.36),
        ("ibm-*", "IBM", "2021-01-11", 128.58),
        ("chart-OCDO*", "OCDO.L", "2020-01-02", 1259.5),
    ],
)
def test_vendors_files_need_no_flag(empty, data, pattern, ticker, day, close):
    empty.import_data(*(data / "vendor-samples").glob(f"*/{pattern}"))
    assert empty.evidence(ticker, day).facts["close"].value == pytest.approx(close, abs=0.005)


def test_a_chart_saved_years_later_may_hide_splits(empty, data):
    empty.import_data(*data.glob("vendor-samples/*/*NVDA-split*"))
    assert empty.evidence("NVDA", "2021-02-01").price_basis == "adjusted"
    load(empty, {"splits": "ticker,ex_date,split\nNVDA,2024-06-10,10\n"})
    assert empty.evidence("NVDA", "2021-02-01").facts["close"].value == pytest.approx(529.48)


@pytest.fixture(scope="module")
def edgar(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("edgar"))
    workspace.import_data(data / "sec-edgar")
    load(
        workspace,
        {"p": pl.concat([prices(t, [100] * 2_000, "2025-06-30") for t in ("SNOW", "AAPL", "GOOG", "LPA")])},
    )
    return workspace


def test_a_fourth_quarter_is_known_only_once_its_year_is_filed(edgar):
    before, after = (edgar.evidence("SNOW", day).facts["net_income"] for day in ("2022-03-29", "2022-03-31"))
    assert before.period == "2021-08-01/2021-10-31"
    assert (after.value, after.period) == (-132_153_000, "2021-11-01/2022-01-31")
    assert "10-K" in after.source


def test_edgars_tags_share_classes_foreign_filers_and_insiders(edgar):
    revenues = [
        edgar.evidence("AAPL", day).facts["revenue"].value
        for day in ("2018-08-15", "2018-11-15", "2019-02-15")
    ]
    assert revenues == [53_265e6, 62_900e6, 84_310e6]
    assert edgar.evidence("GOOG", "2025-05-09").facts["revenue"].value == 90_234e6
    foreign = edgar.evidence("LPA", "2025-06-30")
    assert ("revenue_ttm" in foreign.facts, "valuation_receipt" in [gap.code for gap in foreign.gaps]) == (
        True,
        True,
    )
    assert "insider_sales" not in edgar.evidence("SNOW", "2022-12-14").facts
    assert edgar.evidence("SNOW", "2022-12-15").facts["insider_sales"].value > 1e6


def test_a_restatement_counts_from_its_own_filing(empty, tmp_path):
    def row(value, filed):
        return {
            "start": "2023-10-01",
            "end": "2023-12-31",
            "val": value,
            "accn": filed,
            "form": "10-Q",
            "filed": filed,
        }

    tags = {
        "SalesRevenueNet": [row(100, "2024-02-01"), row(100, "2024-03-01")],
        "Revenues": [row(90, "2024-05-01")],
    }
    facts = {tag: {"units": {"USD": rows}} for tag, rows in tags.items()}
    (tmp_path / "ACME.json").write_text(
        json.dumps({"cik": 1, "entityName": "Acme", "facts": {"us-gaap": facts}})
    )
    empty.import_data("ACME.json")
    assert stored(empty, STATEMENTS, "day", "value") == [("2024-02-01", 100), ("2024-05-01", 90)]
