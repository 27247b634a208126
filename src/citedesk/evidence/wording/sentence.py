"""This module reads the figures of one sentence, given what the text before it has set up."""

from dataclasses import dataclass, replace

from citedesk.evidence.wording.measures import Measure, is_narrowed, link_before, measure_of, tail_end
from citedesk.evidence.wording.owners import Owner, is_compared, periods_announced
from citedesk.evidence.wording.tokens import MODIFIERS, Token, Tokens
from citedesk.text.figures import Figure

_LARGEST_EPS = 100_000
_LARGEST_BARE_EPS = 1_000
"""Earnings below this are taken to be per share, even if the sentence does not say so."""


@dataclass(frozen=True)
class Level:
    """This is an amount that a sentence gives as the company's own result or guidance."""

    metric: str
    figure: Figure
    upper: Figure | None
    loss: bool
    guidance: bool | None
    """It is None where the sentence does not say."""
    unattributed: bool
    """The sentence says that it is expected, and not by whom."""
    adjusted: bool | None
    """It is None where the sentence does not say."""
    diluted: bool
    period: Token | None
    plain: bool
    """Every word that ties it to its measure is a known one."""


def levels_in(tokens: Tokens, owners: list[Owner]) -> list[Level]:
    """Return the sentence's levels. Changes, comparisons, estimates and others' figures are left out."""
    found: dict[int, Level] = {}
    measures: dict[int, Measure] = {}
    amounts = [place for place, token in enumerate(tokens) if token.has("amount")]
    for previous, place in zip([-1, *amounts], amounts, strict=False):
        if previous >= 0 and _restates(tokens, previous, place):
            if previous in found and (level := _restated(tokens, place, found[previous], measures[previous])):
                found[place], measures[place] = level, replace(measures[previous], last=place)
            continue
        measure = measure_of(tokens, place, [*measures])
        if not measure or is_narrowed(tokens, measure.last):
            continue
        measures[place] = measure
        wanted = _is_companys(tokens, measure, owners[place]) and _is_current(
            tokens, measure, previous, found
        )
        if wanted and (level := _level(tokens, place, measure, found.get(previous))):
            found[place] = level
    return list(found.values())


def _level(tokens: Tokens, place: int, measure: Measure, previous: Level | None) -> Level | None:
    amount, end = tokens[place], tail_end(tokens, measure.last)
    assert amount.figure
    own = Tokens(tokens[measure.first : end])
    metric = _metric(measure.metric, amount.figure, per_share=own.mention("per_share"))
    clause = _clause_start(tokens, measure.first)
    guidance = _is_guidance(tokens, place, measure, previous)
    if not metric or tokens.any_has(clause, place, "unsure") or _is_unclear(tokens, place, measure, guidance):
        return None
    adjusted = _is_adjusted(tokens, place, measure)
    if metric != measure.metric == "operating_income":  # "operating earnings of $2 a share"
        adjusted = True
    if (
        adjusted is None
        and previous
        and previous.adjusted
        and (previous.metric, metric) == ("net_income", "eps")
    ):
        adjusted = True  # "adjusted net income of $9 million and EPS of $2"
    swung = tokens.at(link_before(tokens, place) - 1).has("loss")
    return Level(
        metric=metric,
        figure=amount.figure,
        upper=amount.upper,
        loss=tokens[measure.name].has("loss") or swung or amount.figure.sign < 0,
        guidance=guidance,
        unattributed=tokens.any_has(0, place, "passive")
        and not tokens.any_has(0, place, "outlook", "report"),
        adjusted=adjusted,
        diluted=own.mention("diluted"),
        period=_period(tokens, place, measure),
        plain=measure.plain,
    )


def _metric(named: str, figure: Figure, *, per_share: bool) -> str | None:
    """Return the metric that the name and the amount's size agree on."""
    small = figure.scale == 1 and figure.value < _LARGEST_EPS
    if named == "eps" or (per_share and named != "revenue"):
        return "eps" if small else None
    if named == "net_income" and small and figure.value < _LARGEST_BARE_EPS and figure.step < 1:
        return "eps"
    return None if small or per_share else named


def _restates(tokens: Tokens, previous: int, place: int) -> bool:
    """Say whether the amount goes on from the one before, as in "$9 million, or $2 a share"."""
    link = tokens.at(_restatement_link(tokens, place))
    renamed = tokens.any_has(previous, place, "measure", "other_measure")
    named_after = tokens.at(tokens.after(place, "preposition", *MODIFIERS)).has("measure")
    return link.has("and", "(", ",") and not renamed and not named_after


def _restatement_link(tokens: Tokens, place: int) -> int:
    """Return the place of the word before "an adjusted $2", or before "on an adjusted basis was $2"."""
    link = tokens.before(place, "hedge", *MODIFIERS)
    if tokens.at(link).has("be") and tokens.at(link - 1).has("adjusted", "gaap", "period"):
        return tokens.before(link, "preposition", "determiner", *MODIFIERS)
    return link


def _restated(tokens: Tokens, place: int, level: Level, measure: Measure) -> Level | None:
    """Return the same measure per share, on another basis or for another period. Anything else is unclear."""
    amount, end = tokens[place], tail_end(tokens, place)
    assert amount.figure
    own = Tokens(tokens[_restatement_link(tokens, place) + 1 : end])
    if is_narrowed(tokens, place) or own.mention("earlier", "rolling"):
        return None
    if tokens.at(end).has("move", "difference") and not tokens.at(end + 1).has("percent"):
        return None
    period = next((token for token in own if token.has("period")), level.period)
    adjusted = level.adjusted
    if own.mention("adjusted") or tokens.at(end).has("excluding") or _is_paired(tokens, measure):
        adjusted = True
    elif own.mention("gaap"):
        adjusted = False
    per_share = own.mention("per_share")
    metric = _metric(level.metric, amount.figure, per_share=per_share)
    if level.metric == "operating_income" and metric == "eps":
        return None
    diluted = own.mention("diluted")
    other_span = bool(period and level.period and period.span != level.period.span)
    differs = metric != level.metric or bool(adjusted) != bool(level.adjusted) or other_span
    if not metric or not (differs or (diluted and not level.diluted)):
        return None
    changed = replace(level, metric=metric, figure=amount.figure, upper=amount.upper, period=period)
    return replace(changed, adjusted=adjusted, diluted=diluted)


def _is_paired(tokens: Tokens, measure: Measure) -> bool:
    """Say whether the name is of the form "GAAP and non-GAAP EPS", where the reported figure comes first."""
    first = measure.first
    return (
        tokens[first].has("adjusted") and tokens.at(first - 1).has("and") and tokens.at(first - 2).has("gaap")
    )


def _is_companys(tokens: Tokens, measure: Measure, owner: Owner) -> bool:
    if owner is Owner.PART:
        # A segment has no earnings per share.
        per_share = measure.metric == "eps" or tokens.any_has(measure.name, measure.last + 2, "per_share")
        return per_share or tokens.any_has(measure.first, measure.name, "whole")
    return owner is Owner.COMPANY


def _is_current(tokens: Tokens, measure: Measure, previous: int, found: dict[int, Level]) -> bool:
    """Say whether the amount is for the period being announced, and not an earlier or a rolling one."""
    end = _end_with_restatements(tokens, measure.last)
    for place in range(_clause_start(tokens, measure.first), end):
        if tokens[place].has("earlier", "rolling") and (
            place > measure.last or not is_compared(tokens, place)
        ):
            belongs_to_previous = previous >= 0 and previous < place < tail_end(tokens, previous)
            if not belongs_to_previous:
                return False
    # In "against sales of $4 billion and EPS of $2" the comparison runs on.
    joined = tokens.at(measure.first - 1).has("and") and not tokens.at(measure.first - 2).has(",")
    if previous >= 0 and previous not in found and joined and is_compared(tokens, previous):
        named = tokens.at(tokens.before(previous, "link", "hedge", "per_share")).has("measure")
        return not named or tokens.any_has(measure.name, measure.last, "happened")
    return True


def _end_with_restatements(tokens: Tokens, last: int) -> int:
    """Return the place after an amount's description, which may follow ", or $2 a share,"."""
    end = tail_end(tokens, last)
    restated = tokens.after(end - 1, ",", "and")
    if tokens.at(restated - 1).text in ("or", "o") and tokens.at(restated).has("amount"):
        end = tail_end(tokens, restated)
        if tokens.at(end).has(",") and tail_end(tokens, end) > end + 1:
            return tail_end(tokens, end)
    return end


def _clause_start(tokens: Tokens, place: int) -> int:
    return next((at + 1 for at in reversed(range(place)) if tokens[at].has("clause")), 0)


def _is_guidance(tokens: Tokens, place: int, measure: Measure, previous: Level | None) -> bool | None:
    """Say whether the nearest word that bears on it makes the amount guidance or a result."""
    following = tokens.at(tokens.after(measure.last, "per_share", "preposition", "determiner"))
    if tokens.at(measure.last + 1).has("outlook") or following.text == "midpoint":
        return True
    gap = range(measure.name + 1, place)
    if any(_looks_ahead(tokens, at) for at in gap):
        return True
    for at in reversed(range(_clause_start(tokens, measure.first), place)):
        if _looks_ahead(tokens, at):
            return True
        if tokens[at].has("happened") and not measure.first <= at < measure.name:
            return False
    if tokens[place].upper:
        return True
    return previous.guidance if previous and not tokens.any_has(0, place, "clause") else None


def _looks_ahead(tokens: Tokens, place: int) -> bool:
    return tokens[place].has("expects", "outlook", "passive") and not is_compared(tokens, place)


def _is_unclear(tokens: Tokens, place: int, measure: Measure, guidance: bool | None) -> bool:
    """Say whether the amount is only a bound, a distant aim, or either a result or guidance."""
    amount = tokens[place]
    if not guidance:
        return bool(amount.upper) or tokens.any_has(link_before(tokens, place), place, "floor")
    if any(token.text == "by" and tokens.at(at + 1).has("period") for at, token in enumerate(tokens)):
        return True
    # "Acme lifts its outlook on sales of $5 billion" may give the reason or the outlook.
    cue = next((at for at in reversed(range(place)) if _looks_ahead(tokens, at)), place)
    loose = (
        cue < measure.first and not tokens[cue].has("expects") and not tokens.any_has(cue, place, "amount")
    )
    return (
        loose and not amount.upper and tokens.at(measure.first - 1).text in ("on", "with", ",", "and", "con")
    )


def _is_adjusted(tokens: Tokens, place: int, measure: Measure) -> bool | None:
    if _is_paired(tokens, measure):
        return False
    end = tail_end(tokens, measure.last)
    # "Sales rose 5% on a comparable basis to $9 billion" qualifies the growth alone.
    own = [
        token
        for at, token in enumerate(tokens[:end])
        if at >= measure.first and not tokens.at(at - 1).has("percent") and not tokens.at(at + 1).has("move")
    ]
    own.append(tokens[measure.name])
    own.extend(tokens[measure.first : measure.name])
    after = tokens.at(tokens.after(end - 1, ","))
    next_amount = tokens.any_has(end, len(tokens), "amount", "percent") and tokens.at(end).has(",")
    if any(token.has("adjusted", "excluding") for token in own) or (
        after.has("excluding") and not next_amount
    ):
        return True
    if any(token.has("gaap") for token in own) or tokens.at(measure.name - 1).text == "reported":
        return False
    for at in reversed(range(_clause_start(tokens, measure.first), measure.first)):
        sets_basis = tokens[at].text.endswith("basis") or tokens.at(at + 1).has(",")
        opens = tokens.at(tokens.before(at, "preposition", "determiner")).has("edge", ",", "clause", "and")
        if opens and (tokens[at].has("excluding") or (sets_basis and tokens[at].has("adjusted", "gaap"))):
            return not tokens[at].has("gaap")
    return None


def _period(tokens: Tokens, place: int, measure: Measure) -> Token | None:
    """Return the amount's own period, or else the last one named before it, or else the one that ends a list."""
    end = _end_with_restatements(tokens, measure.last)
    own = [token for token in tokens[place:end] if token.has("period")]
    announced = periods_announced(tokens)
    before = [token for token in announced if token.start < tokens[place].start]
    if own or before:
        return own[0] if own else before[-1]
    for at in range(end, len(tokens)):
        if tokens[at].has("clause", "happened", "expects", "outlook", "earlier"):
            break
        if tokens[at].has("period") and tokens.at(at - 1).has("preposition", "determiner"):
            return tokens[at] if tokens[at] in announced else None
    return None
