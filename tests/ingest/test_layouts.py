"""Each vendor's export, with made-up figures, is read as that vendor means it."""

import re

import pytest

from citedesk import CitedeskError
from citedesk.ingest.headers import KINDS
from citedesk.ingest.layouts import layouts
from citedesk.market.calendar import market_named
from citedesk.market.schema import ACTIONS, BASES
from tests.ingest.helpers import bars, stored, taken

DAY = "2024-06-04"
NEW_YORK_OPEN, NEW_YORK_MIDNIGHT = 1717507800, 1717473600
CHART = "time,open,high,low,close,Volume\n{},9,11,8,10,500\n"
METATRADER = (
    "<DATE>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\n2024.06.04\t9\t11\t8\t10\t70\t0\t2\n"
)
AGGREGATE = {"v": 500, "vw": 9.5, "o": 9, "c": 10, "h": 11, "l": 8, "t": NEW_YORK_MIDNIGHT * 1000, "n": 4}
AKSHARE = "日期,股票代码,开盘,收盘,最高,最低,成交量,成交额\n2024-06-04,{},9,10,11,8,5,{}\n"
UDIFF = "TradDt,Sgmt,Src,TckrSymb,SctySrs,OpnPric,ClsPric,LastPric,TtlTradgVol\n2024-06-04,CM,{},TEAK,{},9,10,12,500\n"

EXPORTS = {
    "tradingview": ("NYSE_OAK, 1D.csv", CHART.format(NEW_YORK_OPEN), "OAK", "splits", "USD"),
    "tradingview, delayed": (
        "LSE_DLY_OAK., 1D_3fa2c.csv",
        CHART.format("2024-06-04T08:00:00+01:00"),
        "OAK.L",
        "splits",
        "GBp",
    ),
    "tradingview, on another clock": (
        "ASX_GUM, D.csv",
        CHART.format("2024-06-03T20:00:00-04:00"),
        "GUM.AX",
        "splits",
        "AUD",
    ),
    "tradingview, a venue and a letter": (
        "BATS_L, 1D.csv",
        CHART.format(NEW_YORK_OPEN),
        "L",
        "splits",
        "USD",
    ),
    "tradingview, a rate opens the night before": (
        "FX_EURUSD, 1D.csv",
        CHART.format("2024-06-03T21:00:00Z"),
        "EURUSD=X",
        "splits",
        "USD",
    ),
    "tradingview, renamed": ("OAK.csv", CHART.format(NEW_YORK_OPEN), "OAK", "splits", "USD"),
    "metatrader 5": ("OAK.NAS_Daily_202406040000_202406040000.csv", METATRADER, "OAK", "splits", "USD"),
    "metatrader 4, with tabs": ("OAK.csv", "2024.06.04\t00:00\t9\t11\t8\t10\t70\n", "OAK", "splits", "USD"),
    "nse, a few columns": ("TEAK.csv", f"Date,Series,Close\n{DAY},EQ,10\n", "TEAK.NS", "traded", "INR"),
    "tradingview, its comma lost": ("NSE_TEAK_ 1D.csv", CHART.format(DAY), "TEAK.NS", "splits", "INR"),
    "metatrader 4": ("USDJPYm1440.csv", "2024.06.04,00:00,9,11,8,10,70\n", "USDJPY=X", "splits", "JPY"),
    "metatrader 5, chart": ("#OAKDaily.csv", "2024.06.04,9,11,8,10,70,0\n", "OAK", "splits", "USD"),
    "polygon": (
        "a.json",
        {"ticker": "OAK", "adjusted": True, "results": [AGGREGATE]},
        "OAK",
        "splits",
        "USD",
    ),
    "polygon, unadjusted": (
        "a.json",
        {"ticker": "OAK", "adjusted": False, "results": [AGGREGATE]},
        "OAK",
        "traded",
        "USD",
    ),
    "polygon, grouped": (
        "a.json",
        {"adjusted": False, "results": [{"T": "OAKpB"} | AGGREGATE]},
        "OAK-PB",
        "traded",
        "USD",
    ),
    "polygon, flat": (
        "2024-06-04.csv",
        f"ticker,volume,open,close,window_start\nOAK.WS,5.5,9,10,{NEW_YORK_MIDNIGHT}000000000\n",
        "OAK.WS",
        "traded",
        "USD",
    ),
    "alpaca": (
        "a.json",
        {"bars": {"OAK": [AGGREGATE | {"t": f"{DAY}T04:00:00Z"}]}, "next_page_token": None},
        "OAK",
        "traded",
        "USD",
    ),
    "a flag of any vendor": (
        "a.json",
        {"symbol": "OAK", "adjusted": False, "data": [{"date": DAY, "close": 10}]},
        "OAK",
        "traded",
        "USD",
    ),
    "crsp": ("q.csv", "PERMNO,date,TICKER,PRC,RET\n1,06/04/2024,OAK,-10,C\n", "OAK", "traded", "USD"),
    "crsp, ciz": (
        "q.csv",
        "PERMNO,Ticker,DlyCalDt,DlyPrc,DlyVol\n1,OAK,20240604,10,5\n",
        "OAK",
        "traded",
        "USD",
    ),
    "tiingo": (
        "OAK.csv",
        f"date,close,adjClose,divCash,splitFactor\n{DAY}T00:00:00.000Z,10,2,0,1\n",
        "OAK",
        "traded",
        "USD",
    ),
    "bloomberg": (
        "grid.csv",
        f"Security,OAK LN Equity\nCurrency,GBP\n\nDate,PX_LAST\n{DAY},10\n",
        "OAK.L",
        "splits",
        "GBP",
    ),
    "akshare": ("a.csv", AKSHARE.format("000777", 4900), "000777.SZ", "traded", "CNY"),
    "akshare, adjusted by its figures": (
        "a.csv",
        AKSHARE.format("600777", 9000),
        "600777.SS",
        "adjusted",
        "CNY",
    ),
    "akshare, adjusted by its name": (
        "600777_qfq.csv",
        f"日期,收盘\n{DAY},10\n",
        "600777.SS",
        "adjusted",
        "CNY",
    ),
    "tushare": (
        "a.csv",
        "ts_code,trade_date,high,low,close,vol,amount\n600777.SH,20240604,11,8,10,5.25,5.1\n",
        "600777.SH",
        "traded",
        "CNY",
    ),
    "nse, quote page": (
        "Quote-Equity-TEAK-EQ-01-06-2024-to-04-06-2024.csv",
        "Date ,series ,PREV. CLOSE ,ltp ,close \n04-Jun-2024,EQ,8,12,10\n",
        "TEAK.NS",
        "traded",
        "INR",
    ),
    "nse, old bhavcopy": (
        "cm.csv",
        "SYMBOL,SERIES,CLOSE,LAST,TOTTRDQTY,TIMESTAMP,\nTEAK,EQ,10,12,5,04-JUN-2024,\nTEAK,BE,11,1,5,04-JUN-2024,\nTEAK,N2,990,1,5,04-JUN-2024,\n",
        "TEAK.NS",
        "traded",
        "INR",
    ),
    "nse, new bhavcopy": ("b.csv", UDIFF.format("NSE", "EQ"), "TEAK.NS", "traded", "INR"),
    "bse, new bhavcopy": ("b.csv", UDIFF.format("BSE", "A"), "TEAK.BO", "traded", "INR"),
    "yfinance, repaired": (
        "OAK.L.csv",
        f"Date,Close,Stock Splits,Repaired?\n{DAY},10,0,False\n",
        "OAK.L",
        "adjusted",
        "GBP",
    ),
    "a symbol that is a venue's name": ("BATS_L.csv", f"date,close\n{DAY},10\n", "BATS.L", "traded", "GBp"),
}


@pytest.mark.parametrize(("name", "text", "symbol", "basis", "currency"), EXPORTS.values(), ids=EXPORTS)
def test_a_vendors_bar(read, name, text, symbol, basis, currency):
    report = read(name, text)
    assert bars(report) == [(symbol, DAY, 10)]
    assert taken(report)["price basis"] == basis
    assert taken(report)["currency"] == currency


@pytest.mark.parametrize("layout", layouts().values(), ids=layouts())
def test_a_layouts_file_names_things_that_exist(layout):
    assert layout.kind in (None, *KINDS)
    assert layout.conventions.basis in (None, *BASES)
    assert market_named(layout.conventions.market or "US")
    assert layout.marks or layout.fields
    assert re.compile(layout.ticker_in_name or "()").groups >= 1


def test_volume_is_counted_in_shares(read):
    assert read("a.csv", AKSHARE.format("600777", 4900)).preview[0]["volume"] == "500.0"
    assert read("b.csv", AKSHARE.format("00777", 49)).preview[0]["volume"] == "5.0"
    assert "volume" not in read("OAK.csv", METATRADER).preview[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("NYSE_OAK, 1W.csv", CHART.format(NEW_YORK_OPEN)),
        ("NYSE_OAK, 60.csv", CHART.format(NEW_YORK_OPEN)),
        ("OAK.csv", "2024.06.04,10:00,9,11,8,10,70\n2024.06.04,11:00,9,11,8,9,70\n"),
        ("OAK.csv", f"Security,OAK US Equity\nPeriod,W\n\nDate,PX_LAST\n{DAY},10\n"),
        ("OAK.csv", "date,close\n" + "".join(f"2024-05-{day:02},10\n" for day in range(3, 32, 7))),
        ("OAK.csv", "date,close\n" + "".join(f"2024-{month:02}-28,10\n" for month in range(1, 7))),
    ],
)
def test_bars_that_are_not_daily_are_refused(read, name, text):
    with pytest.raises(CitedeskError) as raised:
        read(name, text)
    assert raised.value.code == "not_daily"


def test_crsp_gives_splits_classes_and_changes_of_ticker(read, empty):
    report = read(
        "q.csv",
        "PERMNO,date,TICKER,SHRCLS,PRC,VOL,CFACSHR\n"
        "1,2024-06-03,OLD,,40,5,4\n1,2024-06-04,NEW,,10,-99,1\n1,2024-06-05,NEW,,0,0,1\n"
        "2,2024-06-04,TWIN,A,900,5,1\n3,2024-06-04,TWIN,B,9,5,1\n",
    )
    assert stored(empty, ACTIONS, "symbol", "day", "value") == [("NEW", DAY, 4.0)]
    assert empty.evidence("OLD", DAY).facts["close"].value == 10
    assert empty.evidence("TWIN.A", DAY).facts["close"].value == 900
    assert empty.evidence("TWIN.B", DAY).facts["close"].value == 9
    assert [flaw.lines for flaw in report.flaws if flaw.cause == "no close"] == [[4]]


def test_two_securities_under_one_ticker_are_never_taken_for_each_other(read):
    with pytest.raises(CitedeskError, match="more than one 'PERMNO'"):
        read("q.csv", f"PERMNO,date,PRC\n1,{DAY},10\n2,{DAY},90\n", ticker="OAK")


def test_polygons_splits_and_dividends(read):
    split = {"ticker": "OAK", "execution_date": DAY, "split_from": 8, "split_to": 1}
    dividend = {"ticker": "OAK", "ex_dividend_date": DAY, "pay_date": "2024-07-01", "cash_amount": 0.3}
    assert read("s.json", {"results": [split]}).preview == [
        {"symbol": "OAK", "day": DAY, "kind": "split", "value": "0.125"}
    ]
    assert read("d.json", {"results": [dividend]}).preview == [
        {"symbol": "OAK", "day": DAY, "kind": "dividend", "value": "0.3"}
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        f",OAK US Equity,,ELM LN Equity,\nDates,PX_LAST,PX_VOLUME,PX_LAST,PX_VOLUME\n{DAY},10,5,20,6\n",
        f"OAK US Equity,,,ELM LN Equity,\nDate,PX_LAST,,Date,PX_LAST\n{DAY},10,,2024-06-03,#N/A N/A\n,,,{DAY},20\n",
        f"Date,OAK US Equity,ELM LN Equity\n,PX_LAST,PX_LAST\n{DAY},10,20\n",
        f"Date,OAK US Equity,ELM LN Equity\n{DAY},10,20\n",
    ],
)
def test_bloombergs_securities_side_by_side(read, sheet):
    report = read("sheet.csv", sheet)
    assert bars(report) == [("OAK", DAY, 10), ("ELM.L", DAY, 20)]
    assert taken(report)["price basis"] == "splits"


def test_a_column_that_is_no_ticker_is_named_and_left_out(read):
    report = read("wide.csv", f"Date,World index,OAK,ELM\n{DAY},900,10,20\n")
    assert bars(report) == [("OAK", DAY, 10), ("ELM", DAY, 20)]
    assert "'World index'" in report.flaws[0].cause


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ('Headlines,Time\nOil falls," 7:05  PM ET Tue, 3 Sept 2024"\n', "2024-09-03 23:05:00+00:00"),
        ("Time,Headlines\n03-Sep-24,Oil falls\n", "2024-09-03"),
        ("publish_date,headline_text\n20240903,Oil falls\n", "2024-09-03"),
        ("Date,Label,Top1,Top2\n2024-09-03,1,b'Oil falls',\n", "2024-09-03"),
        ("Date,News\n2024-09-03,Oil falls\n", "2024-09-03"),
    ],
)
def test_a_set_of_headlines_is_market_wide(read, text, when):
    (story,) = read("world.csv", text).preview
    assert story["symbol"] == "MARKET"
    assert story["headline"] == "Oil falls"
    assert story.get("known_at", story.get("day")) == when


def test_a_refusal_names_the_nearest_layout_and_what_is_missing(read):
    with pytest.raises(CitedeskError, match=r"resembles NSE's bhavcopy.*table of prices.*lacks 'ClsPric'"):
        read("b.csv", f"TradDt,TckrSymb,SctySrs,OpnPric\n{DAY},TEAK,EQ,9\n")


def test_a_files_own_decimal_mark_comes_before_its_vendors(read):
    text = "Symbol;Series;Date;Close;Volume\nTEAK;EQ;04-Jun-2024;1.210,25;5.000\n"
    assert read("b.csv", text).preview[0]["volume"] == "5000.0"


def test_a_file_with_no_row_that_its_layout_wants_is_refused(read):
    with pytest.raises(CitedeskError, match="a SctySrs other than EQ"):
        read("b.csv", UDIFF.format("NSE", "N1"))
