"""This module gives a table that states no scale the one at which the prose around it quotes its cells."""

from bisect import bisect_left, bisect_right

from citedesk.text.sentences import Passage

_FEWEST_QUOTED = 2


def with_implied_scale(passages: list[Passage]) -> list[Passage]:
    """Return the passages, with that scale as the only likely one for each such cell."""
    cells = [mention for passage in passages for mention in passage.mentions if mention.likely_scales]
    if not cells:
        return passages
    values = sorted(cell.figure.value for cell in cells)
    prose = [mention.figure for passage in passages if passage.clauses for mention in passage.mentions]
    amounts = {(f.value, f.step / 2) for f in prose if f.scale > 1 and f.value >= 10 * f.step}

    def quoted(scale: float) -> int:
        return sum(
            bisect_left(values, (value - half) / scale) < bisect_right(values, (value + half) / scale)
            for value, half in amounts
        )

    scale = max((1.0, 1e3, 1e6, 1e9), key=quoted)
    if scale > 1 and quoted(scale) >= _FEWEST_QUOTED:
        for cell in cells:
            cell.likely_scales = (scale,)
    return passages
