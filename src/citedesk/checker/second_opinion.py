"""A verifier gives a second opinion on the sentences that code let pass. It can only add faults.

This module chooses the sentences and applies the opinions. `models/judge.py` has the part that calls a model.
A live run's verifier is `Run.verifier`, and a replay's is `recorded_verifier`.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from citedesk.checker.excerpts import Excerpt
from citedesk.checker.sources import Item
from citedesk.records.claims import CheckResult, Claim
from citedesk.text.formatting import format_value, one_line
from citedesk.text.language import sentences

Finding = Literal["supported", "contradicted", "not_stated", "undecided"]
_ABOUT_THE_PERSON = re.compile(r"\b(?:you|your|yours|usted|tus?|sus?)\b", re.I)
_QUOTED = 160


@dataclass(frozen=True)
class CheckedText:
    """This is a text with code's verdicts on it, and the sources that code held it to."""

    text: str
    result: CheckResult
    items: Sequence[Item]
    cites: Collection[str] | None = None
    """These are the ids that the whole text cites, as given to `Checker.check`."""


class Question(NamedTuple):
    """A question is one sentence as a reader will see it, with the sources that it rests on."""

    sentence: str
    items: Sequence[Item]
    used: Sequence[str]
    """These are the ids of the items in which code found the sentence's figures."""


class Opinion(NamedTuple):
    """An opinion answers one question. A contradiction has the excerpt that it rests on."""

    finding: Finding
    excerpt: Excerpt | None = None


class Judge(Protocol):
    """A judge gets opinions from a model."""

    async def opinions(self, questions: Sequence[Question], step: str) -> list[Opinion]:
        """Return one opinion for each question, or raise `RunStopped`."""


class _Sentence(NamedTuple):
    start: int
    end: int
    question: Question


@dataclass(frozen=True)
class Verifier:
    """A verifier reviews what `Checker.check` returned.

    A review either covers every sentence that it should, or raises `RunStopped`: at a cap, when the model
    fails, or when its replies cannot be read. So a result that names a verifier was wholly reviewed.
    """

    name: str
    judge: Judge

    async def review(
        self,
        text: str,
        result: CheckResult,
        items: Sequence[Item],
        step: str,
        cites: Collection[str] | None = None,
    ) -> CheckResult:
        """Return the result with a `statement` claim for each sentence that the verifier faults.

        Give the text, the items and the `cites` that the checker had. Placeholders and formulas are filled
        in here. The calls are journalled as `<step>/verifier`, and a step may be reviewed any number of times.
        """
        (reviewed,) = await self.review_all([CheckedText(text, result, items, cites)], step)
        return reviewed

    async def review_all(self, texts: Sequence[CheckedText], step: str) -> list[CheckResult]:
        """Review several texts, such as the points of one draft, in as few calls as possible."""
        asked = [list(_sentences_to_review(checked)) for checked in texts]
        questions = [sentence.question for found in asked for sentence in found]
        opinions = iter(await self.judge.opinions(questions, step))
        return [
            self._apply(checked, [(sentence, next(opinions)) for sentence in found])
            for checked, found in zip(texts, asked, strict=True)
        ]

    def _apply(self, checked: CheckedText, answers: list[tuple[_Sentence, Opinion]]) -> CheckResult:
        claims, settled, doubted = list(checked.result.claims), set[str](), set[str]()
        for (start, end, _), opinion in answers:
            written = checked.text[start:end]
            is_faulted = opinion.finding in ("contradicted", "not_stated")
            (settled if is_faulted or opinion.finding == "supported" else doubted).add(one_line(written))
            if is_faulted:
                claims.append(self._fault(written, start, opinion))
        cleared = settled - doubted
        return checked.result.model_copy(
            update={
                "claims": sorted(claims, key=lambda claim: claim.start),
                "unchecked": [text for text in checked.result.unchecked if one_line(text) not in cleared],
                "verifier": self.name,
            }
        )

    def _fault(self, written: str, start: int, opinion: Opinion) -> Claim:
        excerpt = opinion.excerpt
        finds = "the sources do not say this"
        if excerpt:
            finds = f"it contradicts {excerpt.source}: “{one_line(excerpt.text, _QUOTED)}”"
        return Claim(
            text=written,
            start=start,
            end=start + len(written),
            kind="statement",
            verdict="contradicted" if excerpt else "unsupported",
            reason=f"the verifier {self.name} finds that {finds}",
            source=excerpt.source if excerpt else None,
        )


def _sentences_to_review(checked: CheckedText) -> Iterator[_Sentence]:
    """Yield the sentences whose claims all passed, and the unchecked ones that have no fault."""
    text, claims = checked.text, sorted(checked.result.claims, key=lambda claim: claim.start)
    starts = [claim.start for claim in claims]
    unchecked = set(map(one_line, checked.result.unchecked))
    by_id = {name.lower(): item for item in checked.items for name in (*item.aliases, item.id)}
    for first, last in sentences(text):
        own = claims[bisect_left(starts, first) : bisect_left(starts, last)]
        written = text[first:last].strip()
        if any(claim.verdict != "supported" for claim in own) or written.startswith("|"):
            continue
        if not own and one_line(written) not in unchecked:
            continue
        start = text.index(written, first)
        end = start + len(written)
        items = _sources_of(own, checked, by_id)
        if not _ABOUT_THE_PERSON.search(written):
            items = [item for item in items if not item.personal]
        yield _Sentence(start, end, Question(_as_read(text, start, end, own, by_id), items, _used_by(own)))


def _sources_of(claims: list[Claim], checked: CheckedText, by_id: dict[str, Item]) -> Sequence[Item]:
    """Return what a sentence cites and takes its figures from, or every source if it cites none."""
    cited = [*(checked.cites or ()), *(c.source for c in claims if c.kind == "citation" and c.source)]
    if not cited:
        return checked.items
    cited += _used_by(claims)
    return list(dict.fromkeys(by_id[name.lower()] for name in cited if name.lower() in by_id))


def _used_by(claims: list[Claim]) -> list[str]:
    sources = [claim.source for claim in claims if claim.source and claim.kind != "citation"]
    operands = [name for claim in claims if claim.calculation for name in claim.calculation.operands]
    return list(dict.fromkeys([*sources, *operands]))


def _as_read(text: str, start: int, end: int, claims: list[Claim], by_id: dict[str, Item]) -> str:
    """Return a sentence with its placeholders and formulas filled in, and without its citations."""
    parts = []
    for claim in claims:
        shown = _shown(claim, by_id.get((claim.source or "").lower()))
        if shown is not None and claim.start >= start:
            parts += [text[start : claim.start], shown]
            start = claim.end
    plain = re.sub(r"\[[\s,;]*\]|[*`]", "", "".join([*parts, text[start:end]]))
    return re.sub(r" (?=[.,;])", "", one_line(plain)).lstrip("-+•#> ")


def _shown(claim: Claim, item: Item | None) -> str | None:
    """Return what a reader sees in a claim's place, or None if that is the claim as written."""
    if claim.kind == "citation":
        return ""
    figure = claim.calculation or (item.fact if item and claim.kind == "placeholder" else None)
    if figure is None or "{" not in claim.text:
        return None
    value = abs(figure.value) if claim.unsigned else figure.value
    return f"{value:.2f} percentage points" if figure.unit == "pp" else format_value(value, figure.unit)
