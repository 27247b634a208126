"""Measure the checker with and without a verifier, on the set-aside halves of two sets."""

import argparse
import tempfile

from benchmarks.checker_natural.analyst import analyst_cases
from benchmarks.checker_natural.cases import SET_ASIDE
from benchmarks.checker_natural.published import published_cases
from benchmarks.measure import public_data
from citedesk import Workspace


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verifier", description=__doc__)
    parser.add_argument("set", choices=["analyst", "findver-ie"])
    parser.add_argument("--verifier", default="nli:facebook/bart-large-mnli")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        if arguments.set == "analyst":
            workspace.import_data(*map(public_data, ("dow-2025", "sec-edgar", "filings")))
        cases = analyst_cases(SET_ASIDE) + published_cases(SET_ASIDE)
        passes = [
            (case.is_true, *_passes(workspace, case, arguments.verifier))
            for case in cases
            if case.group == arguments.set
        ]
    for is_true, heading in ((True, "true accepted"), (False, "false caught")):
        rows = [row for row in passes if row[0] == is_true]
        alone, together = (sum(row[column] == is_true for row in rows) for column in (1, 2))
        print(f"{heading}, of {len(rows)}: {alone} by code, {together} with the verifier")


def _passes(workspace, case, verifier):
    """Say whether a case passes code, and whether it passes the verifier too."""
    against = {"source": case.source} if case.source else {"ticker": case.ticker, "as_of": case.as_of}
    result = workspace.check(case.text, verifier=verifier, **against)
    if result.verifier is None:
        raise SystemExit(result.reason)
    by_code = all(claim.verdict == "supported" for claim in result.claims if verifier not in claim.reason)
    return by_code, result.ok


if __name__ == "__main__":
    main()
