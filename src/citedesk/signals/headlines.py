"""This module reads one story: whether it is about the company, what it reports, and how much that matters."""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from citedesk.signals.company_names import TICKER_TAG, CompanyNames, minor_words
from citedesk.signals.phrases import (
    CLAUSE_MARKS,
    COMPANY,
    NUMBER,
    START,
    Match,
    PhraseFinder,
    is_number,
    plain,
    split_words,
    word_file,
)

_SUBJECT, _NAMED, _IN_PASSING, _LEAD_SUBJECT, _MENTIONED, _UNNAMED = 1.0, 0.8, 0.65, 0.45, 0.25, 0.12
"""A story keeps this share of its score, by the part that the company has in it."""
_LATE = 7
"""A company that is named after this many words of a headline is named in passing."""
_BESIDE = 3
_NO_EVENT, _PLAIN_NEWS = 1.0, 1.5
"""A story starts with one of these scores, the higher if it has no sign of noise. Its event's weight is added."""
_OTHERS_NEWS = 0.5
"""An event counts for this much if it seems another company's. A government's policy can bear on any."""
_NEARLY_AS_WEIGHTY = 1.0
_SECOND_KIND, _KIND_IN_LEAD, _LARGE_AMOUNT = 0.3, 0.4, 0.7
_LEAD_OPENING = 3
"""A lead is about the company if it names it within this many words."""
_PLURAL_OR_TENSE = re.compile(r"(?<=\w{3})(?:ing|ed|es|s|e)$")


class Kind(NamedTuple):
    """These are a kind of event's settings, which `headline_words.toml` explains."""

    weight: float
    days: int = 4
    one_at_a_time: bool = False
    internal: bool = False


class Reading(NamedTuple):
    """This is what a story's words say of it."""

    score: float
    kinds: tuple[str, ...]
    """These are the kinds of event in the headline, the main one first."""
    noise: frozenset[str]
    is_report: bool = False
    """The headline is about the company, and is news: not a preview, advice, a list or the like."""
    topic: frozenset[str] = frozenset()
    """These are the stems of the words that could tell its event from another."""
    particulars: frozenset[str] = frozenset()
    """This is the topic without the words that only give the kind of event."""
    amounts: frozenset[str] = frozenset()


@cache
def kinds() -> dict[str, Kind]:
    """Return the kinds of event by name."""
    listed = word_file("headline_words")["kinds"]
    return {
        name: Kind(**{setting: value for setting, value in entry.items() if setting != "phrases"})
        for name, entry in listed.items()
    }


@cache
def _noise() -> dict[str, float]:
    return {name: noise["keeps"] for name, noise in word_file("headline_words")["noise"].items()}


@cache
def _finder() -> PhraseFinder:
    lists = word_file("headline_words")
    phrases = {name: entry["phrases"] for name, entry in (lists["kinds"] | lists["noise"]).items()}
    return PhraseFinder(phrases | lists["roles"], lists["sets"])


def read_story(headline: str, lead: str, names: CompanyNames) -> Reading:
    """Return what the headline says of the company. The lead counts only where the headline says little."""
    words = names.marked(without_tags(headline))
    matches = _phrases_in(words)
    part = _part_in(words, matches, names)
    if part in (_NAMED, _IN_PASSING) and _may_be_a_mere_word(headline, lead, names):
        part = _MENTIONED
    cues = _event_cues(words, matches, part)
    found, noise = _kinds_of(cues, matches), _noise_in(words, matches, cues)
    if _is_a_column(headline, words):
        noise |= {"opinion"}
    weight, is_report = _weight(found), noise <= {"opinion", "hindsight"}
    if COMPANY not in words:
        part = _part_in_lead(lead, names)
        if found[:1] == ("policy",):
            part = max(part, _MENTIONED)
    if part <= _MENTIONED and "policy" not in found:
        weight *= _OTHERS_NEWS
    elif part >= _IN_PASSING and is_report and found in ((), ("price_move",)):
        in_lead = _phrases_in(names.marked(lead))
        weight += _KIND_IN_LEAD * _weight(_kinds_of([m for m in in_lead if m.label in kinds()], in_lead))
    if found and "billion" in words:
        weight += _LARGE_AMOUNT
    score = part * (weight + (_NO_EVENT if noise else _PLAIN_NEWS))
    for name in sorted(noise):
        score *= _noise()[name]
    if part < _IN_PASSING:
        return Reading(score, found, noise)
    cue_words = [words[place] for cue in cues for place in (cue.start, cue.end - 1)]
    topic = _stems(words)
    return Reading(score, found, noise, is_report, topic, topic - _stems(cue_words), _amounts(words))


def announces_results(title: str) -> bool:
    """Say whether a document's title, such as "Acme Reports Third Quarter Results", gives a period's results."""
    labels = {match.label for match in _phrases_in([plain(word) for word in split_words(title)])}
    return "release" in labels and "preview" not in labels


def without_tags(headline: str) -> str:
    """Drop the list of companies and symbols that some publishers add after a dash."""
    text, dash, tail = headline.rpartition(" - ")
    if dash and (tag := TICKER_TAG.search(tail)) and tag[1] and tail.rstrip().endswith((")", "…")):
        return text
    return headline


def _phrases_in(words: list[str]) -> list[Match]:
    """Return the listed phrases that are among the words, with their places in `words`."""
    general = [START, *map(_general, words)]
    return [Match(label, max(start - 1, 0), end - 1) for label, start, end in _finder().find(general)]


@lru_cache(maxsize=65_536)
def _general(word: str) -> str:
    return NUMBER if is_number(word) else word


def _event_cues(words: list[str], matches: list[Match], part: float) -> list[Match]:
    """Return the phrases that report an event, without those that report another company's own affairs."""
    harmless = {at for match in matches if match.label == "harmless" for at in range(match.start, match.end)}
    cues = [match for match in matches if match.label in kinds() and match.end - 1 not in harmless]
    if part not in (_NAMED, _IN_PASSING):
        return cues
    return [
        cue
        for cue in cues
        if not kinds()[cue.label].internal
        or COMPANY in words[max(cue.start - _BESIDE, 0) : cue.end + _BESIDE]
    ]


def _kinds_of(cues: list[Match], matches: list[Match]) -> tuple[str, ...]:
    """Return the kinds of event, the main one first. That is the first of the weighty ones in the foreground."""
    found = list(dict.fromkeys(cue.label for cue in cues))
    if "guidance" in found and ("rating" in found or "analyst_view" in found):
        found.remove("guidance")  # the forecasts that an analyst cuts are not the company's
    if "results" in found and "trial" in found:
        found.remove("results")  # a trial's results are not a quarter's
    if len(found) < 2:
        return tuple(found)
    background = min((match.start for match in matches if match.label == "background"), default=math.inf)
    in_front = {cue.label for cue in cues if cue.start < background} - {"price_move"}
    candidates = [name for name in found if name in in_front] or found
    heaviest = max(kinds()[name].weight for name in candidates)
    main = next(name for name in candidates if kinds()[name].weight >= heaviest - _NEARLY_AS_WEIGHTY)
    found.remove(main)
    return main, *sorted(found, key=lambda name: -kinds()[name].weight)


def _noise_in(words: list[str], matches: list[Match], cues: list[Match]) -> frozenset[str]:
    """Return the kinds of noise. Advice that only follows the news, as in "Acme fails: time to sell?", is opinion."""
    news_ends = min((cue.end for cue in cues if cue.label != "price_move"), default=len(words))
    noise = set()
    if COMPANY in words and ";" in words[: words.index(COMPANY)]:
        noise.add("market_wrap")  # as in "Oil gains; Acme posts a loss"
    for match in matches:
        if match.label == "advice" and not CLAUSE_MARKS.isdisjoint(words[news_ends : match.start]):
            noise.add("opinion")
        elif match.label in _noise():
            noise.add(match.label)
    return frozenset(noise)


def _weight(found: tuple[str, ...]) -> float:
    weights = [kinds()[name].weight for name in found[:2]]
    return sum(weight * share for weight, share in zip(weights, (1, _SECOND_KIND), strict=False))


def _part_in(words: list[str], matches: list[Match], names: CompanyNames) -> float:
    labels = {match.label for match in matches}
    if COMPANY not in words or "bystander" in labels:
        return _UNNAMED
    if names.is_broker and "analyst" in labels and "own_affairs" not in labels:
        return _UNNAMED
    before = words[: words.index(COMPANY)]
    if not before or before[-1] in CLAUSE_MARKS or minor_words().issuperset(before):
        return _SUBJECT
    return _NAMED if len(before) < _LATE else _IN_PASSING


def _may_be_a_mere_word(headline: str, lead: str, names: CompanyNames) -> bool:
    """Say whether only the capitals of a title suggest the company, as in "Thieves Target Banks"."""
    if not names.is_everyday_word or not lead or not _is_in_title_case(headline):
        return False
    return COMPANY not in names.marked(lead)


def _is_a_column(headline: str, words: list[str]) -> bool:
    """Say whether it is titled as an investor's thesis is: "Acme: Falling Sales, Thin Margins".

    A newswire that starts with the name sets its colon apart, or goes on in lower case.
    """
    return words[:2] == [COMPANY, ":"] and " : " not in headline and _is_in_title_case(headline)


def _is_in_title_case(headline: str) -> bool:
    return not re.search(r"\b[a-z]{5}", headline)


def _part_in_lead(lead: str, names: CompanyNames) -> float:
    words = names.marked(lead)
    if COMPANY not in words:
        return _UNNAMED
    if words.index(COMPANY) < _LEAD_OPENING and _part_in(words, _phrases_in(words), names) >= _NAMED:
        return _LEAD_SUBJECT
    return _MENTIONED


def _stems(words: list[str]) -> frozenset[str]:
    return frozenset(map(_stem, words)) - {""}


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    """Return a word without its ending, or nothing for a word that cannot tell events apart."""
    return "" if len(word) < 3 or word in minor_words() else _PLURAL_OR_TENSE.sub("", word)


def _amounts(words: list[str]) -> frozenset[str]:
    """Return the first two digits of each sum of money, so that a rounded sum agrees with its exact one."""
    sums = (word for before, word in pairwise(words) if before == "$" and is_number(word))
    return frozenset(re.sub(r"\D", "", word)[:2].rstrip("0") for word in sums)
