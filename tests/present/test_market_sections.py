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
        "ACME is up 50.0% since 15 March 2024. ^GSPC rose 10.0% in that time.",
        " | 20 sessions | Three months | One year",
        "ACME | 50.0% | 50.0% | 20.0%",
        "^GSPC | 10.0% | 10.0% | 10.0%",
    ]
    assert note.ledger.figures["return_since_d20230615"].formula == "100 * (close / close_d20230615 - 1)"


def test_a_short_history_is_not_called_a_year_and_a_missing_market_is_named():
    evidence = evidence_of([50] * 149 + [40], gaps=[gap("no_market", "technical")])
    found = lines(happened(writer(evidence)))
    assert found[1:3] == [" | Three months | Since 17 January 2024", "ACME | −20.0% | −20.0%"]
    assert found[3].endswith("`citedesk fetch '^GSPC' --kinds prices`")


def test_a_span_is_cut_to_the_markets_and_an_average_is_called_one():
    average = market([100] * 150).model_copy(update={"name": "", "stocks": 27})
    assert lines(happened(writer(evidence_of(A_YEAR, market=average))))[1:4] == [
        " | Three months | Since 17 January 2024",
        "ACME | 50.0% | 20.0%",
        "An average of 27 stocks | 0.0% | 0.0%",
    ]


def test_a_crisis_is_measured_from_before_its_first_shock_and_its_days_are_listed():
    found = lines(happened(writer(evidence_of([100] * 100 + [80] * 25 + [50] * 5))))
    assert found[0] == "ACME is down 50.0% since 15 May 2024, the last close before its first sharp fall."
    assert found[3:6] == ["Date | ACME", "10 June 2024 | −37.5%", "16 May 2024 | −20.0%"]


def test_prices_alone_give_yearly_returns_and_the_largest_fall_of_those_years():
    past = {date(2021, 12, 31): 200, date(2022, 12, 30): 50, date(2023, 12, 29): 80}
    note = writer(evidence_of([100] * 30, past_closes=past))
    assert " | 2022 | 2023 | 2024 so far\nACME | −75.0% | 60.0% | 25.0%" in words(happened(note))
    assert "was 75.0%, from $200.00 on 31 December 2021 to $50.00" in words(price_and_calendar(note))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "leave out dividends"),
        ({"price_basis": "adjusted"}, "perhaps for dividends"),
        ({"exchange": "24/7"}, None),
    ],
)
def test_the_words_on_dividends_fit_the_series(fields, expected):
    notes = happened(writer(evidence_of(A_YEAR).model_copy(update=fields))).blocks[1].notes
    assert expected in notes[0] if expected else notes == []


def test_events_are_cited_with_their_sessions_moves():
    events = [
        event("e1", "Acme is sued after the close", 0),
        event("e2", "Acme cuts its outlook - Acme ( NYSE:ACME )", 3, -9, kind="guidance"),
        event("e3", "Acme wins a case", 9, 4),
    ]
    evidence = evidence_of(events=events, latest_story_at=CUTOFF, market=market([100]))
    assert lines(happened(writer(evidence)))[:4] == [
        "Date | Event | ACME | ^GSPC",
        "14 June 2024 | Acme is sued after the close [1] | – | –",
        "11 June 2024 | Acme cuts its outlook [2] | −9.0% | 1.0%",
        "5 June 2024 | Acme wins a case [3] | 4.0% | 1.0%",
    ]


def test_a_headline_is_not_printed_beside_a_move_that_it_contradicts():
    lead = "Investors want answers after the crash of a jet."
    text = words(
        happened(writer(evidence_of(events=[event("e1", "Acme stock is rising", 3, -5, lead=lead)])))
    )
    assert f"{lead} [1] | −5.0%" in text
    assert "rising" not in text


def test_an_event_that_page_one_cites_has_a_row_however_light():
    events = [
        event(f"e{number}", f"Story {number}.", number, 1, importance=20 - number) for number in range(1, 11)
    ]
    note = writer(evidence_of(events=events))
    note.cite("e10")
    text = words(happened(note))
    assert "Story 10." in text
    assert "Story 9." not in text


@pytest.mark.parametrize(
    ("lead", "conflicts"),
    [
        ("EPS missed; revenue rose 6.8% to $100.9 billion.", True),
        ("EPS missed; revenue rose 9.8% to $109.6 billion.", False),
        ("Optum revenue rose 4.7% to $63.9 billion.", False),
    ],
)
def test_a_story_whose_revenue_is_not_the_statements_is_flagged(lead, conflicts):
    told = event("e1", "Acme reports", 58, kind="results", lead=lead)
    text = words(happened(writer(evidence_of(facts=quarter(revenue=109.575e9), events=[told]))))
    assert ("gives the quarter's revenue as “$100.9 billion”" in text) == conflicts
    assert ("A story" in text) == conflicts


def test_a_cut_in_guidance_keeps_its_figures_when_guidance_is_later_withdrawn():
    figures = "Acme now expects EPS of $26, down from $30."
    events = [
        event("e1", "Acme suspends annual forecast", 3, -9, kind="guidance"),
        event("e2", "Acme slashes 2024 outlook", 30, -9, kind="results", lead=figures),
    ]
    expected = f"Guidance was cut on 15 May 2024: “{figures}” [2] Guidance was withdrawn on 11 June 2024 [1]."
    assert expected in lines(happened(writer(evidence_of(events=events))))
    retold = Note(id="news", role="news", points=[Point(text="It cut.", draft="It cut.", cites=["e1", "e2"])])
    by_model = writer(evidence_of(events=events), notes=[retold], model="some-model")
    assert "Guidance was" not in words(happened(by_model))


@pytest.mark.parametrize(
    ("days_ago", "expected"),
    [
        (None, "No news up to this date has been imported"),
        (200, "No story from the last 90 days was available. The newest is from 27 November 2023"),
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

    assert "Of the period to 31 March 2024, the company said:" in text(30)
    assert f"> {results}\nOn the outlook, the company said:\n> {outlook}" in text(30)
    assert ">" not in text(120)
    assert "No guidance for the coming periods" in text(120)


def test_a_story_gives_the_results_only_while_no_statement_does():
    told = event(
        "e1", "Acme reports", 40, kind="results", lead="Its revenue rose 7% to $900 million last quarter."
    )
    for end, is_quoted in ((date(2023, 12, 31), True), (date(2024, 3, 31), False)):
        evidence = evidence_of(facts=quarter(end, revenue=980e6), events=[told])
        assert (f"> {told.lead}" in words(happened(writer(evidence)))) == is_quoted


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
    answered = {"model": "some-model", "notes": [said("manager", "Tariffs hurt.")]}
    assert focus(writer(evidence_of(focus="tariff", passages=passages), **answered)).blocks == []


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
        f"- A new risk factor. The filing of 15 May 2024 says: “{second}” [1]",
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
        "- The price. Volatility over the last 20 sessions was 95.5% a year, or about 5.0% a day."
    ]
    assert lines(price_and_calendar(note))[0] == (
        "The largest fall since 23 May 2024 was 50.0%, from $200.00 on 12 June 2024 to $100.00 on 13 June 2024. "
        "The price is still 25.0% below that high."
    )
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


def test_results_are_expected_a_quarter_after_their_announcement_and_not_after_their_filing():
    reported = [ReportDay(day=day, is_release=False) for day in ("2023-08-04", "2024-05-01")]
    told = [event("e1", "Acme reports", 63, 4, kind="results")]
    evidence = evidence_of(facts=quarter(revenue=1e9), report_days=reported, events=told)
    assert "The next results are likely around 12 July 2024" in words(price_and_calendar(writer(evidence)))


def test_code_leaves_the_trend_to_a_model_that_explains_it():
    evidence = evidence_of([160] * 30 + [100], facts_of(sma_50=150, close_vs_sma_50=-33))
    note = writer(evidence, notes=[said("technical", "The trend is down.")], model="some-model")
    assert words(price_and_calendar(note)).count("The trend is down.") == 1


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
    assert text(by_model).index("Take care.") < text(by_model).index("Go on.")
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
    events = [event("e1", headline, 3, kind="guidance")]
    assert ("Guidance was" in words(happened(writer(evidence_of(events=events))))) == is_guidance
    events.insert(0, event("e0", "Acme reports", 1, kind="results"))
    assert "Guidance was" not in words(happened(writer(evidence_of(events=events))))


def test_adverse_events_are_named_once_each_and_the_weightiest_first():
    events = [
        event("e1", "Acme is sued", 2, -1),
        event("e2", "Acme faces a criminal probe", 3, -11, kind="regulatory"),
        event("e3", "Acme wins a lawsuit", 4, 0, importance=9),
        event("e4", "Acme sues its supplier", 5, 0, importance=9),
        event("e5", "Jury orders Acme to pay $2 million", 6, 0, importance=9),
        event("e6", "Acme is sued again", 7, 0, importance=4),
    ]
    assert lines(risks(writer(evidence_of(facts=quarter(revenue=1e9), events=events))))[:-1] == [
        "- Investigation. 11 June 2024, when the stock fell 11.0%: “Acme faces a criminal probe” [1]",
        "- Litigation. 12 June 2024, when the stock fell 1.0%: “Acme is sued” [2]",
    ]


@pytest.mark.parametrize(
    ("sentence", "is_a_risk"),
    [
        ("In March 2024, a jury awarded the plaintiffs $2 billion in damages.", True),
        ("In March 2024, a jury awarded the plaintiffs $2 million in damages.", False),
        ("In March 2023, a jury awarded the plaintiffs $2 billion in damages.", False),
        ("In March 2024, after the court ruled, we reversed $7 billion of the reserve.", False),
        ("In March 2024, the Commission opened an antitrust investigation of us.", False),
        ("We are subject to investigations from which criminal proceedings could result.", False),
    ],
)
def test_a_filings_lawsuit_must_be_large_current_and_plain(sentence, is_a_risk):
    passages = [passage("a", "legal", sentence, heading="Talc")]
    text = words(risks(writer(evidence_of(facts=quarter(revenue=1e9), passages=passages))))
    assert (f"Litigation: “Talc”. The filing of 15 May 2024 says: “{sentence}” [1]" in text) == is_a_risk
