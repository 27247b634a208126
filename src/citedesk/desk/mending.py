"""A redraft mends what failed. This module merges its points with those that had passed."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from citedesk.desk.form import DraftPoint
from citedesk.desk.submissions import CheckedPoint

_ALIKE = 0.6
"""Two texts that share this much of their wording are taken to make the same point."""


def same_side(before: str | None, now: str | None) -> bool:
    """Say whether points that were written for one stance still serve another. Its strength does not matter."""
    if before is None or now is None:
        return True
    return _side(before) == _side(now)


def mend(
    earlier: Sequence[CheckedPoint],
    written: Sequence[DraftPoint],
    most: int,
    check: Callable[[DraftPoint], CheckedPoint],
) -> list[CheckedPoint]:
    """Return the earlier points that passed, with newly written ones in the places of those that failed.

    A kept point is checked again, since the price levels that it names may have changed. A failed point with
    nothing in its place is withdrawn. If none can be kept, the new points stand alone.
    """
    kept = {place: _checked_again(old, check) for place, old in enumerate(earlier) if not old.problems}
    sound = {place: found for place, found in kept.items() if not found.problems}
    if not sound and written:
        return [check(point) for point in written[:most]]
    open_places = [place for place in range(len(earlier)) if place not in sound]
    failed = [earlier[place].point.draft for place in open_places]
    standing = [found.point.draft for found in sound.values()]
    fresh = [check(point) for point in written[: 2 * most] if point.text not in standing]
    if len(fresh) > len(open_places):  # the writer gave the whole answer again
        fresh = [new for new in fresh if not _repeats(new.point.draft, standing, failed)]
        fresh.sort(key=lambda new: (bool(new.problems), new.point.draft in failed))
    merged = kept | dict(zip(open_places, fresh, strict=False))
    return [merged[place] for place in sorted(merged)]


def _side(stance: str) -> str:
    return stance.removeprefix("very_").removeprefix("strong_")


def _checked_again(old: CheckedPoint, check: Callable[[DraftPoint], CheckedPoint]) -> CheckedPoint:
    """A point that reads as it did keeps its second opinion, if it had one."""
    again = check(DraftPoint.model_construct(text=old.point.draft, cites=list(old.cites)))
    return old if not again.problems and again.point.text == old.point.text else again


def _repeats(text: str, standing: Sequence[str], failed: Sequence[str]) -> bool:
    """Say whether a text is a kept point in other words, and not a mended one."""

    def likeness(others: Sequence[str]) -> float:
        return max(
            (SequenceMatcher(None, text.split(), other.split()).ratio() for other in others), default=0
        )

    return likeness(standing) >= max(_ALIKE, likeness(failed))
