"""This module checks phrases such as "lower interest expense" against the sources' own phrases and rows."""

from collections.abc import Iterator
from itertools import dropwhile

from citedesk.checker.derived import changes_of
from citedesk.checker.findings import Finding
from citedesk.checker.index import Row
from citedesk.checker.statements.sentence import Sentence, Statement
from citedesk.checker.what import UNDERSTOOD, contrasts
from citedesk.checker.when import other_time
from citedesk.text.clauses import Clause
from citedesk.text.figures import PERCENT
from citedesk.text.formatting import one_line
from citedesk.text.mentions import Mention
from citedesk.text.periods import only
from citedesk.text.terms import Terms, terms_in
from citedesk.text.trends import Trend, trends_in
from citedesk.text.vocabulary import MAY_FORECAST, PAST

_OF_THE_STOCK = frozenset({"stock", "price"})
"""A price goes both ways from day to day, so stories cannot settle which way it went."""
_MOST_OTHER_TERMS = 2
_QUOTED = 100

_Witness = tuple[int, int, str, str]
"""A witness is how many terms it has besides the claim's, the way that it says, its source's id, and a reason."""


def told_trends(sentence: Sentence) -> Iterator[Statement]:
    """Yield a fault for each trend that all the closest sentences and rows of the sources tell the other way."""
    words = sentence.passage.words
    is_past = not PAST.isdisjoint(words) or any(word.endswith("ed") for word in words)
    for clause in sentence.passage.clauses if is_past else ():
        if clause.figures or not MAY_FORECAST.isdisjoint(clause.words):
            continue
        for trend in trends_in(clause):
            claim = sentence.subject_of(clause, trend.terms)
            if claim.terms <= _OF_THE_STOCK:
                continue
            witnesses = [*_from_sentences(claim, sentence), *_from_rows(claim, clause, sentence)]
            if statement := _verdict(trend, clause, witnesses):
                yield statement
                break


def _verdict(trend: Trend, clause: Clause, witnesses: list[_Witness]) -> Statement | None:
    fewest = min((others for others, _, _, _ in witnesses), default=0)
    closest = [witness for witness in witnesses if witness[0] <= fewest + 1]
    if not closest or any(sign == trend.sign for _, sign, _, _ in closest):
        return None
    _, _, source, reason = min(closest)
    return Statement(clause.start, clause.end, Finding("contradicted", reason, kind="statement"), source)


def _from_sentences(claim: Mention, sentence: Sentence) -> Iterator[_Witness]:
    companies = sentence.matcher.companies
    for share, item, passage in sentence.matcher.index.prose.sentences_about(claim.terms):
        if (
            share < 1
            or not MAY_FORECAST.isdisjoint(passage.words)
            or other_time(claim.period, passage.period)
        ):
            continue
        if item.dated and (sentence.other_company or not companies.is_story_about_own(item, passage)):
            continue
        for clause in passage.clauses:
            for told in trends_in(clause):
                others = told.terms - claim.terms - sentence.company_terms - UNDERSTOOD
                if claim.terms <= told.terms and len(others) <= _MOST_OTHER_TERMS:
                    words = one_line(
                        item.text[passage.start + clause.start : passage.start + clause.end], _QUOTED
                    )
                    if not others or _is_not_a_part(claim):
                        yield len(others), told.sign, item.id, f"{item.id} says otherwise: {words}"


def _is_not_a_part(claim: Mention) -> bool:
    """Say whether the claim is particular enough that a phrase with more terms is not about a mere part of it."""
    return len(claim.terms - UNDERSTOOD) > 1


def _from_rows(claim: Mention, clause: Clause, sentence: Sentence) -> Iterator[_Witness]:
    part = _part_named(clause, sentence) - claim.terms
    for row in sentence.matcher.index.rows_about(claim.terms):
        first = row.entries[0]
        if part and part.isdisjoint(first.mention.context):
            continue
        others = row.terms - claim.terms - UNDERSTOOD
        if not _is_named(claim, row) or len(others) > (0 if first.is_labelled else _MOST_OTHER_TERMS):
            continue
        if first.item.fact and not only(claim.period, "versus", "year", "quarter"):
            continue  # a history has many changes, so the claim has to say which
        for new, old in changes_of(claim, row, sentence.matcher):
            is_percent = new.mention.figure.unit == PERCENT
            by_size = new.value < 0 > old.value and not {"loss", "losses", "used"}.isdisjoint(clause.words)
            comparable = is_percent == bool({"margin", "rate"} & claim.words) and (
                by_size or new.value > 0 < old.value
            )
            if comparable and new.value != old.value:
                sign = 1 if abs(new.value) > abs(old.value) else -1
                yield len(others), sign, new.item.id, f"{new.item.id} has {new.shown} after {old.shown}"


def _part_named(clause: Clause, sentence: Sentence) -> Terms:
    """Return the name that confines a trend to a part of the company, as in "higher sales at Waterworks"."""
    place = dropwhile(lambda word: word != "at", clause.words)
    return (terms_in(" ".join(place)) & sentence.passage.names) - sentence.company_terms


def _is_named(claim: Mention, row: Row) -> bool:
    """Say whether the row is the thing itself. A cash flow statement's "Inventories" is only the change in it."""
    source = row.entries[0].mention
    if source.tabular and (source.cue or ("flow" in source.context and "cash" not in claim.terms)):
        return False
    known = source.context if source.tabular else source.terms
    return claim.terms - UNDERSTOOD <= known and not contrasts(claim, source)
