"""This module reads the company's results and guidance out of a story or a document, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from citedesk.evidence.wording.owners import Names, Owner, follow_owners, is_compared
from citedesk.evidence.wording.sentence import Level, levels_in
from citedesk.evidence.wording.spans import QUARTER, YEAR
from citedesk.evidence.wording.tokens import Token, Tokens, tokenize
from citedesk.text.figures import Figure
from citedesk.text.language import Dialect, sentences

_BULLET = re.compile(r"[•●▪◦]|(?<=[a-z\d]{2}\.)(?=[A-Z][a-z])")
"""A sentence also ends at a bullet, and where a vendor has dropped the space after a full stop."""
_LONGEST_SENTENCE = 1_000
_LONGEST_SEGMENT_NAME = 5
"""A heading of up to this many tokens, with a name in it, is taken to name a part of the company."""


class Period(NamedTuple):
    """This is the period of a figure."""

    span: str = ""
    """The span is one of `SPANS`, or is empty if the text does not say."""
    words: str = ""
    year: int | None = None


@dataclass(frozen=True)
class Finding:
    """This is a figure that a text gives as the whole company's result or guidance."""

    metric: str
    guidance: bool
    adjusted: bool
    period: Period
    figure: Figure
    """Its position counts from the start of the text."""
    upper: Figure | None
    loss: bool
    diluted: bool
    plain: bool
    """The wording leaves no doubt. Otherwise the figure is kept only if a model reads it the same way."""
    sentence: tuple[int, int]

    @property
    def kind(self) -> tuple[str, bool, bool, str]:
        """Return what it is a figure of. A text has only one right figure of each kind."""
        return self.metric, self.guidance, self.adjusted, self.period.span


@dataclass(frozen=True)
class _Setting:
    """This is what a heading, a lead-in or the sentence before has set up for a sentence."""

    owner: Owner = Owner.COMPANY
    results_period: Period = Period()
    guidance_period: Period = Period()
    guidance: bool = False
    adjusted: bool = False


class FigureReader:
    """This reads one story or document in order. `own_text` says that the company wrote it."""

    def __init__(self, names: Names, dialect: Dialect, *, year: int | None, own_text: bool) -> None:
        self._names, self._dialect, self._year, self._own_text = names, dialect, year, own_text
        self._setting = self._under_heading = _Setting()
        self._started = False
        self._gave_guidance = False

    def enter(self, heading: str) -> None:
        """Start a section of a document, such as "Outlook", "Full-year results" or a segment's."""
        tokens = self._names.tag(tokenize(heading, self._dialect))
        size = len(tokens)
        unknown = tokens.any_has(0, size, "name", "word") and size <= _LONGEST_SEGMENT_NAME
        general = tokens.any_has(0, size, "own", "period", "results", "outlook", "whole", "measure", "company")
        part = (tokens.any_has(0, size, "part") and not tokens.any_has(0, size, "own", "results", "outlook")) or (
            (unknown and not general) or "segment" in heading.lower()
        )
        guidance = tokens.any_has(0, size, "outlook") and not tokens.any_has(0, size, "results", "report")
        period = _only_period(tokens, heading)
        self._setting = self._under_heading = _Setting(
            owner=Owner.PART if part else Owner.COMPANY,
            results_period=self._setting.results_period if period is None or guidance else period,
            guidance_period=period if period and guidance else Period(),
            guidance=guidance,
            adjusted=tokens.any_has(0, size, "adjusted") and not tokens.any_has(0, size, "gaap", "amount"),
        )

    def read(self, text: str, start: int = 0) -> list[Finding]:
        """Return the figures of the next part of the text, from the character at `start` on."""
        found: list[Finding] = []
        for first, last in _sentences(text[start:]):
            first, last = start + first, start + last
            if self._own_text and "\n" in text[max(first - 1, 0) : first + 1]:  # a new paragraph
                self._setting = replace(self._setting, owner=self._under_heading.owner)
            found += self._read_sentence(text[first:last], first)
        self._setting = replace(self._setting, owner=self._under_heading.owner)
        return found

    def _read_sentence(self, sentence: str, start: int) -> Iterator[Finding]:
        tokens = self._names.tag(tokenize(sentence, self._dialect))
        headline = not self._started and not self._own_text
        owners, lasting = follow_owners(tokens, self._setting.owner, first=headline, own_text=self._own_text)
        self._started = True
        listed_in_turn = "respectiv" in sentence and not tokens.any_has(0, len(tokens), "gaap")
        if not listed_in_turn and not tokens.at(len(tokens) - 1).has("?"):
            for level in levels_in(tokens, owners):
                if finding := self._finding(level, sentence, start):
                    yield finding
        self._carry_on(tokens, sentence, owners, lasting)

    def _finding(self, level: Level, sentence: str, start: int) -> Finding | None:
        setting = self._setting
        guidance = setting.guidance if level.guidance is None else level.guidance
        # In the press, "revenue is expected to be" is the analysts' view unless the company's was being given.
        if level.unattributed and not (self._own_text or self._gave_guidance or level.upper or _has_margin(sentence)):
            return None
        if level.period:
            period = _period_of(level.period, sentence)
        elif guidance:
            period = setting.guidance_period
        elif setting.results_period.span == QUARTER and not self._own_text:
            period = Period()  # a story may have moved on, and a figure with no span claims less
        else:
            period = setting.results_period
        if self._is_remote(period, guidance):
            return None
        return Finding(
            metric=level.metric,
            guidance=guidance,
            adjusted=setting.adjusted and level.metric != "revenue" if level.adjusted is None else level.adjusted,
            period=period,
            figure=replace(level.figure, start=start + level.figure.start, end=start + level.figure.end),
            upper=level.upper,
            loss=level.loss,
            diluted=level.diluted,
            plain=level.plain,
            sentence=(start, start + len(sentence)),
        )

    def _is_remote(self, period: Period, guidance: bool) -> bool:
        """Say whether the period is too far from the text's date to be news. A fiscal year can run a year ahead."""
        if period.year is None or self._year is None:
            return False
        return not -1 <= period.year - self._year <= (2 if guidance else 1)

    def _carry_on(self, tokens: Tokens, sentence: str, owners: list[Owner], lasting: Owner) -> None:
        """Note what this sentence sets up for the next."""
        ahead = any(
            token.has("expects", "outlook", "passive") and owner is Owner.COMPANY and not is_compared(tokens, at)
            for at, (token, owner) in enumerate(zip(tokens, owners, strict=True))
        )
        if Owner.ANALYSTS in owners:
            self._gave_guidance = False
        elif ahead and not tokens.any_has(0, len(tokens), "passive"):
            self._gave_guidance = True
        setting = replace(self._setting, owner=lasting)
        if sentence.rstrip().endswith(":"):  # it leads into a list
            setting = replace(setting, guidance=ahead or self._under_heading.guidance)
        period = _only_period(tokens, sentence)
        # A year that is only mentioned, with no figure, is not the period of what follows.
        passing = period and period.words.isdecimal() and not tokens.any_has(0, len(tokens), "amount")
        if period is not None and ahead:
            setting = replace(setting, guidance_period=period)
        elif period is not None and not passing:
            setting = replace(setting, results_period=period)
        self._setting = setting


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentences(text):
        cuts = [match.start() for match in _BULLET.finditer(text, start, end)]
        for first, last in zip([start, *cuts], [*cuts, end], strict=True):
            if last - first <= _LONGEST_SENTENCE:
                yield first, last


def _has_margin(sentence: str) -> bool:
    return bool(re.search(r"plus or minus|\+/-|±", sentence))


def _period_of(token: Token, sentence: str) -> Period:
    return Period(token.span, " ".join(sentence[token.start : token.end].split()), token.year)


def _only_period(tokens: Tokens, sentence: str) -> Period | None:
    """Return the period that a sentence is about: None if it names none, and an empty one if it names two."""
    named = [token for at, token in enumerate(tokens) if token.has("period") and not is_compared(tokens, at)]
    if not named:
        return None
    dated_only = [token for token in named if token.span == YEAR and token.text.isdecimal()]
    named = [token for token in named if token not in dated_only] or named
    return _period_of(named[-1], sentence) if len({token.span for token in named}) == 1 else Period()
