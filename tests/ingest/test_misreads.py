"""Ordinary files that could pass for something else are read right or refused."""

import polars as pl
import pytest

from citedesk import CitedeskError
from citedesk.ingest.naming import ticker_in
from citedesk.market.schema import INSIDERS, MACRO, NEWS, POSTS, PRICES, STATEMENTS
from tests.ingest.helpers import stored
from tests.support.markets import DAY, load


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ACME", "Date,Close\n2024-05-20,1\n2024-05-27,2\n2024-06-03,3", "weekly"),
        ("ACME", "Date,Close\n2024-03-01,1\n2024-04-01,2\n2024-05-01,3", "monthly"),
        ("a", f"Date,Symbol,Side,Quantity,Price\n{DAY},ACME,Buy,10,9", "trades"),
        ("a", f"Symbol,Date,Shares,Price\nACME,{DAY},10,9", "trades"),
        ("a", f"date,ticker,analyst,price\n{DAY},ACME,MS,235", "ratings"),
        ("volume", f"date,ACME,BOLT\n{DAY},100,200", "speaks of 'volume'"),
        ("a", f"date,ACME,BOLT\n2024-06-13,-0.01,0.02\n{DAY},0.01,-0.02", "negative"),
        ("IBE.MC", 'Fecha,Cierre\n14/06/2024,"12,125"', "--decimal"),
        ("ACME", "Item,2023,2024\nRevenue,1,2", "its columns are years"),
        ("a", "ticker,quarter,revenue,net income\nACME,Q1,1,2", "statements it needs a 'period_end'"),
        ("CNBC", f"date,headline\n{DAY},Stocks rise", "--ticker"),
    ],
)
def test_refused(empty, name, text, cause):
    with pytest.raises(CitedeskError, match=cause):
        load(empty, {name: text + "\n"})


@pytest.mark.parametrize(
    ("name", "text", "table", "expected"),
    [
        ("ACME", "date,close,adjClose\n2024-06-13,400,100\n2024-06-14,101,101", PRICES, {"as_traded": True}),
        ("ACME", "date,close,adjClose,splitFactor\n2024-06-14,101,100,1", PRICES, {"as_traded": True}),
        (
            "ACME",
            f"Date,Close (adjusted),Close (raw),Volume (millions)\n{DAY},1,2,3.5",
            PRICES,
            {"close": 2, "volume": 35e5},
        ),
        ("SAN.MC", "Date,Close\n2024-06-13 22:00:00+00:00,4.5", PRICES, {"day": DAY}),
        ("ACME", "Date,Close\n2024-06-14T20:00:00Z,4.5", PRICES, {"day": DAY}),
        ("BP.L", f"Date,Close\n{DAY},468.9p", PRICES, {"close": 468.9}),
        ("a", f"date,ticker,exchange,close\n{DAY},SAN,BME,4.5", PRICES, {"hour": 15}),
        ("a", f"Date,POST,ZED,ZOO\n{DAY},1,2,3", PRICES, {"company": "POST"}),
        (
            "ACME",
            "Item,2024-03-30,2023-12-30\nRevenue,90,119\nRevenue (YoY %),-4.3,2.1",
            STATEMENTS,
            {"value": 119},
        ),
        (
            "ACME",
            "Item,2024-03-30,2023-12-30\nEPS (Diluted),1.53,2.18\nEPS (Basic),1.54,2.19",
            STATEMENTS,
            {"value": 2.18},
        ),
        (
            "ACME",
            ",Three Months Ended,,Six Months Ended,\n"
            ",2024-03-31,2023-03-31,2024-03-31,2023-03-31\nNet sales,90,94,210,211",
            STATEMENTS,
            {"period_start": "2022-10-01", "value": 211},
        ),
        (
            "ACME",
            "period,period_end,revenue\n2024FY,2023-12-31,5",
            STATEMENTS,
            {"period_start": "2023-01-01"},
        ),
        (
            "ACME",
            "In millions; except shares in thousands\nperiod_end,shares,revenue\n2024-03-31,15,",
            STATEMENTS,
            {"value": 15e3},
        ),
        (
            "ACME",
            "In millions; except per share data\nperiod_end,shares,revenue\n2024-03-31,15,",
            STATEMENTS,
            {"value": 15e6},
        ),
        ("ACME", "period_end,revenue,unit\n2024-03-31,15,USD millions", STATEMENTS, {"value": 15e6}),
        (
            "a",
            "Filing Date,Trade Date,Ticker,Insider Name,Title,Trade Type,Price,Qty\n"
            + '2024-06-14,2024-06-12,ACME,Ana,CEO,S - Sale,$5.00,"-1,000"\n' * 2,
            INSIDERS,
            {"day": DAY, "code": "S", "shares": 2_000, "role": "CEO"},
        ),
        ("a", "DATE,MORTGAGE30US\n2024-01-04,6.62", MACRO, {"company": "MORTGAGE30US"}),
        (
            "UNRATE",
            "date,value\n2024-01,3.7%",
            MACRO,
            {"period": "2024-01-01", "value": 3.7, "unit": "Percent"},
        ),
        ("PIB", "fecha,valor\n2024Q2,3.7", MACRO, {"period": "2024-04-01"}),
        ("IPC", "fecha,valor\nene-24,3.7", MACRO, {"period": "2024-01-01"}),
        (
            "wsb",
            "title,comms_num,created\n$GME to the moon,5,Thu Jun 13 14:30:00 +0000 2024",
            POSTS,
            {"company": "GME", "hour": 14},
        ),
        (
            "a",
            f"date,timestamp,ticker,headline\n{DAY},16:30 UTC,ACME/BOLT,Hi",
            NEWS,
            {"company": "ACME", "hour": 16},
        ),
        ("a", f"date,ticker,headline\n{DAY},N/A,Stocks rise", NEWS, {"company": "MARKET"}),
    ],
    ids=range(23),
)
def test_read_right(empty, name, text, table, expected):
    load(empty, {name: text + "\n"})
    columns = (pl.col("known_at").dt.hour() if column == "hour" else column for column in expected)
    assert stored(empty, table, *columns)[0] == tuple(expected.values())


@pytest.mark.parametrize(
    ("name", "symbol"),
    {
        "NASDAQ_MSFT, 1D.csv": "MSFT",
        "SAN_MC.csv": "SAN.MC",
        "BRK_B.csv": "BRK-B",
        "BTC_USD.csv": "BTC-USD",
        "AAPL_USD_2024.csv": "AAPL",
    }.items(),
)
def test_a_symbol_in_a_files_name(name, symbol):
    assert ticker_in(name) == symbol


def test_what_contradicts_the_store_is_named_or_refused(workspace):
    close = workspace.evidence("ACME", DAY).facts["close"].value
    with pytest.raises(CitedeskError, match="in EUR, and the stored ones in USD"):
        load(workspace, {"ACME": f"date,close\n{DAY},{close * 0.9:.2f} €\n"}, market="NYSE")
    for text in (
        f"date,close\n{DAY},{close * 1.1:.2f}\n",
        "period_end,filed,revenue\n2023-12-31,2024-06-01,950\n",
    ):
        assert "far from the stored" in load(workspace, {"ACME": text}).notes[0]


def test_a_period_end_that_is_a_few_days_off_is_the_same_period(workspace):
    before = workspace.evidence("ACME", DAY).facts
    load(workspace, {"ACME": f"period_end,filed,revenue\n2024-04-02,2024-05-05,{before['revenue'].value}\n"})
    after = workspace.evidence("ACME", DAY).facts
    assert {key: fact.value for key, fact in after.items()} == {
        key: fact.value for key, fact in before.items()
    }


def test_in_a_folder_a_file_that_names_no_ticker_is_skipped(empty, data):
    result = empty.import_data(data / "vendor-samples", tz="America/New_York")
    skipped = {path.rpartition("/")[2] for path, why in result.skipped.items() if "--ticker" in why}
    assert skipped == {"HistoricalQuotes_2.csv", "search_listing.json"}
    assert len(result.tables) == 6
