"""Whole annual reports as sources, with their own sentences."""

from random import Random

from benchmarks.checker_natural.cases import Case
from benchmarks.checker_natural.company_sentences import cases_from, tables_and_prose
from benchmarks.checker_natural.figures import figures_in, sentences_in
from benchmarks.checker_natural.filings import filings

_SENTENCES_OF_A_REPORT = 150


def annual_reports(half, folder):
    return [passages for name, passages in filings(half, folder).items() if "-10-K-" in name]


def whole_text(passages):
    return "\n\n".join(text for _, _, text in passages)


def prose_cases(passages):
    """Return a seeded sample of the sentences that have an amount, each against the report that it is in."""
    prose = "\n".join(text for kind, _, text in passages if kind == "text")
    sentences = [
        sentence
        for sentence in dict.fromkeys(sentences_in(prose))
        if any(figure.is_amount for figure in figures_in(sentence))
    ]
    Random(0).shuffle(sentences)
    source = whole_text(passages)
    return [
        Case("a whole 10-K, its prose", text, True, source=source)
        for text in sentences[:_SENTENCES_OF_A_REPORT]
    ]


def table_cases(passages):
    """Return the sentences that the report's tables support, against the report with those sentences taken out."""
    sentences = [case.text for case in cases_from("", tables_and_prose(passages)) if case.is_true]
    source = whole_text(passages)
    for sentence in sentences:
        source = source.replace(sentence, "")
    return [Case("a whole 10-K, its tables", text, True, source=source) for text in sentences]
