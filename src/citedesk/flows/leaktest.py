"""`leaktest` shows, on the user's own data, that nothing after the cutoff reaches a prompt.

The desk and the brief are run on the store as it is, on a copy without the later rows, and on a copy in which
those rows are scrambled and more are made up. All three must send the same bytes.
"""

import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl

from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.brief import BriefFlow
from citedesk.ingest.copies import mark_copies
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.schema import DATED, NEWS, PRICES, TABLES, Table
from citedesk.market.store import Snapshot
from citedesk.records.evidence import Evidence
from citedesk.records.proofs import LeakTest
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_from, evidence_on
from citedesk.runtime.settings import override
from citedesk.settings.models import SIMULATED
from citedesk.settings.workspace import Settings

_PLANTED = timedelta(days=7)
_EVIDENCE = "the evidence"
_WORDS = ("headline", "body", "text", "quote")


class _Peeking(EvidenceGatherer):
    """This is the planted leak: it reads a week past the cutoff, and reports the cutoff."""

    def __init__(self, market: AsOf, cutoff: datetime, settings: Settings) -> None:
        super().__init__(market.at(cutoff), settings)
        self._ahead = EvidenceGatherer(market.at(cutoff + _PLANTED), settings)

    def evidence(self, ticker: str) -> Evidence:
        ahead = self._ahead.news(ticker).news
        facts = super().evidence(ticker).facts | {"close": self._ahead.prices(ticker).facts["close"]}
        return super().evidence(ticker).model_copy(update={"news": ahead, "facts": facts})


async def leak_test(
    runtime: Runtime, ticker: str, as_of: When, overrides: Mapping[str, Any], *, plant: bool
) -> LeakTest:
    """Compare the prompts of the three copies. With `plant`, they are made to peek, so that the test fails."""
    settings = override(runtime.settings, overrides)
    evidence, snapshot = evidence_on(runtime.present(), ticker, as_of, settings), runtime.store.snapshot()
    cutoff = evidence.cutoff
    settings = settings.model_copy(
        update={"model": SIMULATED, "max_calls": None, "max_cost": None, "max_drafts": 2}
    )
    stored = {
        name: table.conform(snapshot.frame(table)) for name, table in TABLES.items() if name in snapshot.files
    }
    past = {
        table.name: stored[table.name].filter(pl.col("known_at") <= cutoff)
        for table in DATED
        if table.name in stored
    }
    future = {name: _scrambled(TABLES[name], stored[name], rows, cutoff) for name, rows in past.items()}
    scrambled = {name: pl.concat([past[name], future[name]]).sort(TABLES[name].key) for name in past}
    if NEWS.name in scrambled:
        scrambled[NEWS.name] = mark_copies(scrambled[NEWS.name])

    seen = {}
    for world, tables in {"as stored": {}, "removed": past, "scrambled": scrambled}.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = Runtime.scratch(folder)
            with copy.store.edit() as (_, changes):
                changes.update(stored | tables if tables else {})
            seen[world] = await _prompts(
                copy, copy.store.snapshot() if tables else snapshot, ticker, cutoff, settings, plant
            )
    expected = seen.pop("as stored")
    return LeakTest(
        ticker=evidence.ticker,
        as_of=evidence.as_of,
        cutoff=cutoff,
        prompts=len(expected.keys() - {_EVIDENCE}),
        altered={name: len(rows) for name, rows in future.items()},
        leaks=[leak for world, found in seen.items() for leak in _differences(expected, found, world)],
    )


def _scrambled(table: Table, stored: pl.DataFrame, past: pl.DataFrame, cutoff: datetime) -> pl.DataFrame:
    """Give the later rows other values, and repeat each company's last row so that there is always a future."""
    later = stored.filter(pl.col("known_at") > cutoff)
    echo = past.unique("company", keep="last", maintain_order=True).with_columns(
        known_at=pl.lit(cutoff + timedelta(seconds=1), later["known_at"].dtype)
    )
    if table is PRICES:  # a bar belongs to its day, and the days after the cutoff may have theirs
        echo = echo.join(later, on="company", how="anti").with_columns(
            day=pl.col("known_at").dt.date() + timedelta(days=3)
        )
    rows = pl.concat([later, echo])
    noise = pl.Series(np.random.default_rng(0).uniform(1.5, 3, len(rows)))
    numbers = (pl.col(name) * noise for name in table.values if rows[name].dtype == pl.Float64)
    words = (
        ("Soars, buy, record 987% " + pl.col(name).str.reverse()).alias(name)
        for name in _WORDS
        if name in rows
    )
    return rows.with_columns(*numbers, *words)


async def _prompts(
    scratch: Runtime, snapshot: Snapshot, ticker: str, cutoff: datetime, settings: Settings, plant: bool
) -> dict[str, str]:
    """Return the evidence, and every request that a model would be sent, by name."""
    market = AsOf(snapshot, cutoff + _PLANTED)
    gatherer = _Peeking(market, cutoff, settings) if plant else EvidenceGatherer(market.at(cutoff), settings)
    try:
        evidence = evidence_from(gatherer, ticker, settings)
    except CitedeskError as error:  # only a leak can make the past depend on the future
        return {_EVIDENCE: error.message}
    async with scratch.open_models(settings) as models:
        await AnalyzeFlow(scratch).run_on(models, gatherer, ticker)
        await BriefFlow(scratch).run_on(models, gatherer, ticker)
    calls = [call for run in scratch.journal.runs() for call in scratch.journal.spending.calls(run.run_id)]
    requests = {
        f"the prompt of {call.step}, draft {call.request['attempt']}": "\n".join(
            map(str, call.request.values())
        )
        for call in calls
    }
    return dict(sorted(requests.items())) | {_EVIDENCE: evidence.model_dump_json(indent=0)}


def _differences(expected: dict[str, str], found: dict[str, str], world: str) -> Iterator[str]:
    for name in dict.fromkeys([*expected, *found]):
        lines = zip_longest(
            expected.get(name, "").splitlines(), found.get(name, "").splitlines(), fillvalue=""
        )
        if changed := next((pair for pair in lines if pair[0] != pair[1]), None):
            yield f"With the later data {world}, {name} has {changed[1][:90]!r} for {changed[0][:90]!r}."
