"""This module works out which columns each heading spans, where its place in the row does not show that."""

from itertools import groupby, pairwise

from citedesk.text.figures import MONEY, PERCENT
from citedesk.text.tabular.notes import read_note
from citedesk.text.tabular.times import CHANGE, is_time


def spread_lowest(texts: list[str], count: int, above: list[str], units: list[str]) -> list[str] | None:
    """Return the heading of each column from the lowest row of headings, where that is too short."""
    changes = [bool(CHANGE.search(text)) for text in texts]
    if any(changes) and len(texts) + sum(changes) == count:  # Each change has an amount and a rate.
        return [text for text, change in zip(texts, changes, strict=True) for _ in range(1 + change)]
    if changes[-1] and all(map(is_time, texts[:-1])) and (size := _group_size(units, len(texts) - 1)):
        dated = [text for text in texts[:-1] for _ in range(size)]
        return dated + texts[-1:] * (count - len(dated))
    percents = [unit == PERCENT for unit in units]
    blanks = [""] * (count - len(texts))
    above = [text for text in above if not read_note(text)]
    if len(above) > 1 and all(is_time(text) for text in texts):
        # In "Year ended | Change" over "2024 | 2023", the years stand under the first heading alone.
        if is_time(above[0]) and not any(is_time(text) for text in above[1:]):
            return texts + blanks
        if is_time(above[-1]) and len(above) == len(blanks) + 1 and not any(map(is_time, above[:-1])):
            return blanks + texts
    size, rest = divmod(count, len(texts))
    if not rest and not any(changes) and percents == percents[:size] * len(texts):
        return [text for text in texts for _ in range(size)]
    if not above and percents and all(percents[len(texts) :]) and not any(percents[: len(texts)]):
        return texts + blanks
    return None


def _group_size(units: list[str], groups: int) -> int:
    """Return how many columns each date spans, if the units repeat for each date and then show no more money."""
    priced = [index for index, unit in enumerate(units) if unit in MONEY]
    if groups < 2 or not priced:
        return 0
    sizes = [
        size
        for size in range(1, (len(units) - 1) // groups + 1)
        if priced[-1] < size * groups and units[: size * groups] == units[:size] * groups
    ]
    return sizes[0] if len(sizes) == 1 else 0


def groupings(below: list[list[str]]) -> list[list[int]]:
    """Return the ways in which the headings so far fall into groups, each as the groups' sizes."""
    tops = [headings[0] if headings else "" for headings in below]
    kinds = [is_time(text) for text in tops]
    cuts: list[int] = []
    seen: set[str] = set()
    for index, text in enumerate(tops):
        if text in seen and (text == tops[0] or is_time(text)) and text != tops[index - 1]:
            cuts.append(index)
            seen = set()
        seen.add(text)
    turns = [index for index in range(1, len(tops)) if kinds[index] != kinds[index - 1]]
    dated = [index for index in range(1, len(tops)) if kinds[index] or kinds[index - 1]]
    apart = [index for index in range(1, len(tops)) if not (kinds[index] and kinds[index - 1])]
    ways = [cuts, sorted({*cuts, *turns}), apart, dated]
    sizes = [[end - start for start, end in pairwise([0, *way, len(tops)])] for way in ways]
    return [*sizes, [len(list(group)) for _, group in groupby(tops)]]
