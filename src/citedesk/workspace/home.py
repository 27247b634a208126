"""One workspace's folder, and everything that is opened from it. Two homes share nothing."""

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from citedesk.errors import CitedeskError
from citedesk.evidence.catalog import make_fact
from citedesk.evidence.gather import EvidenceGatherer, GathererCache
from citedesk.journal import Journal
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When, parse_when
from citedesk.market.store import Store
from citedesk.models.keys import redactor
from citedesk.records.evidence import Evidence
from citedesk.workspace.settings import Settings, load_settings, read_text


class Home:
    def __init__(self, path: str | os.PathLike[str] | None, overrides: Mapping[str, Any]) -> None:
        local = _dotenv(Path())
        self.path = (
            Path(path or (local | os.environ).get("CITEDESK_HOME") or "~/.citedesk").expanduser().absolute()
        )
        if self.path.exists() and not self.path.is_dir():
            raise CitedeskError("bad_home", f"The workspace {self.path} is a file. Give --home a folder.")
        self.environment: Mapping[str, str] = _dotenv(self.path) | local | os.environ
        self.settings = load_settings(self.path, self.environment).overridden(overrides)
        self.store = Store(self.path / "store")
        self.shared_gatherers = GathererCache()

    @classmethod
    def scratch(cls, folder: str) -> "Home":
        """One that is thrown away, and so keeps its journal to itself."""
        home = cls(folder, {})
        home.settings = home.settings.model_copy(update={"database": None})
        return home

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.path, self.settings.database)

    def redactor(self, also: Sequence[str] = ()) -> Callable[[str], str]:
        return redactor(self.environment, also)

    def present(self) -> AsOf:
        """The market as of now. Every other view is narrowed from this one."""
        return AsOf(self.store.snapshot(), datetime.now(UTC).replace(microsecond=0))

    def gatherers(self, tickers: Sequence[str], as_of: When, settings: Settings) -> list[EvidenceGatherer]:
        """One for each ticker. Those with the same cutoff get the same one, and share its ranking."""
        market, when = self.present(), parse_when(as_of)
        cutoffs = [market.cutoff_for(ticker, when) for ticker in tickers]
        made = {
            cutoff: EvidenceGatherer(market.at(cutoff), settings, moved=moved)
            for cutoff, moved in set(cutoffs)
        }
        return [made[cutoff] for cutoff, _ in cutoffs]

    def gather(
        self, tickers: Sequence[str], as_of: When, settings: Settings
    ) -> Iterator[Evidence | CitedeskError]:
        """Each ticker's evidence, or why it has none."""
        for ticker, gatherer in zip(tickers, self.gatherers(tickers, as_of, settings), strict=True):
            try:
                yield _with_horizon(gatherer.evidence(ticker), settings.horizon)
            except CitedeskError as error:
                yield error

    def universe(self, as_of: When, settings: Settings) -> list[str]:
        """The symbols of the stocks that trade on that date, on every exchange."""
        one_each = {company.exchange: company.id for company in self.present().listed.values()}
        gatherers = self.gatherers(list(one_each.values()), as_of, settings)
        symbols = sorted(
            s for exchange, r in zip(one_each, gatherers, strict=True) for s in r.universe(exchange)
        )
        if not symbols:
            raise CitedeskError(
                "no_data", "No stock has a recent price on that date. Check --as-of, or fetch prices."
            )
        return symbols

    def evidence(self, ticker: str, as_of: When, settings: Settings) -> Evidence:
        return _with_horizon(self.gatherers([ticker], as_of, settings)[0].evidence(ticker), settings.horizon)

    def save(self, name: str, text: str) -> str:
        """Write a report whole or not at all, and return its path."""
        path = self.path / "reports" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{name}.new")
        draft.write_bytes(text.encode())
        return str(draft.replace(path))


def _with_horizon(evidence: Evidence, sessions: int | None) -> Evidence:
    if sessions is None:
        return evidence
    fact = make_fact(
        "horizon", sessions, end=evidence.as_of, source="your settings", known_at=evidence.cutoff
    )
    return evidence.model_copy(update={"facts": evidence.facts | {fact.id: fact}})


def _dotenv(folder: Path) -> dict[str, str]:
    """Read, and never exported: the process's environment belongs to every workspace in it."""
    path = folder / ".env"
    values = dotenv_values(stream=io.StringIO(read_text(path))) if path.is_file() else {}
    return {name: value for name, value in values.items() if value}
