"""This module holds an answer to its own conversation's tool results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from citedesk.agent.filling import filled_answer, is_filled_in
from citedesk.agent.sentence_check import check_sentences
from citedesk.agent.sources.collection import Sources
from citedesk.agent.sources.person import with_their_ids
from citedesk.checker.second_opinion import Verifier
from citedesk.records.answers import CheckedAnswer
from citedesk.records.claims import CheckResult, Claim

HOW_TO_WRITE_FIGURES = (
    "Code fills in a fact's id, as in {close}, or a formula over ids, as in {= close / sma_50 - 1}, with its unit, "
    "so do no arithmetic yourself. With several stocks write {MSFT.close}. "
    "The person's own numbers may go in a formula as they are. "
    "A past bar is {close_d20250131}, and its sentence must give its date."
)
_TOOL_CALL = re.compile(
    r"</?(?:tool_call|function|invoke)|\[TOOL_CALLS\]|\A\W{0,12}(?:json)?\W*\{.*\"(?:arguments|parameters)\"\s*:",
    re.S,
)
_MEANT_TO_BE_FILLED = re.compile(r"(?<![A-Za-z}])\{\s*(?:=|\w[\w.-]*\s*[-+*/}]|\w[\w.-]*\Z)[^{}\n]{0,200}\}?")
"""This leaves JSON and TeX alone."""
_NAME = re.compile(r"[A-Za-z][\w.]*")
_MOST_SUGGESTED = 4


@dataclass(frozen=True)
class AnswerCheck:
    """This decides whether a draft may be shown. Without `sources`, its figures are not looked at."""

    sources: Sources | None
    lang: str = "en"
    verifier: Verifier | None = None

    def faults_in(self, draft: str) -> list[str]:
        """Return a sentence for each reason that code has for not showing the draft."""
        draft = self._with_ids(draft)
        return self._faults(draft, self._check(draft))

    def shown_so_far(self, draft: str) -> str | None:
        """Return the beginning of a draft as a reader may see it, or None if it must be held back."""
        if self.sources and self.verifier:  # it reads the whole answer, and may fault any sentence
            return None
        draft = self._with_ids(draft)
        result = self._check(draft)
        return None if self._faults(draft, result) else self._answer(draft, result).text

    async def judge(self, draft: str, step: str) -> tuple[CheckedAnswer | None, list[str]]:
        """Return the answer that a whole draft gives, or None with its faults. A verifier may raise `RunStopped`."""
        draft = self._with_ids(draft)
        result = self._check(draft)
        if self.sources and self.verifier and not self._faults(draft, result):
            result = await self.verifier.review(draft, result, self.sources.items, step)
        faults = self._faults(draft, result)
        return (None if faults else self._answer(draft, result)), faults

    def _with_ids(self, draft: str) -> str:
        return with_their_ids(draft, self.sources.given) if self.sources else draft

    def _check(self, draft: str) -> CheckResult:
        if self.sources is None:
            return CheckResult(claims=[])
        result = check_sentences(draft, self.sources)
        return result.model_copy(update={"claims": [*result.claims, *_unfilled(draft, result.claims)]})

    def _faults(self, draft: str, result: CheckResult) -> list[str]:
        if not draft.strip():
            return ["The answer is empty."]
        if _TOOL_CALL.search(draft):
            return ["That is a tool call written as text. Call the tool properly, or answer in words."]
        failed = [claim for claim in result.claims if claim.verdict != "supported"]
        return [
            f"{claim.text!r}: {(self._ambiguity(claim) or claim.reason).rstrip('.')}." for claim in failed
        ]

    def _ambiguity(self, claim: Claim) -> str | None:
        """Return the ids to choose from, if a placeholder or a formula has a name that fits several facts."""
        if self.sources and is_filled_in(claim):
            for name in _NAME.findall(claim.text):
                if len(ids := self.sources.named(name)) > 1:
                    return f"{name} fits several facts, so write one of {', '.join(ids[-_MOST_SUGGESTED:])}"
        return None

    def _answer(self, draft: str, result: CheckResult) -> CheckedAnswer:
        return (
            filled_answer(draft, result, self.sources, self.lang)
            if self.sources
            else CheckedAnswer(text=draft)
        )


def _unfilled(draft: str, claims: list[Claim]) -> Iterator[Claim]:
    """Yield a fault for whatever was meant to be filled in, and that the checker has not read as such."""
    read = [claim for claim in claims if is_filled_in(claim)]
    for found in _MEANT_TO_BE_FILLED.finditer(draft):
        if not any(claim.start <= found.start() < claim.end for claim in read):
            yield Claim(
                text=found[0],
                start=found.start(),
                end=found.end(),
                verdict="unsupported",
                reason="no tool has given a fact with this id, so it cannot be filled in",
                kind="placeholder",
            )
