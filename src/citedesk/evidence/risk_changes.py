"""This module finds what is new, changed or dropped in a company's risk factors.

Sentences are compared by their stemmed words, without figures, dates or stop words, and wherever they stand. So a new
year, a new amount, a light edit or a moved paragraph is no change.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import timedelta
from itertools import chain, pairwise
from typing import NamedTuple

import polars as pl

from citedesk.documents.form_parts import ANNUAL_FORMS, QUARTERLY_FORM, in_part
from citedesk.documents.search_index import Stems, stems_of
from citedesk.documents.search_terms import vocabulary
from citedesk.documents.stored import StoredDocument, passage_id
from citedesk.records.documents import RiskChange, RiskChanges
from citedesk.text.language import sentences
from citedesk.text.periods import MONTHS

ReadTable = Callable[[StoredDocument], pl.DataFrame]

_MOST_CHANGES, _MOST_DROPPED, _MOST_SENTENCES = 8, 3, 6
_FEWEST_NEW_WORDS, _LEAST_NEW_SHARE, _MOST_KNOWN_PAIRS = 4, 0.4, 0.6
_WHOLE_RISK_SHARE, _FAMILIAR_WORD, _EVENT_GAIN = 0.7, 0.15, 1.5
_WHOLE_RISK_GAIN, _SAME_RISK_SHARE = 2.0, 0.75
_FEWEST_SENTENCES = 3
"""A section with fewer only points elsewhere, or says that the company need not give its risks."""
_OVER_A_YEAR = timedelta(days=500)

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
    r"|any (?:one )?(?:or more )?of (?:these|those|the following) risks",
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
    reports = [one for one in documents if one.form in (*ANNUAL_FORMS, QUARTERLY_FORM)]
    reports = list({one.text_id: one for one in reports}.values())
    if not reports:
        return None
    latest = found = _compare(reports, read)
    while not found.changes and found.form == QUARTERLY_FORM and len(reports) > 1:
        reports = reports[:-1]
        found = _compare(reports, read)
    if found is latest:
        return latest
    if not found.changes:
        both = (
            f"{latest.note} Of {found.document}: {found.note}" if latest.note != found.note else latest.note
        )
        return latest.model_copy(update={"note": both})
    later = f"The reports after this one, up to {latest.document}, add nothing to it."
    return found.model_copy(update={"note": " ".join(filter(None, (found.note, later)))})


def _compare(reports: Sequence[StoredDocument], read: ReadTable) -> RiskChanges:
    """Compare the last report with the annual report before it and, if it is quarterly, with the quarters between."""
    *before, report = reports
    annual = [one for one in before if one.form in ANNUAL_FORMS][-1:]
    is_annual = report.form in ANNUAL_FORMS
    earlier = annual if is_annual or not annual else before[before.index(annual[0]) :]
    result = RiskChanges(
        document=report.source, form=report.form or "", known_at=report.known_at, compared_with=[], changes=[]
    )
    now = _risk_sentences(read(report))
    if not now and not is_annual:
        return result.model_copy(update={"note": "This quarterly report states no risk factors of its own."})
    if is_annual and len(now) < _FEWEST_SENTENCES:
        return result.model_copy(update={"note": "No risk factors were found in this report itself."})
    then = [_risk_sentences(read(one)) for one in earlier]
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
    by_passage: dict[str, list[_Sentence]] = defaultdict(list)
    for sentence in side:
        if lacking.get(sentence.stems) is sentence:
            by_passage[sentence.passage_id].append(sentence)
    in_risk, lacking_in_risk = (
        Counter[str](),
        Counter[str](),
    )  # in words, so that a short heading decides nothing
    for sentence in side:
        in_risk[sentence.risk] += len(sentence.stems)
        if sentence.stems in lacking:
            lacking_in_risk[sentence.risk] += len(sentence.stems)
    times_given = Counter[str]()
    weighed = []
    for new in sorted(by_passage.values(), key=other.substance, reverse=True):
        risk = new[0].risk
        is_whole_risk = lacking_in_risk[risk] >= _WHOLE_RISK_SHARE * in_risk[risk]
        if dropped and (times_given[risk] or not is_whole_risk):  # a risk that is only shorter is not dropped
            continue
        shown = sorted(new, key=lambda sentence: other.substance([sentence]), reverse=True)[:_MOST_SENTENCES]
        change = RiskChange(
            change="dropped" if dropped else "new" if is_whole_risk else "changed",
            passage_id=new[0].passage_id,
            heading=new[0].heading,
            sentences=[sentence.text for sentence in new if sentence in shown],
        )
        weight = other.substance(new) * _SAME_RISK_SHARE ** times_given[risk]
        weighed.append((weight * _WHOLE_RISK_GAIN if is_whole_risk else weight, change))
        times_given[risk] += 1
    return [change for _, change in sorted(weighed, key=lambda pair: -pair[0])], len(lacking)


def _risk_sentences(passages: pl.DataFrame) -> list[_Sentence]:
    """Return the sentences of a report's risk factors, without those that only point to other places."""
    found = [
        (passage_id(row), row["heading"], text)
        for row in passages.filter(in_part("risk_factors")).iter_rows(named=True)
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
