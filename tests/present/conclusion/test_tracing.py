"""Every number of a note is traced, and `runs verify` sees each kind of edit to one."""

import json
import re
from pathlib import Path

import pytest

from citedesk.checker.formulas import calculate
from citedesk.flows.rechecking import faults_in
from citedesk.journal.database import digest
from citedesk.present.note.compose import compose
from citedesk.records.note import Figure
from citedesk.records.runs import Analysis

DATE = r"\d{4}-\d\d-\d\d|(?:\d{1,2} (?:de )?)?[^\W\d]{3,}\.? (?:de )?(?:19|20)\d\d|\b20\d\d\b(?![.,]\d|%)"
WINDOW = r"la de 200|12-1\b|\d+[- ](?:session|sesion|day|día|week|semana|month|mes)"
FORM = r"\b(?:10-[KQ]|8-K|20-F|6-K|40-F)\b"
ROUND = r"(?:round|ronda) \d"


def untraced(note):
    """Return the note's own words that hold digits which are no figure, date, window, form or round."""
    own = [
        span.text
        for text in note.texts()
        for span in text
        if not (span.figure or span.source or span.verbatim)
    ]
    own += [block.text for block in note.blocks() if block.type in ("gap", "heading")]
    own += [line for block in note.blocks() if block.type == "table" for line in block.notes]
    return [words for words in own if re.search(r"\d", re.sub(f"{DATE}|{WINDOW}|{FORM}|{ROUND}", "", words))]


def in_both_languages(analyses):
    for analysis in analyses:
        yield analysis.note
        yield compose(analysis.model_copy(update={"lang": "es"}))


def test_no_number_of_the_sample_s_notes_is_untraced(sample_analyses, by_model):
    assert [
        words for note in in_both_languages([*sample_analyses, by_model]) for words in untraced(note)
    ] == []


def test_no_number_of_a_real_note_is_untraced(real):
    assert [words for note in in_both_languages(real.values()) for words in untraced(note)] == []
    assert [fault for analysis in real.values() for fault in faults_in(analysis, same_version=True)] == []


def test_a_number_in_the_note_s_own_words_would_be_found(by_rule):
    headline = [by_rule.note.headline[0].model_copy(update={"text": "It rose 12% in 20 sessions."})]
    assert untraced(by_rule.note.model_copy(update={"headline": headline})) == ["It rose 12% in 20 sessions."]


def test_sound_notes_verify_and_their_figures_are_counted(sample_market, sample_analyses, by_model):
    for analysis in (*sample_analyses, by_model):
        checked = sample_market.runs.verify(analysis.run_id)
        assert checked.problems == []
        assert checked.claims > len(analysis.note.figures) > 0
        assert list(faults_in(analysis, same_version=False)) == []


def faults_after(edit, analysis, *, same_version=False):
    stored = analysis.model_dump(mode="json")
    edit(stored["note"])
    return "\n".join(faults_in(Analysis.model_validate(stored), same_version=same_version))


def figure(key, **changes):
    return lambda note: note["figures"][key].update(changes)


def close_span(note):
    cells = note["sections"][0]["blocks"][0]["rows"][0]["cells"]
    return next(span for cell in cells for span in cell if span.get("figure") == "close")


def raise_a_close(note):
    closes = note["series"]["closes"]["values"]
    closes[min(closes)] += 0.01


def invent(note):
    note["figures"]["orders"] = note["figures"]["close"] | {"id": "orders"}


def reword_a_source(note):
    next(iter(note["sources"].values()))["text"] += " It is a fraud."


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (figure("base_value", value=999.0), "calculation base_value is 999, but its formula gives"),
        (figure("base_value", formula="close * 2"), "base_value does not rest on the operands"),
        (
            figure("base_value", formula="999", operands=[], value=999),
            "base_value does not rest on the operands",
        ),
        (figure("base_value", formula="base_value", operands=["base_value"]), "rests on itself"),
        (figure("base_value", formula="__import__('os')"), "base_value cannot be worked out"),
        (lambda note: note["figures"].pop("base_eps"), "base_value cannot be worked out"),
        (figure("close", value=1.0), "figure close is not the evidence's"),
        (figure("close", unit="EUR"), "figure close is not the evidence's"),
        (figure("close", kind="assumption"), "figure close is not the evidence's"),
        (figure("close", period="2020-01-02"), "close is for another period"),
        (figure("close", known_at="2030-01-01T00:00:00Z"), "close became known after the cutoff"),
        (invent, "fact orders is not in the evidence"),
        (raise_a_close, "series closes is not the evidence's"),
        (lambda note: close_span(note).update(text="$1.00"), "prints '$1.00' for close"),
        (lambda note: close_span(note).update(text="$1.00", verbatim=True), "no role's checked prose"),
        (lambda note: close_span(note).update(figure="gone"), "shows gone, which is not among its figures"),
        (reword_a_source, "is not the evidence's"),
        (lambda note: note["scenarios"][2].update(growth=45.0), "bull_growth is not what its scenario"),
        (lambda note: note["scenarios"][0].update(multiple=900.0), "do not rise from bear to base to bull"),
        (
            lambda note: note["conditions"][0].update(threshold=-7.0),
            "condition_1 is not what its scenario or",
        ),
        (
            lambda note: note.update(action="buy" if note["action"] != "buy" else "sell"),
            "not the run's decision",
        ),
    ],
)
def test_an_edit_is_seen_under_any_version(by_rule, by_model, edit, fault):
    assert fault in faults_after(edit, by_rule)
    assert fault in faults_after(edit, by_model)


def test_a_model_s_outlook_is_held_to_the_manager_and_to_the_call(by_model):
    assert "conditions are not the fund manager's" in faults_after(
        lambda note: note["conditions"].pop(), by_model
    )
    edited = faults_after(lambda note: note["scenarios"][1].update(growth=6.0), by_model)
    assert "scenarios are not the fund manager's" in edited
    opposite = "sell" if by_model.note.figures["base_upside"].value > 0 else "buy"
    assert "does not bear out its call" in faults_after(lambda note: note.update(action=opposite), by_model)


@pytest.mark.parametrize(("error", "seen"), [(0, False), (0.5, True)])
def test_a_model_s_formula_is_worked_out_with_its_units(by_model, error, seen):
    found = calculate("net_income_ttm / revenue_ttm", by_model.evidence.facts)
    assert found.unit == "%"
    fields = found.model_dump() | {"value": found.value + error}
    written = Figure(id="calculation_1", kind="calculation", label="", by_model=True, **fields)
    faults = faults_after(lambda note: note["figures"].update(calculation_1=written.model_dump()), by_model)
    assert ("calculation_1" in faults) is seen


def test_only_the_same_version_must_give_the_very_same_words(by_rule):
    def reword(note):
        note["headline"] = [{"text": "All is well."}]

    assert faults_after(reword, by_rule) == ""
    assert "The research note is not what" in faults_after(reword, by_rule, same_version=True)


def test_a_note_that_is_taken_out_is_missed(by_rule):
    (fault,) = faults_in(by_rule.model_copy(update={"note": None}), same_version=False)
    assert "research note is missing" in fault


def test_a_forger_who_redoes_every_hash_is_caught_by_the_note_s_figures(sample_market, by_rule, empty):
    record = json.loads(sample_market.runs.export(by_rule.run_id).read_text(encoding="utf-8"))
    result, (*_, before, last) = record["documents"]["result"], record["events"]
    result["note"]["figures"]["base_upside"]["value"] = 80.0
    last["body"]["digests"]["result"] = digest(result)
    last["hash"] = digest([before["hash"], {name: value for name, value in last.items() if name != "hash"}])
    Path("forged.json").write_text(json.dumps(record))
    assert "base_upside is 80" in empty.runs.verify("forged.json").problems[0]
