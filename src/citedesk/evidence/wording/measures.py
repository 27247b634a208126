"""This module finds what an amount measures, and whether it is that measure's level."""

from dataclasses import dataclass

from citedesk.evidence.wording.owners import is_compared
from citedesk.evidence.wording.tokens import METRICS, MODIFIERS, Tokens

_BEFORE_A_MEASURE = (
    *("edge", "determiner", "preposition", "and", "clause", ",", "(", "link", "possessive", "own", "company"),
    *("report", "expects", "outlook", "passive", "move", "be", "results", "amount", "percent"),
)
"""Any other word before a measure makes it a part's, as "cloud" or "deferred" does with revenue."""
_BEFORE_AN_AMOUNT = ("edge", "report", "expects", "outlook", "and", "clause", ",", "link", "be", "possessive")
_IN_A_GAP = (
    *MODIFIERS,
    *(
        "per_share",
        "link",
        "be",
        "move",
        "percent",
        "hedge",
        "floor",
        "determiner",
        "preposition",
        "and",
        ",",
    ),
    *(
        "outlook",
        "expects",
        "passive",
        "own",
        "company",
        "possessive",
        "versus",
        "beat",
        "estimate",
        "amount",
    ),
    *("(", ")", "results"),
)
_HOLDERS = frozenset(
    "common ordinary shareholders stockholders shareowners holders owners parent available applicable".split()
)
_TAIL = (*MODIFIERS, "per_share")


@dataclass(frozen=True)
class Measure:
    """This is the name that a sentence gives to an amount."""

    metric: str
    first: int
    """The words that belong to the amount run from this token."""
    name: int
    """This is the place of the measure's name."""
    last: int
    """This is the place of the amount, or of a name that follows it."""
    plain: bool
    """Every word that ties the amount to the name is a known one."""


def measure_of(tokens: Tokens, place: int, levels: list[int]) -> Measure | None:
    """Return the measure whose level the amount is. `levels` are the places of those already found."""
    link = link_before(tokens, place)
    if _is_difference(tokens, place):
        return None
    if (name := _name_after(tokens, place)) is not None:
        linked = tokens.at(link).has(*_BEFORE_AN_AMOUNT) or tokens.at(link).text in ("with", "on", "con")
        after = tokens.at(tokens.after(name, *_TAIL))
        if not linked or after.has("word", "name", "move") or is_compared(tokens, place):
            return None
        # In "a charge of $2 million in revenue" the amount has another name already.
        if tokens.at(link).has("link") and tokens.at(link - 1).has("other_measure", "move", "word"):
            return None
        return _measure(tokens, place, name, name, plain=True)

    name = next((at for at in reversed(range(place)) if _names_level(tokens, at)), -1)
    if name < 0 or not tokens[name].has("measure") or any(name < level for level in levels):
        return None
    first = tokens.before(name, *MODIFIERS, "per_share") + 1
    if not tokens[name].has("earning") and not _is_whole(tokens, first):
        return None
    tied = tokens.at(link).has("link", "be", "period", "date") or link == name
    tied = tied or tokens.before(link + 1, *_TAIL, "outlook") == name
    tied = tied or (
        tokens.at(link).text == "in" and tokens[place].upper is not None
    )  # "in the $1 to $2 range"
    unknown = _unknown_words(tokens, name, link)
    if not tied or unknown is None:
        return None
    following = tokens.at(tokens.after(place, *_TAIL))
    odd_noun = following.has("word", "name") and not following.text.endswith(("ed", "ing"))
    odd_noun = odd_noun and tokens[place].upper is None
    # Any verb can move a figure "to" its level, as in "sales ballooned 80% to".
    moved = tokens.at(link).has("to") and tokens.at(link - 1).has("percent") and unknown == 1
    return _measure(tokens, first, name, place, plain=(not unknown or moved) and not odd_noun)


def link_before(tokens: Tokens, place: int) -> int:
    """Return the place of the word that introduces an amount, passing over such words as "about"."""
    link = tokens.before(place, "hedge", "floor")
    spanish_to = tokens.at(link + 1).text == "a" and tokens.at(link).has("percent", ",", "be", "move")
    if spanish_to and not tokens.at(link + 2).text.startswith(("record", "$")):
        return link + 1
    return link


def tail_end(tokens: Tokens, last: int) -> int:
    """Return the place after the words that follow an amount and describe it, such as its period."""
    end = last + 1
    while True:
        core = tokens.after(end - 1, "preposition", "determiner")
        if tokens.any_has(end, core + 1, "versus", "move") or not tokens.at(core).has(*_TAIL):
            return end
        end = core + 1


def is_narrowed(tokens: Tokens, last: int) -> bool:
    """Say whether the words after an amount make it something else: a part's, an estimate or a difference."""
    end = tail_end(tokens, last)
    token = tokens.at(end)
    if token.has("other_measure"):  # unless it starts the next line of a list
        return not tokens.at(end + 1).has("amount", "percent")
    if token.has("estimate", "tied_to") or token.text in ("per", "each"):
        return True
    if not token.has("preposition") or token.text in ("with", "to", "including", "con", "by"):
        return False
    noun_at = tokens.after(end, "determiner", "qualifier")
    noun = tokens.at(noun_at)
    phrase_end = tokens.after(end, "determiner", "qualifier", "word", "own", "possessive", "name") + 1
    if tokens.any_has(end, phrase_end, "name", "part", "outsider"):
        return token.text != "on"  # "on strong iPhone demand" gives a cause
    if token.text == "on":
        return tokens.at(end + 1).text in ("the", "its") and noun.has("word", "other_measure")
    return noun.has("word", "other_measure") and not (
        token.text == "in" and tokens.at(noun_at - 1).has("qualifier")
    )


def _measure(tokens: Tokens, first: int, name: int, last: int, *, plain: bool) -> Measure:
    metric = next(metric for metric in METRICS if tokens[name].has(metric))
    return Measure(metric, first, name, last, plain)


def _is_difference(tokens: Tokens, place: int) -> bool:
    """Say whether the amount is a change, a gap or a bound, and not a level."""
    link = link_before(tokens, place)
    word, following = tokens.at(link), tokens.at(tokens.after(place, "per_share"))
    if word.has("difference", "ceiling", "move", "versus", "beat"):
        return True
    named_change = tokens.at(link - 1).has("move", "difference") and word.text in ("of", "de", "en")
    change_follows = following.has("difference", "move") and not tokens.at(place + 2).has("percent")
    aside = following.text in ("plus or minus", "+/", "±", "up", "down", "by") or following.has("happened")
    return named_change or (change_follows and not aside and not _is_verdict(tokens, place))


def _is_verdict(tokens: Tokens, place: int) -> bool:
    """Say whether the amount is followed by a verdict such as "above estimates", and is not the gap itself."""
    after = tokens.after(place, "per_share")
    return tokens.at(after).has("beat") and tokens.at(link_before(tokens, place)).text == "of"


def _name_after(tokens: Tokens, place: int) -> int | None:
    """Return the place of the name in "$5 billion in revenue" or "a $3 million net loss"."""
    start = tokens.after(place, "per_share")
    if tokens.at(start).text in ("in", "of", "de", "en"):
        start += 1
    name = tokens.after(start - 1, *MODIFIERS)
    token = tokens.at(name)
    # In a list such as "Revenue $5 billion EPS $2" the name is the next amount's.
    takes_next = tokens.at(tokens.after(name, "link", "be", "per_share")).has("amount")
    return name if token.has("measure") and not token.has("earning") and not takes_next else None


def _names_level(tokens: Tokens, place: int) -> bool:
    """Say whether the token names a measure that a later amount could be the level of."""
    if not tokens[place].has("measure", "other_measure"):
        return False
    # A name inside a closed aside is not one: "Profit, which included a tax charge, was $5 million".
    opening = next((at for at in reversed(range(place)) if tokens[at].has(",")), -1)
    closing = next((at for at in range(place, len(tokens)) if tokens[at].has(",")), -1)
    return not (_opens_aside(tokens, opening) and tokens.at(closing + 1).has("be", "move") and closing > 0)


def _opens_aside(tokens: Tokens, place: int) -> bool:
    following = tokens.at(place + 1)
    return tokens.at(place).has(",") and (
        following.has("excluding") or following.text in ("which", "including", "que")
    )


def _is_whole(tokens: Tokens, first: int) -> bool:
    """Say whether the word before a measure's name leaves it the whole company's present figure."""
    lead = tokens.at(first - 1)
    if tokens.at(tokens.before(first, "determiner")).has("item"):
        return False  # "it includes a loss of"
    if lead.text in ("of", "de", "del") and tokens.at(first - 2).has("percent", "word", "part"):
        return False  # "a tenth of revenue"
    if tokens.at(first).has("report"):  # "the retailer reported"
        return not is_compared(tokens, first)
    if tokens.at(first).has("period", "date") and lead.has("word"):
        return lead.text.endswith(("ed", "s")) and not is_compared(tokens, first)  # "unveiled Q2 revenue of"
    return lead.has(*_BEFORE_A_MEASURE, ")") and not is_compared(tokens, first)


def _unknown_words(tokens: Tokens, name: int, link: int) -> int | None:
    """Count the unknown words between a name and its amount, or return None if they show that it is not its level."""
    unknown, place = 0, name + 1
    while place <= link:
        token, last = (
            tokens[place],
            tokens.at(tokens.before(place, "determiner", "qualifier", "possessive", "own")),
        )
        closing = next((at for at in range(place + 1, link) if tokens[at].has(",")), None)
        if closing and _opens_aside(tokens, place) and tokens.at(closing + 1).has("be", "move"):
            place = closing
        elif _opens_aside(tokens, place) or token.has("excluding"):
            ends = (at for at in range(place + 1, link + 1) if tokens[at].has(",", "be", "move", "link"))
            place = next((at for at in ends if not tokens[at].has("preposition", "determiner")), link)
        elif _parts_name_from_amount(tokens, place, link):
            return None
        elif not token.has(*_IN_A_GAP, "difference") and token.text not in _HOLDERS:
            # "Sales of phones" and "revenue backlog" are other things than sales and revenue.
            is_verb = token.text.endswith(("ed", "ing", "ó", "aron", "eron")) or tokens.at(place + 1).has(
                "percent"
            )
            if (last.has("preposition", "measure", "and") and not is_verb) or last.text in (
                "of",
                "from",
                "de",
            ):
                return None
            unknown += 1
        place += 1
    return unknown


def _parts_name_from_amount(tokens: Tokens, place: int, link: int) -> bool:
    """Say whether a word between a name and an amount makes the amount an estimate's, a rival's or a part's."""
    token = tokens[place]
    if token.has("estimate") and not is_compared(tokens, place):
        return True
    if token.has("versus", "beat") and tokens[link].text in ("of", "de"):
        return True
    return token.has("clause", "part", "outsider", "name", "other_measure", "unsure", "report")
