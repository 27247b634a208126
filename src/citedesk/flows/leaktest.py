"""`leaktest` shows, on the user's own data, that nothing after the cutoff reaches a prompt.

The desk, the brief and the tools are run on the store as it is, on a copy without the later rows, and on a
copy with another future. All three must give the same bytes.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import partial
from itertools import zip_longest
from typing import Any

import polars as pl

from citedesk.desk.agenda import agenda
from citedesk.documents.stored import passage_id
from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer, GathererCache
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.brief import BriefFlow
from citedesk.flows.digest.for_tools import digest_for_tool
from citedesk.flows.other_futures import (
    LATER_TEXT,
    LATER_TEXT_ID,
    MADE_UP_WORDS,
    SEARCHED_FOR,
    Tables,
    with_scrambled_future,
    without_future,
)
from citedesk.lab.rehearsal import rehearse_note
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.document_texts import pack_text, write_texts
from citedesk.market.schema import DOCUMENTS, TABLES
from citedesk.market.store import Snapshot
from citedesk.records.evidence import Evidence
from citedesk.records.proofs import LeakTest
from citedesk.runtime.context import Runtime
from citedesk.runtime.evidence import evidence_from, evidence_on
from citedesk.runtime.settings import override
from citedesk.settings.models import SIMULATED
from citedesk.settings.workspace import Settings
from citedesk.tools.clock import Clock
from citedesk.tools.loading import BUILT_IN
from citedesk.tools.registry import Json, Tool

_PLANTED = timedelta(days=7)
_EVIDENCE, _NOTE = "the evidence", "the research note"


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
        update={"model": SIMULATED, "verifier": None, "max_calls": None, "max_cost": None, "max_drafts": 2}
    )
    view = AsOf(snapshot, cutoff)
    settings = _with_symbols_of_the_day(settings, view)
    stored = {
        name: table.conform(snapshot.frame(table)) for name, table in TABLES.items() if name in snapshot.files
    }
    scrambled = with_scrambled_future(stored, view)
    worlds = {"as stored": {}, "removed": without_future(stored, view), "scrambled": scrambled.tables}
    calls = list(_tool_calls(view, evidence.ticker, _passage_ids(snapshot, view, evidence)))

    prompts, seen = {}, {}
    for world, tables in worlds.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = Runtime.scratch(folder)
            with copy.store.edit() as (_, changes):
                changes.update(tables)
                write_texts(copy.store.folder, _texts_of(tables, snapshot))
            market = AsOf(copy.store.snapshot() if tables else snapshot, cutoff + _PLANTED)
            prompts[world] = await _prompts(copy, market, evidence.ticker, cutoff, settings, plant)
            results = await _tool_results(copy, calls, market, market.cutoff if plant else cutoff, settings)
            seen[world] = prompts[world] | results
    expected = seen.pop("as stored")
    return LeakTest(
        ticker=evidence.ticker,
        as_of=evidence.as_of,
        cutoff=cutoff,
        prompts=len(prompts["as stored"].keys() - {_EVIDENCE, _NOTE}),
        altered=scrambled.altered,
        leaks=[leak for world, found in seen.items() for leak in _differences(expected, found, world)],
    )


def _with_symbols_of_the_day(settings: Settings, view: AsOf) -> Settings:
    """Replace any later symbol in the settings, since it means nothing in another future."""

    def then(ticker: str) -> str:
        company = view.find(ticker)
        return view.symbol(company) if company else ticker

    universe = settings.universe and tuple(map(then, settings.universe))
    benchmark = settings.benchmark and then(settings.benchmark)
    peers = settings.peers
    if isinstance(peers, dict):
        peers = {then(ticker): tuple(map(then, others)) for ticker, others in peers.items()}
    elif peers:
        peers = tuple(map(then, peers))
    return settings.model_copy(update={"universe": universe, "benchmark": benchmark, "peers": peers})


def _texts_of(tables: Tables, snapshot: Snapshot) -> dict[str, bytes]:
    """Return the passages of a copy's documents, as the store keeps them."""
    if DOCUMENTS.name not in tables:
        return {}
    real = set(tables[DOCUMENTS.name]["text_id"]) - {LATER_TEXT_ID}
    return {LATER_TEXT_ID: LATER_TEXT} | dict(pack_text(snapshot.passages(text_id)) for text_id in real)


def _passage_ids(snapshot: Snapshot, view: AsOf, evidence: Evidence) -> list[str]:
    """Return the ids of a passage from before the cutoff, of the stock's next document, and of the made-up one."""
    documents = snapshot.frame(DOCUMENTS).filter(company=view.company(evidence.ticker).id)
    later = documents.filter(pl.col("known_at") > view.cutoff)["text_id"].head(1)
    earlier = [passage.id for passage in evidence.passages[:1]]
    return [*earlier, *(passage_id(f"d{text_id}", 1) for text_id in (*later, LATER_TEXT_ID))]


def _tool_calls(view: AsOf, ticker: str, passages: list[str]) -> Iterator[tuple[Tool, Json]]:
    """Yield a call of every built-in tool, searches for later names, and calls for other markets' prices."""
    tools = BUILT_IN
    required = {
        "ticker": ticker,
        "tickers": [ticker],
        "text": "It closed at 100.",
        "query": SEARCHED_FOR,
        "id": passages[0],
        "formula": "close / pe_ratio_median",  # its second id makes the tool read the exhibits
    }
    for tool in tools.values():
        yield tool, {name: required[name] for name in tool.input_schema.get("required", ())}
    yield tools["search"], {"query": SEARCHED_FOR, "ticker": ticker, "limit": 20}
    for passage in passages[1:]:
        yield tools["passage"], {"id": passage}
    company = view.company(ticker)
    later = company.later_tenures(view.day_of(company))
    for text in (ticker, *MADE_UP_WORDS, *(word for t in later for word in (t.symbol, t.name) if word)):
        yield tools["search_companies"], {"query": text[:80]}
        yield tools["search"], {"query": text[:80]}
        yield tools["price_summary"], {"ticker": f"{text[:20]}?"}  # the refusal suggests near names
    one_each = {other.exchange: other for other in sorted(view.listed.values(), key=view.symbol)}
    for other in one_each.values():
        if other.exchange != company.exchange:
            yield tools["price_summary"], {"ticker": view.symbol(other)}
            yield tools["price_history"], {"ticker": view.symbol(other)}


async def _tool_results(
    scratch: Runtime, calls: list[tuple[Tool, Json]], market: AsOf, cutoff: datetime, settings: Settings
) -> dict[str, str]:
    """Return what each call gives, or its error, under a clock that is locked at the cutoff."""
    digests = partial(digest_for_tool, scratch, settings)
    clock, results = Clock(lambda: market, GathererCache(), settings, cutoff, digests=digests), {}
    for tool, arguments in calls:
        name = f"the result of {tool.name}({', '.join(map(repr, arguments.values()))})"
        try:
            results[name] = json.dumps(await tool.run(tool.validate(arguments), clock), indent=0)
        except CitedeskError as error:
            results[name] = error.message
    return results


async def _prompts(
    scratch: Runtime, market: AsOf, ticker: str, cutoff: datetime, settings: Settings, plant: bool
) -> dict[str, str]:
    """Return the evidence, and every request that a model would be sent, by name."""
    gatherer = _Peeking(market, cutoff, settings) if plant else EvidenceGatherer(market.at(cutoff), settings)
    try:
        evidence = evidence_from(gatherer, ticker, settings)
    except CitedeskError as error:  # only a leak can make the past depend on the future
        return {_EVIDENCE: error.message}
    async with scratch.open_models(settings) as models:
        analysis = await AnalyzeFlow(scratch).run_on(models, gatherer, ticker)
        await BriefFlow(scratch).run_on(models, gatherer, ticker)
    calls = [call for run in scratch.journal.runs() for call in scratch.journal.spending.calls(run.run_id)]
    requests = {
        f"the prompt of {call.step}, draft {call.request['attempt']}": "\n".join(
            map(str, call.request.values())
        )
        for call in calls
    }
    found = {_EVIDENCE: evidence.model_dump_json(indent=0)}
    if analysis.note:
        found[_NOTE] = analysis.note.model_dump_json(indent=0)
        requests |= await _long_prompts(evidence, settings)
    return dict(sorted(requests.items())) | found


async def _long_prompts(evidence: Evidence, settings: Settings) -> dict[str, str]:
    """Return the requests of the roles that write at length, which the simulated model never takes."""
    stages = agenda(settings.analysts, settings, at_length=True)
    return {
        f"the prompt of {call.step} at full depth": "\n".join(map(str, asdict(call.request).values()))
        for call in await rehearse_note(evidence, stages, settings, settings.max_tokens)
    }


def _differences(expected: dict[str, str], found: dict[str, str], world: str) -> Iterator[str]:
    for name in dict.fromkeys([*expected, *found]):
        lines = zip_longest(
            expected.get(name, "").splitlines(), found.get(name, "").splitlines(), fillvalue=""
        )
        if changed := next((pair for pair in lines if pair[0] != pair[1]), None):
            yield f"With the later data {world}, {name} has {changed[1][:90]!r} for {changed[0][:90]!r}."
