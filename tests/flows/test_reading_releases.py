"""Figures are read out of earnings releases and calls, and become facts of the right basis and period."""

from datetime import UTC, datetime

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.ingest.saving import save_derived
from citedesk.market.schema import FIGURES
from citedesk.market.store import Store
from tests.support.markets import DAY, load, prices

RELEASE = """# Acme Reports Third Quarter 2024 Results

Acme Inc. today announced results for the quarter ended May 31, 2024.

Net sales rose 4% to $310 million from $298 million. Diluted EPS was $1.10, and adjusted EPS was $1.32.

For the first nine months, net sales were $905 million. Diluted EPS was $3.05.

## Anvils

Operating income was $21 million, as builders bought more anvils than they had in any earlier spring.

## Fiscal 2024 Outlook

- Net sales of $1.20 billion to $1.24 billion
- Adjusted EPS of approximately $4.60
"""
CALL = """Acme Inc. Q3 2024 Earnings Call Transcript

Operator: Good morning, and welcome to the Acme earnings call. I will now hand over to the chief financial officer.

Ana Ruiz: Thank you. Third-quarter revenue was $310 million. Turning to Anvils. Operating income was $21 million.

Ana Ruiz: For the fourth quarter, we expect revenue of $320 million to $330 million.

Operator: Our first question comes from Tom Lee.

Tom Lee: Your guide implies EPS of $1.50. Is net income of $40 million about right?

Ana Ruiz: We do not give that figure.
"""


@pytest.fixture
def acme(empty):
    load(empty, {"prices": prices("ACME", range(10, 70)), "names": "ticker,name\nACME,Acme Inc\n"})
    return empty


def add_document(workspace, text, name="release.md"):
    path = workspace.home / name
    path.write_text(text, encoding="utf-8")
    workspace.import_data(path, ticker="ACME", filed="2024-06-12")


def stated(workspace, day=DAY):
    return {key: fact for key, fact in workspace.evidence("ACME", day).facts.items() if fact.quote}


def test_a_release_gives_facts_that_cite_their_passage(acme, cli):
    add_document(acme, RELEASE)
    assert "adjusted eps" in cli("extract").out
    facts = stated(acme)
    assert {key: fact.value for key, fact in facts.items()} == {
        "revenue_announced": 310e6,
        "revenue_to_date": 905e6,
        "revenue_guidance": 1.2e9,
        "revenue_guidance_high": 1.24e9,
        "eps_announced": 1.10,
        "eps_to_date": 3.05,
        "eps_adjusted_announced": 1.32,
        "eps_adjusted_guidance": 4.60,
    }
    assert facts["eps_announced"].span == "quarter"
    assert facts["eps_adjusted_guidance"].span == "year"
    assert facts["eps_announced"].source.startswith("passage d")
    assert " of release.md, read by rules" in facts["eps_announced"].source
    assert stated(acme, "2024-06-11") == {}
    assert acme.check("Nine-month revenue was $905 million.", ticker="ACME", as_of=DAY).ok
    assert not acme.check("Quarterly revenue was $905 million.", ticker="ACME", as_of=DAY).ok


def test_a_call_gives_neither_a_segments_figures_nor_an_analysts(acme):
    add_document(acme, CALL, "call.txt")
    assert [(row["metric"], row["low"], row["span"]) for row in acme.extract().kept] == [
        ("revenue", 310e6, "quarter"),
        ("revenue", 320e6, "quarter"),
    ]


def test_a_note_is_not_read(acme):
    add_document(acme, "# My model\n\nI think that Acme is cheap. Revenue was $310 million.\n")
    assert acme.extract().stories == 0


def test_dates_and_caps_hold_for_releases(acme, server):
    add_document(acme, RELEASE)
    server.behave = lambda call: {"figures": []}
    assert acme.extract(start="2024-06-14").stories == 0
    assert acme.extract(as_of="2024-06-11").stories == 0
    capped = acme.extract(max_calls=1, **server.options)
    assert capped.stories > 1
    assert capped.read == 1
    assert len(server.calls) == 1


def test_a_model_cannot_pass_off_an_adjusted_figure_or_a_segments(acme, server):
    add_document(acme, RELEASE)
    answers = [
        ("EPS was $1.32", "eps", "$1.32"),
        ("income was $21 million", "operating_income", "$21 million"),
    ]
    figures = [{"quote": q, "metric": metric, "kind": "reported", "value": v} for q, metric, v in answers]
    server.behave = lambda call: {"figures": figures}
    acme.extract(**server.options)
    assert list(stated(acme)) == ["eps_adjusted_announced"]


def test_a_figure_lasts_as_long_as_its_document(acme):
    add_document(acme, RELEASE)
    acme.extract()
    load(acme, {"news": "ticker,published_at,headline\nACME,2024-06-10T12:00Z,Acme opens a plant\n"})
    acme.imports.undo("last")
    assert "revenue_announced" in stated(acme)
    acme.imports.undo("last")
    assert "figures" not in acme.coverage().tables


def test_a_story_is_read_under_the_name_of_its_day(empty, server):
    tables = {
        "ZENO": prices("ZENO", range(50, 150), "2024-07-31"),
        "news": "ticker,published_at,headline\nZENO,2024-06-10T12:00Z,Acme posts revenue of $5 billion\n",
        "companies": "ticker,name\nZENO,Zeno Robotics\nACME,Acme Tools\n",
        "symbols": "old_ticker,new_ticker,date\nACME,ZENO,2024-07-01\n",
    }
    load(empty, tables)
    assert [row["low"] for row in empty.extract().kept] == [5e9]
    server.behave = lambda call: {"tone": "good"}
    empty.score_tone(**server.options)
    assert "Company: Acme Tools" in str(server.calls[0])
    assert "Zeno" not in str(server.calls[0])


def test_a_row_stored_with_no_basis_is_read_again(acme):
    row = {
        "company": "ACME",
        "symbol": "ACME",
        "known_at": datetime(2024, 6, 10, 12, tzinfo=UTC),
        "id": "a",
        "metric": "eps",
        "guidance": False,
        "span": "",
        "unit": "USD",
        "source": "rules",
    }
    rows = [
        row | {"low": 1.32, "period": "", "quote": "Adjusted EPS was $1.32."},
        row | {"id": "b", "low": 3.05, "period": "first six months", "quote": "EPS was $3.05."},
    ]
    save_derived(Store(acme.home / "store"), FIGURES, pl.DataFrame(rows))
    facts = stated(Workspace(acme.home))
    assert {key: fact.value for key, fact in facts.items()} == {
        "eps_adjusted_announced": 1.32,
        "eps_to_date": 3.05,
    }


def test_a_real_release_has_a_quarter_and_a_year_to_date(empty, data):
    load(
        empty,
        {"prices": prices("BKE", range(10, 70), "2024-11-29"), "names": "ticker,name\nBKE,Buckle Inc\n"},
    )
    empty.import_data(data / "filings/BKE-EX-99.1-2024-11-22.html.gz", ticker="BKE", filed="2024-11-22")
    empty.extract()
    facts = empty.evidence("BKE", "2024-11-29").facts
    assert {key: fact.value for key, fact in facts.items() if fact.quote} == {
        "revenue_announced": 293.6e6,
        "revenue_to_date": 838.5e6,
        "net_income_announced": 44.2e6,
        "net_income_to_date": 118.3e6,
        "eps_announced": 0.88,
        "eps_to_date": 2.35,
    }
