"""Settings. One name serves as the flag, the keyword argument, the variable and the key in `citedesk.toml`."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self, TypedDict, TypeVar

from pydantic import Field, ValidationError, field_validator

from citedesk.desk.roles import RESERVED_NAMES
from citedesk.errors import CitedeskError
from citedesk.records.base import Options, listed, plain_address
from citedesk.settings.desk import DeskOptions
from citedesk.settings.models import ModelOptions
from citedesk.settings.portfolio import Limits
from citedesk.settings.signals import SignalOptions
from citedesk.text.decoding import decode

FILE = "citedesk.toml"
TRANSPORT = {
    "base_url",
    "timeout",
    "retries",
    "concurrency",
    "max_calls",
    "max_cost",
    "prices",
    "training_cutoff",
    "engine",
    "review",
}
"""Settings that change how a reply is fetched, paid for and released, and not what it says."""
_O = TypeVar("_O", bound=Options)


class SignalOverrides(TypedDict, total=False):
    analysts: str | Sequence[str] | None
    universe: str | Sequence[str] | None
    benchmark: str | None
    threshold: float | None
    max_disagreement: float | None
    tone_model: str | None
    memory: bool | None
    post_terms: str | None
    post_company: str | None


class ModelOverrides(TypedDict, total=False):
    model: str | None
    quick_model: str | None
    base_url: str | None
    temperature: float | None
    reasoning_effort: str | None
    max_tokens: int | None
    timeout: float | None
    retries: int | None
    concurrency: int | None
    max_calls: int | None
    max_cost: float | None
    prices: Mapping[str, Mapping[str, float]] | None
    training_cutoff: str | date | None
    max_drafts: int | None


class Overrides(SignalOverrides, ModelOverrides, total=False):
    """The settings as keyword arguments. None leaves a setting as it is."""

    database: str | None
    rounds: int | None
    risk_rounds: int | None
    take_turns: bool | None
    roles: Mapping[str, Mapping[str, Any]] | None
    repeat: int | None
    min_agreement: float | None
    horizon: int | None
    decide: str | None
    capital: float | None
    decimal: str | None
    max_position: float | None
    max_sector: float | None
    max_gross: float | None
    max_net: float | None
    max_turnover: float | None
    max_volume_share: float | None
    max_volatility: float | None
    long_only: bool | None
    restricted: str | Sequence[str] | None
    review: bool | None
    engine: str | None
    lang: str | None
    tool_modules: str | Sequence[str] | None
    mcp_tools: str | Sequence[str] | None
    allowed_hosts: str | Sequence[str] | None
    rate_limit: float | None
    mcp: str | None
    runner: str | None
    tool_calling: str | None
    handoff_hook: str | None


class ToolOptions(Options):
    tool_modules: tuple[str, ...] = ()
    """Modules, or `.py` files in the workspace, whose tools join the built-in ones."""
    mcp_tools: tuple[str, ...] | None = None
    """The MCP server's allow-list. By default, the built-in tools."""
    allowed_hosts: tuple[str, ...] = ()
    """Other names by which the MCP server and the web app may be reached."""
    rate_limit: float = Field(200, gt=0)
    """Requests a second from one address."""
    mcp: str | None = None
    """A server that briefs gather from, in place of the store."""
    runner: Literal["direct", "anthropic", "openai", "claude-agent"] = "direct"
    tool_calling: Literal["native", "schema"] = "native"
    handoff_hook: str | None = None

    _lists = field_validator("tool_modules", "mcp_tools", "allowed_hosts", mode="before")(listed)
    _plain_mcp = field_validator("mcp")(plain_address)


class PortfolioOptions(Limits):
    decide: Literal["rule", "desk"] = "rule"
    """Who chooses a proposal's directions."""
    capital: float | None = Field(None, gt=0)
    """The book's value, where the holdings do not give it."""
    decimal: Literal[".", ","] | None = None
    """The mark in the holdings, where they leave it open."""


class Settings(ModelOptions, DeskOptions, SignalOptions, PortfolioOptions, ToolOptions):
    database: str | None = Field(None, pattern="^postgres(?:ql)?://", repr=False)
    """Where the journal and the checkpoints are kept, in place of the workspace's files."""
    providers: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The file's `[providers.ID]` tables of model settings, checked when a line names one."""
    backtest: dict[str, Any] = Field(default_factory=dict)
    """The file's `[backtest]` table, checked when a backtest runs."""
    fetch: dict[str, Any] = Field(default_factory=dict)
    """The file's `[fetch]` table, checked when a fetch runs."""

    @field_validator("roles")
    @classmethod
    def _new_names(cls, roles: dict[str, Any]) -> dict[str, Any]:
        if taken := roles.keys() & RESERVED_NAMES:
            raise ValueError(f"the name {min(taken)} is taken")
        return roles

    def recorded(self) -> dict[str, Any]:
        """What a run keeps: not the tables for other commands, which can hold private addresses."""
        return self.model_dump(mode="json", exclude={"backtest", "providers", "fetch", "database"})

    def overridden(self, overrides: Mapping[str, Any], origin: str = "") -> Self:
        return override(self, overrides, origin)


def override(options: _O, overrides: Mapping[str, Any], origin: str = "") -> _O:
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return options.model_validate(options.model_dump(exclude_unset=True) | given) if given else options
    except ValidationError as error:
        raise CitedeskError("bad_option", _explain(error, origin, type(options))) from None


def load_settings(home: Path, environment: Mapping[str, str]) -> Settings:
    """The file, then the environment over it."""
    path = home / FILE
    variables = {name: environment.get(f"CITEDESK_{name.upper()}") or None for name in Settings.model_fields}
    for variable in (name for name in environment if name.startswith("CITEDESK_")):
        name = variable.removeprefix("CITEDESK_").lower()
        if name not in variables and (near := difflib.get_close_matches(name, variables, n=1, cutoff=0.88)):
            raise CitedeskError(
                "bad_option", f"{variable} is not a setting. Did you mean CITEDESK_{near[0].upper()}?"
            )
    roles = {"roles": {file.stem: _read(file) for file in sorted((home / "roles").glob("*.toml"))} or None}
    settings = Settings().overridden(roles, f" in {home / 'roles'}").overridden(_read(path), f" in {path}")
    return settings.overridden(variables, " in the environment")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def _read(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(read_text(path)) if path.is_file() else {}
    except (tomllib.TOMLDecodeError, OSError) as error:
        raise CitedeskError("bad_config", f"{path} is not valid TOML: {error}.") from None
    return {key.replace("-", "_"): value for key, value in table.items()}


def _explain(error: ValidationError, origin: str, kind: type[Options]) -> str:
    """Never quotes the value, which could be a key in the wrong place."""
    fault = error.errors()[0]
    name = ".".join(str(part) for part in fault["loc"] if isinstance(part, str))
    if name in Limits.model_fields and fault["type"] == "less_than_equal":
        return f"Bad value for {name}{origin}: it is a share of the book, so write 0.1 for 10%."
    if fault["type"] != "extra_forbidden":
        why = (
            "give a language code such as en or es"
            if name == "lang"
            else fault["msg"].removeprefix("Value error, ")
        )
        return f"Bad value for {name}{origin}: {why}." if name else f"Bad settings{origin}: {why}."
    if "key" in name or "token" in name.split("_"):
        return f"{name}{origin} is not a setting. Keys go in the environment or in .env."
    near = difflib.get_close_matches(name, kind.model_fields, n=1)
    return f"{name}{origin} is not a setting. " + (
        f"Did you mean {near[0]}?" if near else "`citedesk init` writes a file of the usual ones."
    )
