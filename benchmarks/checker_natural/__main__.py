"""Measure the checker on the development half of one set, and show the cases that it gets wrong."""

import argparse
import getpass
import tempfile
from pathlib import Path

from benchmarks.checker_natural.cases import DEVELOPMENT
from benchmarks.checker_natural.figures import figures_in
from benchmarks.checker_natural.oracle import Table
from benchmarks.checker_natural.scoring import numbers_in
from benchmarks.checker_natural.sets import SETS

CACHE = Path(tempfile.gettempdir(), f"citedesk-checker-natural-{getpass.getuser()}")
_MOST_LINES = 8


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.checker_natural",
        description=f"{__doc__} Filings and the store are kept in {CACHE}; delete it to have them read again.",
    )
    parser.add_argument("set", choices=SETS)
    parser.add_argument(
        "--misses", action="store_true", help="show each wrong case, with its claims and source"
    )
    parser.add_argument(
        "--only", default="", help="show only misses with this in their heading, such as 'refused'"
    )
    arguments = parser.parse_args()
    CACHE.mkdir(mode=0o700, exist_ok=True)
    rows, outcomes = SETS[arguments.set](DEVELOPMENT, CACHE)
    for outcome in outcomes:
        if arguments.misses and not outcome.is_right and arguments.only in _heading(outcome.case):
            print(*_described(outcome), sep="\n", end="\n\n")
    for row in rows:
        print(row, flush=True)


def _heading(case):
    parts = (
        "true, refused" if case.is_true else "false, passed",
        case.group,
        case.kind,
        case.ticker,
        case.as_of,
    )
    return "## " + " · ".join(filter(None, parts))


def _described(outcome):
    case, result = outcome.case, outcome.result
    yield _heading(case)
    yield case.text
    if case.original:
        yield f"  was: {case.original}"
    for claim in result.claims:
        if claim.verdict != "supported" or not case.is_true:
            yield f"  {claim.verdict}: {claim.text!r}: {claim.reason} [{claim.source}]"
    for sentence in result.unchecked:
        yield f"  unchecked: {sentence[:80]}"
    for line in _source_lines(case):
        yield f"    > {line[:260]}"


def _source_lines(case):
    """Return the top of a lone table and its rows that have the figures, or any source's lines with their digits."""
    lines = [line for line in case.source.splitlines() if line.strip() and "---" not in line]
    figures = figures_in(f"{case.text} {case.original}")
    if case.group in ("tatqa", "filings"):
        table, rows = Table(case.source), [line for line in lines if line.startswith("|")]
        found = {match.cell.row for figure in figures for match in table.matches(figure)}
        header = rows[: table.cells[0].row]
        return [*lines[: -len(rows)], *header, *[rows[row] for row in sorted(found)][:_MOST_LINES]]
    if case.original and case.original in case.source:
        return []
    numbers = {figure.number.replace(",", "") for figure in figures if figure.significant_digits >= 2}
    return [line for line in lines if numbers & numbers_in(line)][:_MOST_LINES]


main()
