"""`citedesk holdings` shows how a file is read."""

from tests.support import broker_exports as exports


def test_it_shows_positions_cash_and_what_was_passed_over(empty, cli, tmp_path):
    (tmp_path / "held.csv").write_text(exports.FIDELITY)
    book = cli("holdings", "held.csv", "--json").json
    assert [(position["ticker"], position["shares"]) for position in book["positions"]] == [
        ("ACME", 120),
        ("BOLT", 30),
    ]
    assert book["cash"] == 2500.25
    assert [row["line"] for row in book["skipped"]] == [4, 8, 10]
    shown = cli("holdings", "held.csv").out
    assert "Cash: 2,500.25 USD" in shown
    assert "-ACME240920C45" in shown


def test_isins_are_named_until_they_are_given_tickers(empty, cli, tmp_path):
    (tmp_path / "held.csv").write_text(exports.DEGIRO)
    assert "--map US00000ACME1=TICKER" in cli("holdings", "held.csv").err
    assert "ISINs need tickers" in cli("analyze", "--holdings", "held.csv").err
    empty.home.mkdir(exist_ok=True)
    (empty.home / "citedesk.toml").write_text('[ticker_map]\nUS00000BOLT2 = "BOLT"\n')
    done = cli("holdings", "held.csv", "--map", "US00000ACME1=ACME", "--json")
    assert [position["ticker"] for position in done.json["positions"]] == ["ACME", "BOLT"]
    assert done.err == ""


def test_a_map_needs_a_heading_and_a_file(empty, cli):
    assert "needs a heading" in cli("holdings", "held.csv", "--map", "shares").err
    assert "Add --holdings" in cli("analyze", "ACME", "--map", "shares=Units").err
