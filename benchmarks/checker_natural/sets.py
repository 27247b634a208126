"""Each set takes a half and a folder for what it builds, and returns its rows and the outcomes behind them."""

from benchmarks.checker_natural.company_sentences import company_cases
from benchmarks.checker_natural.published import published_cases
from benchmarks.checker_natural.scoring import against_sources, by_kind, share_right, summary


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


def _by_group(half, outcomes):
    groups = sorted({outcome.case.group for outcome in outcomes})
    return [
        row
        for group in groups
        for row in summary(group, half, [outcome for outcome in outcomes if outcome.case.group == group])
    ]


SETS = {"published": published, "tables": tables}
