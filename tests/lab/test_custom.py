"""A user's own signal or weights can be backtested."""

import polars as pl

from tests.lab.helpers import QUICK


def test_a_signal_as_a_function_or_any_table_gives_the_same_report(small):
    import pandas as pd

    seen = []

    def reversal(closes):
        last = closes.drop("date").tail(6)
        values = (last[0] / last[-1]).row(0, named=True)
        seen.extend((closes["date"][-1], ticker, value) for ticker, value in values.items())
        return values

    called = small.backtest(signal=reversal, **QUICK)
    long = pl.DataFrame(seen, ["date", "ticker", "score"], orient="row")
    wide = pd.DataFrame(seen).pivot(index=0, columns=1, values=2)
    assert called.subject == "custom"
    assert long["date"].n_unique() == called.decision_dates
    assert long["date"].min() == called.start
    assert all(
        small.backtest(signal=table, **QUICK).strategies == called.strategies for table in (long, wide)
    )


def test_a_users_strategy_can_go_to_cash_or_have_no_view(workspace):
    until_2024 = workspace.backtest(
        weights=lambda closes: {"ACME": 1} if closes["date"][-1].year < 2024 else {}, **QUICK
    )
    assert until_2024.weights().filter(strategy="custom")["date"].max().year == 2023
    flat = workspace.backtest(signal=lambda closes: dict.fromkeys(closes.columns[1:], 0), **QUICK)
    assert "never took a position" in flat.verdict.text
    few = workspace.backtest(
        signal=lambda closes: {"ACME": 7, "BOLT": 5, "CRUX": 6}, universe="ACME,BOLT,CRUX", **QUICK
    )
    assert set(few.weights().filter(strategy="custom").select("ticker", "weight").rows()) == {
        ("ACME", 0.5),
        ("BOLT", -0.5),
    }


def test_the_unit_of_a_signal_does_not_change_its_book(small):
    def weights_at(unit):
        def signal(closes):
            return {ticker: unit * (place + 1) for place, ticker in enumerate(closes.columns[1:])}

        return small.backtest(signal=signal, **QUICK).weights().filter(strategy="custom")

    usual = weights_at(1)
    assert len(usual)
    assert weights_at(1e-12).equals(usual)
