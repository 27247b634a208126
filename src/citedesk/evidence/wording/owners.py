"""This module follows whom a text is speaking of, so that a figure is not given to the wrong company."""

import re
from dataclasses import dataclass, replace
from enum import Enum

from citedesk.evidence.wording.tokens import MODIFIERS, Token, Tokens

_LEGAL_WORDS = frozenset(
    "the and inc corp corporation co com company companies group holding holdings ltd plc sa nv ag se".split()
)
_VERBS = ("report", "expects", "outlook", "earning", "beat")
_IN_A_COMPARISON = (
    *MODIFIERS,
    *("determiner", "possessive", "estimate", "name", "own", "company", "outsider"),
    *("measure", "amount", "percent", "per_share", "outlook"),
)


class Owner(Enum):
    """These are the parties to whom a figure can belong."""

    COMPANY = "the company"
    PART = "a segment, a product or a region"
    OTHER = "another company"
    ANALYSTS = "analysts"


@dataclass(frozen=True)
class Names:
    """These are the words that name the company, in lower case."""

    words: frozenset[str]

    @classmethod
    def of(cls, symbol: str, name: str | None, text: str = "") -> "Names":
        """Return the words of the symbol and the name, and of a name that the text gives beside the symbol."""
        beside = re.search(
            rf"((?:[A-Z][\w&.’'-]*,? ){{1,3}})\( ?(?:\w+ ?: ?)?{re.escape(symbol)} ?\)", "" if name else text
        )
        name = name or (beside[1] if beside else "")
        words = [word for word in re.findall(r"\w+", name.lower()) if word not in _LEGAL_WORDS]
        short = {"&".join(word[0] for word in words), "".join(words)}  # P&G, and JPMorgan for JP Morgan
        joined = re.findall(r"\w+(?:[&.]\w+)+", name.lower())  # AT&T
        singular = [word.removesuffix("s") for word in words]  # McDonald's is filed as MCDONALDS
        return cls(frozenset({symbol.lower(), *words, *short, *joined, *singular} - {""}))

    def tag(self, tokens: Tokens) -> Tokens:
        """Return the tokens with each run of capitalised words as one, tagged `own` or `name`."""
        tagged = Tokens()
        for token in tokens:
            last = tagged.at(len(tagged) - 1)
            joins = token.text == "&" or (token.capital and token.text in _LEGAL_WORDS - {"the", "and"})
            if last.has("own", "name") and joins:
                tagged[-1] = replace(last, end=token.end)
            elif self._is_own(token):
                # What stands before the name describes it, as in "Chipmaker Acme".
                if last.has("own", "name"):
                    tagged.pop()
                tagged.append(replace(token, tags=frozenset({"own"})))
            elif token.has("word") and token.capital:
                # What stands after it makes another name, as in "Acme Cloud".
                if last.has("own", "name"):
                    tagged.pop()
                tagged.append(replace(token, tags=frozenset({"name"})))
            else:
                tagged.append(token)
        return tagged

    def _is_own(self, token: Token) -> bool:
        named = token.text in self.words or token.text.removesuffix(".com") in self.words
        return named and token.capital and not token.has("measure", "period", "determiner", "preposition")


def is_compared(tokens: Tokens, place: int) -> bool:
    """Say whether the token is part of what something is set against, as in "above the analysts' forecast"."""
    while True:
        place -= 1
        token = tokens.at(place)
        if token.has("versus", "beat"):
            return True
        lists_measures = token.has("and") and tokens.at(place - 1).has("measure")
        if (
            not token.has(*_IN_A_COMPARISON)
            and not lists_measures
            and token.text not in ("of", "in", "for", "de", "del", "en", "lo")
        ):
            return False


def periods_announced(tokens: Tokens) -> list[Token]:
    """Return the sentence's periods, but for those of what its figures are set against."""
    periods, comparing = [], False
    for place, token in enumerate(tokens):
        if token.has("amount", "percent"):
            comparing = is_compared(tokens, place) or (
                comparing and tokens.at(place - 1).has("and", "(", "hedge")
            )
        elif token.has("clause", "happened", "expects", "outlook"):
            comparing = False
        elif token.has("period") and not is_compared(tokens, place):
            trails = tokens.at(tokens.before(place, "determiner", "earlier")).has("preposition")
            if not (comparing and trails):
                periods.append(token)
    return periods


def follow_owners(tokens: Tokens, owner: Owner, *, first: bool, own_text: bool) -> tuple[list[Owner], Owner]:
    """Return whom the sentence is speaking of at each token, and whom it leaves the next one speaking of.

    `first` marks a headline, and `own_text` a text that the company wrote.
    """
    owners, lasting = [], owner
    for place, token in enumerate(tokens):
        following = tokens.at(tokens.after(place, *MODIFIERS))
        if token.text in (";", "but", "pero") and owner is Owner.ANALYSTS:
            owner = lasting
        elif token.has("estimate"):
            labels_amount = tokens.at(tokens.before(place, "per_share", "estimate", "measure")).has("amount")
            if not labels_amount and not is_compared(tokens, place):
                owner = Owner.ANALYSTS
        elif owner is Owner.ANALYSTS:
            pass  # "Analysts expect Acme to earn $2" is still their figure.
        elif token.has("expects") and owner is Owner.OTHER:
            owner = Owner.ANALYSTS  # "A broker sees Acme earning $2" is not Acme's word.
        elif token.has("turning"):
            topic = tokens.at(tokens.after(place, "determiner"))
            owner = lasting = Owner.PART if topic.has("name", "part", "word") else Owner.COMPANY
        elif token.has("own"):
            if following.has("outsider"):
                owner = lasting = Owner.OTHER
            elif place < 2 or not tokens.at(place - 1).has("preposition", "versus", "outsider"):
                owner = lasting = Owner.COMPANY
        elif token.has("company"):
            if own_text or owner is Owner.PART:
                owner = lasting = Owner.COMPANY
        elif token.has("name", "part", "outsider", "word"):
            other = Owner.OTHER if token.has("name", "outsider") else Owner.PART
            opens_story = first and place == 0 and (following.has("measure") or following.text == ":")
            if _is_subject(tokens, place) or (opens_story and token.has("name")):
                owner = lasting = other
            elif following.has("measure") and not token.has("word"):  # "Cloud sales rose and profit fell"
                owner = Owner.PART
        owners.append(owner)
    return owners, lasting


def _is_subject(tokens: Tokens, place: int) -> bool:
    """Say whether the sentence makes this name or noun the one whose figures follow."""
    token, following = tokens[place], tokens.at(place + 1)
    if tokens.any_has(place - 2, place, "officer") or is_compared(tokens, place):
        return False
    verb_at = tokens.after(place, "date")
    if tokens.at(verb_at).text == "on":  # "Zeta on Monday reported"
        verb_at = tokens.after(verb_at, "date")
    acts = tokens.at(verb_at).has(*_VERBS) and verb_at < len(tokens) - 1
    if token.has("word"):
        # "The retailer reported" is the company again, but "while gaming posted" is not.
        return acts and tokens.at(place - 1).has("clause", ",", "and") and tokens.at(verb_at).has("report")
    if token.text in ("stock", "shares", "acciones"):
        return following.has("earning")
    if following.has("possessive"):
        return tokens.at(tokens.after(place + 1, *MODIFIERS)).has("measure", "results")
    if following.has(","):
        opening = tokens.before(place, "word", "name", "determiner")
        sets_scope = opening == 0 and tokens[0].text in ("in", "at", "for", "within", "en")
        described = place == 0 and tokens.at(place + 2).text in ("which", "a", "an", "que")
        return sets_scope or described
    return acts or (token.has("part") and tokens.at(tokens.after(place, *MODIFIERS)).has("measure"))
