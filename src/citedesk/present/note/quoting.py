"""This module picks the few sentences of a passage or a story that are worth quoting."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from citedesk.evidence.next_report import latest_period
from citedesk.records.documents import Passage, PassageTopic
from citedesk.records.evidence import Evidence
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences

LONGEST_QUOTATION = 360
FIGURE = r"[$€£¥] ?\d|\d ?(?:%|percent|million|billion)"
_FEWEST_WORDS, _LEAST_SCORE = 6, 2
_SUM = re.compile(r"[$€£] ?(\d[\d,]*(?:\.\d+)?) ?(billion|million|bn|[bm])\b", re.I)
_LEANS_ON_THE_LAST = re.compile(
    r"(?:This|These|That|Those|Such|It|They|The (?:increase|decrease|decline))\b"
    r"|.{0,40} (?:in|de)creased .{0,30}primarily (?:due|driven)"
)
_LIST_OF_TICKERS = re.compile(r"\s-\s(?:(?!\s-\s).){1,60}\(\s?[A-Z]+:\s?[\w.]+\s?\).*$")

Score = Callable[[str], float]


class Quote(NamedTuple):
    """A quote is a run of a source's own sentences, with the score of the best of them."""

    source: str
    words: str
    score: float


def best_quote(source: str, text: str, score: Score) -> Quote | None:
    """Return the sentence with the highest score above zero, with a neighbour where that helps and fits."""
    best = None
    for line in (line.lstrip("•◦▪●· ") for line in text.splitlines()):
        parts = [] if line.startswith(("|", "*")) else [line[start:end] for start, end in sentences(line)]
        for place, sentence in enumerate(parts):
            points = score(sentence) if len(sentence.split()) >= _FEWEST_WORDS else 0
            if points > (best.score if best else 0):
                best = Quote(source, _with_a_neighbour(parts, place), points)
    return best


def quote_from(passage: Passage, score: Score) -> Quote | None:
    """Return a passage's best quote. A table has none, and a filing's heading is not quoted."""
    if passage.kind == "table":
        return None
    lines = passage.text.splitlines()
    if passage.form == "story":
        lines = [*lines[1:], *map(without_tickers, lines[:1])]  # of two that score alike, the body says more
    else:
        lines = [line for line in lines if line != passage.heading or line.endswith(".")]
    return best_quote(passage.id, "\n".join(lines), score)


def quote_of_the_period(evidence: Evidence, topics: tuple[PassageTopic, ...], score: Score) -> Quote | None:
    """Return the best quote from the documents that came after the latest period. Older ones tell of another."""
    latest = latest_period(evidence)
    ended = latest.period_end if latest else date.min
    current = [one for one in evidence.passages if one.topic in topics and one.known_at.date() > ended]
    quotes = [quote for one in current if (quote := quote_from(one, score)) and quote.score >= _LEAST_SCORE]
    return max(quotes, key=lambda quote: quote.score, default=None)


def first_sentence(lead: str) -> str:
    """Return a story's first sentence, or "" if that is cut off or too short to stand alone."""
    start, end = next(sentences(lead), (0, 0))
    sentence = one_line(lead[start:end])
    is_whole = sentence.endswith(".") and not sentence.endswith("..") and len(sentence) <= LONGEST_QUOTATION
    return sentence if is_whole and len(sentence.split()) >= _FEWEST_WORDS else ""


def sums_in(text: str) -> list[float]:
    """Return the sums of money that a text gives in millions or billions."""
    return [
        float(number.replace(",", "")) * (1e9 if scale[0] in "bB" else 1e6)
        for number, scale in _SUM.findall(text)
    ]


def counting(*patterns: str) -> Score:
    """Return a score that counts the patterns which a sentence has. It is zero without the first."""

    def score(sentence: str) -> float:
        found = [bool(re.search(pattern, sentence, re.I)) for pattern in patterns]
        return sum(found) if found[0] else 0

    return score


def without_tickers(headline: str) -> str:
    """Return a headline without the tail that some publishers add, such as ` - Acme ( NYSE:ACME )`."""
    return _LIST_OF_TICKERS.sub("", headline)


def _with_a_neighbour(parts: list[str], place: int) -> str:
    """Join a sentence to the one before it if it leans on that, or to the next if that leans on it."""
    first, last = place, place
    if place and _LEANS_ON_THE_LAST.match(parts[place].lstrip()):
        first -= 1
    elif place + 1 < len(parts) and _LEANS_ON_THE_LAST.match(parts[place + 1].lstrip()):
        last += 1
    together = one_line("".join(parts[first : last + 1]))
    return together if len(together) <= LONGEST_QUOTATION else one_line(parts[place], LONGEST_QUOTATION)
