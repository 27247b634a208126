"""An analyst's sentences against a stock's evidence, as `check --ticker` holds them.

The sentences of `analyst_sentences.csv` are model-written and model-labelled, by a model that saw the evidence
and did not see the checker's code or its verdicts. They are split by stock.
"""

import csv
from itertools import groupby
from pathlib import Path

from benchmarks.checker_natural.cases import Case
from benchmarks.checker_natural.scoring import Outcome, numbers_in
from benchmarks.measure import public_data
from citedesk import Workspace
from citedesk.evidence.audit import audit
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_from, gatherers_for

_DATA_SETS = ("dow-2025", "sec-edgar", "filings")


def analyst_cases(half):
    with Path(__file__).with_name("analyst_sentences.csv").open(encoding="utf-8", newline="") as file:
        return [
            Case(
                "analyst",
                row["text"],
                row["label"] == "true",
                row["kind"],
                ticker=row["ticker"],
                as_of=row["as_of"],
            )
            for row in csv.DictReader(file)
            if row["half"] == half
        ]


def against_evidence(cases, folder):
    """Check each sentence alone. A stock's evidence is gathered once, since that takes most of a check's time."""
    runtime, outcomes = Runtime(_store(folder), {}), []
    for (ticker, as_of), sharing in groupby(cases, lambda case: (case.ticker, case.as_of)):
        (gatherer,) = gatherers_for(runtime.present(), [ticker], as_of, runtime.settings)
        evidence = evidence_from(gatherer, ticker, runtime.settings)
        numbers = _numbers_shown(evidence)
        outcomes += [
            Outcome(case, audit(case.text, gatherer.view, evidence), numbers_in(case.text) <= numbers)
            for case in sharing
        ]
    return outcomes


def _store(folder):
    home, finished = folder / "store", folder / "store is finished"
    if not finished.exists():
        Workspace(home).import_data(*map(public_data, _DATA_SETS))
        finished.touch()
    return home


def _numbers_shown(evidence):
    """Return the numbers in the evidence's words, and its facts' values as they might be rounded."""
    words = [f"{fact.label} {fact.period}" for fact in evidence.facts.values()]
    words += [f"{story.headline} {story.lead}" for story in (*evidence.news, *evidence.events)]
    words += [passage.text for passage in evidence.passages]
    for fact in evidence.facts.values():
        scale = next((scale for scale in (1e12, 1e9, 1e6) if abs(fact.value) >= scale), 1)
        words += [f"{fact.value / scale:.{decimals}f}" for decimals in (0, 1, 2)]
    return numbers_in(" ".join(words))
