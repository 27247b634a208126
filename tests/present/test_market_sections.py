from datetime import date, timedelta

import pytest

from citedesk.desk.assignment import proposed_facts
from citedesk.evidence.gaps import gap
from citedesk.present.note.sections.focus import focus
from citedesk.present.note.sections.happened import happened
from citedesk.present.note.sections.price import price_and_calendar
from citedesk.present.note.sections.risks import risks
from citedesk.records.documents import Passage, RiskChange, RiskChanges
from citedesk.records.evidence import ReportDay
from citedesk.records.points import Point
from citedesk.records.runs import Decision, Note, Plan
from tests.present.market_notes import (
    CUTOFF,
    event,
    evidence_of,
    facts_of,
    lines,
    market,
    quarter,
    words,
    writer,
)
from tests.support.library import LAWSUIT, LIQUIDITY, NEW_RISK

A_YEAR = [100] * 270 + [80] * 95 + [120]


def passage(key, topic, text, days_ago=30, **fields):
    known_at = CUTOFF - timedelta(days_ago)
    return Passage(
        id=key,
        ticker="ACME",
        document="q.htm",
        known_at=known_at,
        day=known_at.date(),
        text=text,
        topic=topic,
        **fields,
    )


def said(role, text, stance=None):
    return Note(id=role, role=role, stance=stance, points=[Point(text=text, draft=text, cites=[])])


def test_returns_are_set_against_the_markets_over_the_same_days():
    facts = facts_of(return_20d=50, market_return_20d=10)
    note = writer(evidence_of(A_YEAR, facts, market=market([100] * 365 + [110])))
    assert lines(happened(note))[:4] == [
        "The stock has beaten the market.",
        " | 20 sessions | Three months | One year",
        "ACME | 50.0% | 50.0% | 20.0%",
        "The market | 10.0% | 10.0% | 10.0%",
    ]
    assert note.ledger.figures["return_since_d20230615"].formula == "100 * (close / close_d20230615 - 1)"


def test_a_short_history_is_not_called_a_year_and_a_missing_market_is_named():
    evidence = evidence_of([50] * 149 + [40], gaps=[gap("no_market", "technical")])
    found = lines(happened(writer(evidence)))
    assert found[:2] == [" | Three months | Since 17 January 2024", "ACME | −20.0% | −20.0%"]
    assert found[2].endswith("`citedesk fetch ACME --kinds prices`")


def test_events_are_cited_with_their_sessions_moves():
    events = [
        event("e1", "Acme is sued after the close", 0),
        event("e2", "Acme cuts its outlook - Acme ( NYSE:ACME )", 3, -9, kind="guidance"),
        event("e3", "Acme wins a case", 9, 4),
    ]
    evidence = evidence_of(events=events, latest_story_at=CUTOFF, market=market([100]))
    assert lines(happened(writer(evidence)))[:5] == [
        "Date | Event | ACME | The market",
        "14 June 2024 | Acme is sued after the close [1] |  | ",
        "11 June 2024 | Acme cuts its outlook [2] | −9.0% | 1.0%",
        "5 June 2024 | Acme wins a case [3] | 4.0% | 1.0%",
        "Of these days, the stock fell furthest behind the market on 11 June 2024 [2].",
    ]


@pytest.mark.parametrize(
    ("days_ago", "expected"),
    [
        (None, "No news up to this date has been imported"),
        (200, "no story from the last 90 days. Its newest is from 27 November 2023"),
        (30, "later events may be missing"),
        (1, "None of the last 90 days' stories reported an event"),
    ],
)
def test_a_quiet_period_is_told_from_missing_news(days_ago, expected):
    text = words(happened(writer(evidence_of(latest_story_at=days_ago and CUTOFF - timedelta(days_ago)))))
    assert expected in text
    assert ("citedesk fetch ACME --kinds news --start 2024-03-16" in text) == (days_ago != 1)


def test_results_and_guidance_are_quoted_only_from_documents_of_the_latest_period():
    results = "Revenue for the quarter fell 3% to $980 million, driven by a shortage of fuel."
    outlook = "For the full year, the company expects revenue of $4.3 billion."

    def text(days_ago):
        passages = [passage("a", "results", results, days_ago), passage("b", "outlook", outlook, days_ago)]
        return words(happened(writer(evidence_of(facts=quarter(revenue=980e6), passages=passages))))

    assert "The last results in the store are for the period to 31 March 2024." in text(30)
    assert f"> {results}\nOn the outlook, the company said:\n> {outlook}" in text(30)
    assert ">" not in text(120)
    assert "No guidance was found" in text(120)


def test_a_story_gives_the_results_only_while_no_statement_does():
    told = event(
        "e1", "Acme reports", 40, kind="results", lead="Its revenue rose 7% to $900 million last quarter."
    )
    for end, is_quoted in ((date(2023, 12, 31), True), (date(2024, 3, 31), False)):
        evidence = evidence_of(facts=quarter(end, revenue=980e6), events=[told])
        assert ("$900 million" in words(happened(writer(evidence)))) == is_quoted


def test_a_focus_quotes_the_sentences_that_bear_on_it():
    answer = "New tariffs on parts from China raised our costs."
    passages = [
        passage("a", "focus", f"We sell anvils to many hunters each year. {answer} Our staff is large.")
    ]
    assert lines(focus(writer(evidence_of(focus="tariff and China", passages=passages))))[1:] == [
        f"> {answer}"
    ]
    assert "Nothing on it was found" in words(focus(writer(evidence_of(focus="zeppelins"))))
    assert focus(writer(evidence_of(passages=passages))).blocks == []


def risk_changes(*changes, compared_with=("k.htm",)):
    return RiskChanges(
        document="q.htm", form="10-Q", known_at=CUTOFF, compared_with=compared_with, changes=changes
    )


def test_new_and_dropped_risks_are_quoted_and_cited():
    first, second = NEW_RISK.replace("s. A ban", "s.|A ban").split("|")
    found = risk_changes(
        RiskChange(change="new", passage_id="a", heading="Highway rules", sentences=[first, second]),
        RiskChange(change="dropped", passage_id="b", heading="The pandemic", sentences=["It closed shops."]),
    )
    passages = [passage("a", "new_risk", NEW_RISK), passage("b", "dropped_risk", "It closed shops.")]
    assert lines(risks(writer(evidence_of(risk_changes=found, passages=passages)))) == [
        "The report of 15 May 2024 says this in its risk factors, which earlier ones did not.",
        "New risk. Highway rules",
        f"> {second}",
        "The report no longer lists this risk: “The pandemic” [2]",
    ]


def test_with_nothing_to_compare_a_lawsuit_stands_in_and_a_routine_assurance_does_not():
    passages = [passage("a", "legal", LAWSUIT), passage("b", "liquidity", LIQUIDITY)]
    text = words(risks(writer(evidence_of(risk_changes=risk_changes(compared_with=()), passages=passages))))
    assert "seeks damages of $90 million" in text
    assert "sufficient" not in text
    assert "could not be compared" in text


def test_a_coin_has_only_the_risk_of_its_price():
    closes = [100] * 20 + [200, 100, 150]
    evidence = evidence_of(closes, facts_of(volatility_20d=95.5), gaps=[gap("not_a_company", "fundamental")])
    note = writer(evidence.model_copy(update={"exchange": "24/7"}))
    assert lines(risks(note)) == [
        "The price. Volatility over the last 20 sessions was 95.5% a year, or about 5.0% a day. The largest fall "
        "since 23 May 2024 was 50.0%, from 12 June 2024 to 13 June 2024. The price is now 25.0% below its high."
    ]
    assert "report" not in words(price_and_calendar(note))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"equity": 5e9, "net_debt": 2e9, "ebitda_ttm": 1e9, "free_cash_flow_ttm": 1e8, "cash": 1e9}, None),
        ({"net_debt": 5e9, "ebitda_ttm": 1e9}, "which is 5.0x a year's operating profit"),
        ({"net_debt": 5e9, "ebitda_ttm": -1e9}, "no operating profit to serve it"),
        ({"equity": -3e9}, "equity is negative, by $3.00 billion"),
        ({"free_cash_flow_ttm": -2e9, "cash": 1e9}, "used $2.00 billion of cash in twelve months"),
    ],
)
def test_the_balance_sheet_is_mentioned_only_where_it_is_a_risk(values, expected):
    text = words(risks(writer(evidence_of(facts=quarter(**values)))))
    assert expected in text if expected else "balance sheet" not in text


@pytest.mark.parametrize(
    ("high", "sma_50", "sma_200", "month", "expected"),
    [
        (160, 150, 140, -36, "The trend is down."),
        (160, 95, 70, -36, "The price has turned sharply down."),
        (160, 90, 95, 5, "The price has recovered some ground"),
        (160, 100, 100, 0, "The price has levelled off after a fall."),
        (100, 90, 80, 5, "The trend is up."),
        (110, 105, 80, -4, "The longer trend is up, but"),
        (102, 100, 101, 0, "The price has no clear trend."),
    ],
)
def test_the_trend_is_named_in_plain_words(high, sma_50, sma_200, month, expected):
    facts = facts_of(
        sma_50=sma_50, sma_200=sma_200, close_vs_sma_50=100 * (100 / sma_50 - 1), return_20d=month
    )
    assert words(price_and_calendar(writer(evidence_of([high] * 30 + [100], facts)))).startswith(expected)


@pytest.mark.parametrize(
    ("days", "events", "expected"),
    [
        (["2023-07-27", "2024-01-30", "2024-05-02"], [], "likely around 25 July 2024. This is an estimate"),
        (["2024-05-02"], [], "likely around 1 August 2024. This is an estimate"),
        (["2024-03-12"], [], "due any day: the estimate was 11 June 2024"),
        (["2024-02-01"], [], "a report was due about 2 May 2024"),
        (["2024-03-28"], [event("e1", "Acme reports", 2, kind="results")], "around 26 September 2024"),
        ([], [], "The next period ends about 30 June 2024"),
    ],
)
def test_the_next_report_is_estimated_from_the_companys_own_dates(days, events, expected):
    reported = [ReportDay(day=day, is_release=True) for day in days]
    evidence = evidence_of(facts=quarter(revenue=1e9), report_days=reported, events=events)
    assert expected in words(price_and_calendar(writer(evidence)))


def test_a_company_that_reports_twice_a_year_is_not_expected_each_quarter():
    half = facts_of(date(2024, 2, 29), date(2023, 9, 1), revenue_ttm=1e9)
    reported = [ReportDay(day=day, is_release=False) for day in ("2023-10-04", "2024-04-10")]
    text = words(price_and_calendar(writer(evidence_of(facts=half, report_days=reported))))
    assert "likely to be filed around 2 October 2024" in text


def test_only_a_models_paragraphs_and_levels_are_shown():
    evidence, plan = evidence_of(), Plan(horizon_sessions=20, stop=90, target=125)
    notes = [said(role, f"Words of {role}.") for role in ("news", "technical", "trader")]
    notes += [said("risk_aggressive", "Go on.", "proceed"), said("risk_conservative", "Take care.", "reduce")]
    decided = {
        "decision": Decision(action="buy", rating=1, plan=plan),
        "proposed": proposed_facts(plan, evidence),
    }

    def text(note):
        return "\n".join(words(section(note)) for section in (happened, risks, price_and_calendar))

    by_model = writer(evidence, notes=notes, model="some-model", **decided)
    assert "News analyst. Words of news." in text(by_model)
    assert "Technical analyst. Words of technical." in text(by_model)
    assert "take a smaller position. Take care.\nAggressive risk voice: go ahead with the trade." in text(
        by_model
    )
    assert "Proposed stop | $90.00 | −10.0%\nProposed target | $125.00 | 25.0%" in text(by_model)
    assert by_model.ledger.figures["stop"].kind == "assumption"
    by_rules = text(writer(evidence, notes=notes, **decided))
    assert not any(part in by_rules for part in ("Words of", "Take care", "Proposed"))


@pytest.mark.parametrize(
    ("headline", "is_guidance"),
    [
        ("Acme chief steps down, company suspends annual forecast", True),
        ("Acme raises its full-year sales outlook on demand", True),
        ("Acme slides as analyst cuts rating on draft guidance", False),
        ("Acme cuts prices after regulator issues guidance", False),
    ],
)
def test_only_the_companys_own_guidance_is_taken_from_a_story(headline, is_guidance):
    events = [event("e1", headline, 3)]
    assert (f"> {headline}" in words(happened(writer(evidence_of(events=events))))) == is_guidance
    events.insert(0, event("e0", "Acme reports", 1, kind="results"))
    assert ">" not in words(happened(writer(evidence_of(events=events))))


def test_a_fall_on_legal_news_is_a_risk_and_the_start_of_an_old_case_is_not():
    old = passage("a", "legal", "In December 2018, Kove filed a complaint against us in the district court.")
    events = [event("e1", "Acme is sued", 2, -1), event("e2", "Acme faces a criminal probe", 3, -11)]
    text = words(risks(writer(evidence_of(events=events, passages=[old]))))
    assert text.startswith(
        "In the news. The stock fell sharply on 11 June 2024, with this news: Acme faces a"
    )
    assert "Kove" not in text
