"""A book is valued in one currency, with what was known at the cutoff, and its stated values are cross-checked."""

import csv
from datetime import date

import polars as pl
import pytest

from citedesk import CitedeskError
from tests.support.markets import DAY, load, prices


def flat(ticker, close, end=DAY):
    return prices(ticker, [close] * 80, end)


@pytest.fixture
def market(empty):
    load(empty, {"prices": pl.concat([flat("ACME", 40), flat("KILN.L", 400), flat("RHEN.DE", 100)])})
    return empty


@pytest.fixture
def propose(market, tmp_path):
    def propose_from(text, **settings):
        (tmp_path / "held.csv").write_text(text, encoding="utf-8")
        return market.propose(None, DAY, holdings=tmp_path / "held.csv", **settings)

    return propose_from


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ACME,100,,40", "about 100 times"),
        ("ACME,100,40,400000", "its price of 40 make 4,000.00. That is a mismatch of about 100 times"),
        ("ACME,100,400,40000", "store's close of 40 USD make 4,000.00. .* about 10 times, as a split"),
        ("ACME,100,,2000", "about 2 times, as a split"),
        ("ACME,100,40,-4000", "negative value"),
    ],
)
def test_a_stated_value_that_disagrees_stops_the_proposal(market, propose, row, cause):
    with pytest.raises(CitedeskError, match=f"ACME on line 2 .*{cause}"):
        propose(f"Symbol,Quantity,Price,Value\n{row}\n")
    assert market.runs.list() == []


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("ACME,100,33,3300", 4_000),
        ("ACME,100,4,", 4_000),
        ("KILN.L,100,400,400", 400),
        ("KILN.L,100,4,400", 400),
    ],
)
def test_an_older_price_or_one_in_pence_is_no_conflict(propose, row, value):
    assert propose(f"Symbol,Quantity,Price,Value\n{row}\n").value == value


def test_a_file_from_before_a_split_is_stopped(market, propose):
    load(
        market,
        {"bolt": prices("BOLT", [56] * 70 + [42] * 10), "dyna": prices("DYNA", [400] * 70 + [40] * 10)},
    )
    load(market, {"splits": "ticker,ex_date,split\nBOLT,2024-06-03,4:3\n"})
    with pytest.raises(CitedeskError, match="split of 2024-06-03"):
        propose("Symbol,Quantity,Value\nBOLT,100,5600\n")
    with pytest.raises(CitedeskError, match="about 10 times, as a split"):
        propose("Symbol,Quantity,Value\nDYNA,100,40000\n")


def test_a_long_only_book_never_sells_more_than_it_holds(market, propose):
    (trade,) = market.propose(None, DAY, holdings={"ACME": 10.1234567}, max_position=0).trades
    assert trade.share_change == -10.1234567
    by_weight = "Symbol,Quantity,Weight\nACME,10,0.5\nCRUX,,0\n"
    load(market, {"crux": flat("CRUX", 10)})
    assert propose(by_weight, capital=1e6, max_position=0).trades[0].share_change == -10


BOOK = "Symbol,Quantity,Currency\nACME,100,USD\nKILN,1000,GBP\nRHEN.DE,10,EUR\nCash,500,EUR\n"


@pytest.mark.parametrize(
    "rates",
    [
        {"EURUSD=X": 1.25, "GBPUSD=X": 1.5},
        {"EUR=X": 0.8, "USDGBP=X": 1 / 1.5},
        {"USDEUR=X": 0.8, "GBPEUR=X": 1.2},
    ],
)
def test_several_currencies_make_one_book_however_the_rates_are_quoted(market, propose, rates):
    load(market, {"rates": pl.concat([flat(symbol, rate) for symbol, rate in rates.items()])})
    proposal = propose(BOOK)
    assert proposal.currency == "EUR"
    assert proposal.value == 3_200 + 4_800 + 1_000 + 500
    assert {rate.symbol for rate in proposal.rates} == rates.keys()
    kiln = next(trade for trade in proposal.trades if trade.ticker == "KILN.L")
    assert kiln.price == pytest.approx(4.8)
    assert kiln.local_price == 4
    market.runs.approve(proposal.run_id, by="Ana")
    rows = csv.DictReader(
        market.runs.export(proposal.run_id, "trades.csv").read_text("utf-8-sig").splitlines()
    )
    assert {row["ticker"]: row["local_currency"] for row in rows}["KILN.L"] == "GBP"


def test_the_setting_chooses_the_currency_and_a_cost_in_another_gives_no_gain(market, propose):
    load(market, {"rates": flat("EURUSD=X", 1.25)})
    proposal = propose("Symbol,Quantity,Total Cost\nACME,100,€3000\nCash,€800,\n", currency="usd")
    assert proposal.currency == "USD"
    assert proposal.value == 5_000
    assert "position_gain" not in proposal.analyses[0].evidence.facts


def test_a_missing_or_stale_rate_stops_the_proposal_and_says_what_to_fetch(market, propose):
    with pytest.raises(CitedeskError, match=r"no rate from GBP to EUR.*fetch GBPUSD=X EURUSD=X"):
        propose("Symbol,Quantity\nKILN.L,100\nEUR,500\n")
    load(market, {"rates": flat("EURUSD=X", 1.25, end="2024-05-31")})
    with pytest.raises(CitedeskError, match=r"stale: EURUSD=X ends on 2024-05-31.*fetch EURUSD=X"):
        propose("Symbol,Quantity\nACME,100\nEUR,500\n")


def test_cash_that_cannot_be_converted_is_named_and_never_added_as_it_is(empty):
    book = empty.holdings({"ACME": 1, "USD": 100, "EUR": 50})
    assert book.cash == 100
    assert "50.00 EUR is left out" in book.conflicts[0]
    assert book.rate_symbols == ["EURUSD=X"]


@pytest.mark.parametrize(
    ("late", "stock"), [("BTC-USD", "ACME"), ("ACME", "RHEN.DE"), ("EURUSD=X", "RHEN.DE")]
)
def test_a_later_close_never_reaches_a_stocks_evidence(market, late, stock):
    days = pl.date_range(date(2024, 3, 1), date.fromisoformat(DAY), eager=True)
    coin = pl.DataFrame({"date": days, "ticker": "BTC-USD", "close": 100.0})
    load(market, {"coin": coin, "rates": flat("EURUSD=X", 1.25)})

    def weights():
        proposal = market.propose(None, DAY, holdings={"ACME": 10, "RHEN.DE": 10, "BTC-USD": 10})
        (analysis,) = (result for result in proposal.analyses if result.ticker == stock)
        (trade,) = (trade for trade in proposal.trades if trade.ticker == stock)
        return analysis.evidence.facts["position_weight"].value, trade.weight

    seen, sized = weights()
    changed = {"BTC-USD": 120, "ACME": 48, "EURUSD=X": 1.4}[late]
    load(market, {"later": f"date,ticker,close\n{DAY},{late},{changed}\n"})
    seen_after, sized_after = weights()
    assert seen_after == seen
    assert sized_after != sized
