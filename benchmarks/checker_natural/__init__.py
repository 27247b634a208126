"""The checker on text that people and models wrote. Each set has a development half and one that is set aside."""

from benchmarks.checker_natural.cases import DEVELOPMENT, SET_ASIDE
from benchmarks.checker_natural.sets import SETS


def run(folder):
    for measure in SETS.values():
        for half in (DEVELOPMENT, SET_ASIDE):
            rows, _ = measure(half, folder)
            yield from rows
