"""This module turns a calculation into a fact, so that a later text can be held to it."""

import zlib
from collections.abc import Mapping

from citedesk.checker.formulas.working import pieces
from citedesk.records.claims import Calculation
from citedesk.records.evidence import Fact


def fact_of(calculation: Calculation, facts: Mapping[str, Fact]) -> Fact:
    """Return the result as a fact. It has its first operand's period, and is known when the last one was."""
    operands = [facts[key] for key in calculation.operands]
    last = max(operands, key=lambda operand: operand.known_at)
    labels = [operand.label for operand in operands]
    names = {
        key: f"{fact.label} at {fact.period_end}" if labels.count(fact.label) > 1 else fact.label
        for key, fact in zip(calculation.operands, operands, strict=True)
    }
    checksum = zlib.crc32(f"{calculation.formula} = {calculation.value}".encode())
    return Fact(
        id=f"calculated_{checksum:08x}",
        label="".join(names[text] if is_operand else text for text, is_operand in pieces(calculation)),
        value=calculation.value,
        unit=calculation.unit,
        period=operands[0].period,
        source=f"calculated as {calculation.formula}",
        known_at=last.known_at,
        topic=operands[0].topic,
        assumed=any(operand.assumed for operand in operands),
    )
