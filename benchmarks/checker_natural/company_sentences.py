"""Companies' own sentences, each against the table beside it, and false edits of them.

The reports are those of TAT-QA (Zhu et al., ACL 2021), and filings from the SEC's EDGAR.
"""

import gzip
import json
import re
from itertools import takewhile

from benchmarks.checker_natural.cases import Case, half_of
from benchmarks.checker_natural.edits import false_edits
from benchmarks.checker_natural.figures import figures_in, sentences_in
from benchmarks.checker_natural.filings import filings
from benchmarks.checker_natural.oracle import SCALE_NOTES, Table, support
from benchmarks.measure import public_data

_CAPTION = re.compile(
    "|".join([r"as follows|following table|table below|the following:", *SCALE_NOTES.values()]), re.I
)
_PASSAGES_BESIDE = 3
_FEWEST_WORDS = 6


def company_cases(half, folder):
    cases = []
    for report in json.loads(gzip.decompress(public_data("tatqa/tatqa_dataset_dev.json.gz").read_bytes())):
        if half_of(report["table"]["uid"]) == half:
            cases += cases_from("tatqa", [table_and_prose(report)])
    tables = [pair for passages in filings(half, folder).values() for pair in tables_and_prose(passages)]
    return cases + cases_from("filings", tables)


def cases_from(group, tables):
    """Return the sentences that the oracle finds in their tables, each once, and their false edits."""
    cases, seen = [], set()
    for source, prose in tables:
        table = Table(source)
        for sentence in sentences_in(prose):
            if sentence in seen or sentence in source or len(sentence.split()) < _FEWEST_WORDS:
                continue
            if found := support(sentence, table):
                seen.add(sentence)
                cases.append(Case(group, sentence, True, source=source))
                cases += [
                    Case(group, text, False, kind, source, original=sentence)
                    for kind, text in false_edits(sentence, table, found)
                ]
    return cases


def table_and_prose(report):
    """Return a TAT-QA table under its title, caption and scale note, and the report's paragraphs."""
    paragraphs = [" ".join(paragraph["text"].split()) for paragraph in report["paragraphs"]]
    prose = "\n".join(paragraphs)
    title = [line for line in paragraphs[:1] if len(line.split()) <= 10 and not line.endswith(".")]
    captions = [sentence for sentence in sentences_in(prose) if _CAPTION.search(sentence)]
    above = [line for line in dict.fromkeys([*title, *captions]) if not figures_in(line.replace("000", ""))]
    rows = [
        "| " + " | ".join(" ".join(cell.replace("|", "/").split()) for cell in row) + " |"
        for row in report["table"]["table"]
    ]
    rows.insert(1, "|" + "---|" * len(report["table"]["table"][0]))
    return "\n\n".join([*above, "\n".join(rows)]), prose


def tables_and_prose(passages):
    """Yield each table of a filing, with the prose just before it and just after it."""
    for index, (kind, _, text) in enumerate(passages):
        if kind == "table":
            before = passages[max(index - 1, 0) : index]
            after = passages[index + 1 : index + 1 + _PASSAGES_BESIDE]
            beside = [*takewhile(_is_prose, before), *takewhile(_is_prose, after)]
            yield text, "\n".join(prose for _, _, prose in beside)


def _is_prose(passage):
    return passage[0] == "text"
