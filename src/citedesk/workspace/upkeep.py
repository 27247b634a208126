"""Setting a workspace up, and finding what is wrong with one."""

import asyncio
import platform
from collections.abc import Callable, Iterator
from importlib.metadata import version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from citedesk.desk.form import object_of
from citedesk.errors import CitedeskError, install_command
from citedesk.ingest.vendors import SOURCES
from citedesk.journal import new_run_id
from citedesk.journal.spending import CapReached
from citedesk.market.coverage import coverage
from citedesk.market.schema import PRICES
from citedesk.models.interface import ModelError, Request
from citedesk.models.keys import provider_with_key
from citedesk.records.proofs import Checkup, Finding
from citedesk.records.runs import Usage
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.fetch import FetchOptions
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.home import Home
from citedesk.workspace.job import open_job
from citedesk.workspace.settings import FILE, Settings, override

_EXTRAS = {
    "vendors": "yfinance",
    "local": "llguidance",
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


def write_starter(folder: Path) -> tuple[Path, bool]:
    """The configuration's path, and whether it was written: one that exists is left as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with (folder / FILE).open("xb") as file:
            file.write(files("citedesk.workspace").joinpath("starter.toml").read_bytes())
    except FileExistsError:
        return folder / FILE, False
    return folder / FILE, True


def examine(home: Home, settings: Settings, *, call: bool) -> Checkup:
    checks: dict[str, Callable[[], Iterator[tuple[str, str]]]] = {
        "install": _install,
        "settings": lambda: _tables(home),
        "data": lambda: _data(home),
        "journal": lambda: _journal(home),
        "sources": lambda: _sources(home),
        "model": lambda: iter(wait_for(_model(home, settings, call))),
    }
    findings = []
    for topic, check in checks.items():
        try:
            found = list(check())
        except CitedeskError as error:
            found = [("problem", error.message)]
        findings += [Finding.model_validate({"topic": topic, "status": s, "message": m}) for s, m in found]
    return Checkup(home=str(home.path), findings=findings)


def _install() -> Iterator[tuple[str, str]]:
    yield "ok", f"citedesk {version('citedesk')} on Python {platform.python_version()}."
    if absent := [extra for extra, module in _EXTRAS.items() if not _installed(module)]:
        yield (
            "note",
            f"Extras not installed: {', '.join(absent)}. To add one, run: {install_command(absent[0])}",
        )


def _installed(module: str) -> bool:
    return bool(find_spec(module.partition(".")[0]) and find_spec(module))


def _tables(home: Home) -> Iterator[tuple[str, str]]:
    """The rest of the file was checked when it was opened."""
    backtest = {name: value for name, value in home.settings.backtest.items() if name != "preset"}
    override(BacktestOptions(), backtest, f" under [backtest] in {FILE}")
    override(FetchOptions(), home.settings.fetch, f" under [fetch] in {FILE}")
    yield (
        "ok",
        f"{FILE} is valid."
        if (home.path / FILE).is_file()
        else "The defaults. `citedesk init` writes a file.",
    )


def _data(home: Home) -> Iterator[tuple[str, str]]:
    market = home.present()
    found = coverage(market, None)
    if PRICES.name not in found.tables:
        yield "problem", "There are no prices. Run `citedesk fetch AAPL` or `citedesk import PATH`."
        return
    last = found.tables[PRICES.name].last
    yield "ok", f"{len(market.listed):,} tickers, with {', '.join(found.tables)}."
    if (market.cutoff.date() - last).days > _RECENT_DAYS:
        yield "note", f"The newest price is from {last}. Pass --as-of {last}, or run `citedesk fetch`."
    if found.flaws:
        yield "note", f"{len(found.flaws):,} flaws. `citedesk data` lists them."


def _journal(home: Home) -> Iterator[tuple[str, str]]:
    waiting = home.journal.count_waiting(1_000)
    yield (
        "ok",
        f"In {'PostgreSQL' if home.settings.database else 'SQLite'}, with {waiting:,} runs waiting for a person.",
    )


def _sources(home: Home) -> Iterator[tuple[str, str]]:
    """Only their keys: nothing but `fetch` asks a source anything."""
    lacking = [source for source in SOURCES if source.key and not home.environment.get(source.key)]
    yield (
        "ok",
        f"Need no more set-up: {', '.join(source.name for source in SOURCES if source not in lacking)}.",
    )
    if lacking:
        yield "note", f"To use the others, set in .env: {', '.join(str(source.key) for source in lacking)}."


async def _model(home: Home, settings: Settings, call: bool) -> list[tuple[str, str]]:
    async with open_job(home, settings) as job:
        if not job.tiers:
            provider = provider_with_key(home.environment)
            hint = f"You have a key for {provider}: set" if provider else "To use one, set"
            return [
                (
                    "note",
                    f'None, so the plain rule decides. {hint} model = "{provider or "PROVIDER"}:NAME" in {FILE}.',
                )
            ]
        models = list({model.name: model for model in job.tiers.values()}.values())
        found = [
            ("note", f"The price of {model.name} is unknown, so only --max-calls can cap it.")
            for model in models
            if model.cost(Usage(input_tokens=1)) is None
        ]
        if not call:
            return [("ok", f"{settings.model} is set up, and was not called."), *found]
        job.start(run_id := new_run_id(), "doctor", {}, None, home.present().cutoff.date())
        replies = await asyncio.gather(
            *(job.caller.ask(m, _PING, run_id, "ping") for m in models), return_exceptions=True
        )
    for model, reply in zip(models, replies, strict=True):
        if isinstance(reply, ModelError | CapReached):
            found.insert(
                0, ("problem", f"{model.name} did not answer: {reply} Check its name, key and address.")
            )
        elif isinstance(reply, BaseException):
            raise reply
        else:
            found.insert(0, ("ok", f"{model.name} answered one short call."))
    home.journal.finish(
        run_id, "error" if any(status == "problem" for status, _ in found) else "success", None, {}
    )
    return found
