"""The backtest and the demo write their files."""

import re
from pathlib import Path

import polars as pl
import pytest


def test_the_command_writes_json_csv_and_a_tear_sheet(workspace, cli):
    done = cli("backtest", "--rounds", "1,2", "--runs", 3, "--csv", "out", "--json")
    assert [(row["rounds"], row["runs"]) for row in done.json["simulated_desk"]] == [(1, 3), (2, 3)]
    net = pl.read_csv("out/returns.csv").filter(strategy="rule")["net"]
    assert net.mean() * 5200 == pytest.approx(done.json["strategies"]["rule"]["net_pct"])
    assert pl.read_csv("out/weights.csv").columns == ["date", "strategy", "ticker", "weight"]
    page = Path(done.json["files"]["html"]).read_text(encoding="utf-8")
    assert page.count("<figure") == 4 + 2 * 2  # two of the signals have enough data for their two charts
    assert re.findall(r"<script|src=|nan", page) == []
    assert "Survivorship" in cli("backtest", "--holdout", "2024-03-01").out


def test_the_demo_keeps_to_its_own_workspace(empty, cli):
    done = cli("demo")
    assert done.code == 0
    assert "made-up" in done.out
    assert [path.name for path in empty.home.iterdir()] == ["demo"]
    lines = done.out.splitlines()
    pages = [Path(line).read_text(encoding="utf-8") for line in set(lines) if line.endswith(".html")]
    assert lines[-1].endswith(".html")
    assert "backtest" not in Path(lines[-1]).name
    assert len(pages) == 2
    for page in pages:
        assert re.search("made.up", page)
