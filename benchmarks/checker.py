"""The checker on annual reports, and the built-in tone on headlines."""

import re
from collections import defaultdict
from hashlib import sha256
from types import SimpleNamespace

import numpy as np
import polars as pl

from benchmarks.measure import Row, cpu_time, public_data
from benchmarks.statements import corruptions, documents
from citedesk.checker import Checker, Item
from citedesk.signals.tone import tones

SIGNS = {"negative": -1, "neutral": 0, "positive": 1}


def run(folder):
    reports = list(documents(public_data("tatqa/tatqa_dataset_dev.json.gz")))
    results = outcomes(reports)
    naive = outcomes(reports, _Digits)
    for found in (results, naive):
        found["true, of all kinds"] = [
            case for kind in list(found) if kind.startswith("true") for case in found[kind]
        ]
    for kind, cases in sorted(results.items(), reverse=True):
        ours, theirs = (100 * np.mean([right for right, _ in found[kind]]) for found in (results, naive))
        yield Row(
            f"{kind} ({len(cases):,})", ours, "%", least=97, baseline=Row("matching digits", theirs, "%")
        )

    cases = [
        (source, [text for s in statements for text in (s.text, *(text for _, text in corruptions(s)))])
        for source, statements in reports
    ]

    def read_sources():
        return [Checker([Item("source", source)], by_id=False) for source, _ in cases]

    def check_all(checkers):
        for checker, (_, texts) in zip(checkers, cases, strict=True):
            for text in texts:
                checker.check(text)

    count, ready = sum(len(texts) for _, texts in cases), read_sources()
    yield Row(
        "sentences a second, each with a figure", count / cpu_time(lambda: check_all(ready)), least=1_000
    )
    yield Row(
        "the same, with the time to read their sources", count / cpu_time(lambda: check_all(read_sources()))
    )
    texts = [" ".join(s.text for _, statements in reports[:size] for s in statements) for size in (27, 270)]
    times = [
        cpu_time(lambda text=text: Checker([Item("source", text)], by_id=False).check(text)) / len(text)
        for text in texts
    ]
    yield Row("time a character, on a text and a source ten times as long", times[1] / times[0], "×", 1.5)
    yield Row(
        "tone, macro-F1 on SEntFiN's one-entity headlines, the half never looked at",
        macro_f1(headlines()[1::2]),
        least=0.65,
        baseline=Row("all neutral", macro_f1([("", sign) for _, sign in headlines()[1::2]])),
    )
    spanish = spanish_headlines(half=1)
    yield Row(
        "tone, macro-F1 on FinancES's Spanish headlines, the half never looked at",
        macro_f1(spanish),
        least=0.5,
        baseline=Row("all neutral", macro_f1([("", sign) for _, sign in spanish])),
    )


class _Digits:
    """The usual check: each number in the text is somewhere in the source."""

    def __init__(self, items, by_id):
        self._known = set(self._numbers(items[0].text))

    def check(self, text):
        return SimpleNamespace(ok=self._known.issuperset(self._numbers(text)), claims=self._numbers(text))

    def _numbers(self, text):
        return re.findall(r"\d+(?:\.\d+)?", text.replace(",", ""))


def outcomes(reports, kind_of_checker=Checker):
    """By kind, whether each statement got the right answer. Only those that passed are corrupted."""
    results = defaultdict(list)
    for source, statements in reports:
        checker = kind_of_checker([Item("source", source)], by_id=False)
        for statement in statements:
            result = checker.check(statement.text)
            results[f"true: {statement.kind}"].append(
                (result.ok and bool(result.claims), (statement.text, result))
            )
            for kind, text in corruptions(statement) if result.ok else ():
                if text != statement.text:
                    changed = checker.check(text)
                    results[f"caught: changed {kind}"].append((not changed.ok, (text, changed)))
    return results


def headlines():
    rows = (
        pl.read_csv(public_data("sentfin/SEntFiN.csv"), encoding="utf8-lossy")
        .select("Title", "Decisions")
        .rows()
    )
    labelled = [
        (title, re.findall(r"['\"](negative|neutral|positive)['\"]", decisions)) for title, decisions in rows
    ]
    return [(title, SIGNS[labels[0]]) for title, labels in labelled if len(labels) == 1]


def spanish_headlines(half):
    """Return one half of the headlines, split by a hash of their text. The lexicon was developed on half 0."""
    rows = pl.read_csv(public_data("finances-es/headlines.csv")).select("text", "tone").rows()
    return [(text, SIGNS[tone]) for text, tone in rows if sha256(text.encode()).digest()[-1] % 2 == half]


def macro_f1(labelled):
    found, truth = (
        np.sign(tones(pl.Series([title for title, _ in labelled]))),
        np.array([sign for _, sign in labelled]),
    )
    return np.mean(
        [
            2 * ((found == s) & (truth == s)).sum() / ((found == s).sum() + (truth == s).sum())
            for s in (-1, 0, 1)
        ]
    )
