"""Edits that make a true sentence false. Each is made only where the table shows that the result is false."""

import re
from itertools import combinations
from random import Random

from benchmarks.checker_natural.figures import YEAR, with_number

_OPPOSITES = {
    "increased": "decreased",
    "an increase": "a decrease",
    "increase": "decrease",
    "rose": "fell",
    "grew": "declined",
    "up": "down",
    "higher": "lower",
}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
_DIRECTION = re.compile(rf"\b({'|'.join(_OPPOSITES)}) (by |of |to |from )?(?:approximately )?$")
_NEGATIONS = {
    "increased": "did not increase",
    "decreased": "did not decrease",
    "rose": "did not rise",
    "fell": "did not fall",
    "grew": "did not grow",
    "declined": "did not decline",
    "totaled": "did not total",
    "amounted": "did not amount",
    "was": "was not",
    "were": "were not",
}
_VERB = re.compile(rf"\b({'|'.join(_NEGATIONS)}) (?:by |to |up |down )?(?:approximately )?$")
_OTHER_SCALE = {"thousand": "million", "million": "billion", "billion": "million", "trillion": "billion"}


def false_edits(sentence, table, support):
    """Yield each kind of edit that the sentence allows, with one such edit. The sentence seeds the choice."""
    random = Random(sentence)
    for kind, edit in EDITS.items():
        if texts := sorted(set(edit(sentence, table, support)) - {sentence}):
            yield kind, random.choice(texts)


def _changed_digit(sentence, table, support):
    for figure in support:
        if figure.is_hedged:
            continue
        for place, digit in enumerate(figure.number):
            if not digit.isdigit():
                continue
            number = figure.number[:place] + str((int(digit) + 3) % 9 + 1) + figure.number[place + 1 :]
            changed = figure._replace(number=number)
            if not table.matches(changed):
                yield with_number(sentence, figure, number)


def _scale_word(sentence, table, support):
    for figure in support:
        if (
            table.scale
            and figure.scale
            and not figure.is_bound
            and sentence[: figure.end].endswith(figure.scale)
        ):
            scale = _OTHER_SCALE[figure.scale]
            if not table.matches(figure._replace(scale=scale)):
                yield _replaced(sentence, (figure.end - len(figure.scale), figure.end), scale)


def _reversed_direction(sentence, table, support):
    for figure, matches in support.items():
        found = _DIRECTION.search(sentence[: figure.start])
        if not found or found[0] == "up to ":
            continue
        if found[2] in ("to ", "from "):
            is_shown = any(match.cell.year for match in matches)
        else:
            is_shown = any(match.base for match in matches)
        if is_shown:
            yield _replaced(sentence, found.span(1), _OPPOSITES[found[1]])


def _swapped_years(sentence, table, support):
    years = sorted(set(YEAR.findall(sentence)))
    if len(years) != 2:
        return
    for figure, cell in _levels(support):
        others = [other for other in _in_other_years(table, cell) if other.year in years]
        if cell.year in years and others and not any(match.cell in others for match in support[figure]):
            yield YEAR.sub(lambda year: years[1 - years.index(year[0])], sentence)


def _swapped_figures(sentence, table, support):
    for (first, cell), (second, other) in combinations(_levels(support), 2):
        is_pair = other in _in_other_years(table, cell) and first.number != second.number
        if is_pair and cell.year in sentence and "between" not in sentence:
            text = _replaced(sentence, (second.start, second.end), sentence[first.start : first.end])
            yield _replaced(text, (first.start, first.end), sentence[second.start : second.end])


def _another_row(sentence, table, support):
    for figure, cell in _levels(support):
        shared = table.words_shared(cell.row, sentence)
        for other in table.cells:
            label = table.labels[other.row]
            is_another_subject = table.words_shared(other.row, sentence) < min(shared, len(label))
            if other.column == cell.column and other.is_percent == cell.is_percent and is_another_subject:
                changed = _written_as(figure, cell, other, table)
                if changed and all(match.cell.row != cell.row for match in table.matches(changed)):
                    yield with_number(sentence, figure, changed.number)


def _another_year(sentence, table, support):
    for figure, cell in _levels(support):
        if cell.year and cell.year in sentence:
            for other in _in_other_years(table, cell):
                changed = _written_as(figure, cell, other, table)
                is_alike = changed and figure.value / 10 < changed.value < figure.value * 10
                if is_alike and all(match.cell.year != cell.year for match in table.matches(changed)):
                    yield with_number(sentence, figure, changed.number)


def _negation(sentence, table, support):
    for figure in support:
        if found := _VERB.search(sentence[: figure.start]):
            yield _replaced(sentence, found.span(1), _NEGATIONS[found[1]])


def _percent_against_amount(sentence, table, support):
    for figure in support:
        if figure.is_percent and "$" in sentence:
            changed = figure._replace(is_percent=False, currency="$", scale="million")
            written = f"${figure.number} million"
        elif figure.currency and figure.value < 100:
            changed = figure._replace(is_percent=True, currency="", scale="")
            written = f"{figure.number}%"
        else:
            continue
        if not any(match.base for match in table.matches(changed)):
            yield _replaced(sentence, (figure.start, figure.end), written)


def _levels(support):
    """Return the figures that are cells of one row and one year, and cannot also be read as a change."""
    return [
        (figure, matches[0].cell)
        for figure, matches in support.items()
        if not figure.is_bound
        and not any(match.base for match in matches)
        and len({(match.cell.row, match.cell.year) for match in matches}) == 1
    ]


def _in_other_years(table, cell):
    return [
        other
        for other in table.cells
        if (other.row, other.is_percent) == (cell.row, cell.is_percent)
        and cell.year
        and other.year not in (None, cell.year)
    ]


def _written_as(figure, cell, other, table):
    """Return another cell as the sentence would write it, unless it is too near the figure or too short to tell."""
    divisor = next(
        divisor for divisor in table.divisors(figure) if figure.is_rounding_of(cell.value / divisor)
    )
    changed = figure.with_value(other.value / divisor)
    least_gap = 0.1 * figure.value if figure.is_hedged else 1.5 * 10**-figure.decimals
    return (
        changed if changed.significant_digits >= 2 and abs(changed.value - figure.value) > least_gap else None
    )


def _replaced(text, span, new):
    return text[: span[0]] + new + text[span[1] :]


EDITS = {
    "a changed digit": _changed_digit,
    "a scale word": _scale_word,
    "a reversed direction": _reversed_direction,
    "swapped years": _swapped_years,
    "swapped figures": _swapped_figures,
    "another row's figure": _another_row,
    "another year's figure": _another_year,
    "negation": _negation,
    "percent against amount": _percent_against_amount,
}
