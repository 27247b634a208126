"""The checker on text that people and models wrote. Each set has a development half and one that is set aside."""

from benchmarks.checker_natural.cases import DEVELOPMENT, SET_ASIDE
from benchmarks.checker_natural.sets import analyst, inventions, published, tables
from benchmarks.checker_natural.timing import speed_rows


def run(folder):
    yield from speed_rows(DEVELOPMENT, folder)
    for measure in (published, tables, analyst, inventions):
        for half in (DEVELOPMENT, SET_ASIDE):
            rows, _ = measure(half, folder)
            yield from rows
