"""This module puts the result of a check into words. It never says more of a text than was checked."""

from collections.abc import Iterator

from citedesk.records.checks import TextCheck
from citedesk.records.claims import Claim
from citedesk.text.formatting import one_line

_LONGEST_CLAIM, _LONGEST_SENTENCE = 60, 300


def place_heading(result: TextCheck) -> str:
    """Return what the places of claims count. Markup's lines mean nothing once its text is taken out."""
    if result.page_starts:
        return "page"
    return "" if result.extracted_text else "line"


def claim_rows(result: TextCheck) -> list[tuple[str, str, str, str]]:
    """Return each claim's place, its words, its verdict and the reason."""
    return [
        (
            _place(result, claim.start),
            one_line(claim.text, _LONGEST_CLAIM),
            _verdict(claim),
            one_line(claim.reason),
        )
        for claim in result.claims
    ]


def unchecked_rows(result: TextCheck) -> Iterator[tuple[str, str]]:
    """Yield the place and the words of each sentence that nothing checked."""
    after = 0
    for sentence in result.unchecked:
        start = result.text.find(sentence, after)
        if start < 0:
            start = result.text.find(sentence)
        else:
            after = start + len(sentence)
        yield _place(result, start) if start >= 0 else "", one_line(sentence, _LONGEST_SENTENCE)


def failures_of(result: TextCheck) -> list[str]:
    """Return a line for each claim that is not supported, and for each sentence that nothing checked."""
    rows = [(place, f"{text}: {verdict}, {why}") for place, text, verdict, why in claim_rows(result)]
    failed = [row for row, claim in zip(rows, result.claims, strict=True) if claim.verdict != "supported"]
    failed += [(place, f"not checked: {sentence}") for place, sentence in unchecked_rows(result)]
    return [f"{place_heading(result)} {place}: {line}" if place else line for place, line in failed]


def summary_of(result: TextCheck) -> list[str]:
    """Return sentences that say what passed, what nothing checked, and whether a verifier ran."""
    failed = [claim for claim in result.claims if claim.verdict != "supported"]
    if result.claims:
        said = [f"{len(result.claims) - len(failed)} of {len(result.claims)} claims are supported."]
    else:
        said = ["It has no figures to check."]
    if near := sum(claim.near_miss for claim in failed):
        said.append("1 is a near miss." if near == 1 else f"{near} are near misses.")
    if len(result.unchecked) == 1:
        said.append("1 sentence asserts something that nothing checked.")
    elif result.unchecked:
        said.append(f"{len(result.unchecked)} sentences assert things that nothing checked.")
    if result.verifier:
        said.append(f"The verifier {result.verifier} gave a second opinion.")
    elif result.outcome:
        said.append(f"The verifier did not finish, so these results are code's alone. {result.reason}")
    else:
        said.append("No verifier ran.")
    return said


def _place(result: TextCheck, start: int) -> str:
    if result.extracted_text:
        return str(result.page_at(start) or "")
    return str(result.line_at(start))


def _verdict(claim: Claim) -> str:
    if claim.verdict == "supported":
        return claim.verdict
    return "NEAR MISS" if claim.near_miss else claim.verdict.upper()
