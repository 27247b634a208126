"""The frames hold what the store and the evidence hold."""

from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from citedesk import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.frames.factors import FACTORS
from citedesk.records.evidence import ANALYSTS
from tests.support.markets import CUTOFF, DAY, load, prices

TABLES = ("companies", "prices", "returns", "statements", "stories", "posts", "scores", "factors")


def test_each_row_of_the_histories_equals_that_dates_evidence(troubled):
    frames, span = troubled.frames("2024-08-07"), {"start": "2024-02-01"}
    history = frames.factors(**span).join(frames.scores(**span), on=["date", "ticker"])
    history = history.filter(pl.col("date").is_in([date(2024, 2, 2), date(2024, 6, 14), date(2024, 8, 7)]))
    assert len(history) == 12 + 11 + 11
    assert all(history[name].count() for name in FACTORS)
    for (day,), rows in history.group_by("date"):
        gatherer = EvidenceGatherer(troubled._runtime.present().on(None, day), troubled.settings)
        for row in rows.iter_rows(named=True):
            evidence = gatherer.evidence(row["ticker"])
            facts = {key: fact.value for key, fact in evidence.facts.items()}
            names = (*FACTORS, "book_to_price", "sue", "days_since_report")
            assert {name: row[name] for name in names} == pytest.approx(
                {name: facts.get(name) for name in names}
            )
            rule = evidence.rule.model_dump(include={"action", "verdict", "disagreement", "seated", "basis"})
            rule |= {f"score_{analyst}": evidence.rule.scores.get(analyst) for analyst in ANALYSTS}
            assert {name: row[name] for name in rule} == pytest.approx(rule, abs=1e-6)


def test_a_factor_is_the_same_whatever_else_is_asked_for(troubled):
    frames = troubled.frames(DAY)
    whole = frames.factors(["BOLT", "HALO"], last=1)
    for name in FACTORS:
        assert_frame_equal(frames.factors("BOLT,HALO", names=name, last=1), whole["date", "ticker", name])


def test_a_stock_outside_the_universe_is_scored_as_its_evidence_is(troubled):
    universe = "ACME,BOLT,CRUX"
    scores = troubled.frames(DAY, universe=universe).scores(["ACME", "LYNX"], last=1)
    wanted = [troubled.evidence(ticker, DAY, universe=universe).rule.verdict for ticker in scores["ticker"]]
    assert scores["verdict"].to_list() == pytest.approx(wanted, abs=1e-6)
    assert scores["basis"].to_list() == ["own_history"] * 2


def test_prices_are_adjusted_only_for_what_had_happened(empty):
    actions = "ticker,ex_date,split,dividend\nACME,2024-06-12,2,\nACME,2024-06-14,,1\n"
    load(empty, {"prices": prices("ACME", [100, 100, 50, 50, 49]), "actions": actions})
    assert empty.frames("2024-06-11").prices()["adj_close"].to_list() == [100, 100]
    assert empty.frames("2024-06-13").prices()["adj_close"].to_list() == [50] * 4
    frames = empty.frames(DAY)
    assert frames.prices()["close"].to_list() == [100, 100, 50, 50, 49]
    assert frames.prices(wide=True)["ACME"].to_list() == pytest.approx([49] * 5)
    assert frames.prices(end="2024-06-10")["split_factor"].to_list() == [0.5]
    assert frames.returns()["return"].to_list() == pytest.approx([0] * 4)


@pytest.mark.parametrize("every", ["daily", "weekly", "monthly"])
def test_returns_compound_to_the_adjusted_closes_through_splits_and_halts(troubled, every):
    frames, tickers = troubled.frames("2024-08-07"), ["DYNA", "BOLT"]
    returns = frames.returns(tickers, every=every, start="2024-04-01", wide=True)
    closes = frames.prices(tickers, start="2024-03-28", wide=True)
    assert returns.columns == ["date", *tickers]
    assert returns["date"][-1] == frames.date
    for ticker in tickers:
        assert (returns[ticker] + 1).product() == pytest.approx(closes[ticker][-1] / closes[ticker][0])


def test_a_restatement_shows_from_its_own_filing(troubled):
    def revenue(day, **options):
        rows = troubled.frames().at(day).statements("ACME", items="revenue", **options)
        return rows.filter(period_end=date(2024, 3, 31))["value"].to_list()

    (first,) = revenue("2024-06-05")
    assert first != 7e8
    assert revenue("2024-06-06") == [7e8]
    assert revenue("2024-06-06", revisions=True) == [first, 7e8]


def test_the_weeks_texts_are_those_of_the_evidence(troubled):
    frames, evidence, week = troubled.frames(DAY), troubled.evidence("ACME", DAY), timedelta(days=7)
    tones = dict(frames.stories("ACME", start=week)["id", "tone"].rows())
    assert tones == pytest.approx({story.id: story.tone for story in evidence.news}, abs=1e-6)
    lean = frames.posts("ACME", start=week)["lean"].mean()
    assert lean == pytest.approx(frames.scores("ACME", last=1)["lean_mean"].item())
    assert "copy" in frames.stories(copies=True)["id"]
    assert "copy" not in frames.stories()["id"]


def test_companies_have_their_symbol_of_the_day_and_stay_when_delisted(troubled):
    assert "JADE" in troubled.frames("2024-05-31").tickers
    frames = troubled.frames(DAY)
    assert frames.prices(["JADE", "aaaa"])["ticker"].unique().to_list() == ["AAAA"]
    assert frames.companies().remove("trading")["ticker", "last_date"].rows() == [("KITE", date(2024, 5, 31))]


def test_a_date_means_the_close_on_each_stocks_own_exchange(empty):
    news = "ticker,published_at,headline\nACME,2024-06-14T18:00Z,Acme wins\nTSCO.L,2024-06-14T18:00Z,Tesco wins\n"
    load(empty, {"prices": pl.concat([prices("ACME", [1, 2]), prices("TSCO.L", [3, 4])]), "news": news})
    assert empty.frames(DAY).stories()["ticker"].to_list() == ["ACME"]
    assert empty.frames(CUTOFF).stories()["ticker"].to_list() == ["ACME", "TSCO.L"]
    assert empty.frames(DAY).prices(wide="close", last=1).rows() == [(CUTOFF.date(), 2, 4)]


@pytest.mark.parametrize("table", TABLES)
def test_a_frame_has_plain_types_even_when_empty_and_converts_to_pandas(troubled, empty, table):
    frame = getattr(troubled.frames(DAY), table)("ACME")
    plain = {pl.String, pl.Float64, pl.Int64, pl.Boolean, pl.Date, pl.Datetime("us", "UTC")}
    assert set(frame.dtypes) <= plain
    assert frame.to_pandas().shape == frame.shape > (0, 0)
    assert getattr(empty.frames(), table)().schema == frame.schema
    assert getattr(troubled.frames("2001-01-05"), table)().is_empty()


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda frames: frames.prices("ACMEE"), "Did you mean ACME"),
        (lambda frames: frames.factors(names="pe"), "no factor 'pe'"),
        (lambda frames: frames.statements(items="revenues"), "Did you mean revenue"),
        (lambda frames: frames.returns(every="W"), "daily, weekly or monthly"),
        (lambda frames: frames.scores(last=0), "1 or more"),
        (lambda frames: frames.stories(start="May"), "not a date"),
        (lambda frames: frames.at("2024-06-17"), "after the cutoff"),
    ],
)
def test_a_bad_question_says_what_to_ask(troubled, ask, said):
    with pytest.raises(CitedeskError, match=said):
        ask(troubled.frames(DAY))


def test_daily_scores_hold_the_right_week_after_an_early_close(empty):
    """The week to Friday 11 July began at the early close of the 3rd, which is before Thursday's did."""
    news = "ticker,published_at,headline\nACME,2025-07-03T14:00-04:00,Acme wins a contract\n"
    load(empty, {"prices": prices("ACME", range(10, 40), "2025-07-15"), "news": news})
    counts = empty.frames().scores(every="daily", start="2025-07-09")["story_count"]
    assert counts.to_list() == [1, None, 1, None, None]
