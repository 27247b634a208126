"""However a stock's prices arrive, it has one history."""

from itertools import count, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from citedesk import CitedeskError, Workspace
from tests.support.downloads import DAYS, DIVIDENDS, Stock
from tests.support.markets import load, prices

STOCK = Stock.made_up()
END = len(DAYS) - 1
ASKED = (100, 130, 295, END)
RETURNS = ("return_5d", "return_20d", "volatility_20d", "momentum_12_1", "rsi_14", "close_vs_sma_50")
STATEMENT = "ticker,period_end,filed,equity,shares_diluted\nACME,2022-12-31,2023-01-20,5000,100\n"


@pytest.fixture
def fresh(tmp_path):
    """Return a function that imports each table by itself, in order, into a new workspace."""
    homes = count()

    def make(*tables):
        workspace = Workspace(tmp_path / str(next(homes)))
        workspace.notes = [note for table in tables for note in load(workspace, {"ACME": table}).notes]
        return workspace

    return make


def figures(workspace, names=None):
    facts = ((day, workspace.evidence("ACME", DAYS[day]).facts) for day in ASKED)
    return {
        (day, key): fact.value
        for day, found in facts
        for key, fact in found.items()
        if key in (names or found)
    }


def weekly_returns(workspace):
    returns = workspace.backtest(runs=1, rounds=1).returns()
    return returns.filter(strategy="market")["gross"].to_list()


def gaps(workspace, day):
    return {gap.code for gap in workspace.evidence("ACME", DAYS[day]).gaps if gap.code.startswith("price_")}


def pieces(cuts, overlap):
    edges = [0, *sorted(cuts), END + 1]
    return [(max(first - overlap, 0), following - 1) for first, following in pairwise(edges)]


CUTS = st.sets(st.integers(2, END - 1), min_size=1, max_size=4)


@pytest.mark.parametrize("basis", ["traded", "splits", "adjusted"])
@pytest.mark.parametrize("with_actions", [True, False])
def test_any_cut_of_one_file_in_any_order_gives_the_same_evidence_and_backtest(fresh, basis, with_actions):
    actions = [STOCK.actions()] if with_actions else []
    whole = fresh(STOCK.download(basis), STATEMENT, *actions)
    expected = figures(whole), weekly_returns(whole)

    @settings(max_examples=3)
    @example(cuts={DIVIDENDS[1], 120, 290}, overlap=0, order=[3, 5, 1, 0, 4, 2, 6])
    @given(cuts=CUTS, overlap=st.sampled_from([0, 1, 9]), order=st.permutations(range(7)))
    def check(cuts, overlap, order):
        tables = [
            *(STOCK.download(basis, *span, saved=END) for span in pieces(cuts, overlap)),
            STATEMENT,
            *actions,
        ]
        workspace = fresh(*(tables[place] for place in order if place < len(tables)))
        assert figures(workspace) == pytest.approx(expected[0], rel=1e-6)
        assert weekly_returns(workspace) == pytest.approx(expected[1], abs=1e-9)

    check()


def test_downloads_saved_on_different_days_and_on_any_basis_give_the_true_returns(fresh):
    truth = fresh(STOCK.download("splits"), STATEMENT, STOCK.actions())
    expected = figures(truth), weekly_returns(truth)
    assert expected[0][100, "close"] == STOCK.closes[100]

    @settings(max_examples=8)
    @example(cuts={110, 200}, overlap=0, bases=["splits"] * 5, order=range(7))
    @example(cuts={110, 200}, overlap=5, bases=["adjusted"] * 5, order=range(7))
    @given(
        cuts=CUTS,
        overlap=st.sampled_from([0, 1, 9]),
        bases=st.lists(st.sampled_from(["traded", "splits"]), min_size=5, max_size=5),
        order=st.permutations(range(7)),
    )
    def check(cuts, overlap, bases, order):
        files = [
            STOCK.download(basis, *span) for basis, span in zip(bases, pieces(cuts, overlap), strict=False)
        ]
        tables = [*files, STATEMENT, STOCK.actions()]
        workspace = fresh(*(tables[place] for place in order if place < len(tables)))
        # A dividend is reinvested at the close before or after it, by the vendor's custom or by ours.
        assert weekly_returns(workspace) == pytest.approx(expected[1], abs=1e-3)
        assert gaps(workspace, END) == set()
        if "adjusted" not in bases:
            assert figures(workspace) == pytest.approx(expected[0], rel=1e-6)

    check()


@pytest.mark.parametrize("first", ["traded", "splits", "adjusted"])
@pytest.mark.parametrize("later", ["traded", "splits", "adjusted"])
def test_later_bars_on_any_basis_change_no_earlier_date(fresh, first, later):
    workspace = fresh(
        STOCK.download(first, last=250), STATEMENT, STOCK.actions().filter(pl.col("ex_date") <= DAYS[250])
    )
    evidence, weeks = workspace.evidence("ACME", DAYS[240]), weekly_returns(workspace)[:-2]
    load(workspace, {"more": STOCK.download(later, first=245), "actions": STOCK.actions()})
    assert workspace.evidence("ACME", DAYS[240]) == evidence
    assert weekly_returns(workspace)[: len(weeks)] == weeks


def test_an_overlap_joins_downloads_across_a_split_that_the_store_does_not_know(fresh):
    workspace = fresh(STOCK.download("splits", last=110), STOCK.download("splits", first=105))
    whole = fresh(STOCK.download("splits"))
    assert figures(workspace, RETURNS) == pytest.approx(figures(whole, RETURNS))
    assert workspace.evidence("ACME", DAYS[130]).price_basis == "adjusted"


def test_downloads_that_meet_at_an_unknown_split_are_not_spliced_and_every_result_says_so(fresh):
    workspace = fresh(STOCK.download("splits", last=110), STOCK.download("splits", first=111, last=280))
    assert f"meet on {DAYS[111]} at levels that cannot be reconciled" in " ".join(workspace.notes)
    assert gaps(workspace, 115) == {"price_break"}
    assert "return_20d" not in workspace.evidence("ACME", DAYS[115]).facts
    assert "return_20d" in workspace.evidence("ACME", DAYS[135]).facts
    assert gaps(workspace, 110) == set()
    assert min(weekly_returns(workspace)) > -0.15
    assert "cannot be reconciled" in " ".join(workspace.backtest(runs=1).verdict.warnings)
    assert "cannot be reconciled" in " ".join(workspace.propose(["ACME"], DAYS[140]).notes)
    assert "price_break" in {flaw.code for flaw in workspace.coverage().flaws}
    load(workspace, {"actions": STOCK.actions()})
    assert gaps(workspace, 115) == set()


def test_adjusted_downloads_that_only_touch_are_doubted(fresh):
    workspace = fresh(STOCK.download("adjusted", last=200), STOCK.download("adjusted", first=201, last=280))
    assert gaps(workspace, 210) == {"price_splice"}
    assert "no day in common" in " ".join(workspace.notes)


@pytest.mark.parametrize("basis", ["traded", "splits"])
def test_files_that_disagree_are_doubted_until_one_is_undone(fresh, basis):
    workspace = fresh(STOCK.download("traded", last=100))
    wrong = load(workspace, {"other": Stock.made_up(1).download(basis, first=60, last=110)})
    assert "cannot be reconciled" in " ".join(wrong.notes)
    assert gaps(workspace, 100) == {"price_conflict"}
    assert gaps(workspace, 59) == set()
    assert "imports undo" in " ".join(workspace.backtest(runs=1).verdict.warnings)
    workspace.imports.undo(wrong.import_id)
    assert gaps(workspace, 100) == set()


def test_a_corrected_close_replaces_the_old_one_and_keeps_its_other_cells(fresh):
    bars = prices("ACME", [10] * 30).with_columns(high=11, low=9, volume=100)
    workspace = fresh(bars, prices("ACME", [10, 10.2]))
    facts = workspace.evidence("ACME", DAYS[END]).facts
    assert facts["close"].value == 10.2
    assert "vwma_20" in facts
    assert gaps(workspace, END) == set()


@pytest.mark.parametrize("basis", ["traded", "splits", "adjusted"])
def test_dividends_count_once_on_every_basis(fresh, basis):
    table = STOCK.download(basis)
    workspace = fresh(STOCK.actions())
    load(workspace, {"prices": table.drop("adj_close") if basis == "splits" else table}, basis=basis)
    total = np.prod(1 + np.array(weekly_returns(workspace)))
    without = np.prod(1 + np.array(weekly_returns(fresh(STOCK.download("traded"), STOCK.actions(["split"])))))
    assert total / without == pytest.approx(1.015 ** len(DIVIDENDS), abs=0.002)


def test_a_dividend_in_an_adjusted_file_is_shown_as_it_was_paid(fresh):
    shares = np.cumprod(STOCK.ratios)
    splits = np.where(STOCK.ratios == 1, 0, STOCK.ratios)
    beside = {"Dividends": STOCK.dividends * shares / shares[-1], "Stock Splits": splits}
    workspace = fresh(STOCK.download("splits").with_columns(**beside), STATEMENT)
    assert workspace.evidence("ACME", DAYS[40]).facts["dividend"].value == STOCK.dividends[30]


def test_a_file_saved_after_a_later_split_is_not_taken_for_traded_prices(fresh):
    workspace = fresh(STOCK.download("splits", last=250, saved=END), STATEMENT, STOCK.actions())
    evidence = workspace.evidence("ACME", DAYS[200])
    assert evidence.price_basis == "adjusted"
    assert "market_cap" not in evidence.facts


def test_adjusted_prices_taken_as_traded_are_named_at_import_and_mended_by_their_basis(fresh):
    plain = STOCK.download("splits").drop("adj_close")
    workspace = fresh(plain, STOCK.actions())
    assert f"do not show its split of {DAYS[120]}" in " ".join(workspace.notes)
    load(workspace, {"again": plain}, basis="splits")
    assert workspace.evidence("ACME", DAYS[100]).facts["close"].value == STOCK.closes[100]


def test_a_hundredfold_step_in_a_pence_market_is_a_change_of_unit(empty):
    result = load(empty, {"prices": prices("KILN.L", [400] * 30 + [4.07] * 3)})
    assert "changes a hundredfold" in " ".join(result.notes)
    evidence = empty.evidence("KILN.L", DAYS[END])
    assert evidence.facts["close"].value == 407
    assert "return_20d" not in evidence.facts
    assert {gap.code for gap in evidence.gaps if gap.code.startswith("price_")} == {"price_unit"}


def test_a_file_read_again_with_its_dates_moved_replaces_itself(fresh):
    bars = STOCK.download("traded", last=100)
    workspace = fresh(bars, bars.with_columns(date=pl.Series(DAYS[1:102])))
    assert workspace.evidence("ACME", DAYS[50]).facts["close"].value == STOCK.closes[49]
    assert workspace.coverage().tables["prices"].first == DAYS[1]
    assert gaps(workspace, 100) == set()


def spoiled(bars, day, factor):
    wrong = pl.when(pl.col("date") == DAYS[day]).then(factor).otherwise(1)
    return bars.with_columns(pl.col(pl.Float64) * wrong)


@pytest.mark.parametrize(
    ("basis", "factor", "fix"),
    [
        ("traded", 10, {"first": 90, "last": 90}),
        ("splits", 1.03, {"first": 90, "last": 90}),
        ("splits", 0.97, {"last": 150}),
        ("adjusted", 0.97, {"last": 110}),
    ],
)
def test_a_wrong_bar_is_corrected_by_one_row_or_by_a_download_on_another_scale(fresh, basis, factor, fix):
    first, later = STOCK.download(basis, last=90), STOCK.download(basis, **fix)
    workspace = fresh(spoiled(first, 90, factor), later)
    right = fresh(first, later)
    assert workspace.evidence("ACME", DAYS[90]).facts["close"].value == pytest.approx(STOCK.closes[90])
    assert weekly_returns(workspace) == pytest.approx(weekly_returns(right))


def test_traded_prices_keep_the_dividends_of_an_adjusted_file_that_they_replace(fresh):
    adjusted = STOCK.download("adjusted")
    assert weekly_returns(fresh(adjusted, STOCK.download("traded"))) == pytest.approx(
        weekly_returns(fresh(adjusted))
    )


def test_dividends_as_paid_add_nothing_to_a_file_that_shows_them_on_another_scale(fresh):
    bars = STOCK.download("splits", last=110, saved=150)
    assert weekly_returns(fresh(bars, STOCK.actions())) == pytest.approx(weekly_returns(fresh(bars)))


def test_a_table_of_dividends_adjusted_for_later_splits_is_restored_or_named(fresh):
    shares = np.cumprod(STOCK.ratios)
    adjusted = Stock(STOCK.closes, STOCK.ratios, STOCK.dividends * shares / shares[-1]).actions()
    workspace = fresh(STOCK.download("splits"), STATEMENT, adjusted)
    assert workspace.evidence("ACME", DAYS[40]).facts["dividend"].value == STOCK.dividends[30]
    assert "seem adjusted" not in " ".join(workspace.notes)
    assert "earlier ones seem adjusted" in " ".join(fresh(STOCK.download("traded"), adjusted).notes)


def test_an_action_that_two_sources_date_differently_counts_once(fresh):
    workspace = fresh(STOCK.download("splits"), STOCK.actions())
    expected = figures(workspace), weekly_returns(workspace)
    record_dates = STOCK.actions(["split"]).filter(pl.col("split") != 1)
    result = load(workspace, {"other": record_dates.with_columns(pl.col("ex_date").dt.offset_by("-9d"))})
    assert "is taken for the same one" in " ".join(result.notes)
    assert (figures(workspace), weekly_returns(workspace)) == expected


def test_a_small_split_is_seen_where_an_adjusted_file_spans_it(fresh):
    stock = Stock(STOCK.closes * np.cumprod(STOCK.ratios), np.ones(len(DAYS)), STOCK.dividends)
    stock.closes[100:] /= 1.25
    stock.ratios[100] = 1.25
    both, adjusted = (
        fresh(stock.download("traded"), stock.download("splits")),
        fresh(stock.download("splits")),
    )
    assert weekly_returns(both) == pytest.approx(weekly_returns(adjusted))


def test_a_file_in_pounds_that_overlaps_one_in_pence_is_a_change_of_unit(empty):
    load(empty, {"pence": prices("KILN.L", [400] * 30, "2024-06-07")})
    load(empty, {"pounds": prices("KILN.L", [4.0] * 20)})
    evidence = empty.evidence("KILN.L", DAYS[END])
    assert evidence.facts["close"].value == 400
    assert "price_unit" in {gap.code for gap in evidence.gaps}


def test_later_prices_in_pounds_never_relabel_a_history_in_pence(empty):
    pence = prices("KILN.L", [400] * 30, "2024-06-07")
    load(empty, {"pence": pence})
    with pytest.raises(CitedeskError, match="are in GBP, and the stored ones in GBp"):
        load(empty, {"pounds": prices("KILN.L", [4.0] * 3)}, currency="GBP")
    assert empty.evidence("KILN.L", "2024-06-07").facts["close"].unit == "GBp"
    load(empty, {"pence": pence}, currency="GBP")  # the same closes again correct their currency
    assert empty.evidence("KILN.L", "2024-06-07").facts["close"].unit == "GBP"
