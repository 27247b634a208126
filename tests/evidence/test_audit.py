"""A text about a stock is held to the history, prices and documents in the store."""

from datetime import date

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.evidence.audit.fiscal_names import FiscalNames
from citedesk.evidence.audit.named_times import times_named
from citedesk.flows.check.by_code import check_by_code
from tests.support.filings import annual_report as tagged_report
from tests.support.filings import load_document
from tests.support.library import add, annual_report
from tests.support.markets import DAY, load, prices, sessions

STATEMENTS = """ticker,period_start,period_end,filed,revenue,operating_income
ACME,2014-07-01,2015-06-30,2015-08-01,1733000000,99000000
ACME,2022-07-01,2023-06-30,2023-08-01,3470000000,510000000
ACME,2023-01-01,2023-03-31,2023-05-01,800000000,96000000
ACME,2024-01-01,2024-03-31,2024-05-01,920000000,161000000
BOLT,2024-01-01,2024-03-31,2024-05-01,2260000000,113000000
"""
SEGMENTS = """ticker,segment,period_start,period_end,filed,revenue
ACME,Skates,2023-01-01,2023-03-31,2023-05-01,250000000
ACME,Skates,2024-01-01,2024-03-31,2024-05-01,335000000
"""
STORIES = (
    "ticker,published_at,headline\nACME,2024-01-09T12:00Z,Acme buys a foundry in Sonora for $415 million\n"
)


@pytest.fixture(scope="module")
def acme(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("audit"))
    closes = dict.fromkeys(sessions("2023-11-01", DAY), 50.0)
    closes |= {date(2023, 12, 29): 48.0, date(2024, 3, 5): 53.15, date(2024, 6, 14): 60.0}
    tables = {
        "prices": pl.concat([prices("ACME", list(closes.values())), prices("BOLT", [20, 21.4])]),
        "companies": "ticker,name\nACME,Acme Industries\nBOLT,Bolt Works\n",
    }
    load(workspace, tables | {"statements": STATEMENTS, "segments": SEGMENTS, "news": STORIES})
    add(workspace, "acme.txt", annual_report(), "2023-08-01")
    return workspace


def sources_for(workspace, text, ticker="ACME"):
    runtime = workspace._runtime
    return check_by_code(runtime, runtime.settings, text, None, ticker, DAY)[1]


def test_the_store_supports_what_the_evidence_leaves_out(acme):
    true_and_false = [
        ("Revenue was $1.73 billion in fiscal 2015.", "Revenue was $1.73 billion in fiscal 2023."),
        ("Operating margin was 12% in Q3 FY2023.", "Operating margin was 12% in Q3 FY2024."),
        ("Skates revenue was $335 million.", "Skates revenue was $920 million."),
        ("Bolt's revenue was $2.26 billion.", "Acme's revenue was $2.26 billion."),
        ("The stock closed at $53.15 on March 5.", "The stock closed at $53.15 on March 6."),
        ("The stock rose 6.3% on March 5.", "The stock fell 6.3% on March 5."),
        ("The stock is up 25% year to date.", "The stock is up 25% in three months."),
    ]
    for sentences, passes in zip(zip(*true_and_false, strict=True), (True, False), strict=True):
        result = acme.check("\n\n".join(sentences), ticker="ACME", as_of=DAY)
        passed = [claim.verdict == "supported" for claim in result.claims if claim.kind != "date"]
        assert passed == [passes] * len(sentences), result.claims


def test_a_filing_or_an_old_story_is_found_and_can_be_opened(acme):
    text = "The plaintiff seeks damages of $90 million. Acme bought a foundry in Sonora for $415 million."
    result = acme.check(text, ticker="ACME", as_of=DAY)
    assert result.ok
    assert [acme.passage(claim.source).passage.form for claim in result.claims] == ["10-K", "story"]


def test_sources_are_chosen_by_what_the_text_speaks_of(acme):
    wanted = {"revenue_y20150630", "close_d20240305", "rsi_14_d20240305", "close_d20240614_of_bolt"}
    named = {item.id: item for item in sources_for(acme, "Bolt had an RSI on March 5, unlike in 2015.").items}
    assert wanted < named.keys()
    assert wanted.isdisjoint(item.id for item in sources_for(acme, "It closed at $60.").items)
    skates = named["segment_skates_q20230331_revenue"]
    assert (skates.fact.label, skates.fact.period, skates.period_name, skates.company) == (
        "Skates revenue",
        "2023-01-01/2023-03-31",
        "Q3 FY2023",
        "ACME Acme Industries",
    )
    assert named["operating_margin_of_bolt"].company == "BOLT Bolt Works"


def test_highs_growth_and_a_named_companys_margin_are_worked_out(acme):
    items = sources_for(acme, "It is above its March high, unlike Bolt.").items
    values = {item.id: round(item.fact.value, 2) for item in items if item.fact}
    assert values["closing_high_d20240305"] == 53.15
    assert values["return_since_closing_high_d20240305"] == 12.89
    assert values["segment_skates_q20240331_revenue_growth"] == 34
    assert values["operating_margin_of_bolt"] == 5


def test_a_name_is_learnt_from_stories(empty):
    news = "ticker,published_at,headline\nQRX,2024-06-03T12:00Z,Why Quarrix (QRX) rose today\n"
    load(empty, {"prices": prices("QRX", [5, 6]), "news": news})
    assert sources_for(empty, "It rose.", "QRX").about == "QRX Quarrix"


def test_a_company_with_filings_and_no_prices_can_be_checked(empty):
    load_document(empty, "acme.htm", tagged_report(), "2024-02-20")
    result = empty.check("Revenue was $4.2 billion in 2023.", ticker="ACME", as_of=DAY)
    assert result.ok
    assert "no prices" in result.notes[0]


@pytest.mark.parametrize(("words", "name"), [("fiscal 2023", "FY2023"), ("fiscal year 2024", "FY2024")])
def test_a_year_that_ends_in_january_is_named_as_its_report_names_it(empty, words, name):
    report = tagged_report(risks=[f"Our stores sold fewer anvils in {words} than we had planned for."])
    report = report.replace("2023-01-01", "2023-01-29").replace("2023-12-31", "2024-01-28")
    load_document(empty, "acme.htm", report, "2024-03-20")
    assert {item.period_name for item in sources_for(empty, "It rose.").items if item.fact} == {name}


@pytest.mark.parametrize(
    ("period", "name"),
    [
        ("2024-09-29/2024-12-28", "Q1 FY2025"),
        ("2024-06-30/2024-09-28", "Q4 FY2024"),
        ("2022-09-25/2023-09-30", "FY2023"),
        ("2023-10-01/2024-06-29", "nine months FY2024"),
        ("2024-03-31/2025-03-29", ""),
        ("2024-11-14", ""),
    ],
)
def test_a_period_has_its_fiscal_name(period, name):
    assert FiscalNames([date(2024, 9, 28)]).of(period) == name


def test_a_day_with_no_year_is_the_latest_and_none_is_after_today():
    text = (
        "On Dec. 3, el 4 de marzo, 2023-02-07, Tuesday, February 30 and July 1, 2024, over six weeks in May."
    )
    found = times_named(text, date(2024, 6, 14))
    assert found.days == {date(2023, 12, 3), date(2024, 3, 4), date(2023, 2, 7), date(2024, 6, 11)}
    assert (found.spans, found.years) == ({(6, "week")}, {2023, 2024})
    assert date(2024, 5, 1) in found.months
