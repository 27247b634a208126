"""This module checks statements such as "revenue shrank", "it grew by double digits" and "it swung to a loss"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from citedesk.checker.derived import changes_of, current_ones
from citedesk.checker.index import Row
from citedesk.checker.sources import Entry
from citedesk.checker.statements.sentence import Sentence, Statement, judged
from citedesk.checker.what import UNDERSTOOD
from citedesk.checker.when import earlier_ones, month_count, time_fault
from citedesk.text.clauses import Clause
from citedesk.text.figures import PERCENT
from citedesk.text.measures import MEASURES, PARTS
from citedesk.text.mentions import Mention
from citedesk.text.periods import only
from citedesk.text.terms import NO_TERMS, Terms, terms_in
from citedesk.text.vocabulary import BETTER_OR_WORSE, CAUSES, COPULAS, DIRECTIONS, NEGATORS, Kind

_PACE = re.compile(r"\b(single|double|triple)[- ]digits?\b", re.I)
_PACES = {"single": (0, 10), "double": (10, 100), "triple": (100, 1000)}
_PACE_TERMS = terms_in("single double triple digit pace clip low mid high")
_OF_A_RATE = frozenset(
    "slowed accelerated accelerating accelerates eased recovered recovering rebounded".split()
)
_COMPARATIVES = dict.fromkeys(("higher", "wider", "larger", "bigger", "fatter"), 1) | dict.fromkeys(
    ("lower", "thinner", "narrower", "smaller", "slimmer"), -1
)
_OF_ANY_RESULT = terms_in("money generate produce post")
_RETURN = terms_in("return")
_RESULT = re.compile(
    r"\b(?:(?P<swing>swung|swings|turned|returned|slipped|fell|dipped)\s(?:back\s)?(?:in)?to|(?:in)?to(?=\san?\s(?:net|operating))"
    r"|post(?:ed)?|report(?:ed)?|made|make"
    r"|booked|recorded|ran)\s(?:an?\s)?(?:quarterly\s|annual\s)?(?P<result>(?:net\s|operating\s)?(?:loss|profit))\b"
    r"(?!\s(?:on|from|margin|growth))"
    r"|\b(?P<state>lost money|losing money|loss-making|unprofitable|profitable)\b"
    r"|\b(?:is|was|were|are|turned|remain(?:s|ed)?|went)\s(?P<sign>negative|positive)\b"
    r"|\b(?P<adjective>negative|positive)\s(?P<measure>(?:free |operating )?cash flow|equity|working capital)",
    re.I,
)


def trends(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each clause that says which way something went, and gives no figure."""
    for clause in sentence.passage.clauses:
        if clause.figures or clause.opener in CAUSES or not (move := _movement(clause)):
            continue
        word, sign = move
        pace = _PACE.search(sentence.text, clause.start, clause.end)
        terms = clause.terms - terms_in(word) - (_PACE_TERMS if pace else NO_TERMS)
        claim = sentence.subject_of(clause, terms)
        denied = not NEGATORS.isdisjoint(clause.words)
        outcomes = []
        for entry, change, reason in _changes(claim, word, sentence):
            is_true = sign * change > 0
            if pace and is_true:
                low, high = _PACES[pace[1].lower()]
                is_true = low <= round(abs(change)) < high
            outcomes.append((is_true != denied, entry, reason))
        yield from judged(clause.start, clause.end, outcomes)


def _movement(clause: Clause) -> tuple[str, int] | None:
    """Return the clause's one word of movement and its sign. "Growth slowed" is about a rate, and has none."""
    for comparative, following in pairwise(clause.words):
        if comparative in _COMPARATIVES and following == "than":
            return (comparative, _COMPARATIVES[comparative]) if only(clause.period, "versus") else None
    moves = [w for w in clause.words if w in DIRECTIONS and DIRECTIONS[w][1] not in (Kind.RESULT, Kind.SIZE)]
    if len(moves) != 1 or moves[0] in _OF_A_RATE:
        return None
    word = moves[0]
    sign, kind = DIRECTIONS[word]
    if kind is Kind.ADVERB and (COPULAS.isdisjoint(clause.words) or word not in ("up", "down")):
        return None
    if kind is Kind.NOUN and not any("digit" in other for other in clause.words):
        return None
    return word, sign


def _changes(claim: Mention, word: str, sentence: Sentence) -> Iterator[tuple[Entry, float, str]]:
    """Yield each change that the sources give the claim's subject, as a percentage where it can be one."""
    matcher = sentence.matcher
    if word in BETTER_OR_WORSE and not claim.terms & {"revenue", "profit"}:
        return
    terms = claim.terms
    if terms and terms <= {"stock", "price"}:
        if not only(claim.period, "span"):
            return  # a price goes both ways, so the claim has to say when
        terms = _RETURN
    for row in _rows_of(terms, sentence):
        margin = "margin" in claim.subjects
        for entry in row.entries:
            usable = entry.mention.moves and entry.mention.direction and entry.mention.figure.unit == PERCENT
            usable = usable and not margin and not time_fault(claim, entry) and _is_recent(claim, entry, row)
            if usable and not matcher.companies.fault(claim, entry, matcher.index):
                yield entry, entry.value, f"{entry.item.id} has a change of {entry.value:+.1f}%"
        for new, old in changes_of(claim, row, matcher):
            is_comparable = new.value > 0 and old.value > 0 and margin == (new.mention.figure.unit == PERCENT)
            if is_comparable and new.value != old.value:
                change = 100 * (new.value / old.value - 1)
                yield new, change, f"{new.item.id} has {new.shown} after {old.shown}"


def _is_recent(claim: Mention, entry: Entry, row: Row) -> bool:
    """Say whether the claim names the figure's year, or the figure is the latest of its row."""
    latest = max(month_count(other) or 0 for other in row.entries)
    return bool(only(claim.period, "year")) or (month_count(entry) or 0) == latest


def _rows_of(terms: Terms, sentence: Sentence) -> list[Row]:
    """Return the rows that measure exactly what the terms name."""
    rows = sentence.matcher.index.rows_about(terms) if terms else []
    return [row for row in rows if row.terms - UNDERSTOOD <= terms <= row.terms | _table_context(row)]


def _table_context(row: Row) -> Terms:
    first = row.entries[0].mention
    return first.context if first.tabular and row.terms else row.terms


def signs_of_results(sentence: Sentence) -> Iterator[Statement]:
    """Yield a verdict on each statement that a result was a loss or a profit, or that it swung to one."""
    for match in _RESULT.finditer(sentence.text):
        clause = sentence.clause_at(match.start())
        denied = not NEGATORS.isdisjoint(clause.words)
        if (clause.figures and not match["swing"]) or (denied and (match["swing"] or "any" in clause.words)):
            continue
        said = match[0].lower()
        sign = -1 if re.search("los[st]|losing|unprofitable|negative", said) else 1
        if denied:
            sign = -sign
        if match["sign"]:
            terms = terms_in(sentence.text[clause.start : match.start()])
        else:
            terms = terms_in(match["measure"] or match["result"] or "profit")
            others = clause.terms - terms - sentence.company_terms - terms_in(said) - _OF_ANY_RESULT
            if others and (" " not in (match["result"] or "") or _names_a_part(others, sentence)):
                continue  # it is said of something else, such as a segment
        claim = sentence.subject_of(clause, terms)
        outcomes = []
        for row in _rows_of(claim.terms, sentence):
            levels = current_ones(claim, row.entries, sentence.matcher)
            latest = max((month_count(entry) or 0 for entry in levels), default=0)
            for entry in levels:
                if entry.is_labelled and (month_count(entry) or latest) == latest:
                    outcomes += _outcome(entry, row, claim, sign, swung=bool(match["swing"]))
        yield from judged(*match.span(), outcomes)


def _names_a_part(terms: Terms, sentence: Sentence) -> bool:
    has_a_profit = any(
        "profit" in row.terms and row.entries[0].is_labelled
        for row in sentence.matcher.index.rows_about(terms - MEASURES)
    )
    return (
        has_a_profit or bool(terms & PARTS) or any(not owner.is_company for owner in sentence.passage.owners)
    )


def _outcome(
    entry: Entry, row: Row, claim: Mention, sign: int, *, swung: bool
) -> list[tuple[bool, Entry, str]]:
    reason = f"{entry.item.id} has {entry.shown}"
    if not swung or sign * entry.value <= 0:
        return [(sign * entry.value > 0, entry, reason)]
    earlier = earlier_ones(entry, row.entries, claim)
    return [(sign * old.value < 0, entry, f"{reason} after {old.shown}") for old in earlier]
