from datetime import date, timedelta

from citedesk.present.note.sections.since import since_the_last_note
from citedesk.records.earlier_note import EarlierNote
from citedesk.records.points import Condition
from citedesk.records.runs import Decision
from tests.present.market_notes import (
    CUTOFF,
    TODAY,
    event,
    evidence_of,
    facts_of,
    lines,
    market,
    quarter,
    words,
    writer,
)


def earlier(days_ago=2, close=100, facts=None, conditions=(), **fields):
    day = TODAY - timedelta(days_ago)
    return EarlierNote(
        run_id="earlier",
        as_of=day,
        cutoff=CUTOFF - timedelta(days_ago),
        facts=facts_of(day, close=close) | (facts or {}),
        conditions=[Condition(fact=a, comparison=b, threshold=c, moves_to="sell") for a, b, c in conditions],
        **{"model": "rules", "rating": 1} | fields,
    )


def test_with_no_earlier_note_there_is_no_section():
    assert since_the_last_note(writer(evidence_of())).blocks == []


def test_it_gives_the_calls_the_returns_the_changes_and_the_conditions_met():
    then = quarter(date(2023, 12, 31), revenue=1e9, operating_margin=30, revenue_growth=5)
    conditions = [("operating_margin", "<", 28), ("close", "<", 80), ("pe_ratio", ">", 40)]
    evidence = evidence_of(
        [100, 95, 90],
        quarter(revenue=1e9, operating_margin=27, revenue_growth=5.01),
        market=market([100, 100, 102]),
        events=[event("e1", "Acme is sued", 1), event("e2", "Old news", 5)],
    )
    before = earlier(facts=then, conditions=conditions, model="some-model", conditions_change_the_call=True)
    note = writer(evidence, earlier=before, decision=Decision(action="sell", rating=-1))
    assert lines(since_the_last_note(note)) == [
        "The last note, of 12 June 2024, was written by some-model. Its call was Buy. The call is now Sell. The price "
        "return since is −10.0%, against 2.0% for the market. So far, that goes against the earlier call.",
        "The results for the period to 31 March 2024 are new. Of the events since, these mattered most:",
        "- 13 June 2024: Acme is sued [1]",
        " | Then | Now",
        "Operating margin | 30.0% | 27.0%",
        "Condition | Now | Met? | Moves the call to",
        "Operating margin below 28.0% | 27.0% | Met | Sell",
        "Close below $80.00 | $90.00 | Not met | Sell",
        "Price to 12-month earnings above 40.0x |  | Cannot be tested | Sell",
    ]


def test_a_split_is_neither_a_fall_nor_a_condition_met():
    before = earlier(close=400, conditions=[("close", "<", 320), ("eps_diluted", "<", 3)])
    text = words(
        since_the_last_note(writer(evidence_of([100, 105, 110], quarter(eps_diluted=1)), earlier=before))
    )
    assert "The price return since is 10.0%." in text
    assert "Sell" not in text  # code chose these conditions, and they change no call
    assert "Close below $80.00, restated for a split | $110.00 | Not met" in text
    assert "EPS below $3.00 |  | Cannot be tested" in text


def test_a_note_from_before_the_closes_gets_no_return_and_no_test_of_a_price():
    before = earlier(days_ago=500, conditions=[("close", "<", 120)])
    text = words(since_the_last_note(writer(evidence_of([100, 105, 110]), earlier=before)))
    assert "the return since is not given" in text
    assert "Cannot be tested" in text
