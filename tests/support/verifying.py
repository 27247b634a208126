"""Review a text in a run of its own, and make the mock server act as a verifier."""

import asyncio
import json
from dataclasses import dataclass

from citedesk.runtime.context import Runtime


def statements(call):
    """The statements that a verifier's call holds, by key, or None if the call is another's."""
    lines = [line for line in call.text.splitlines() if line.startswith('{"s1": {"statement"')]
    return json.loads(lines[0]) if lines else None


def verifying(findings=None, otherwise="undecided"):
    """Behave as a verifier that gives each finding to the statements which hold its words."""

    def opinion(case):
        found = [finding for words, finding in (findings or {}).items() if words in case["statement"]]
        said = set(case["statement"].split())
        shared = {int(key): len(said & set(text.split())) for key, text in case["excerpts"].items()}
        return {
            "finding": found[0] if found else otherwise,
            "excerpt": max(shared, key=shared.get, default=0),
        }

    def behave(call):
        asked = statements(call)
        return asked and {key: opinion(case) for key, case in asked.items()}

    return behave


@dataclass
class Reviewed:
    results: list
    record: object


def review(texts, **settings):
    """Have a new run's verifier review some `CheckedText`s."""
    runtime = Runtime(None, settings)

    async def work():
        async with runtime.open_models(runtime.settings) as models, runtime.run("doctor", models) as run:
            results = await run.verifier.review_all(texts, "check")
            run.finish({})
        return Reviewed(results, runtime.journal.record(run.id))

    return asyncio.run(work())
