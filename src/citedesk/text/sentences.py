"""This module reads what a sentence says of each of its figures: who, what, when and how much."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from citedesk.text.clauses import Clause, find_clauses, period_of
from citedesk.text.directions import read_direction
from citedesk.text.figures import DOLLARS, MULTIPLE, PERCENT, POINTS, Figure, find_figures
from citedesk.text.language import Dialect
from citedesk.text.mentions import Mention, mask_periods, subjects_in
from citedesk.text.naming import is_aside, leading_clauses, name_figures
from citedesk.text.owners import Owner, capitalised_terms, find_owners
from citedesk.text.periods import NO_PERIOD, Period, PeriodSpan, fill_period, only, without
from citedesk.text.terms import NO_TERMS, Terms
from citedesk.text.timing import assign_periods, pair_respectively, settle_times, time_referred_to
from citedesk.text.vocabulary import (
    COMPARISONS,
    COPULAS,
    DIRECTIONS,
    ESTIMATES,
    FILLERS,
    FORECASTS,
    LEVEL_LINKS,
    LOST,
    MAY_FORECAST,
    NEGATORS,
    PAST,
    VARIETIES,
)

_TWO_VARIETIES = re.compile(r"(?:operating|net|gross),? (?:and |or )?(?:operating|net|gross) ", re.I)
_LINKS = FILLERS | COMPARISONS | LEVEL_LINKS | COPULAS | {"in", "or"}
_CENTS_IN_A_DOLLAR = re.compile(r"(?:of|on|in) (?:each|every|the) (?:sales |revenue )?dollar")
_NO_CLAUSE = Clause(0)
_REACH = 8
"""This many words before a figure can bear on it."""
_COMPARED_WITH_FORECAST = frozenset("than above below beat beating missed topped ahead versus vs".split())


@dataclass(slots=True)
class Passage:
    """A passage is a sentence or a table. The positions of all that it holds count from `start`."""

    start: int
    end: int
    mentions: list[Mention]
    clauses: list[Clause] = field(default_factory=list)
    """A table has none."""
    times: list[PeriodSpan] = field(default_factory=list)
    owners: list[Owner] = field(default_factory=list)
    terms: Terms = NO_TERMS
    names: Terms = NO_TERMS
    """These are the terms of the words that have a capital."""
    words: frozenset[str] = frozenset()

    @property
    def period(self) -> Period:
        """Return all the times that it names, but for the base of a comparison."""
        return period_of(self.times)

    @property
    def base(self) -> Period:
        """Return all the times that it names as the base of a comparison."""
        return NO_PERIOD.union(*(span.base for span in self.times))


def read_sentence(sentence: str, start: int, dialect: Dialect, percent_slots: Container[str] = ()) -> Passage:
    """Read the sentence that begins at `start`. `percent_slots` names the placeholders that hold a percentage."""
    masked, periods = mask_periods(sentence)
    clauses = find_clauses(masked, find_figures(masked, dialect), periods)
    passage = Passage(start, start + len(sentence), [], clauses, owners=find_owners(sentence))
    passage.names = capitalised_terms(sentence)
    for clause in clauses:
        if periods or "quarter" in clause.words or "year" in sentence:
            settle_times(clause, sentence)
            passage.times += [part for part in clause.parts if isinstance(part, PeriodSpan)]
        passage.terms |= clause.terms
    passage.words = frozenset(word for clause in clauses for word in clause.words)
    if any(clause.figures for clause in clauses):
        _read_figures(passage, sentence, dialect, percent_slots)
    return passage


def _read_figures(passage: Passage, sentence: str, dialect: Dialect, percent_slots: Container[str]) -> None:
    setting, topic = NO_PERIOD, frozenset[str]()
    companies = NO_TERMS.union(*(owner.terms for owner in passage.owners if owner.is_company))
    waiting: list[Clause] = []  # the clauses without a figure since the last that had one
    padded = [_NO_CLAUSE, *passage.clauses, _NO_CLAUSE]
    for previous, clause, following in zip(padded, padded[1:], padded[2:], strict=False):
        own = subjects_in(clause.words)
        if clause.opener == ";" and passage.mentions:
            setting = NO_PERIOD
        if not clause.figures:
            if not clause.terms or (not passage.mentions and not is_aside(clause)):
                # "In 2024, ..." sets the time for what follows.
                setting = fill_period(without(clause.period, "window"), setting)
            topic |= own
            waiting.append(clause)
            continue
        # In "Acme's margin is 10%, and Bolt's is 4%", only the owner is new.
        only_an_owner = bool(passage.mentions) and not own and clause.terms <= passage.names
        another_multiple = not own and clause.figures[0].unit == MULTIPLE
        goes_on = only_an_owner or another_multiple or not clause.terms or _continues(clause.words)
        inherited = topic if goes_on else frozenset()
        topic = own or inherited
        mentions = list(_mentions_of(clause, topic, inherited, dialect, percent_slots))
        leads = [] if passage.mentions and mentions[0].baseline else leading_clauses(clause, waiting)
        name_figures(mentions, clause, leads, following, passage.mentions)
        if only_an_owner and not clause.terms.isdisjoint(companies):
            mentions[0].terms |= passage.mentions[-1].terms
        lead_period = NO_PERIOD.union(*(lead.period for lead in leads))
        assign_periods(
            clause, mentions, time_referred_to(clause, previous) or fill_period(lead_period, setting)
        )
        if passage.mentions and _continues(clause.words):
            _carry_period(passage.mentions[-1], mentions)
        varieties = {VARIETIES[pair] for pair in map(" ".join, pairwise(clause.words)) if pair in VARIETIES}
        if len(varieties) == 1 == len(mentions) and not _TWO_VARIETIES.search(sentence):
            mentions[0].period |= {("variety", varieties.pop())}
        passage.mentions += mentions
        waiting = []
    _share_within_sentence(passage, sentence)


def _mentions_of(
    clause: Clause,
    topic: frozenset[str],
    focus: frozenset[str],
    dialect: Dialect,
    percent_slots: Container[str],
) -> Iterator[Mention]:
    runs: list[list[str]] = [[]]
    for part in clause.parts:
        if isinstance(part, Figure):
            runs.append([])
        elif isinstance(part, str):
            runs[-1].append(part)
    vocabulary, forecast = frozenset(clause.words), False
    for place, figure in enumerate(clause.figures):
        before, after = runs[place][: -_REACH - 1 : -1], runs[place + 1][:3]
        # A subject just after the previous figure was that figure's: "a 30x multiple is steep for 5% growth".
        leading = before[::-1]
        if place and subjects_in(leading[:2]):
            leading = leading[2:]
        trailing = subjects_in(after[: 3 if after[:1] in (["of"], ["in"], ["de"]) else 2])
        focus = (subjects_in(leading) | trailing) or (frozenset() if place and len(before) > 3 else focus)
        forecast = forecast or _forecasts(runs[place])
        mention = Mention(
            figure,
            subjects=topic,
            focus=focus,
            words=vocabulary,
            before=before,
            after=after,
        )
        mention.spanish = dialect.spanish
        mention.forecast = forecast or _is_the_estimate(before, after)
        is_in_cents = figure.unit == DOLLARS and figure.value < 1
        if is_in_cents and _CENTS_IN_A_DOLLAR.match(" ".join(runs[place + 1][:4])):
            mention.figure = replace(figure, value=100 * figure.value, step=100 * figure.step, unit=PERCENT)
            mention.subjects = mention.focus = frozenset({"margin"})
        if not NEGATORS.isdisjoint(before):
            mention.denied = list(takewhile(lambda word: word not in NEGATORS, before))[::-1]
        percent = figure.unit in (PERCENT, POINTS) or figure.slot in percent_slots
        read_direction(mention, before, after, dialect, percent)
        if (
            place and before[-1:] == ["from"] and "to" in runs[place - 1]
        ):  # "to a loss of $5 from a profit of $3"
            mention.baseline = True
        if before[:1] == ["del"] and after[:1] == ["al"]:  # "bajó del 5 % al 4 %"
            mention.baseline, mention.moves, mention.sign = True, False, 0
            mention.trend_word, mention.cue = mention.cue, ""
        if after[:1] == ["s"] and figure.value % 10 == 0:  # "in the low 60s"
            mention.hedge = "above"
        yield mention


def _forecasts(words: list[str]) -> bool:
    """Say whether the words before a figure make it a forecast. "Sales beat forecasts at" does not."""
    return not FORECASTS.isdisjoint(words) and _COMPARED_WITH_FORECAST.isdisjoint(words)


def _is_the_estimate(before: list[str], after: list[str]) -> bool:
    """Say whether the figure is what was expected, as in "estimates of $5", "the $5 consensus" or "looking for $5"."""
    if before[:2] == ["for", "looking"] or (before[:1] == ["of"] and not ESTIMATES.isdisjoint(before[1:2])):
        return True
    return not ESTIMATES.isdisjoint(after[:1]) and after[1:2] != ["to"]


def _continues(words: list[str]) -> bool:
    """Return whether a clause has no subject of its own, like "up 5%" or "against $100 million"."""
    return all(word in _LINKS or word in DIRECTIONS for word in words)


def _carry_period(previous: Mention, mentions: list[Mention]) -> None:
    """In "$5 million in 2024, up 3%", the change is 2024's too."""
    for mention in mentions:
        if not mention.baseline and not previous.baseline and mention.moves:
            mention.period = fill_period(
                mention.period, only(previous.period, "year", "quarter", "month", "span")
            )


def _may_govern(clause: Clause, mention: Mention) -> bool:
    """Say whether a clause that points to the future can make the figure a forecast."""
    if not MAY_FORECAST.isdisjoint([*mention.before, *mention.after[:2]]):
        return True
    is_inside = clause.start <= mention.figure.start < clause.end
    if not is_inside and not _COMPARED_WITH_FORECAST.isdisjoint(clause.words):
        return False
    return clause.end <= mention.figure.start or PAST.isdisjoint(mention.words)


def _share_within_sentence(passage: Passage, sentence: str) -> None:
    against = passage.base
    ahead = [clause for clause in passage.clauses if not MAY_FORECAST.isdisjoint(clause.words)]
    is_dated = any(only(span.period, "year", "quarter", "month") for span in passage.times)
    for mention in passage.mentions:
        mention.is_dated = is_dated
        mention.context, mention.names, mention.against = passage.terms, passage.names, against
        mention.may_forecast = mention.forecast or any(
            _may_govern(clause, mention) for clause in ahead[:_REACH]
        )
        for owner in passage.owners:
            if owner.end <= mention.figure.start and (
                not owner.only_acts or not mention.owner or mention.owner.only_acts
            ):
                mention.owner = owner
            if owner.end <= mention.figure.start and owner.is_company:
                mention.terms -= owner.terms
        if mention.cue in LOST and mention.figure.unit != PERCENT:
            mention.terms |= {"profit"}
        if mention.moves and "between" in passage.words:
            mention.period = passage.period
    if "respectiv" in sentence:
        pair_respectively(passage.mentions, passage.times)
        subjects = frozenset[str]().union(*(mention.subjects for mention in passage.mentions))
        for mention in passage.mentions:
            mention.subjects = mention.focus = subjects
            mention.terms, mention.listed, mention.owner = passage.terms, True, None
