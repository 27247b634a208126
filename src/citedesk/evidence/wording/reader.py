"""This module reads the company's results and guidance out of a story or a document, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from citedesk.evidence.wording.owners import Names, Owner, follow_owners, is_compared, periods_announced
from citedesk.evidence.wording.sentence import Level, levels_in
from citedesk.evidence.wording.spans import QUARTER, YEAR
from citedesk.evidence.wording.tokens import Token, Tokens, tokenize
from citedesk.text.figures import Figure
from citedesk.text.language import Dialect, sentences

_BULLET = re.compile(r"[•●▪◦]|(?<=[a-z\d]{2}\.)(?=[A-Z][a-z])")
"""A sentence also ends at a bullet, and where a vendor has dropped the space after a full stop."""
_ABBREVIATION = re.compile(r"\b(adj|est|excl|approx)\.", re.I)
_LONGEST_SENTENCE = 1_000
_LONGEST_HEADING = 10
_LONGEST_SEGMENT_NAME = 5
"""A heading of up to this many tokens, with a name in it, is taken to name a part of the company."""


class Period(NamedTuple):
    """This is the period of a figure."""

    span: str = ""
    """The span is one of `SPANS`, or is empty if the text does not say."""
    words: str = ""
    year: int | None = None


_NO_PERIOD = Period()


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
    results_period: Period = _NO_PERIOD
    guidance_period: Period = _NO_PERIOD
    guidance: bool = False
    adjusted: bool = False


class FigureReader:
    """This reads one story or document in order. `own_text` says that the company wrote it."""

    def __init__(self, names: Names, dialect: Dialect, *, year: int | None, own_text: bool) -> None:
        self._names, self._dialect, self._year, self._own_text = names, dialect, year, own_text
        self._setting = self._under_heading = _Setting()
        self._started = False
        self._found_any = False
        self._gave_guidance = False
        self._adjusted_throughout = False
        self._heading: str | None = None

    def read(self, text: str, heading: str | None = None) -> list[Finding]:
        """Return the figures of a story, or of a document's next passage, which has a paragraph on each line."""
        if heading and heading != self._heading and heading not in text.splitlines():
            self._enter(self._tokens(heading), heading)
        self._heading = heading
        found: list[Finding] = []
        for line in re.finditer(r".+", text):
            if self._own_text:
                self._setting = replace(self._setting, owner=self._under_heading.owner)
            for start, end in _sentences(line[0]):
                sentence = line[0][start:end]
                tokens = self._tokens(sentence)
                if self._own_text and sentence == line[0] and _is_heading(tokens, sentence):
                    self._enter(tokens, sentence)
                else:
                    found += self._read_sentence(tokens, sentence, line.start() + start)
        return found

    def _tokens(self, sentence: str) -> Tokens:
        return self._names.tag(tokenize(sentence, self._dialect))

    def _enter(self, tokens: Tokens, heading: str) -> None:
        """Start a section of a document, such as "Outlook", "Full-year results" or a segment's."""
        period = _only_period(tokens, heading)
        if all(token.has("period", "date", "preposition", "determiner", "link") for token in tokens):
            setting = self._under_heading  # it only divides the section that it is in
        else:
            setting = _Setting(
                owner=self._owner_under(tokens),
                results_period=self._setting.results_period,
                guidance=tokens.mention("outlook") and not tokens.mention("results", "report"),
                adjusted=tokens.mention("adjusted")
                and not tokens.mention("gaap", "measure", "other_measure"),
            )
        if period is not None and setting.guidance:
            setting = replace(setting, guidance_period=period)
        elif period is not None:
            setting = replace(setting, results_period=period)
        self._setting = self._under_heading = setting

    def _owner_under(self, heading: Tokens) -> Owner:
        """Return whom a section is about. The whole company's figures come before any segment's."""
        if not self._found_any:
            return Owner.COMPANY
        if any(token.text in ("segment", "segments", "segmento") for token in heading):
            return Owner.PART
        if heading.mention("own", "whole", "company", "outlook", "report"):
            return Owner.COMPANY
        if heading.mention("name", "part") and len(heading) <= _LONGEST_SEGMENT_NAME:
            return Owner.PART
        return Owner.COMPANY if heading.mention("results", "net_income", "eps") else self._under_heading.owner

    def _read_sentence(self, tokens: Tokens, sentence: str, start: int) -> list[Finding]:
        headline = not self._started and not self._own_text
        owners, lasting = follow_owners(tokens, self._setting.owner, first=headline, own_text=self._own_text)
        self._started = True
        listed_in_turn = "respectiv" in sentence and not tokens.mention("gaap")
        levels = [] if listed_in_turn or tokens.mention("?") else levels_in(tokens, owners)
        found = [finding for level in levels if (finding := self._finding(level, sentence, start))]
        self._found_any = self._found_any or bool(found)
        self._setting = replace(self._setting, owner=lasting)
        self._carry_on(tokens, sentence, owners, levels)
        return found

    def _finding(self, level: Level, sentence: str, start: int) -> Finding | None:
        setting = self._setting
        guidance = setting.guidance if level.guidance is None else level.guidance
        # In the press, "revenue is expected to be" is the analysts' view unless the company's was being given.
        if level.unattributed and not (
            self._own_text or self._gave_guidance or level.upper or _has_margin(sentence)
        ):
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
        adjusted_unless_said = (setting.adjusted or self._adjusted_throughout) and level.metric != "revenue"
        return Finding(
            metric=level.metric,
            guidance=guidance,
            adjusted=adjusted_unless_said if level.adjusted is None else level.adjusted,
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

    def _carry_on(self, tokens: Tokens, sentence: str, owners: list[Owner], levels: list[Level]) -> None:
        """Note what this sentence sets up for the next."""
        ahead = any(
            token.has("expects", "outlook", "passive")
            and owner is Owner.COMPANY
            and not is_compared(tokens, at)
            for at, (token, owner) in enumerate(zip(tokens, owners, strict=True))
        )
        if Owner.ANALYSTS in owners:
            self._gave_guidance = False
        elif ahead and not tokens.mention("passive"):
            self._gave_guidance = True
        if tokens.mention("adjusted") and "unless otherwise" in sentence.lower():
            self._adjusted_throughout = True
        setting = self._setting
        leads_in = sentence.rstrip().endswith(":")
        if leads_in:
            setting = replace(setting, guidance=ahead or self._under_heading.guidance)
        period = _only_period(tokens, sentence)
        if period is not None and ahead:
            setting = replace(setting, guidance_period=period)
        # A period that is only mentioned in passing is not that of what follows.
        elif period is not None and (
            levels or leads_in or tokens.mention("results", "turning") or _opens_with_period(tokens)
        ):
            setting = replace(setting, results_period=period)
        self._setting = setting


def _is_heading(tokens: Tokens, line: str) -> bool:
    short = 0 < len(tokens) <= _LONGEST_HEADING and not tokens.mention("amount", "percent")
    return short and line[0].isalnum() and not line.endswith((".", ";", ",", ":", "”", '"'))


def _opens_with_period(tokens: Tokens) -> bool:
    return tokens.at(tokens.after(-1, "preposition", "determiner", "own", "possessive", "qualifier")).has(
        "period"
    )


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    for start, end in sentences(_ABBREVIATION.sub(r"\1 ", text)):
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
    named = periods_announced(tokens)
    if not named:
        return None
    dated_only = [token for token in named if token.span == YEAR and token.text.isdecimal()]
    named = [token for token in named if token not in dated_only] or named
    return _period_of(named[-1], sentence) if len({token.span for token in named}) == 1 else Period()
