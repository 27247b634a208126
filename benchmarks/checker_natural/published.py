"""Claims that others wrote and graded: FinDVer's (Zhao et al., 2024) and FinanceBench's (Islam et al., 2023)."""

import gzip
import json

from benchmarks.checker_natural.cases import Case, half_of
from benchmarks.measure import public_data


def published_cases(half):
    with gzip.open(public_data("natural-claims.jsonl.gz"), "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    return [
        Case(row["set"], row["text"], row["expect"] == "pass", source=row["source"])
        for row in rows
        if half_of(row["source"]) == half
    ]
