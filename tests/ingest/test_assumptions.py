"""An import says what it took for granted, and asks where it cannot know."""

import json

import pytest

from citedesk import CitedeskError
from tests.ingest.helpers import bars, taken
from tests.support.markets import load

DAY = "2024-06-04"
PLAIN = f"date,ticker,close\n{DAY},TEAK,10\n"
UNKNOWN_VENUES = [
    f"date,ticker,close\n{DAY},TEAK.QQ,10\n",
    f"date,ticker,close\n{DAY},MOON:TEAK,10\n",
    f"date,ticker,close\n{DAY},TEAK QQ Equity,10\n",
    f"date,ticker,close\n{DAY},7777,10\n",
    f"date,ticker,close,exchange\n{DAY},TEAK,10,Moon\n",
    f"date,ticker,close,currency\n{DAY},TEAK,10,INR\n",
    f"date,ticker,close\n{DAY},TEAK,₹10\n",
]


def test_a_plain_table_is_new_yorks_and_says_so(read):
    stated = {(a.what, a.value, a.flag) for a in read("bars.csv", PLAIN).assumptions}
    assert stated == {
        ("market", "XNYS (New York)", "--market"),
        ("currency", "USD", "--currency"),
        ("unit", "whole USD", "--currency"),
        ("price basis", "traded", "--basis"),
    }


@pytest.mark.parametrize("text", UNKNOWN_VENUES)
def test_an_unknown_venue_is_a_question_that_market_answers(read, empty, text):
    with pytest.raises(CitedeskError, match="--market"):
        read("bars.csv", text)
    assert not empty.coverage().tables
    ((symbol, _, _),) = bars(read("bars.csv", text, market="NSE"))
    assert empty.evidence(symbol, DAY).facts["close"].unit == "INR"


@pytest.mark.parametrize(
    "options", [{"market": "NSE"}, {"market": "xnse"}, {"market": ".NS"}, {"ticker": "TEAK.NS"}]
)
def test_a_bare_symbol_is_placed_on_the_market_that_is_named(read, empty, options):
    assert bars(read("bars.csv", PLAIN, **options)) == [("TEAK.NS", DAY, 10)]
    assert empty.evidence("TEAK", DAY).ticker == "TEAK.NS"


def test_one_symbol_on_two_markets_is_two_stocks(read, empty):
    read("india.csv", PLAIN, market="NSE")
    read("us.csv", PLAIN.replace(",10", ",3"))
    assert empty.evidence("TEAK", DAY).facts["close"].value == 3
    assert empty.evidence("TEAK.NS", DAY).facts["close"].value == 10


def test_a_companies_table_answers_even_when_it_is_read_later(empty):
    result = load(
        empty, {"a": f"date,ticker,close\n{DAY},7777,10\n", "z": "ticker,name,exchange\n7777,Teak,XTKS\n"}
    )
    assert taken(result.files[0])["market"] == "XTKS (Tokyo)"
    assert taken(result.files[0])["currency"] == "JPY"


def test_news_that_misses_its_stock_for_want_of_a_suffix_is_noted(read, empty):
    read("bars.csv", PLAIN, market="NSE")
    news = {"news": f"date,ticker,headline\n{DAY},TEAK,Teak opens a mill\n"}
    assert "--market .NS" in load(empty, news, dry_run=True).notes[-1]
    assert load(empty, news, market=".NS").files[0].preview[0]["symbol"] == "TEAK.NS"


def test_currency_changes_the_unit(read, empty):
    assert taken(read("bars.csv", PLAIN, market="LSE", dry_run=True))["unit"] == "hundredths of GBP"
    read("bars.csv", PLAIN, market="LSE", currency="gbp")
    assert empty.evidence("TEAK.L", DAY).facts["close"].unit == "GBP"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("market", "Moon"),
        ("currency", "pounds"),
        ("scale", "lots"),
        ("scale", "millions"),
        ("encoding", "rot13"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(read, name, value):
    with pytest.raises(CitedeskError, match=f"--{name}"):
        read("bars.csv", PLAIN, **{name: value})


def test_encoding_reaches_the_reader(empty, tmp_path):
    (tmp_path / "n.csv").write_bytes(f"date,ticker,headline\n{DAY},TEAK,Рост\n".encode("koi8_r"))
    assert empty.import_data(tmp_path / "n.csv", encoding="koi8_r").files[0].preview[0]["headline"] == "Рост"


def test_times_on_another_clock_are_moved_to_the_exchanges_day(read):
    text = "datetime,symbol,close\n2024-06-02 20:00,GUM.AX,10\n2024-06-03 20:00,GUM.AX,11\n"
    with pytest.raises(CitedeskError, match="--tz"):
        read("bars.csv", text)
    assert bars(read("bars.csv", text, tz="America/New_York")) == [
        ("GUM.AX", "2024-06-03", 10),
        ("GUM.AX", DAY, 11),
    ]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + f"{DAY},TEAK,10\n",
        "date,ticker,headline\n" + f"{DAY},TEAK,Teak opens a mill\n" * 2,
        "date,text\n" + f"{DAY},$TEAK is up\n" * 2,
        "ex_date,ticker,dividend\n" + f"{DAY},TEAK,0.5\n" * 2,
    ],
)
def test_duplicates_are_counted(read, text):
    report = read("rows.csv", text)
    assert [(flaw.count, flaw.lines) for flaw in report.flaws if flaw.effect == "dropped"] == [(1, [2])]
    assert report.rows == 1


@pytest.mark.parametrize(
    "text",
    [
        "ticker,name,type\nTEAK,Teak,Mutual Fund\n",
        "Symbol,Name,ETF\nTEAK,Teak,Y\n",
        "symbol,name,assetType\nTEAK,Teak,ETF\n",
        "ticker,name\nTEAK,Teak Timber UCITS ETF\n",
        f"date,ticker,close,type\n{DAY},TEAK,10,etf\n",
        f"Date,ticker,Close,Capital Gains\n{DAY},TEAK,10,0\n",
        f"PERMNO,date,TICKER,SHRCD,PRC\n1,{DAY},TEAK,73,10\n",
    ],
)
def test_a_fund_is_not_a_stock(read, empty, text):
    read("bars.csv", PLAIN)
    read("other.csv", f"date,ticker,close\n{DAY},OAK,10\n")
    assert "TEAK" in empty.symbols(as_of=DAY)
    read("marks.csv", text)
    assert "TEAK" not in empty.symbols(as_of=DAY)


def test_a_story_under_thousands_of_tickers_is_stored_once(read):
    tickers = ",".join(f"T{number}" for number in range(5000))
    report = read("news.csv", f'date,ticker,headline\n{DAY},"{tickers}",Stocks rise\n')
    assert [row["symbol"] for row in report.preview] == ["MARKET"]


def test_the_summary_states_assumptions_once_for_like_files(tmp_path, cli):
    for name in ("OAK", "ELM"):
        (tmp_path / f"{name}.csv").write_text(f"date,close\n{DAY},10\n{DAY},10\n")
    command = ["import", "OAK.csv", "ELM.csv", "--market", "LSE", "--currency", "GBP"]
    shown = cli(*command).out
    assert shown.count("XLON (London)") == 1
    assert "Assumed for OAK.csv and 1 more" in shown
    assert "a duplicate of another row in 2 rows" in shown
    stated = json.loads(cli(*command, "--json").out)["files"][1]["assumptions"]
    assert {"what": "currency", "value": "GBP", "why": "you gave it", "flag": "--currency"} in stated


def test_pence_for_the_prices_leaves_the_statements_beside_them_in_pounds(empty):
    accounts = "ticker,period_end,filed,period,revenue\nTEAK,2023-12-31,2024-02-01,FY,12\n"
    load(empty, {"bars": PLAIN, "accounts": accounts}, market="LSE", currency="GBX", scale="millions")
    facts = empty.evidence("TEAK.L", DAY).facts
    assert facts["close"].unit == "GBp"
    assert facts["revenue_ttm"].unit == "GBP"
    assert facts["revenue_ttm"].value == 12e6
