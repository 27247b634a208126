"""Each set takes a half and a folder for what it builds, and returns its rows and the outcomes behind them."""

from itertools import chain

from benchmarks.checker_natural.analyst import against_evidence, analyst_cases
from benchmarks.checker_natural.annual_reports import annual_reports, prose_cases, table_cases
from benchmarks.checker_natural.company_sentences import company_cases
from benchmarks.checker_natural.invented_figures import with_invented_figures
from benchmarks.checker_natural.published import published_cases
from benchmarks.checker_natural.scoring import against_sources, by_kind, percent, share_right, summary
from benchmarks.checker_natural.timing import speed_rows
from benchmarks.measure import Row

_KINDS_LEFT_ALONE = ("threshold", "stop or target", "Spanish")
"""Another threshold or target is no invention, and the reader of figures here knows only English."""


def published(half, folder):
    outcomes = against_sources(published_cases(half))
    return _by_group(half, outcomes), outcomes


def tables(half, folder):
    outcomes = against_sources(company_cases(half, folder))
    name = "tatqa and filings"
    # An edit of a sentence that is refused anyway is caught for nothing, so the others are also counted alone.
    accepted = {outcome.case.text for outcome in outcomes if outcome.case.is_true and outcome.result.ok}
    edits = [outcome for outcome in outcomes if outcome.case.original in accepted]
    rows = [
        *summary(name, half, outcomes),
        share_right(f"{name}, {half}: false caught, where the true sentence was accepted", edits),
        *_by_group(half, outcomes),
        *by_kind(name, half, outcomes),
    ]
    return rows, outcomes


def analyst(half, folder):
    outcomes = against_evidence(analyst_cases(half), folder)
    noticed = [
        not outcome.result.ok or bool(outcome.result.unchecked)
        for outcome in outcomes
        if not outcome.case.is_true
    ]
    rows = [
        *summary("analyst", half, outcomes),
        Row(f"analyst, {half}: false caught, or listed as unchecked", percent(noticed), "%"),
        *by_kind("analyst", half, outcomes),
    ]
    return rows, outcomes


def inventions(half, folder):
    beside_tables = against_sources([case for case in company_cases(half, folder) if case.is_true])
    stated = [case for case in analyst_cases(half) if case.is_true and case.kind not in _KINDS_LEFT_ALONE]
    invented = {
        "its table": against_sources(_inventions_in(beside_tables, 10)),
        "the evidence": against_evidence(_inventions_in(against_evidence(stated, folder), 5), folder),
    }
    rows, own = [], []
    for cases_of, count in ((prose_cases, 2), (table_cases, 10)):
        outcomes = against_sources(
            [case for report in annual_reports(half, folder) for case in cases_of(report)]
        )
        group = outcomes[0].case.group
        invented[group] = against_sources(_inventions_in(outcomes, count))
        rows += summary(group, half, outcomes)
        own += outcomes
    for source, outcomes in invented.items():
        name = f"inventions, {half}: passed against {source} (of {len(outcomes):,})"
        digits = Row("matching digits", percent([outcome.digits_match for outcome in outcomes]), "%")
        rows.append(
            Row(name, percent([outcome.result.ok for outcome in outcomes]), "%", most=2, baseline=digits)
        )
    return rows, [*own, *chain(*invented.values())]


def speed(half, folder):
    return speed_rows(half, folder), []


def _inventions_in(outcomes, count):
    return [
        case
        for outcome in outcomes
        if outcome.result.ok
        for case in with_invented_figures(outcome.case, count)
    ]


def _by_group(half, outcomes):
    groups = sorted({outcome.case.group for outcome in outcomes})
    return [
        row
        for group in groups
        for row in summary(group, half, [outcome for outcome in outcomes if outcome.case.group == group])
    ]


SETS = {
    "published": published,
    "tables": tables,
    "analyst": analyst,
    "inventions": inventions,
    "speed": speed,
}
