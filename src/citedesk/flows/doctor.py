"""`doctor` finds what is wrong with an install, a workspace or a model."""

import asyncio
import platform
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.util import find_spec
from typing import Literal

from citedesk.checker import Item
from citedesk.delivery.addresses import AddressBook
from citedesk.errors import CitedeskError, install_command
from citedesk.flows.base import Flow
from citedesk.flows.live_checks.remarks import Remark
from citedesk.i18n import Phrase
from citedesk.ingest.vendors import SOURCES
from citedesk.market.coverage import coverage
from citedesk.market.schema import PRICES
from citedesk.models.interface import Request
from citedesk.models.keys import provider_with_key
from citedesk.models.schemas import object_of
from citedesk.records.claims import CheckResult
from citedesk.records.delivery import Destination
from citedesk.records.proofs import Checkup, Finding, LivePlan
from citedesk.records.runs import Usage
from citedesk.runtime.context import Runtime
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.delivery import VARIABLE
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.models import RULES
from citedesk.settings.workspace import FILE, Settings
from citedesk.stops import RunStopped, ending_of

_EXTRAS = {
    "pdf": "typst",
    "delivery": "apprise",
    "vendors": "yfinance",
    "local": "llguidance",
    "verifier": "transformers",
    "google": "google.genai",
    "llamaindex": "workflows",
    "sdks": "claude_agent_sdk",
    "postgres": "psycopg",
    "dask": "distributed",
}
_RECENT_DAYS = 7
_PING = Request(
    system="Answer in JSON.",
    prompt='Reply with {"ok": true}.',
    schema=object_of({"ok": {"type": "boolean"}}),
    max_tokens=64,
)
_TRUTH, _FALSEHOOD = Item("story", "The board rejected the merger."), "The board approved the merger."


class DoctorFlow(Flow):
    """Only a call to a model makes a run."""

    kind = "doctor"

    async def execute(
        self, *, call: bool = True, live: bool = False, on_plan: Callable[[LivePlan], None] | None = None
    ) -> Checkup:
        """Return what was found. A `live` checkup makes its own calls, in place of the one short request."""
        if not live:
            return await self._examine(call)
        from citedesk.flows.live_checks.checkup import LiveCheckup

        offline = await self._examine(call=False)
        checkup = LiveCheckup(self.runtime, self._live_settings(), offline.findings)
        return await checkup.execute(call=call, on_plan=on_plan)

    async def try_only(self, subject: Literal["model", "sources"]) -> Checkup:
        """Make the live checks of the models or of the sources, and no others."""
        from citedesk.flows.live_checks.checkup import LiveCheckup

        checkup = LiveCheckup(self.runtime, self._live_settings())
        return await (checkup.models_alone() if subject == "model" else checkup.sources_alone())

    def _live_settings(self) -> Settings:
        return override(self.settings, {"retries": 2} | self.overrides)

    async def _examine(self, call: bool) -> Checkup:
        """Examine each part in turn. A part that cannot even be examined is a problem, and the rest go on."""
        parts = {
            "install": _install,
            "settings": self._tables,
            "data": self._data,
            "journal": self._journal,
            "sources": self._sources,
            "delivery": self._delivery,
        }
        remarks: dict[str, list[Remark]] = {}
        for topic, examine in parts.items():
            try:
                remarks[topic] = list(examine())
            except CitedeskError as error:
                remarks[topic] = [("problem", error.message)]
        settings = override(self.settings, {"retries": 1} | self.overrides)
        try:
            async with self.runtime.open_models(settings, verifier=False) as models:
                remarks["model"] = await self._model(models, call)
        except CitedeskError as error:
            remarks["model"] = [("problem", error.message)]
        if settings.verifier:
            try:
                async with self.runtime.open_models(override(settings, {"model": RULES})) as models:
                    remarks["verifier"] = [await self._verifier(models, call)]
            except CitedeskError as error:
                remarks["verifier"] = [("problem", error.message)]
        findings = [
            Finding.of(topic, status, message)
            for topic, found in remarks.items()
            for status, message in found
        ]
        return Checkup(home=str(self.runtime.path), findings=findings)

    def _tables(self) -> Iterator[Remark]:
        """The rest of the file was checked when it was opened."""
        settings = self.runtime.settings
        override(BacktestOptions(), settings.backtest, f" under [backtest] in {FILE}")
        override(FetchOptions(), settings.fetch, f" under [fetch] in {FILE}")
        if (self.runtime.path / FILE).is_file():
            yield "ok", Phrase("{file} is valid.", file=FILE)
        else:
            yield "ok", Phrase("The defaults. `citedesk init` writes a file.")

    def _data(self) -> Iterator[Remark]:
        market = self.runtime.present()
        found = coverage(market, None)
        if PRICES.name not in found.tables:
            yield (
                "problem",
                Phrase("There are no prices. Run `citedesk fetch AAPL` or `citedesk import PATH`."),
            )
            return
        last = found.tables[PRICES.name].last
        yield (
            "ok",
            Phrase(
                "{count:,} tickers, with {tables}.", count=len(market.listed), tables=", ".join(found.tables)
            ),
        )
        if (market.cutoff.date() - last).days > _RECENT_DAYS:
            yield (
                "note",
                Phrase(
                    "The newest price is from {day}. Pass --as-of {day}, or run `citedesk fetch`.", day=last
                ),
            )
        if found.flaws:
            yield "note", Phrase("{count:,} flaws. `citedesk data` lists them.", count=len(found.flaws))

    def _journal(self) -> Iterator[Remark]:
        place = "PostgreSQL" if self.runtime.settings.database else "SQLite"
        yield (
            "ok",
            Phrase(
                "In {place}, with {count:,} runs waiting for a person.",
                place=place,
                count=self.runtime.journal.count_waiting(1_000),
            ),
        )

    def _sources(self) -> Iterator[Remark]:
        """Only their keys are looked at: a source is asked nothing without `--live`."""
        lacking = [
            source for source in SOURCES if source.key and not self.runtime.environment.get(source.key)
        ]
        yield (
            "ok",
            f"Need no more set-up: {', '.join(source.name for source in SOURCES if source not in lacking)}.",
        )
        if lacking:
            yield (
                "note",
                f"To use the others, set in .env: {', '.join(str(source.key) for source in lacking)}.",
            )

    def _delivery(self) -> Iterator[Remark]:
        """The addresses are only parsed: `citedesk deliver --test` is what sends."""
        destinations = described_destinations(self.runtime)
        if not destinations:
            yield (
                "ok",
                f"Nothing is sent anywhere. To get digests by email or in a chat, set {VARIABLE} in .env.",
            )
        for destination in destinations:
            if destination.services:
                yield "ok", f"{destination.name}: {', '.join(destination.services)}. Nothing was sent."
            for problem in destination.problems:
                yield "problem", f"{destination.name}: {problem}"

    async def _model(self, models: ModelPool, call: bool) -> list[Remark]:
        if not models.tiers:
            provider = provider_with_key(self.runtime.environment)
            hint = f"You have a key for {provider}: set" if provider else "To use one, set"
            line = f'model = "{provider or "PROVIDER"}:NAME"'
            return [("note", f"None, so the plain rule decides. {hint} {line} in {FILE}.")]
        tier_of = {model.name: tier for tier, model in models.tiers.items()}
        unpriced: list[Remark] = [
            ("note", Phrase("The price of {model} is unknown, so only --max-calls can cap it.", model=name))
            for name, tier in tier_of.items()
            if models.tiers[tier].cost(Usage(input_tokens=1)) is None
        ]
        if not call:
            return [
                ("ok", Phrase("{model} is set up, and was not called.", model=self.settings.model)),
                *unpriced,
            ]
        async with self.runtime.run(self.kind, models, as_of=self.runtime.present().cutoff.date()) as run:
            answers = await asyncio.gather(*(_ping(run, name, tier) for name, tier in tier_of.items()))
            run.finish({}, ending_of(run.stops, otherwise="success"))
        return [*answers, *unpriced]

    async def _verifier(self, models: ModelPool, call: bool) -> Remark:
        """The call gives it one plainly false sentence, which it has to flag."""
        name = models.settings.verifier
        if not call:
            return "ok", Phrase("{model} is set up, and was not called.", model=name)
        today = self.runtime.present().cutoff.date()
        async with self.runtime.run(self.kind, models, model=name, as_of=today) as run:
            assert run.verifier is not None
            result = CheckResult(claims=[], unchecked=[_FALSEHOOD])
            with run.collecting_stops():
                result = await run.verifier.review(_FALSEHOOD, result, [_TRUTH], "ping")
            run.finish({}, ending_of(run.stops, otherwise="success"))
        if run.stops:
            return "problem", f"{name}: {run.stops[0].message}"
        if result.ok:
            return "problem", f"{name} let a plainly false sentence pass. Name another model with --verifier."
        return "ok", f"{name} flagged a false sentence, as it should."


async def _ping(run: Run, name: str, tier: str) -> Remark:
    try:
        await run.ask(_PING, "ping", tier=tier)
    except RunStopped as stop:
        run.stops.append(stop.failure)
        fix = " Check its name, key and address." if stop.model_failure else ""
        return "problem", f"{name}: {stop}{fix}"
    return "ok", f"{name} answered one short call."


def installed_extras() -> dict[str, bool]:
    """Say of each extra whether it is installed."""
    return {extra: _installed(module) for extra, module in _EXTRAS.items()}


def described_destinations(runtime: Runtime) -> list[Destination]:
    """Describe where messages can be sent, without the addresses."""
    return AddressBook(runtime.environment).described()


def _install() -> Iterator[Remark]:
    yield "ok", f"citedesk {version('citedesk')} on Python {platform.python_version()}."
    if absent := [extra for extra, installed in installed_extras().items() if not installed]:
        yield (
            "note",
            f"Extras not installed: {', '.join(absent)}. To add one, run: {install_command(absent[0])}",
        )


def _installed(module: str) -> bool:
    return bool(find_spec(module.partition(".")[0]) and find_spec(module))
