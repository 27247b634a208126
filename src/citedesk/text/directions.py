"""This module reads which way a figure goes, and whether it is a change, a level or what a level is compared with."""

from itertools import takewhile

from citedesk.text.language import Dialect
from citedesk.text.mentions import Mention
from citedesk.text.vocabulary import (
    COMPARISONS,
    COPULAS,
    DIRECTIONS,
    FILLERS,
    HEDGES,
    LEVEL_LINKS,
    RELATIVE,
    Kind,
)

_TAKES_UP = frozenset("make makes made making take takes took add adds added set".split())
_THROWS_OFF = frozenset("threw throws throwing paid pays wrote written laid lay spun took".split())
_GIVES_BACK = frozenset("gave gives given pulled pulls pull fell".split())


def read_direction(
    mention: Mention, before: list[str], after: list[str], dialect: Dialect, percent: bool
) -> None:
    """Set the mention's sign, trend, hedge and whether it is a baseline. `before` has the nearest word first."""
    links = LEVEL_LINKS | {"a"} if dialect.spanish else LEVEL_LINKS
    lead = next((i for i, word in enumerate(before) if word not in FILLERS or word in links), len(before))
    hedges = takewhile(lambda word: word not in ("the", "its"), before[:lead])  # "under the 1% tax" has none
    mention.hedge = next((HEDGES[word] for word in hedges if word in HEDGES), "")
    mention.noun = after[0] if after else ""
    link = before[lead] if lead < len(before) else ""
    mention.baseline = link in COMPARISONS or bool(before and before[-1] in COMPARISONS - {"from", "desde"})
    level = link in links and before[lead + 1 : lead + 2] != ["up"]
    level = level or (mention.hedge in ("above", "below") and not percent and "than" not in before[:lead])

    for word in after[:2]:  # "a 5% drop", "a $5 million net loss", "5% lower"
        sign, kind = DIRECTIONS.get(word, (0, None))
        named = kind is Kind.NOUN or (kind is Kind.RESULT and not word.endswith(("ed", "ó")))
        if named or (word in ("higher", "lower") and word == after[0]):
            _set(mention, word, sign, kind is not Kind.RESULT)
            return
        if word in FILLERS - {"net"} or word in links or word in ("in", "on", "for", "as"):
            break

    for distance, word in enumerate(before):
        if word in ("back", "up") and _GIVES_BACK.intersection(before[distance + 1 : distance + 2]):
            word = "fell"
        if word not in DIRECTIONS or _is_idiom(before, distance):
            continue
        sign, kind = DIRECTIONS[word]
        between = before[:distance]
        content = [w for w in between if w not in FILLERS and w not in COPULAS and not w.endswith("ly")]
        if kind is Kind.SIZE:
            mention.magnitude = True
        elif kind is Kind.RESULT:
            if len(content) <= 3 or between[-1] in ("from", "attributable", "per", "before"):
                _set(mention, word, sign, moves=False)
        elif level:
            if mention.baseline and link == "from" and len(content) <= 3:
                mention.trend_word = mention.trend_word or word
            elif not mention.trend and not mention.baseline:
                mention.trend = sign
                mention.trend_word = word if link in ("to", "a", "hasta") and len(content) <= 3 else ""
            continue  # "the loss narrowed to $5 million": look on for the sign
        elif _governs(kind, between, content):
            _set(mention, word, sign, moves=True)
        break
    if not mention.sign:
        word = next((word for word in after[:2] if word != "por"), "")
        is_a_gap = percent or word in ("above", "below") or after[1:2] == ["than"]
        if (
            word in RELATIVE and is_a_gap and (percent or before[:1] != ["at"])
        ):  # but for "at 4 above its signal"
            _set(mention, word, RELATIVE[word], moves=True)


def _is_idiom(before: list[str], place: int) -> bool:
    """Say whether a word gives no direction where it stands, as in "makes up 5%" or "loss before income taxes"."""
    if before[place] == "up":
        return not _TAKES_UP.isdisjoint(before[place + 1 : place + 2])
    if before[place] == "off":
        return not _THROWS_OFF.isdisjoint(before[place + 1 : place + 2])
    return before[place] == "income" and place > 0 and before[place - 1] in ("tax", "taxes")


def _governs(kind: Kind, between: list[str], content: list[str]) -> bool:
    """Return whether a word of movement is about the figure, given the words between them, last first."""
    if not content:
        return kind is not Kind.VERB or not COPULAS.intersection(between)
    if kind is Kind.VERB:
        return "by" in between[:3] or (len(content) <= 2 and between[0] not in ("of", "de", *COPULAS))
    linked = between[0] in ("of", "by", "de", "del", *COPULAS) or between[0] in HEDGES
    return kind is Kind.NOUN and linked and between[-1] in ("in", "of", "de", "del", "en")


def _set(mention: Mention, cue: str, sign: int, moves: bool) -> None:
    mention.cue, mention.sign, mention.moves = cue, sign, moves
