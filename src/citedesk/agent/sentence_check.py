"""This module checks each sentence of an answer for the company that it is about, and against what it cites.

An answer need not cite anything. What it does cite must have come up, and must have the figures beside it.
"""

import re
from collections.abc import Iterator

from citedesk.agent.sources.collection import Sources
from citedesk.checker import Checker
from citedesk.documents.stored import PASSAGE_ID
from citedesk.records.claims import CheckResult, Claim
from citedesk.text.formatting import one_line
from citedesk.text.language import sentences
from citedesk.text.periods import find_periods

_DATED_ID = re.compile(r"_d\d{8}")
_BRACES = re.compile(r"\{[^{}]*\}")
_THE_PERSON = re.compile(r"\b(?:you|your|tus?|usted)\b", re.I)
_BRACKETS = re.compile(r"\[[^\[\]\n]{1,200}\](?!\()")
_REFERENCE = re.compile(r"(?<![\w.-])(?:[A-Z][\w.-]{0,23}\.)?[enp]\d{1,6}\b")
"""A story, an event or a post is cited as `n1`, or as `AAPL.n1`."""


def check_sentences(text: str, sources: Sources) -> CheckResult:
    """Check a text. Each citation is a claim too, and a sentence that cites is held to what it cites."""
    cited = sorted(_citations(text))
    plain = text
    for start, end in cited:  # an id's digits are no figure
        plain = plain[:start] + " " * (end - start) + plain[end:]
    results: dict[Checker, CheckResult] = {}
    claims: list[Claim] = []
    unchecked, subject, paragraph = [], "", 0
    for start, end in sentences(plain):
        subject = sources.subject_of(_BRACES.sub("", plain[start:end]), subject)
        paragraph = max(plain.rfind("\n\n", 0, start), paragraph)
        is_a_row = plain[start:end].lstrip().startswith("|")  # its dates may be in the table's headings
        checker = sources.checker(subject, _gives_a_time(plain[paragraph if is_a_row else start : end]))
        if checker not in results:
            results[checker] = checker.check(plain)
        result = results[checker]
        own = [claim for claim in result.claims if start <= claim.start < end]
        spans = [span for span in cited if start <= span[0] < end]
        cites = {key for first, last in spans for key in sources.cited_with(text[first:last])}
        if cites and all(claim.verdict == "supported" for claim in own):
            # The sentences before it may say whose figures these are, or hold the operands of a sum.
            again = checker.check(plain[paragraph:end], cites).claims
            own = [moved(claim, paragraph) for claim in again if paragraph + claim.start >= start]
        own = [_held_to_the_person(claim, plain[start:end], sources) for claim in own]
        claims += (_held_to_subject(claim, subject, sources) for claim in own)
        claims += (_citation(text, span, own, sources) for span in spans)
        if any(words in one_line(plain[start:end]) for words in result.unchecked):
            unchecked.append(one_line(text[start:end]))
    return CheckResult(claims=sorted(claims, key=lambda claim: claim.start), unchecked=unchecked)


def moved(claim: Claim, distance: int) -> Claim:
    """Return a claim at its place in a text that has `distance` more characters before it."""
    return claim.model_copy(update={"start": claim.start + distance, "end": claim.end + distance})


def _gives_a_time(words: str) -> bool:
    """Say whether the words name a day or a month, or a fact by its day."""
    parts = {part for span in find_periods(words) for part, _ in span.period}
    return "month" in parts or bool(_DATED_ID.search(words))


def _held_to_the_person(claim: Claim, sentence: str, sources: Sources) -> Claim:
    """Refuse a formula that uses the person's numbers in a sentence that is not about the person."""
    uses_theirs = claim.calculation and not sources.given.keys().isdisjoint(claim.calculation.operands)
    if not uses_theirs or _THE_PERSON.search(_BRACES.sub("", sentence)):
        return claim
    reason = "it uses a number that only the person gave, so its sentence must be about them"
    return claim.model_copy(update={"verdict": "unsupported", "reason": reason})


def _held_to_subject(claim: Claim, subject: str, sources: Sources) -> Claim:
    """Refuse a formula that uses only other companies' facts."""
    whose = sources.companies_of(claim.calculation.operands) if claim.calculation else set()
    if not subject or not whose or subject in whose:
        return claim
    reason = (
        f"wrong company: the sentence is about {subject}, and these facts are of {', '.join(sorted(whose))}"
    )
    return claim.model_copy(update={"verdict": "contradicted", "reason": reason})


def _citations(text: str) -> Iterator[tuple[int, int]]:
    yield from (found.span() for found in PASSAGE_ID.finditer(text))
    for brackets in _BRACKETS.finditer(text):
        yield from (found.span() for found in _REFERENCE.finditer(text, *brackets.span()))


def _citation(text: str, span: tuple[int, int], beside: list[Claim], sources: Sources) -> Claim:
    """Each call numbers its stories from `n1`, so the one that has the sentence's figures is the one meant."""
    name = text[slice(*span)]
    fitting = sources.named(name)
    meant = [key for key in fitting if any(claim.source == key for claim in beside)] or fitting
    return Claim(
        text=name,
        start=span[0],
        end=span[1],
        kind="citation",
        verdict="supported" if meant else "unsupported",
        reason="the source exists" if meant else "no source has this id",
        source=meant[0] if len(meant) == 1 else None,
    )
