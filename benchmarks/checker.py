"""The checker on annual reports, and the built-in tone on headlines. Each was tuned on the even half alone."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from benchmarks.measure import Row, cpu_time, public_data
from benchmarks.statements import corruptions, documents
from citedesk.evidence.checker import Checker, Item
from citedesk.signals.tone import tones


def run(folder):
    reports = list(documents(public_data("tatqa/tatqa_dataset_dev.json.gz")))
    results = outcomes(reports[1::2])
    passed = [right for kind, cases in results.items() if kind.startswith("true") for right, _ in cases]
    yield Row(f"true statements passed ({len(passed):,})", 100 * np.mean(passed), "%", least=97)
    for kind, cases in sorted(results.items(), reverse=True):
        yield Row(f"{kind} ({len(cases):,})", 100 * np.mean([right for right, _ in cases]), "%", least=97)

    def check_all():
        for source, statements in reports:
            checker = Checker([Item("source", source)], by_id=False)
            for statement in statements:
                for text in (statement.text, *(text for _, text in corruptions(statement))):
                    checker.check(text)

    count = sum(
        1 + len(list(corruptions(statement))) for _, statements in reports for statement in statements
    )
    yield Row(
        "sentences a second, each with a figure, reading of the sources included",
        count / cpu_time(check_all),
        least=2_000,
    )
    texts = [" ".join(s.text for _, statements in reports[:size] for s in statements) for size in (27, 270)]
    times = [
        cpu_time(lambda text=text: Checker([Item("source", text)], by_id=False).check(text)) / len(text)
        for text in texts
    ]
    yield Row("time a character, on a text and a source ten times as long", times[1] / times[0], "×", 1.5)
    yield Row("tone, macro-F1 on SEntFiN's one-entity headlines", macro_f1(headlines()[1::2]), least=0.65)


def outcomes(reports):
    """By kind, whether each statement got the right answer. Only those that passed are corrupted."""
    results = defaultdict(list)
    for source, statements in reports:
        checker = Checker([Item("source", source)], by_id=False)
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
    signs = {"negative": -1, "neutral": 0, "positive": 1}
    labelled = [
        (title, re.findall(r"['\"](negative|neutral|positive)['\"]", decisions)) for title, decisions in rows
    ]
    return [(title, signs[labels[0]]) for title, labels in labelled if len(labels) == 1]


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
