"""This module puts all of a workspace's settings together."""

from typing import Any

from citedesk.records.base import Options
from citedesk.settings.declaring import setting
from citedesk.settings.desk import BriefOptions, DeskOptions, HorizonOptions, NoteOptions, SavedRuleOptions
from citedesk.settings.models import ModelOptions, VerifierOptions
from citedesk.settings.portfolio import PortfolioOptions
from citedesk.settings.signals import EvidenceOptions
from citedesk.settings.tools import AgentOptions, ServerOptions, WebOptions

FILE = "citedesk.toml"
TRANSPORT = frozenset(
    {
        "base_url",
        "timeout",
        "retries",
        "concurrency",
        "max_calls",
        "max_cost",
        "prices",
        "training_cutoff",
        "context_window",
        "pdf",
        "engine",
        "review",
        "database",
    }
)
"""These settings change how a reply is fetched, paid for, kept and released, and not what it says."""


class JournalOptions(Options):
    """This setting says where runs are kept."""

    database: str | None = setting(
        None,
        "A PostgreSQL address for the journal and the checkpoints.",
        default_in_words="SQLite files in the workspace",
        manual="model-backtests.md#on-a-cluster",
        pattern="^postgres(?:ql)?://",
        repr=False,
    )


class Settings(
    JournalOptions,
    WebOptions,
    ServerOptions,
    AgentOptions,
    PortfolioOptions,
    BriefOptions,
    SavedRuleOptions,
    HorizonOptions,
    NoteOptions,
    EvidenceOptions,
    DeskOptions,
    VerifierOptions,
    ModelOptions,
):
    """A workspace's settings come from `citedesk.toml`, the environment and keyword arguments."""

    providers: dict[str, dict[str, Any]] = setting(
        {},
        "Named tables of model settings, which an agent's configuration file or the web app can choose.",
        manual="agent.md#lines",
    )
    backtest: dict[str, Any] = setting({}, "The table of settings for backtests.", manual="#backtests")
    fetch: dict[str, Any] = setting({}, "The table of settings for live sources.", manual="#live-sources")

    def providers_of(self, model: str) -> list[str]:
        """Return the ids of the `[providers]` tables that offer a model, unless it is the workspace's own."""
        return [name for name, table in self.providers.items() if table.get("model") == model != self.model]

    def recorded(self) -> dict[str, Any]:
        """Return what a run keeps. Other commands' tables are left out: they can hold private addresses."""
        return self.model_dump(mode="json", exclude={"backtest", "providers", "fetch", "database"})
