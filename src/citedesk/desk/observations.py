"""This module says what it can of the evidence without a model, in fixed sentences chosen by the facts' signs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from string import Formatter

from citedesk.desk.assignment import Assignment, names_company
from citedesk.desk.roles import TEXT_LIMIT
from citedesk.evidence.economy import MACRO_PREFIX
from citedesk.i18n import Phrase, translate
from citedesk.records.documents import Passage
from citedesk.records.evidence import Analyst, Fact, Story
from citedesk.signals.story_order import by_importance, leads_an_event
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences

FactValues = Mapping[str, float]


@dataclass(frozen=True)
class Observation:
    """An observation is one sentence about the evidence, with the ids that it cites."""

    topic: Analyst
    lean: int
    """The lean is 1 if it speaks for the stock, -1 if against, and 0 if neither."""
    text: str
    cites: tuple[str, ...]

    @property
    def is_score(self) -> bool:
        """Say whether it states an analyst's score."""
        return self.cites[0] == f"score_{self.topic}"


@dataclass(frozen=True)
class _Template:
    """A template is a sentence whose placeholders are facts' ids.

    Where it has `<a|b|c>`, those are the words for a measure below zero, at zero, and above it.
    """

    topic: Analyst
    sentence: Phrase
    measure: Callable[[FactValues], float] = lambda facts: 0
    may_repeat: bool = False
    """The sentence is used even if an earlier one has stated its first fact."""
    annual: bool = False
    """The sentence is for growth or a margin that is a year's, and not a quarter's."""
    applies: Callable[[FactValues], bool] = lambda facts: True


def _beyond(value: float, low: float, high: float) -> int:
    """Return 1 at or above the high mark, -1 at or below the low one, and 0 between them."""
    if value >= high:
        return 1
    if value <= low:
        return -1
    return 0


def _lean_of_score(facts: FactValues, topic: Analyst) -> int:
    return _beyond(facts[f"score_{topic}"], -0.5, 0.5)


def _score(topic: Analyst, sentence: Phrase) -> _Template:
    return _Template(topic, sentence, lambda facts: _lean_of_score(facts, topic))


def _score_opposes_trend(facts: FactValues) -> bool:
    """Say whether the technical score favours a stock that has been falling, or the other way round."""
    return _lean_of_score(facts, "technical") * facts.get("return_20d", 0) < 0


_TEMPLATES = (
    _score(
        "fundamental",
        Phrase(
            "The fundamental score is {score_fundamental}, <against the stock|near neutral|in its favour>: "
            "it weighs book value against price, and the last earnings surprise."
        ),
    ),
    _Template(
        "fundamental",
        Phrase("Quarterly revenue was {revenue}, <down|a change of|up> {revenue_growth} year on year."),
        lambda facts: facts["revenue_growth"],
    ),
    _Template(
        "fundamental",
        Phrase(
            "The company <lost money|broke even|was profitable> in the quarter, with a net margin of {net_margin}."
        ),
        lambda facts: facts["net_margin"],
    ),
    _Template(
        "fundamental",
        Phrase("Annual revenue was {revenue_ttm}, <down|a change of|up> {revenue_growth} year on year."),
        lambda facts: facts["revenue_growth"],
        annual=True,
    ),
    _Template(
        "fundamental",
        Phrase(
            "The company <lost money|broke even|was profitable> in the year, with a net margin of {net_margin}."
        ),
        lambda facts: facts["net_margin"],
        annual=True,
    ),
    _Template(
        "fundamental",
        Phrase("The stock trades at {pe_ratio} earnings, <a demanding|an ordinary|a modest> multiple."),
        lambda facts: -_beyond(facts["pe_ratio"], 12, 30),
    ),
    _Template("fundamental", Phrase("Quarterly revenue was {revenue}.")),
    _Template(
        "fundamental",
        Phrase("Insiders bought {insider_purchases} on the open market and sold {insider_sales}."),
        lambda facts: facts["insider_purchases"] - facts["insider_sales"],
    ),
    _Template(
        "technical",
        Phrase(
            "The technical score is {score_technical}, <despite the recent rise|near neutral|despite the recent fall>. "
            "It does not read the trend: it bets on short-term reversal, and its momentum skips the last month."
        ),
        lambda facts: _lean_of_score(facts, "technical"),
        applies=_score_opposes_trend,
    ),
    _score(
        "technical",
        Phrase(
            "The technical score is {score_technical}, <against the stock|near neutral|in its favour>. "
            "It does not read the trend: it bets on short-term reversal, and on the year's momentum if that is known."
        ),
    ),
    _Template(
        "technical",
        Phrase(
            "Over 20 sessions the stock returned {return_20d}, "
            "<behind|level with|ahead of> the market's {market_return_20d}."
        ),
        lambda facts: facts["return_20d"] - facts["market_return_20d"],
    ),
    _Template(
        "technical",
        Phrase("The stock <fell|moved|rose> {return_20d} over 20 sessions, to {close}."),
        lambda facts: facts["return_20d"],
    ),
    _Template(
        "technical",
        Phrase("The close of {close} is <below|at|above> the 50-session average, which is {sma_50}."),
        lambda facts: facts["close"] - facts["sma_50"],
        may_repeat=True,
    ),
    _Template(
        "technical",
        Phrase("RSI is {rsi_14}, which is <overbought|at neither extreme|oversold>."),
        lambda facts: -_beyond(facts["rsi_14"], 30, 70),
    ),
    _Template("technical", Phrase("Annualised volatility over those sessions was {volatility_20d}.")),
    _Template("technical", Phrase("The last close was {close}.")),
    _score(
        "news",
        Phrase(
            "The news score is {score_news}, <against the stock|near neutral|in its favour>: "
            "it weighs the tone of the week's stories."
        ),
    ),
    _Template(
        "news",
        Phrase(
            "Stories this week: {news_count}, with a <negative|neutral|favourable> tone on average at {news_tone}."
        ),
        lambda facts: _beyond(facts["news_tone"], -0.1, 0.1),
    ),
    _score(
        "sentiment",
        Phrase(
            "The sentiment score is {score_sentiment}, <against the stock|near neutral|in its favour>: "
            "it weighs the lean of the week's posts."
        ),
    ),
    _Template(
        "sentiment",
        Phrase(
            "Posts this week: {post_count}, of which {bullish_posts} bullish and {bearish_posts} bearish."
        ),
        lambda facts: facts["bullish_posts"] - facts["bearish_posts"],
    ),
)


def observe(assignment: Assignment) -> Iterator[Observation]:
    """Yield everything that the sources allow one to say, the more telling first."""
    values = {key: item.value for key, item in assignment.sources.items() if isinstance(item, Fact)}
    annual = {
        key for key, item in assignment.sources.items() if isinstance(item, Fact) and item.span == "year"
    }
    yield from _about_facts(values, annual, assignment.lang)
    yield from _about_the_economy(values, assignment.lang)
    yield from _about_stories(assignment)
    yield from _about_passages(assignment)


def _about_facts(values: FactValues, annual: set[str], lang: str) -> Iterator[Observation]:
    said: set[str] = set()
    for template in _TEMPLATES:
        text = translate(template.sentence, lang)
        cites = tuple(name for _, name, _, _ in Formatter().parse(text) if name)
        if template.annual != bool(annual.intersection(cites)):
            continue
        is_new = cites[0] not in said or template.may_repeat
        if is_new and values.keys() >= set(cites) and template.applies(values):
            said.update(cites)
            lean = _sign(template.measure(values))
            yield Observation(template.topic, lean, _choose_words(text, lean), cites)


def _about_the_economy(values: FactValues, lang: str) -> Iterator[Observation]:
    for key in values:
        if key.startswith(MACRO_PREFIX):
            series, placeholder = key.removeprefix(MACRO_PREFIX).upper(), "{" + key + "}"
            sentence = Phrase("The latest reading of {series} is {value}.", series=series, value=placeholder)
            yield Observation("news", 0, translate(sentence, lang), (key,))


def _about_stories(assignment: Assignment) -> Iterator[Observation]:
    """Quote the stories that matter most or, if none tells an event, the most favourable and the most negative."""
    evidence = assignment.evidence
    stories = [
        item
        for item in assignment.sources.values()
        if isinstance(item, Story) and _is_quotable(item.headline)
    ]
    stories = [story for story in stories if story not in evidence.market_news]
    if any(map(leads_an_event, stories)):
        yield from _about_important_stories(stories, assignment.lang)
        return
    naming = [story for story in stories if names_company(story.headline, evidence.ticker, evidence.name)]
    if not stories:
        return
    best = max(naming or stories, key=lambda story: story.tone)
    worst = min(naming or stories, key=lambda story: story.tone)
    if best.tone > 0:
        sentence = Phrase("The most favourable story: “{headline}”", headline=best.headline)
        yield Observation("news", 1, translate(sentence, assignment.lang), (best.ref,))
    if worst.tone < 0:
        sentence = Phrase("The most negative story: “{headline}”", headline=worst.headline)
        yield Observation("news", -1, translate(sentence, assignment.lang), (worst.ref,))


def _about_important_stories(stories: list[Story], lang: str) -> Iterator[Observation]:
    """Quote the story that matters most, and the next one if it tells another event that matters."""
    first, *others = by_importance(stories)
    sentence = Phrase("The week's main story: “{headline}”", headline=first.headline)
    yield Observation("news", _sign(first.tone), translate(sentence, lang), (first.ref,))
    for story in filter(leads_an_event, others[:1]):
        sentence = Phrase("Also in the news: “{headline}”", headline=story.headline)
        yield Observation("news", _sign(story.tone), translate(sentence, lang), (story.ref,))


def _about_passages(assignment: Assignment) -> Iterator[Observation]:
    """Quote the first whole sentence with a figure from the first passage that has one."""
    for passage in (item for item in assignment.sources.values() if isinstance(item, Passage)):
        for start, end in sentences(passage.text):
            words = one_line(passage.text[start:end])
            if (
                len(words) <= TEXT_LIMIT
                and words.endswith(".")
                and re.search(r"\d", words)
                and passage.kind == "text"
                and _is_quotable(words)
            ):
                sentence = Phrase("From its documents: “{words}”", words=words)
                yield Observation("fundamental", 0, translate(sentence, assignment.lang), (passage.id,))
                return


def _is_quotable(words: str) -> bool:
    return not any(mark in words for mark in "{}[]<>")


def _sign(value: float) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0


def _choose_words(text: str, lean: int) -> str:
    """Replace the sentence's `<a|b|c>`, if it has one, with the words for this lean."""
    before, opening, rest = text.partition("<")
    if not opening:
        return text
    choices, _, after = rest.partition(">")
    against, neutral, in_favour = choices.split("|")
    return before + {-1: against, 0: neutral, 1: in_favour}[lean] + after
