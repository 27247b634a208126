"""This module gives the results and guidance that a text states, and tests a model's reading against them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citedesk.evidence.wording.owners import Names
from citedesk.evidence.wording.reader import FigureReader, Finding
from citedesk.evidence.wording.tokens import names_a_measure, tokenize
from citedesk.text.figures import DOLLARS, Figure, find_figures
from citedesk.text.language import dialect_of

_AS_A_MODEL_COPIES = str.maketrans("‘’“”\n", "''\"\" ")
_OPENING = 60


@dataclass(frozen=True)
class CandidateFigure:
    """This is a figure as a model or the plain rules give it, before it is confirmed."""

    quote: str
    metric: str
    guidance: bool
    value: str
    """The value is in the story's own spelling. For a range, it is the lower end."""


@dataclass(frozen=True)
class StatedFigure:
    """This is a figure that the text has been confirmed to state."""

    metric: str
    guidance: bool
    adjusted: bool
    """The text calls it adjusted, non-GAAP, core or the like."""
    low: float
    high: float | None
    unit: str
    span: str
    """The span is `quarter`, `half`, `year_to_date`, `year`, or empty."""
    period: str
    """The period is in the text's own words."""
    quote: str


def read_story(
    story: str, symbol: str = "", name: str | None = None, year: int | None = None
) -> list[Finding]:
    """Return the figures that a story of that year gives for a company, by default the one that it opens with."""
    if not names_a_measure(story):
        return []
    dialect = dialect_of(story)
    if not symbol:
        opening = tokenize(story[:_OPENING], dialect)
        symbol = next((token.text for token in opening if token.has("word") and token.capital), "")
    reader = FigureReader(Names.of(symbol, name, story), dialect, year=year, own_text=False)
    return settled(reader.read(story))


def span_of_words(period: str) -> str:
    """Return the span that a period's words mean, such as `half` for "first six months"."""
    return next((token.span for token in tokenize(period, dialect_of(period)) if token.span), "")


def settled(findings: Sequence[Finding]) -> list[Finding]:
    """Drop each finding that another in the same text shows to be the wrong one of its kind.

    A later year's comes before an earlier one's, diluted EPS before basic, and then the first before the rest.
    """
    ranked = sorted(findings, key=lambda found: (not found.plain, not found.diluted))
    kept = []
    for found in findings:
        rivals = [other for other in ranked if other.kind == found.kind]
        years = [other.period.year for other in rivals if other.period.year and not found.guidance]
        current = [other for other in rivals if not years or other.period.year in (None, max(years))]
        if found in current and _agree(found, current[0]):
            kept.append(found)
    return kept


def propose(story: str, findings: Sequence[Finding] | None = None) -> Iterator[CandidateFigure]:
    """Yield what plain rules find, which is each figure whose wording leaves no doubt."""
    for found in read_story(story) if findings is None else findings:
        if found.plain:
            value = story[found.figure.start : found.figure.end]
            yield CandidateFigure(story[slice(*found.sentence)].strip(), found.metric, found.guidance, value)


def confirm(
    proposal: CandidateFigure, story: str, currency: str, findings: Sequence[Finding] | None = None
) -> StatedFigure | None:
    """Return the figure as the story has it, if the quote is the story's and the story's wording agrees."""
    quote = " ".join(proposal.quote.split())
    plain_story, plain_quote = story.translate(_AS_A_MODEL_COPIES), quote.translate(_AS_A_MODEL_COPIES)
    for found in read_story(story) if findings is None else findings:
        figure = found.figure
        at = plain_story.find(plain_quote, max(figure.end - len(quote), 0), figure.start + len(quote))
        same = (found.metric, found.guidance) == (proposal.metric, proposal.guidance)
        unit = _currency(figure, story, currency)
        if quote and at >= 0 and same and unit and _is_value(proposal.value, found, story):
            ends = sorted(_signed(end, found) for end in (figure, found.upper) if end)
            return StatedFigure(
                metric=found.metric,
                guidance=found.guidance,
                adjusted=found.adjusted,
                low=ends[0],
                high=ends[1] if found.upper else None,
                unit=unit,
                span=found.period.span,
                period=found.period.words,
                quote=story[at : at + len(quote)].replace("\n", " "),
            )
    return None


def _agree(one: Finding, other: Finding) -> bool:
    """Say whether two findings are the same figure, perhaps rounded differently."""
    step = max(one.figure.step, other.figure.step)
    return one.loss == other.loss and abs(one.figure.value - other.figure.value) <= step * 0.5001


def _signed(figure: Figure, found: Finding) -> float:
    # In a range such as "$(0.05) to $0.05" each end has its own sign.
    own_signs = found.figure.sign < 0
    negative = figure.sign < 0 if own_signs else found.loss
    return -figure.value if negative else figure.value


def _currency(figure: Figure, story: str, currency: str) -> str | None:
    """Return the figure's currency, or None if that is in doubt. `currency` is the company's."""
    unit = figure.unit
    if not unit:
        units = {other.unit for other in find_figures(story, dialect_of(story)) if other.scale > 1} - {""}
        if len(units) != 1:
            return currency if not units and currency == "EUR" else None
        unit = units.pop()
    if unit == DOLLARS:  # "$" is the company's own dollar
        return currency if currency.endswith("D") else "USD"
    return unit


def _is_value(value: str, found: Finding, story: str) -> bool:
    """Say whether a value, however it is spelt, is the found figure."""
    figure = found.figure
    if value == story[figure.start : figure.end]:
        return True
    said = next(iter(find_figures(value, dialect_of(story))), None)
    if said is None or (said.sign < 0 and not found.loss):
        return False
    same_unit = (
        said.unit in ("", figure.unit) or {said.unit, figure.unit} == {DOLLARS, "USD"} or not figure.unit
    )
    return same_unit and math.isclose(said.value, figure.value)
