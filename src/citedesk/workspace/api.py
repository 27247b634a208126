"""`Workspace` is the Python API. A flow is imported when it is first used, which keeps the start quick."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from citedesk.flows.registry import load_flow
from citedesk.market.cutoff import When
from citedesk.models.keys import provider_with_key
from citedesk.records.lab import Quote
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import provider_settings
from citedesk.settings.keywords import SettingsKeywords
from citedesk.settings.workspace import Settings
from citedesk.workspace.agent import AgentMethods
from citedesk.workspace.companies import CompanyMethods
from citedesk.workspace.data import DataMethods
from citedesk.workspace.delivery import DeliveryMethods
from citedesk.workspace.digests import DigestMethods
from citedesk.workspace.documents import DocumentMethods
from citedesk.workspace.frames import FrameMethods
from citedesk.workspace.imports import Imports
from citedesk.workspace.jobs import Jobs
from citedesk.workspace.keywords import LeakTestKeywords, warns_of_unused_settings
from citedesk.workspace.lab import LabMethods
from citedesk.workspace.research import ResearchMethods
from citedesk.workspace.rules import Rules
from citedesk.workspace.runs import Runs
from citedesk.workspace.schedules import Schedules
from citedesk.workspace.setup import SetupMethods
from citedesk.workspace.sweeps import SweepMethods
from citedesk.workspace.texts import TextMethods
from citedesk.workspace.trials import Trials
from citedesk.workspace.watchlists import Watchlists


class Workspace(
    SetupMethods,
    DataMethods,
    CompanyMethods,
    DocumentMethods,
    ResearchMethods,
    TextMethods,
    AgentMethods,
    DeliveryMethods,
    DigestMethods,
    FrameMethods,
    LabMethods,
    SweepMethods,
):
    """A workspace is a folder that holds a store, a journal, reports and `citedesk.toml`.

    Settings given here apply to every call, and those given to a method apply to that call alone. Give
    `database` here: a run that a single call sends to another database is missing from this workspace's `runs`.
    `providers`, `max_upload_mb` and the whole `backtest` and `fetch` tables take effect only here.

    Wherever a method takes `as_of`, it is a date, meaning that day's close on the stock's exchange, or an exact
    time. The default is now. Bad input raises `CitedeskError`. A run that starts and then fails is a result, with
    its `outcome` and `reason`.

    Args:
        home: The folder. The default is `$CITEDESK_HOME`, or else `~/.citedesk`.
        **settings: Any of the workspace's settings, over those of its file and the environment.

    Example:
        workspace = Workspace("research", max_cost=1.00)
    """

    def __init__(
        self, home: str | os.PathLike[str] | None = None, **settings: Unpack[SettingsKeywords]
    ) -> None:
        self._runtime = Runtime(home, settings)
        self.runs = Runs(self._runtime)
        self.imports = Imports(self._runtime)
        self.trials = Trials(self._runtime)
        self.schedules = Schedules(self._runtime)
        self.jobs = Jobs(self._runtime)
        self.watchlists = Watchlists(self._runtime)
        self.rules = Rules(self._runtime)

    def __repr__(self) -> str:
        return f"Workspace({str(self.home)!r})"

    @property
    def home(self) -> Path:
        """Return the workspace's folder."""
        return self._runtime.path

    @property
    def settings(self) -> Settings:
        """Return the settings that are in force, each as a read-only attribute."""
        return self._runtime.settings

    def variable(self, name: str) -> str | None:
        """Return a variable of the process's environment, or else of the `.env` files.

        Args:
            name: The variable.

        Example:
            print(workspace.variable("CITEDESK_MODEL"))
        """
        return self._runtime.environment.get(name)

    def provider(self, name: str) -> dict[str, Any]:
        """Return a `[providers]` table as keyword arguments, with its caps lowered to the workspace's.

        Args:
            name: The table's id.

        Example:
            for name in workspace.settings.providers:
                print(workspace.analyze("AAPL", "2025-05-09", **workspace.provider(name)).outcome)
        """
        return provider_settings(self.settings, name)

    @property
    def provider_with_key(self) -> str | None:
        """Return the name of a model provider whose key is set, if there is one."""
        return provider_with_key(self._runtime.environment)

    def redact(self, text: str) -> str:
        """Strike every key out of a text, before it is logged or shown.

        Args:
            text: Any text, such as an error's message.

        Example:
            print(workspace.redact("The server said: bad key"))
        """
        return self._runtime.redactor()(text)

    def quote_flow(
        self, flow: str, tickers: Sequence[str] | None = None, as_of: When = None, **settings: Any
    ) -> Quote:
        """Say what a flow's work would take. It makes no call, and needs no key.

        Args:
            flow: One of `analyze`, `brief`, `proposal` and `backtest`.
            tickers: The stocks. The default is the universe. A backtest takes its own from its settings.
            as_of: The date.
            **settings: Those of that flow's own method.

        Example:
            print(workspace.quote_flow("analyze", ["AAPL"], "2025-05-09", model=MODEL).ceiling.cost_usd)
        """
        return wait_for(load_flow(flow, self._runtime, settings).quote(tickers, as_of))

    @warns_of_unused_settings
    def mermaid(self, flow: str, **settings: Unpack[LeakTestKeywords]) -> str:
        """Draw a flow's graph as Mermaid.

        Args:
            flow: Either `analyze` or `brief`.
            **settings: The settings that shape the graph, such as `rounds` or `engine`.

        Example:
            print(workspace.mermaid("analyze", rounds=2))
        """
        return load_flow(flow, self._runtime, settings).mermaid()

    def run_flow(self, flow: str, *arguments: Any, **settings: Unpack[SettingsKeywords]) -> Any:
        """Run a flow that has no method of its own. CONTRIBUTING.md shows how to add one.

        Args:
            flow: Its name in the registry.
            *arguments: The arguments of its `execute`.
            **settings: Any of the workspace's settings.

        Example:
            print(workspace.run_flow("doctor").ok)
        """
        return wait_for(self.run_flow_async(flow, *arguments, **settings))

    async def run_flow_async(self, flow: str, *arguments: Any, **settings: Unpack[SettingsKeywords]) -> Any:
        """Do what `run_flow` does, without blocking the event loop."""
        return await load_flow(flow, self._runtime, settings).execute(*arguments)
