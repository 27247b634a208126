"""The reasons that market data gives a digest, and the order of its stocks."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from citedesk import Workspace
from citedesk.evidence.attention import make_reason, rank, survey
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.i18n import Phrase, translate
from citedesk.market.asof import AsOf
from citedesk.market.store import Store
from citedesk.records.digest import DigestStock
from citedesk.settings.signals import SignalOptions
from tests.support.digest_weeks import in_top_three, typical_share_flagged, weeks_of
from tests.support.library import NEW_RISK, RISKS, add, annual_report
from tests.support.markets import CUTOFF, DAY, TICKERS, full_market, load, prices
from tests.test_no_future import LATER

WEEK = timedelta(7)
TUESDAY, THURSDAY = -4, -2
"""These are places among the closes up to `DAY`, which is Friday 14 June."""
NAMES = pl.DataFrame({"ticker": TICKERS, "name": [f"{ticker.title()} Industries" for ticker in TICKERS]})


def view_of(workspace, cutoff=CUTOFF):
    return AsOf(Store(workspace.home / "store").snapshot(), cutoff)


def surveyed(workspace, tickers=None, cutoff=CUTOFF, **options):
    view = view_of(workspace, cutoff)
    found = survey(view, tickers or list(view.listed), cutoff - WEEK, SignalOptions(**options))
    return {stock.ticker: stock for stock in found}


def of_code(stock, code):
    return [reason for reason in stock.reasons if reason.code == code]


def lines(stocks, code):
    """The texts of one code, for the stocks that have any."""
    found = {ticker: [reason.text for reason in of_code(stock, code)] for ticker, stock in stocks.items()}
    return {ticker: texts for ticker, texts in found.items() if texts}


def bars(ticker, moves=None, swing=0.5, sessions=80):
    """Closes that go up and down by `swing` percent, except on the days of `moves`."""
    changes = np.resize([swing, swing, -swing, -swing] if ticker < "F" else [-swing, swing], sessions).astype(
        float
    )
    for place, change in (moves or {}).items():
        changes[place] = change
    return prices(ticker, 100 * np.cumprod(1 + changes / 100))


def market(**special):
    return pl.concat(special[ticker] if ticker in special else bars(ticker) for ticker in TICKERS)


def stories(*rows):
    """Each row has a ticker, a day of June, a headline and perhaps a body."""
    return pl.DataFrame(
        [
            (ticker, datetime(2024, 6, 1, 14, tzinfo=UTC) + timedelta(day - 1), headline, "".join(body))
            for ticker, day, headline, *body in rows
        ],
        ["ticker", "published_at", "headline", "body"],
        orient="row",
    )


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    """One week in which each stock does something else."""
    ex_date = date(2024, 6, 11)
    gap = pl.col("date").is_between(date(2024, 6, 10), date(2024, 6, 13))
    table = market(
        ACME=bars("ACME", {TUESDAY: -18, -3: -6, THURSDAY: -11}),
        BOLT=bars("BOLT", {TUESDAY: -9}),
        CRUX=bars("CRUX", {TUESDAY: -50}),  # a split
        DYNA=bars("DYNA", {TUESDAY: -10}),  # a special dividend
        EPIC=bars("EPIC", dict.fromkeys(range(-5, 0), 1.2)).filter(~gap),
        FLUX=bars("FLUX", {TUESDAY: -50}),  # a split that is not recorded
        GRID=bars("GRID", {TUESDAY: 7}, swing=5),
        HALO=bars("HALO", {TUESDAY: 9}, sessions=6),
        IONS=bars("IONS", dict.fromkeys(range(-5, 0), -2.5)),
        JADE=bars("JADE", {TUESDAY: -50}),
        KITE=bars("KITE", {TUESDAY: -8}),
    )
    table = pl.concat([table, *(bars(f"CALM{letter}") for letter in "ABCDEFGHIJ")])
    news = stories(
        ("ACME", 11, "Why Acme Industries Stock Is Moving Today"),
        ("ACME", 11, "Acme Industries CEO resigns"),
        ("ACME", 11, "Bolt Industries files for bankruptcy"),
        ("ACME", 13, "Acme Industries faces criminal probe by the Justice Department"),
        ("BOLT", 11, "5 stocks to watch: Bolt, Acme and more"),
        ("BOLT", 11, "Bolt Industries upgraded to buy at Smith Securities"),
        ("JADE", 11, "Jade Industries files for bankruptcy"),
        (
            "KITE",
            11,
            "Kite Industries Stock Is Tumbling: Here's Why",
            "Its sails now pay a tariff. Sign up today!",
        ),
    )
    actions = f"ticker,ex_date,split,dividend\nCRUX,{ex_date},2,\nDYNA,{ex_date},,10\n"
    workspace = Workspace(tmp_path_factory.mktemp("week"))
    load(workspace, {"companies": NAMES, "prices": table, "news": news, "actions": actions})
    return workspace


@pytest.fixture(scope="module")
def moves(week):
    return lines(surveyed(week), "large_move")


def test_three_big_days_make_two_lines_each_with_its_cause(week):
    first, second = of_code(surveyed(week)["ACME"], "large_move")
    assert first.text.startswith("Fell 18.0% on 11 June, ")
    assert first.text.endswith("over the whole period): “Acme Industries CEO resigns”")
    assert first.figures["return"] == pytest.approx(-18)
    assert [source.kind for source in first.sources] == ["story", "prices"]
    assert second.text.startswith("Fell 11.0% on 13 June")
    assert "criminal probe" in second.text
    assert translate(Phrase.from_stored(first.wording), "es").startswith("Cayó un 18,0 % el 11 de junio")


def test_a_list_or_good_news_does_not_explain_a_fall(moves):
    assert moves["BOLT"][0].endswith("No story explains it.")


def test_a_headline_that_only_promises_the_cause_gives_way_to_its_lead(moves):
    assert moves["KITE"][0].endswith(": “Its sails now pay a tariff.”")


def test_splits_dividends_gaps_and_a_wild_stocks_usual_day_are_no_moves(moves):
    assert set(moves) == {"ACME", "BOLT", "HALO", "IONS", "JADE", "KITE"}


def test_a_drift_is_a_move_of_the_period(moves):
    assert moves["IONS"][0].startswith("Fell 11.9% between 7 June and 14 June")
    assert moves["IONS"][0].endswith("the store has none from those days.")


def test_a_jump_like_a_split_is_a_doubt_and_a_move_only_if_news_explains_it(week, moves):
    stocks = surveyed(week)
    assert "as if by a split" in lines(stocks, "stale_data")["FLUX"][0]
    assert stocks["FLUX"].period_return is None
    assert "bankruptcy" in moves["JADE"][0]
    assert max(stocks["CRUX"].closes) < 55


def test_a_short_watchlist_is_set_against_the_whole_store(week):
    assert surveyed(week, ["ACME", "LYNX"]) == {key: surveyed(week)[key] for key in ("ACME", "LYNX")}


def test_in_a_store_of_two_a_crash_is_one_stocks_alone(empty):
    load(empty, {"prices": pl.concat([bars("ACME", {TUESDAY: -20}), bars("BOLT")])})
    (text,) = lines(surveyed(empty), "large_move").pop("ACME")
    assert text.startswith("Fell 20.0% on 11 June")
    assert "market" not in text
    assert not of_code(surveyed(empty)["BOLT"], "large_move")


def test_a_fall_of_the_whole_market_is_no_move_and_each_exchange_has_its_own(empty):
    london = bars("TSCO.L", {TUESDAY: -8}, sessions=9)
    load(empty, {"prices": pl.concat([*(bars(ticker, {TUESDAY: -8}) for ticker in TICKERS), london])})
    assert set(lines(surveyed(empty), "large_move")) == {"TSCO.L"}


def test_new_statements_are_set_against_a_year_before_once(workspace):
    filed = datetime(2024, 5, 3, 20, tzinfo=UTC)
    rows = full_market()["statements"].filter(ticker="BOLT")
    now, before = (rows.filter(period_end=date(year, 3, 31)).row(0, named=True) for year in (2024, 2023))
    (reason,) = of_code(surveyed(workspace, ["BOLT"], filed)["BOLT"], "results")
    assert reason.figures["revenue_growth"] == pytest.approx(100 * (now["revenue"] / before["revenue"] - 1))
    assert f"EPS ${now['eps_diluted']:.2f}, from ${before['eps_diluted']:.2f} a year before" in reason.text
    assert not lines(surveyed(workspace, ["BOLT"], filed + WEEK), "results")
    (due,) = lines(surveyed(workspace, ["BOLT"], filed - WEEK), "results_due")["BOLT"]
    assert due == "Its next report is due about 29 April, an estimate from its filing of 1 May 2023."
    assert not lines(surveyed(workspace, ["BOLT"], filed - 3 * WEEK), "results_due")


def test_a_release_gives_results_and_guidance_and_a_report_its_new_risk(workspace):
    release = (
        "Acme Industries Reports Second Quarter Results\n\nFor immediate release\n\n"
        "Acme Industries today reported second quarter revenue of $1.25 billion and diluted EPS of $1.10.\n\n"
        "For the full year 2024, the company expects revenue of $4.8 billion to $5.0 billion."
    )
    add(workspace, "release.txt", release, "2024-06-12")
    add(workspace, "2022.txt", annual_report(), "2023-04-03")
    add(workspace, "2023.txt", annual_report([*RISKS, NEW_RISK]), "2024-06-11")
    acme = surveyed(workspace, ["ACME"])["ACME"]
    assert "revenue $1.25 billion; EPS $1.10" in of_code(acme, "results")[0].text
    assert "revenue $4.80 billion to $5.00 billion" in of_code(acme, "guidance")[0].text
    assert [source.title for source in of_code(acme, "filing")[0].sources] == ["2023.txt"]
    (risk,) = of_code(acme, "risk_factor")
    assert "transport regulator" in risk.text
    assert NEW_RISK in workspace.passage(risk.sources[0].id).passage.text
    assert not lines(surveyed(workspace, ["ACME"], CUTOFF + WEEK), "risk_factor")


def test_a_cluster_takes_three_insiders_on_one_side_and_is_told_once(workspace):
    trades = [("ACME", name, "P - Purchase") for name in ("Ana", "Ben", "Cy")]
    trades += [("BOLT", "Ana", "S - Sale"), ("BOLT", "Ben", "S - Sale"), ("BOLT", "Cy", "P - Purchase")]
    rows = "".join(f"2024-06-12,2024-06-10,{one},{who},CEO,{side},5,1000\n" for one, who, side in trades)
    load(
        workspace,
        {"insiders": "Filing Date,Trade Date,Ticker,Insider Name,Title,Trade Type,Price,Qty\n" + rows},
    )
    assert lines(surveyed(workspace, ["ACME", "BOLT"]), "insider_cluster") == {
        "ACME": ["3 insiders bought $15,000 on the open market on 10 June."]
    }
    assert not lines(surveyed(workspace, ["ACME"], CUTOFF + WEEK), "insider_cluster")


def test_a_burst_needs_a_past_and_joins_the_move_that_tells_its_story(empty):
    words = "anvils skates rockets magnets springs kites drums ropes nails pulleys tents lamps".split()
    rows = []
    for ticker in ("ACME", "BOLT", "CRUX"):
        name = f"{ticker.title()} Industries"
        rows += [(ticker, 11, f"{name} CEO resigns")]
        rows += [(ticker, 12, f"A look at {word} and {ticker.title()}", word * 9) for word in words[:8]]
        if ticker != "CRUX":  # its feed starts this week
            rows += [(ticker, 4 - 7 * n, f"{name} on {word}", word * 7) for n, word in enumerate(words[8:])]
    load(
        empty,
        {"companies": NAMES, "prices": market(BOLT=bars("BOLT", {TUESDAY: -9})), "news": stories(*rows)},
    )
    stocks = surveyed(empty)
    assert lines(stocks, "news_burst") == {
        "ACME": ["9 stories, against a usual 1: “Acme Industries CEO resigns”"]
    }
    assert lines(stocks, "large_move")["BOLT"][0].endswith("(9 stories, against a usual 1)")


def test_the_rule_is_the_one_that_a_note_shows_and_small_flips_leave_a_stock_quiet(workspace):
    stocks, options = surveyed(workspace, threshold=0.3), SignalOptions(threshold=0.3)
    then, now = (
        {ticker: gatherer.prices(ticker).rule.action for ticker in TICKERS}
        for gatherer in (EvidenceGatherer(view_of(workspace, at), options) for at in (CUTOFF - WEEK, CUTOFF))
    )
    assert {ticker: stock.rule for ticker, stock in stocks.items()} == now
    changed = {ticker for ticker in TICKERS if then[ticker] != now[ticker]}
    assert set(lines(stocks, "rule_changed")) == changed
    pressing = [ticker for ticker in changed if of_code(stocks[ticker], "rule_changed")[0].urgency]
    assert len(pressing) < len(changed) / 2


def test_stale_stocks_with_one_cause_share_their_words_and_go_last(empty):
    ended = pl.col("date") <= date(2024, 6, 5)
    tables = {ticker: bars(ticker).filter(ended) for ticker in ("ACME", "BOLT", "CRUX")}
    tables |= {"DYNA": bars("DYNA").head(-4), "EPIC": bars("EPIC").head(-1)}
    load(empty, {"prices": market(**tables)})
    pressing, quiet = rank(surveyed(empty).values())
    assert [stock.ticker for stock in pressing] == ["DYNA", "ACME", "BOLT", "CRUX"]
    assert {stock.reasons[0].text for stock in pressing[1:]} == {
        "Prices end on 5 June, 7 sessions before the cutoff, so a later move would not show."
    }
    assert (pressing[1].close, pressing[1].period_return) == (None, None)
    assert of_code(quiet[0], "stale_data")[0].figures == {"sessions_behind": 1}


def test_many_small_reasons_do_not_outrank_a_great_one():
    def stock(ticker, *codes):
        return DigestStock(
            ticker=ticker, closes=[1], reasons=[make_reason(one, Phrase("buy")) for one in codes]
        )

    small = stock("A", "results_due", "filing", "results", "guidance", "news_burst")
    pressing, quiet = rank([stock("C"), small, stock("B", "condition_met")])
    assert [one.ticker for one in pressing] == ["B", "A"]
    assert pressing[1].reasons[0].code == "guidance"
    assert [(one.ticker, one.closes) for one in quiet] == [("C", [])]


def test_rows_known_after_the_cutoff_change_nothing(workspace, tmp_path):
    early = Workspace(tmp_path / "early")
    load(
        early,
        {name: rows.filter(~LATER[name]) if name in LATER else rows for name, rows in full_market().items()},
    )
    later = {
        "split": "ticker,ex_date,split\nACME,2024-06-17,4\n",
        "rename": "old_ticker,new_ticker,date\nACME,ZZZZ,2024-06-17\n",
        "listing": prices("NEWCO", [10, 11, 12], "2024-08-30"),
        "restated": f"ticker,period_start,period_end,filed,revenue\nACME,2024-01-01,2024-03-31,{DAY},1\n",
        "recap": stories(
            *((one, 15, f"{one.title()} Industries fell on Friday as its CEO quit") for one in TICKERS)
        ),
    }
    load(workspace, later)
    add(workspace, "2023.txt", annual_report(), "2024-06-17")
    before = surveyed(early)
    assert surveyed(workspace) == before
    assert {"news_burst", "guidance"} & {reason.code for stock in before.values() for reason in stock.reasons}


def test_real_weeks_put_the_movers_first(data, empty):
    empty.import_data(data / "busy-news-2025")
    (first, *_), _ = rank(surveyed(empty, cutoff=datetime(2025, 5, 16, 20, tzinfo=UTC)).values())
    assert first.ticker == "UNH"
    assert "CEO Andrew Witty steps down" in first.reasons[0].text
    closes = pl.read_csv(data / "busy-news-2025" / "prices.csv", try_parse_dates=True)
    weeks = list(
        weeks_of(empty, closes, pl.date_range(date(2024, 12, 6), date(2025, 5, 23), "1w", eager=True))
    )
    found, movers = in_top_three(weeks)
    assert movers >= 10
    assert found / movers >= 0.85
    assert typical_share_flagged(weeks) < 1 / 3
