"""The checker's speed in CPU time, and how it grows with the text and with the source."""

import time
from functools import partial
from itertools import groupby

from benchmarks.checker_natural.annual_reports import annual_reports, prose_cases, whole_text
from benchmarks.checker_natural.company_sentences import company_cases
from benchmarks.checker_natural.invented_figures import with_invented_figures
from benchmarks.checker_natural.scoring import checker_of
from benchmarks.measure import Row, cpu_time

_FIRST_SENTENCE = "Revenue rose 12.3% to $4,567 million in 2024."
"""A checker may put off reading its source until it has a figure to look for."""


def speed_rows(half, folder):
    """Yield the rows. Each piece of work is timed once, so that nothing is answered from a cache."""
    _read(_FIRST_SENTENCE)
    cases = company_cases(half, folder)
    reading, checking = _times(cases)
    yield Row(
        f"sentences a second, against their tables (of {len(cases):,})", len(cases) / checking, least=1_000
    )
    yield Row("the same, with the time to read the tables", len(cases) / (reading + checking))

    reports = annual_reports(half, folder)
    cases = [
        case
        for passages in reports
        for true in prose_cases(passages)
        for case in (true, *with_invented_figures(true, 1))
    ]
    reading, checking = _times(cases)
    name = (
        f"sentences a second, against a whole 10-K that has been read (of {len(cases):,}, half of them false)"
    )
    yield Row(name, len(cases) / checking, least=1_000)
    characters = sum(len(whole_text(passages)) for passages in reports) // len(reports)
    yield Row(
        f"reading a 10-K: the mean of {len(reports)}, of {characters:,} characters",
        reading / len(reports),
        "s",
    )

    text, source = "\n\n".join(case.text for case in cases), max(map(whole_text, reports), key=len)
    checker = _read(source)
    yield _growth("the text", lambda size: checker.check(text[: len(text) * size // 10]))
    yield _growth_with_the_source(source)
    yield _growth(
        "both, as a table with one column wrong",
        lambda size: checker_of(_long_table(600 * size, "")).check(_long_table(600 * size, ".5")),
    )
    yield _growth("a row's label and its width", lambda size: checker_of("5").check(_wide_table(200 * size)))


def _read(source):
    checker = checker_of(source)
    checker.check(_FIRST_SENTENCE)
    return checker


def _times(cases):
    """Return the time to read the cases' sources, and the time to check their texts."""
    reading = checking = 0
    for source, sharing in groupby(cases, lambda case: case.source):
        started = time.process_time()
        checker = _read(source)
        reading += time.process_time() - started
        checking += sum(cpu_time(partial(checker.check, case.text), repeats=1) for case in sharing)
    return reading, checking


def _growth(what, work):
    return _growth_row(what, *(cpu_time(partial(work, size), repeats=1) for size in (1, 10)))


def _growth_with_the_source(source):
    """Compare a report with the mean of its tenths. The first tenth alone has next to none of its figures."""
    tenths = [source[len(source) * n // 10 : len(source) * (n + 1) // 10] for n in range(10)]
    short = sum(cpu_time(partial(_read, tenth), repeats=1) for tenth in tenths) / 10
    return _growth_row("the source", short, cpu_time(partial(_read, source), repeats=1))


def _growth_row(what, short, long):
    return Row(
        f"time at ten times {what}", long / short, "×", most=15, baseline=Row("at a tenth", short, "s")
    )


def _long_table(rows, ending):
    lines = [
        f"| Sales of a product | ${2000 + 11 * row:,} | ${900 + 5 * row:,}{ending} |" for row in range(rows)
    ]
    return "\n".join(["| | 2025 | 2024 |", "|---|---|---|", *lines])


def _wide_table(size):
    cells = "2|" * (size // 5)
    return f"|{'each june 7 ' * 2 * size}|{cells}\n|{'label ' * 2 * size}|{cells}\n"
