"""Damaged and hostile documents, each of which must be read or refused, and soon."""

import os
import zlib

from benchmarks.measure import Row
from citedesk.documents.reading import read_document
from citedesk.errors import CitedeskError
from tests.support.documents import SAMPLES, damaged
from tests.support.pdfs import pdf_of, words

TRIES = {"report.htm": 3000, "report.txt": 3000, "note.md": 1000, "report.pdf": 200}
MANY = 100_000
REPEATED = [
    *("a", "A", "1", "1,", " ", ".", ". ", "-", "(", "$ ", "a ", "A ", "Aa Bb: ", "1  ", "a  b  "),
    *("\t1", "|a", "\n", "\f", "Al Bo\n\nYes.\n\n"),
    *("a\n", "a\f", "A\n\n", "x  1  2\n", "Item 1. Business\n\n", "Item 1 ", "Part I ", "in millions "),
    *("<", "<a ", "<!--", "&", "</body ", "<font ", "<b>", "<p>a", "<br>a", "<hr>a", "<sup>1</sup>", "<li>", "<td>1"),
    *("<tr><td>a<td>1", "<table><tr><td>a<td>1<tr><td>b<td>2</table>", "<td rowspan=999 colspan=999>1", "<pre>a</pre>"),
    *("[", "[a](", "*a ", "`", "> ", "- a\n", "<DOCUMENT><TYPE>EX-99\n"),
]  # fmt: skip


def hostile_documents():
    for piece in REPEATED:
        text = (piece * (MANY // max(len(piece) // 3, 1))).encode()
        yield f"{piece!r} as text", "a.txt", b"Transcript\n\n" + text
        yield f"{piece!r} as Markdown", "a.md", text
        yield f"{piece!r} as HTML", "a.htm", b"<html><body><b>" + text
        yield f"{piece!r} in a table", "a.htm", b"<html><table><tr><td>a<td>1<tr><td>" + text
        yield (
            f"{piece!r} in a style",
            "a.htm",
            b"<html><style>" + text + b"{font:bold}</style><p style='" + text + b"'>a",
        )
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    yield (
        "entities",
        "a.htm",
        f'<!DOCTYPE html [<!ENTITY e0 "ha">{entities}]><html><p>&e12;</p></html>'.encode(),
    )
    yield "a page of words on one spot", "a.pdf", pdf_of(words("1 2", 72, 72) * MANY, compressed=True)
    yield "5,000 pages", "a.pdf", pdf_of(*[words("a", 72, 72)] * 5000)
    packer = zlib.compressobj(1)
    bomb = b"".join(packer.compress(b" " * (1 << 24)) for _ in range(128)) + packer.flush()
    packed = pdf_of(zlib.compress(bomb))
    yield "2 GB of spaces", "a.pdf", packed.replace(b"  >>\nstream", b"/Filter[/Fl/Fl]>>\nstream")


def outcome(name, content):
    """Whether the reader crashed, and its CPU time with that of PDFium's process."""
    started = sum(os.times()[:4])
    crashed = False
    try:
        read_document(content, name)
    except CitedeskError:
        pass
    except Exception:
        crashed = True
    return crashed, sum(os.times()[:4]) - started


def run(folder):
    fuzzed = [
        outcome(name, damaged(SAMPLES[name], seed)) for name, tries in TRIES.items() for seed in range(tries)
    ]
    hostile = [outcome(name, content) for _, name, content in hostile_documents()]
    for kind, outcomes, most_seconds in (("damaged", fuzzed, 2), ("hostile", hostile, 30)):
        crashes = sum(1 for crashed, _ in outcomes if crashed)
        yield Row(f"Crashes on {len(outcomes):,} {kind} documents", crashes, most=0)
        yield Row(
            "The slowest of them", max(seconds for _, seconds in outcomes), "s of CPU", most=most_seconds
        )
