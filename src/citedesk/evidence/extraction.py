"""This module reads guidance and key figures out of a story, and keeps only those that the story bears out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citedesk.catalog import STATED
from citedesk.checker import Checker, Item
from citedesk.text.figures import CURRENCIES, DOLLARS
from citedesk.text.mentions import Mention, mask_periods
from citedesk.text.reader import read

_FORWARD = re.compile(
    r"\b(?:guid(?:ance|es?|ed|ing)|outlook|forecasts?|expects?|expecting|sees|projects|anticipates|targets"
    r"|espera|prevé|previsi[oó]n(?:es)?)\b",
    re.I,
)
_OTHERS_VIEW = re.compile(
    r"\b(?:analysts?|consensus|wall\sstreet|estimates?|expected|expectations|analistas|consenso)\b", re.I
)
_RANGE = re.compile(r"\s?(?:[-–—]|to|and|a|y)\s?", re.I)
_MONEY = frozenset(CURRENCIES.values())
_CONTEXT = 45
_LARGEST_EPS = 100_000
_SPECULATION = re.compile(
    r"\b(?:could|might|projected|estimated|(?:is|are)\sexpected|poised|podría|analysts\sexpect|to\sreport)\b",
    re.I,
)

_PART_OF_YEAR = re.compile(
    r"\b(?:year[\s-]to[\s-]date|ytd|so\sfar\sthis\s(?:fiscal\s)?year|(?:six|nine|6|9)[\s-]months?|(?:26|39)[\s-]weeks?"
    r"|(?:twenty-six|thirty-nine)[\s-]weeks?|(?:first|second)[\s-]half|half[\s-]year|first\s(?:two|three)\squarters"
    r"|(?:h[12]|[12]h|9m)(?:\d\d)?|semestre|semestral(?:es)?|(?:seis|nueve)\s(?:primeros\s)?meses|acumulad[oa]s?"
    r"|en\slo\sque\sva\sde\saño)\b",
    re.I,
)
_QUARTER_OR_YEAR = re.compile(
    r"\b(?:quarter(?:ly)?|q[1-4]|(?:three|3|twelve|12)[\s-]months?|(?:13|thirteen)[\s-]weeks?|full[\s-]year|annual"
    r"|trimestre|trimestral(?:es)?|anual(?:es)?)\b",
    re.I,
)
_NEXT_CLAUSE = re.compile(r"[,;]\s|\s(?:and|while|but|y)\s")

# A metric is the whole company's only after one of these, and not after a product's or a segment's name.
_WHOLE = (
    r"(?:^|[,:;.]\s|\b(?:its|their|the|a|and|with|on|in|of|company['’]s|total|net|consolidated|record|quarterly|quarter"
    r"|annual|year|month|20\d\d|q[1-4]|diluted|adjusted|gaap|reported|reports|posted|posts|delivered|expects|sees"
    r"|los|unos|con|el|un|sus?)\s)"
)
_LINK = (
    r"(?:\s(?:of|was|were|is|at|to|came|in|rose|grew|fell|increased|declined|reached|totall?ed|guidance|outlook|between"
    r"|about|roughly|by|year|on|over|[\d.]+%|del?|trimestre|anuales|fueron|fue|entre|diluido)|[,:]){0,8}\s?$"
)
_NAMES = {
    "revenue": "revenues?|sales|ingresos|ventas",
    "operating_income": r"operating\s(?:income|profit|loss)|resultado\soperativo",
    "net_income": r"net\s(?:income|profit|loss|earnings)|beneficio\sneto|pérdida\sneta",
    "eps": r"eps|bpa|earnings\sper\sshare",
}
_NAMED = {
    metric: (
        re.compile(rf"{_WHOLE}(?:{name}){_LINK}", re.I),
        re.compile(rf"\s(?:in|of)\s(?:annual\s|quarterly\s)?(?:{name})\b", re.I),
    )
    for metric, name in _NAMES.items()
}
_EARNED = re.compile(rf"\b(?:earnings|earned|profit|loss){_LINK}", re.I)
_PER_SHARE = re.compile(r"\s(?:per|a)\s(?:diluted\s)?share", re.I)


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
    """This is a figure that the story has been confirmed to state."""

    metric: str
    guidance: bool
    low: float
    high: float | None
    unit: str
    span: str
    """The span is `quarter`, `year`, or empty."""
    period: str
    """The period is in the story's own words."""
    quote: str


@dataclass(frozen=True)
class _Amount:
    """This is an amount of money in a story. If it starts a range, `upper` is the other end."""

    sentence: str
    start: int
    """The sentence starts at this offset in the story."""
    mention: Mention
    upper: Mention | None
    cumulative: bool
    """It covers part of a year that is longer than a quarter, such as the year to date."""

    @property
    def text(self) -> str:
        return self.sentence[self.mention.figure.start : self.mention.figure.end]

    def fits(self, metric: str, guidance: bool) -> bool:
        """Say whether the sentence gives the amount as this metric, and as guidance or as a result."""
        figure = self.mention.figure
        before = self.sentence[: figure.start]
        after = self.sentence[(self.upper or self.mention).figure.end :]
        sized_like_eps = figure.scale == 1 and figure.value < _LARGEST_EPS
        if sized_like_eps != (metric == "eps") or _SPECULATION.search(self.sentence):
            return False
        if self.cumulative and not guidance:  # it would pass for the quarter's result
            return False
        leads, trails = _NAMED[metric]
        per_share = metric == "eps" and _PER_SHARE.match(after) and _EARNED.search(before)
        named = leads.search(before) or trails.match(after) or per_share
        return bool(named) and guidance == bool(_FORWARD.search(before))


def propose(story: str) -> Iterator[CandidateFigure]:
    """Yield what plain rules find, which is each amount whose clause names just one of the metrics."""
    for found in _amounts(story):
        fitting = [
            (metric, ahead) for metric in STATED for ahead in (False, True) if found.fits(metric, ahead)
        ]
        if len(fitting) == 1:
            yield CandidateFigure(found.sentence.strip(), *fitting[0], found.text)


def worth_reading(story: str) -> bool:
    """Say whether anything in the story could be confirmed. If not, a model need not be asked."""
    return any(
        found.fits(metric, ahead) for found in _amounts(story) for metric in STATED for ahead in (False, True)
    )


def confirm(proposal: CandidateFigure, story: str, currency: str) -> StatedFigure | None:
    """Return the figure as the story has it, if the quote is the story's and the whole of its sentence agrees."""
    quote = " ".join(proposal.quote.split())
    at = story.find(quote)
    if not quote or at < 0 or proposal.metric not in STATED:
        return None
    for found in _amounts(story):
        figure = found.mention.figure
        within = at <= found.start + figure.start and found.start + figure.end <= at + len(quote)
        if within and found.fits(proposal.metric, proposal.guidance) and _agrees(proposal.value, found):
            spans = {value for dimension, value in found.mention.period if dimension == "span"}
            sign = -1 if found.mention.direction < 0 else 1
            dollars = currency if currency.endswith("D") else "USD"  # "$" is the company's own dollar
            return StatedFigure(
                metric=proposal.metric,
                guidance=proposal.guidance,
                low=sign * figure.value,
                high=sign * found.upper.figure.value if found.upper else None,
                unit=dollars if figure.unit == DOLLARS else figure.unit,
                span=next((span for span in ("quarter", "year") if spans == {span}), ""),
                period=_period_words(found),
                quote=quote,
            )
    return None


def _period_words(found: _Amount) -> str:
    """Return words such as "full-year 2025". The day on which something was said is not its period."""
    spans = (span for span in mask_periods(found.sentence)[1] if span.period & found.mention.period)
    return " ".join(
        found.sentence[s.start : s.end] for s in spans if not {"day", "weekday"} & dict(s.period).keys()
    )


def _agrees(value: str, found: _Amount) -> bool:
    """Say whether the checker confirms the value, and it is this figure of the sentence and not another."""
    lead = "el valor de " if re.search(r"millones|mil\b|dólares|euros", value) else "the amount of "
    said = next((mention.figure for passage in read(lead + value) for mention in passage.mentions), None)
    if said is None or (
        abs(said.value - found.mention.figure.value) > 1e-9 * said.value and value != found.text
    ):
        return False
    checked = Checker([Item("story", found.sentence)], by_id=False).check(f"{lead}{value}")
    return value == found.text or (checked.ok and bool(checked.claims))


def _amounts(story: str) -> Iterator[_Amount]:
    """Yield the amounts of money that are levels, and not changes, comparisons or analysts' estimates."""
    cumulative = False
    for passage in read(story):
        sentence, mentions = story[passage.start : passage.end], passage.mentions
        upper_ends = set()
        for place, mention in enumerate(mentions):
            figure, following = mention.figure, mentions[place + 1] if place + 1 < len(mentions) else None
            ranged = (
                following
                and _RANGE.fullmatch(sentence, figure.end, following.figure.start)
                and not mention.moves
            )
            if ranged and not mention.baseline:
                upper_ends.add(place + 1)
            before = sentence[
                max(figure.start - _CONTEXT, mentions[place - 1].figure.end if place else 0) : figure.start
            ]
            level = not (
                mention.moves or mention.baseline or place in upper_ends or _OTHERS_VIEW.search(before)
            )
            if level and figure.unit in _MONEY and not mention.tabular:
                covers = _is_cumulative(sentence, figure.start, figure.end, otherwise=cumulative)
                yield _Amount(sentence, passage.start, mention, following if ranged else None, covers)
        cumulative = _is_cumulative(sentence, len(sentence), len(sentence), otherwise=cumulative)


def _is_cumulative(sentence: str, start: int, end: int, *, otherwise: bool) -> bool:
    """Say whether the period of the text at (start, end) is a half-year, nine months or the year to date.

    A period in the rest of its clause decides, and then the nearest one before it. With neither, the period
    carries on from the sentence before.
    """
    rest_of_clause = _NEXT_CLAUSE.split(sentence[end:], maxsplit=1)[0]
    for text in (rest_of_clause, sentence[:start]):
        part, whole = (
            max((match.end() for match in pattern.finditer(text)), default=0)
            for pattern in (_PART_OF_YEAR, _QUARTER_OR_YEAR)
        )
        if part or whole:
            return part > whole
    return otherwise


def names_part_of_year(period: str) -> bool:
    """Say whether a period's words mean a half-year, nine months or the year to date."""
    return _is_cumulative(period, 0, 0, otherwise=False)
