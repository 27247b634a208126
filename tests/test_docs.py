"""The manual's examples run page by page on the sample market, with a mock for the models."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import polars as pl
import pytest
import typer

import citedesk
from citedesk import Workspace, write_sample
from citedesk.cli.app import app
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.workspace import Settings
from citedesk.tools.loading import BUILT_IN
from tests.support.filings import annual_report
from tests.support.model_server import Raw, varied

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
"""It starts from an empty workspace and makes its own market, and the output that it quotes must be printed."""
FILES = {
    "my-data/new.csv": "date,ticker,close\n2025-05-09,NEWCO,5\n",
    "positions.csv": "Symbol,Quantity\nAAPL,100\n",
    "aapl-20240928.htm": annual_report(ticker="AAPL"),
    "AAPL.csv": "date,close\n2025-05-09,198.53\n",
    "odd.xlsx": "When,ticker,Settle,date,close\n2025-05-09,NEWCO,5,2025-05-09,5\n",
    **dict.fromkeys(
        ("note.md", "filing.md", "annual-report.md", "release.txt"), "Revenue was $95.36 billion."
    ),
}
ONLY_PARSED = re.compile(r"citedesk (?:serve|mcp|fetch|demo|sample)|--fetch|--fit|--scheduler|local:")
"""These never end, take long, or need the outside world or more stocks, and have tests of their own."""
FAILS_ON_PURPOSE = "--plant-leak"
FAMILIAR_TICKERS = ["AAPL", "MSFT", "NVDA", "JPM", "UNH", "AMZN", "KO", "WMT"]


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """Return a small sample market whose companies have the tickers that the manual uses."""
    home = tmp_path_factory.mktemp("manual")
    files = write_sample(home / "sample", companies=len(FAMILIAR_TICKERS), years=2)
    made_up = pl.read_parquet(home / "sample/made-up-companies.parquet")["ticker"].to_list()
    for file in files:
        renamed = pl.col(pl.String).str.replace_many(made_up, FAMILIAR_TICKERS)
        pl.read_parquet(file, memory_map=False).with_columns(renamed).write_parquet(file)
    workspace = Workspace(home)
    workspace.import_data(*files)
    return workspace


def blocks(page):
    """Each with its language, and the file that it is, where its first line or the text before it names one."""
    text = page.read_text(encoding="utf-8")
    for found in re.finditer(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
        before = re.findall(r"With `(\S+\.csv)`", text[: found.start()]) if found[1] == "csv" else []
        yield (
            found[1],
            found[2],
            next(iter(re.findall(r"\A# (\S+\.(?:py|toml))\n", found[2]) or before), None),
        )


def unprinted_parts(excerpt, output):
    """Return the parts of an excerpt, between its ellipses, that the output lacks. Spacing is ignored."""
    printed = " ".join(output.split())
    return [part for part in excerpt.split("…") if " ".join(part.split()) not in printed]


@pytest.mark.parametrize("page", [page for page in PAGES if list(blocks(page))], ids=lambda page: page.name)
def test_its_examples_run(page, market, empty, server, default_depth, cli, monkeypatch, tmp_path):
    if page != TUTORIAL:
        shutil.copytree(market.home / "store", empty.home / "store")
    close = market.evidence("AAPL", "2025-05-09").facts["close"].value
    (tmp_path / "other-tools-report.md").write_text(f"It closed at ${close:.2f}.")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for provider, path in (("ANTHROPIC", ""), ("OPENAI", "/v1")):
        monkeypatch.setenv(f"{provider}_API_KEY", "not-a-real-key")
        monkeypatch.setenv(f"{provider}_BASE_URL", server.url + path)
    monkeypatch.setattr("citedesk.cli.agents._prompt", iter(["Hello", None] * 9).__next__)
    server.behave = lambda call: Raw("Hello.") if call.tools else varied(call)

    last_output = ""
    for language, code, name in blocks(page):
        for folder in (tmp_path, empty.home) if name else ():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(code, encoding="utf-8")
        if language == "python":
            exec(compile(code, page.name, "exec"), {"__name__": "example"})
        elif language == "toml" and not name:
            settings = Settings(**tomllib.loads(code))
            assert BacktestOptions(**settings.backtest)
            assert FetchOptions(**settings.fetch)
        elif language == "text" and page == TUTORIAL:
            assert unprinted_parts(code, last_output) == [], last_output
        for line in re.findall(r"^citedesk .*", code, re.M) if language == "sh" else ():
            arguments = shlex.split(line.replace(" RUN", " last"), comments=True)[1:]
            if ONLY_PARSED.search(line) and (page, arguments[0]) != (TUTORIAL, "sample"):
                typer.main.get_command(app).commands[arguments[0]].make_context("citedesk", arguments[1:])
            else:
                done = cli(*arguments)
                expected = 1 if FAILS_ON_PURPOSE in line else 0
                assert done.code == expected, f"{line}\n{done.err}{done.out[-500:]}"
                last_output = done.out


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else ()
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
            ], (page.name, anchor)


def test_the_readme_lists_every_page():
    index = (ROOT / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in index] == []


def test_every_public_name_setting_tool_and_command_is_in_the_manual():
    def missing(names, pattern, *pages):
        text = "".join(path.read_text(encoding="utf-8") for path in PAGES if not pages or path.name in pages)
        return [name for name in names if not re.search(pattern.format(name), text)]

    methods = [name for name in (*dir(Workspace), *vars(type(Workspace().runs))) if not name.startswith("_")]
    assert not missing([*citedesk.__all__, *methods], r"\b{}\b", "api.md")
    assert not missing(
        [*Settings.model_fields, *BacktestOptions.model_fields],
        r"[`\[]{}[`\]]",
        "settings.md",
        "portfolio.md",
    )
    assert not missing(BUILT_IN, "`{}`", "mcp.md")
    assert not missing(typer.main.get_command(app).commands, r"citedesk {}\b")


def test_the_starter_configuration_is_valid_with_every_line_switched_on(empty, cli):
    assert cli("init", "--json").json["written"]
    path = empty.home / "citedesk.toml"
    path.write_text(re.sub(r"^# (?=\w+ = |\[)", "", path.read_text(), flags=re.M))
    assert not cli("init", "--json").json["written"]
    settings = Workspace()._runtime.settings
    assert settings.max_cost == 1
    assert BacktestOptions(**settings.backtest).cost_bp == 10
    assert FetchOptions(**settings.fetch).feeds == ()
