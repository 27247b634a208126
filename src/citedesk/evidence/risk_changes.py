"""This module finds what is new, changed or dropped in a company's risk factors.

Sentences are compared by their stemmed words, without figures, dates or stop words, and wherever they stand. So a new
year, a new amount, a light edit or a moved paragraph is no change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from itertools import chain, groupby, pairwise
from typing import Literal, NamedTuple

import polars as pl

from citedesk.documents.kinds import kind_of
from citedesk.documents.search_index import Stems, stems_of
from citedesk.documents.search_terms import vocabulary
from citedesk.documents.stored import StoredDocument, passage_id
from citedesk.documents.titled_parts import risk_factors, risk_factors_by_title
from citedesk.records.documents import RiskChange, RiskChanges
from citedesk.text.language import sentences
from citedesk.text.periods import MONTHS

ReadTable = Callable[[StoredDocument], pl.DataFrame]

_MOST_CHANGES, _MOST_DROPPED, _MOST_SENTENCES = 8, 3, 6
_FEWEST_NEW_WORDS, _LEAST_NEW_SHARE, _MOST_KNOWN_PAIRS = 4, 0.4, 0.6
_WHOLE_RISK_SHARE, _FAMILIAR_WORD, _EVENT_GAIN = 0.7, 0.15, 1.5
_WHOLE_RISK_GAIN, _SAME_RISK_SHARE = 1.5, 0.75
_LEAST_UNSEEN_SHARE = 0.15
_FEWEST_SENTENCES = 3
"""A section with fewer only points elsewhere, or says that the company need not give its risks."""
_OVER_A_YEAR, _FILED_TOGETHER = timedelta(days=500), timedelta(days=7)

_WORD = re.compile(r"[^\W\d_]{2,}|[A-Z]\d+")
_PERIOD_WORDS = frozenset(
    [
        *MONTHS,
        *"first second third fourth three six nine twelve fiscal year years quarter months ended".split(),
    ]
)
_SIGNPOST = re.compile(
    r"\bform 10-[KQ]|\bform 20-F|\bitem \d|\brisk factors?\b|no material changes?|not (?:presently|currently) known"
    r"|^(?:see|refer to|please refer)\b|for (?:more|further|additional) (?:information|discussion|details)"
    r"|any (?:one )?(?:or more )?of (?:these|those|the following) risks"
    r"|carefully (?:consider|review)|(?:consider|review) carefully",
    re.I,
)
_EVENT = re.compile(
    r"\b(?:[Ii]n|[Oo]n|[Dd]uring|[Ss]ince)\b[\w ,]{1,40}\b20\d\d\b|\b[Ww]e (?:incurred|received|recorded|identified)\b"
)
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d ?%")


class _Sentence(NamedTuple):
    passage_id: str
    heading: str | None
    text: str
    stems: Stems

    @property
    def risk(self) -> str:
        """Return what stands for the sentence's risk factor, which is its heading if it has one."""
        return self.heading or self.passage_id


class _OtherSide:
    """This holds one side of a comparison, and says how much a sentence of the other side adds to it."""

    def __init__(self, known: Sequence[_Sentence]) -> None:
        self._pairs = {pair for sentence in known for pair in pairwise(sentence.stems)}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, sentence in enumerate(known):
            for stem in set(sentence.stems):
                self._holders[stem].append(number)

    def lacks(self, sentence: _Sentence) -> bool:
        """Say whether the sentence is neither an edit of one here, nor put together from several."""
        words, pairs = set(sentence.stems), set(pairwise(sentence.stems))
        if len(pairs & self._pairs) >= _MOST_KNOWN_PAIRS * len(pairs):
            return False
        shared = Counter(chain.from_iterable(self._holders.get(word, ()) for word in words))
        added = len(words) - max(shared.values(), default=0)
        return added >= max(_FEWEST_NEW_WORDS, _LEAST_NEW_SHARE * len(words))

    def lacks_subject(self, risk: Sequence[_Sentence]) -> bool:
        """Say whether a risk's title, or much of its text, has words that this side never uses."""
        if not self._holders.keys() >= set(risk[0].stems):
            return True
        words = {stem for sentence in risk for stem in sentence.stems}
        return len(words - self._holders.keys()) >= _LEAST_UNSEEN_SHARE * len(words)

    def substance(self, new: Sequence[_Sentence]) -> float:
        """Weigh sentences by the words that this text never uses. What has happened outweighs what might."""
        words = {stem for sentence in new for stem in sentence.stems}
        unseen = len(words - self._holders.keys())
        weight = unseen + _FAMILIAR_WORD * (len(words) - unseen)
        for sign in (_EVENT, _AMOUNT):
            if any(sign.search(sentence.text) for sentence in new):
                weight *= _EVENT_GAIN
        return weight


def risk_changes(documents: Sequence[StoredDocument], read: ReadTable) -> RiskChanges | None:
    """Return the latest changes in one company's risk factors, from its documents, which are oldest first.

    Most quarterly reports add nothing. The changes are then those of the last report that made any, back to the
    latest annual one.
    """
    reports = [one for one in documents if kind_of(one) in ("annual", "quarterly")]
    reports = list({one.text_id: one for one in reports}.values())
    if not reports:
        return None
    risks = cache(lambda report: _risks_of(report, documents, read))
    latest = found = _compare(reports, risks)
    while not found.changes and kind_of(reports[-1]) == "quarterly" and len(reports) > 1:
        reports = reports[:-1]
        found = _compare(reports, risks)
    if found is latest:
        return latest
    if not found.changes:
        both = (
            f"{latest.note} Of {found.document}: {found.note}" if latest.note != found.note else latest.note
        )
        return latest.model_copy(update={"note": both})
    later = f"The reports after this one, up to {latest.document}, add nothing to it."
    return found.model_copy(update={"note": " ".join(filter(None, (found.note, later)))})


def _risks_of(
    report: StoredDocument, documents: Sequence[StoredDocument], read: ReadTable
) -> list[_Sentence]:
    """Return a report's risks. An annual one may have no items, or leave them to its report to shareholders."""
    in_item = _risk_sentences(risk_factors(read(report)))
    if len(in_item) >= _FEWEST_SENTENCES or kind_of(report) == "quarterly":
        return in_item
    exhibits = [
        one
        for one in documents
        if kind_of(one) == "shareholders_report" and abs(one.known_at - report.known_at) <= _FILED_TOGETHER
    ]
    return _risk_sentences(risk_factors_by_title(pl.concat(map(read, [report, *exhibits]))))


def _compare(
    reports: Sequence[StoredDocument], risks: Callable[[StoredDocument], list[_Sentence]]
) -> RiskChanges:
    """Compare the last report with the annual report before it and, if it is quarterly, with the quarters between."""
    *before, report = reports
    annual = [one for one in before if kind_of(one) == "annual"][-1:]
    is_annual = kind_of(report) == "annual"
    earlier = annual if is_annual or not annual else before[before.index(annual[0]) :]
    result = RiskChanges(
        document=report.source, form=report.form or "", known_at=report.known_at, compared_with=[], changes=[]
    )
    now = risks(report)
    if not now and not is_annual:
        return result.model_copy(update={"note": "This quarterly report states no risk factors of its own."})
    if is_annual and len(now) < _FEWEST_SENTENCES:
        return result.model_copy(update={"note": "No risk factors were found in this report itself."})
    then = [risks(one) for one in earlier]
    if not then or len(then[0]) < _FEWEST_SENTENCES:
        note = "No earlier annual report with risk factors is known, so what is new cannot be told."
        return result.model_copy(update={"note": note})

    old = list(chain.from_iterable(then))
    added, added_count = _changes(now, _OtherSide(old), dropped=False)
    # A quarterly report gives only updates, so what it leaves out has not been dropped.
    dropped, dropped_count = _changes(old, _OtherSide(now), dropped=True) if is_annual else ([], 0)
    notes = [] if added or dropped else ["No risk was added, extended or dropped."]
    if report.known_at - annual[0].known_at > _OVER_A_YEAR:
        notes.append(
            f"The earlier annual report is from {annual[0].known_at:%Y}, so some changes may be older."
        )
    return result.model_copy(
        update={
            "compared_with": [one.source for one in earlier],
            "changes": [*added[:_MOST_CHANGES], *dropped[:_MOST_DROPPED]],
            "new_sentences": added_count,
            "dropped_sentences": dropped_count,
            "note": " ".join(notes) or None,
        }
    )


def _changes(side: list[_Sentence], other: _OtherSide, *, dropped: bool) -> tuple[list[RiskChange], int]:
    """Return the passages with sentences that the other side lacks, the most substantial first, and the count of
    those sentences. A sentence that is repeated counts once.
    """
    lacking = {sentence.stems: sentence for sentence in reversed(side) if other.lacks(sentence)}
    by_risk: dict[str, list[_Sentence]] = defaultdict(list)
    for sentence in side:
        by_risk[sentence.risk].append(sentence)
    weighed: list[tuple[float, RiskChange]] = []
    for risk in by_risk.values():
        new = [sentence for sentence in risk if lacking.get(sentence.stems) is sentence]
        parts = [list(part) for _, part in groupby(new, lambda sentence: sentence.passage_id)]
        is_whole = _words_in(new) >= _WHOLE_RISK_SHARE * _words_in(risk) and other.lacks_subject(risk)
        if is_whole:  # its opening says what the risk is
            opening = _change("dropped" if dropped else "new", parts.pop(0), other)
            weighed.append((other.substance(new) * _WHOLE_RISK_GAIN, opening))
        if dropped:  # a risk that is only shorter has not been dropped
            continue
        for before, part in enumerate(sorted(parts, key=other.substance, reverse=True)):
            change = _change("new" if is_whole else "changed", part, other)
            weighed.append((other.substance(part) * _SAME_RISK_SHARE**before, change))
    return [change for _, change in sorted(weighed, key=lambda pair: -pair[0])], len(lacking)


def _change(
    kind: Literal["new", "changed", "dropped"], part: list[_Sentence], other: _OtherSide
) -> RiskChange:
    shown = sorted(part, key=lambda sentence: other.substance([sentence]), reverse=True)[:_MOST_SENTENCES]
    texts = [sentence.text for sentence in part if sentence in shown]
    return RiskChange(change=kind, passage_id=part[0].passage_id, heading=part[0].heading, sentences=texts)


def _words_in(part: list[_Sentence]) -> int:
    return sum(len(sentence.stems) for sentence in part)


def _risk_sentences(passages: pl.DataFrame) -> list[_Sentence]:
    """Return the sentences of these passages, without those that only point to other places."""
    found = [
        (passage_id(row["whole"], row["number"]), row["heading"], text)
        for row in passages.iter_rows(named=True)
        for text in _sentences_in(row["text"])
        if not _SIGNPOST.search(text)
    ]
    ignored = vocabulary().stop | _PERIOD_WORDS
    words = [
        " ".join(word for word in _WORD.findall(text) if word.lower() not in ignored) for *_, text in found
    ]
    return [_Sentence(*one, stems) for one, stems in zip(found, stems_of(words), strict=True) if stems]


def _sentences_in(text: str) -> list[str]:
    """Each point of a list is a sentence."""
    points = re.split(r"(?:^|\n)\s*[•◦▪●·]\s*", text)
    return [" ".join(point[start:end].split()) for point in points for start, end in sentences(point)]
