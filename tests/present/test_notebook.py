"""Records show in a notebook as HTML that is safe, scoped and bounded."""

import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

from citedesk import Workspace
from citedesk.records.base import Record
from citedesk.records.runs import Failure
from tests.support.markets import DAY

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)"><style>*{color:red}</style>'


class Shown(HTMLParser):
    """This is a record's HTML, taken apart. Making one checks what must hold for every record."""

    def __init__(self, record):
        super().__init__()
        self.tags, self.links, self.text, self.css = [], [], "", ""
        self.html = record._repr_html_()
        self.feed(self.html)
        assert self.tags.count("style") == 1
        assert not {"script", "img", "iframe", "link", "html", "body"} & set(self.tags)
        assert all(link.startswith("https://") for link in self.links)
        for selectors in re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", self.css)):
            assert all(one.strip().startswith("div.citedesk-result") for one in selectors.split(","))
        assert len(self.html) < 200_000

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        assert not [name for name, _ in attrs if name.startswith("on") or name in ("src", "id")]
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        if self.tags[-1:] == ["style"]:
            self.css += data
        else:
            self.text += data + " "


@pytest.fixture(scope="module")
def market(tmp_path_factory, _market_store):
    workspace = Workspace(tmp_path_factory.mktemp("notebook"))
    shutil.copytree(_market_store, workspace.home / "store")
    return workspace


@pytest.fixture(scope="module")
def brief(market):
    return market.brief("ACME", DAY)


def test_a_backtest_shows_its_verdict_chart_and_tables_even_once_its_returns_are_gone(market):
    result = market.backtest(rounds=1, runs=2, fit=True)
    shown = Shown(result)
    assert result.verdict.text in shown.text
    assert f"{result.strategies['market'].net_pct:.2f}".replace("-", "−") in shown.text
    assert {"polyline", "details"} <= set(shown.tags)
    assert "rect" in Shown(result.studies["technical"]).tags
    assert "too few" in Shown(result.studies["news"]).text
    assert "polyline" in Shown(result.fit).tags

    stored = type(result).model_validate(result.model_dump())
    Path(stored.tables["returns"]).unlink()
    assert "no longer kept" in Shown(stored).text


def test_each_kind_of_result_has_a_view_of_its_own(market, brief):
    note = market.analyze("ACME", DAY)
    for record, words in [
        (note, "The rest of the report"),
        (market.sweep({"threshold": [0.5, 1]}), "With its heat maps"),
        (brief, "weekly brief"),
        (market.digest(["ACME", "BOLT"], as_of=DAY), "Digest as of"),
        (market.screen("close > 0", as_of=DAY), "12 of 12 stocks"),
        (market.compare(["ACME", "BOLT"], DAY), "Why figures are missing"),
        (market.financials("ACME", DAY), "Quarter to"),
        (market.propose(["ACME", "BOLT"], DAY), "awaiting review"),
        (market.runs.score(), "Track record"),
        (note.evidence, "return_20d"),
    ]:
        shown = Shown(record)
        assert words in shown.text, type(record)
        assert "<a id" not in shown.text


def test_markup_in_a_report_stays_text_and_only_web_links_are_kept(brief):
    links = "[a](javascript:alert(1)) ![b](https://example.com/b.png) [c](#close) [d](https://example.com/d)"
    shown = Shown(brief.model_copy(update={"report": f"{HOSTILE}\n\n{links}"}))
    assert HOSTILE in shown.text
    assert "https://example.com/d" in shown.links


def test_a_draft_says_that_it_is_not_published(brief):
    held = brief.model_copy(update={"report": None, "draft": "A draft.", "outcome": "awaiting_review"})
    assert re.search(r"awaiting review\s+A draft", Shown(held).text)


def test_a_long_report_is_cut_and_says_so(brief):
    assert "cut short" in Shown(brief.model_copy(update={"report": "A line.\n" * 100_000})).text


def test_any_record_shows_its_fields_as_text_and_within_bounds():
    class Large(Record):
        title: str
        numbers: list[float]
        failures: dict[str, Failure]

    failures = {f"{HOSTILE}{n}": Failure(code=HOSTILE, message="word " * 1_000) for n in range(3_000)}
    shown = Shown(Large(title=HOSTILE, numbers=[0.5] * 100_000, failures=failures))
    assert HOSTILE in shown.text
    assert "100,000 items" in shown.text
    assert "first 20 of 3,000" in shown.text


def test_a_record_loads_no_drawing_code_until_it_is_shown():
    code = (
        "import sys, citedesk.records.base; print([m for m in sys.modules if 'present' in m or 'jinja' in m])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
