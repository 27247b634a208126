"""This module turns a draft that has passed the check into the answer that is shown and stored."""

from collections.abc import Iterator

from citedesk.agent.sentence_check import moved
from citedesk.agent.sources.collection import Sources
from citedesk.checker.formulas.working import with_values
from citedesk.present.prose import fill_in
from citedesk.records.answers import AnswerSource, CheckedAnswer
from citedesk.records.claims import Calculation, CheckResult, Claim
from citedesk.text.formatting import format_calculated, one_line


def filled_answer(draft: str, result: CheckResult, sources: Sources, lang: str) -> CheckedAnswer:
    """Put values in place of placeholders and formulas, and list the sources that the claims name."""
    facts = {
        claim.source: fact for claim in result.claims if claim.source and (fact := sources.fact(claim.source))
    }
    braced = [claim for claim in result.claims if is_filled_in(claim)]

    def filled(start: int, end: int) -> str:
        within = [moved(claim, -start) for claim in braced if start <= claim.start and claim.end <= end]
        return fill_in(draft[start:end], within, facts, lang)

    text = filled(0, len(draft))
    claims, used = [], dict[str, AnswerSource]()
    for claim in result.claims:
        own = list(_sources_of(claim, sources, lang))
        used |= {source.id: source for source in own}
        start, end = len(filled(0, claim.start)), len(filled(0, claim.end))
        changes = {"text": text[start:end], "start": start, "end": end, "source": own[0].id if own else None}
        claims.append(claim.model_copy(update=changes))
    unchecked = list(result.unchecked)
    for claim in braced:
        unchecked = [
            words.replace(one_line(claim.text), filled(claim.start, claim.end), 1) for words in unchecked
        ]
    return CheckedAnswer(
        text=text,
        claims=claims,
        sources=list(used.values()),
        unchecked=unchecked,
        figures_checked=True,
        verifier=result.verifier,
    )


def is_filled_in(claim: Claim) -> bool:
    """Say whether a claim is something in braces, which a reader never sees as it was written."""
    return claim.kind != "statement" and "{" in claim.text


def _sources_of(claim: Claim, sources: Sources, lang: str) -> Iterator[AnswerSource]:
    """Yield the claim's source. A calculation is a source of its own, and its operands follow it."""
    if claim.calculation:
        yield from _calculation(claim.calculation, sources, lang)
    elif claim.source and (source := sources.shown(claim.source, lang)):
        if claim.kind == "derived":  # the source has an operand, and not the figure itself
            label = f"Worked out: {claim.reason}"
            yield AnswerSource(id=f"= {claim.text} at {claim.start}", label=label, value=claim.text)
        yield source


def _calculation(calculation: Calculation, sources: Sources, lang: str) -> list[AnswerSource]:
    keys = [key for name in calculation.operands for key in sources.named(name)]
    operands = [source for key in keys if (source := sources.shown(key, lang))]
    formula = AnswerSource(
        id=f"= {calculation.formula}",
        label=calculation.formula,
        value=format_calculated(calculation.value, calculation.unit, lang),
        operands=[operand.id for operand in operands],
        working=_working(calculation, sources, lang),
    )
    return [formula, *operands]


def _working(calculation: Calculation, sources: Sources, lang: str) -> str | None:
    """Return the formula as arithmetic, if each of its operands is a fact."""
    facts = {
        name: fact
        for name in calculation.operands
        for key in sources.named(name)
        if (fact := sources.fact(key))
    }
    if facts.keys() != set(calculation.operands):
        return None
    return "".join(text for text, _ in with_values(calculation, facts, lang))
