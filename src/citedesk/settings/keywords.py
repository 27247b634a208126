"""These types give the settings as keyword arguments. None leaves a setting as it is.

`make settings` writes this file from the declarations beside it. Do not edit it.
"""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypedDict


class ModelKeywords(TypedDict, total=False):
    """These are the fields of `ModelOptions`."""

    model: str | None
    quick_model: str | None
    base_url: str | None
    max_calls: int | None
    max_cost: float | None
    prices: Mapping[str, Any] | None
    temperature: float | None
    reasoning_effort: str | None
    max_tokens: int | None
    context_window: int | None
    timeout: float | None
    retries: int | None
    concurrency: int | None
    training_cutoff: str | date | None


class VerifierKeywords(TypedDict, total=False):
    """These are the fields of `VerifierOptions`."""

    verifier: str | None


class WritingKeywords(TypedDict, total=False):
    """These are the fields of `WritingOptions`."""

    lang: str | None
    review: bool | None
    max_drafts: int | None


class DeskKeywords(WritingKeywords, total=False):
    """These are the fields of `DeskOptions`."""

    rounds: int | None
    risk_rounds: int | None
    take_turns: bool | None
    roles: Mapping[str, Any] | None
    repeat: int | None
    min_agreement: float | None


class SignalKeywords(TypedDict, total=False):
    """These are the fields of `SignalOptions`."""

    analysts: str | Sequence[str] | None
    universe: str | Sequence[str] | None
    benchmark: str | None
    threshold: float | None
    max_disagreement: float | None
    tone_model: str | None
    memory: bool | None
    post_terms: str | None
    post_company: str | None


class PeerKeywords(TypedDict, total=False):
    """These are the fields of `PeerOptions`."""

    peers: str | Sequence[str] | Mapping[str, Any] | None


class EvidenceKeywords(PeerKeywords, SignalKeywords, total=False):
    """These are the fields of `EvidenceOptions`."""


class DepthKeywords(TypedDict, total=False):
    """These are the fields of `DepthOptions`."""

    depth: str | None


class FocusKeywords(TypedDict, total=False):
    """These are the fields of `FocusOptions`."""

    focus: str | None


class PdfKeywords(TypedDict, total=False):
    """These are the fields of `PdfOptions`."""

    pdf: bool | None


class NoteKeywords(PdfKeywords, FocusKeywords, DepthKeywords, total=False):
    """These are the fields of `NoteOptions`."""


class HorizonKeywords(TypedDict, total=False):
    """These are the fields of `HorizonOptions`."""

    horizon: int | None


class SavedRuleKeywords(TypedDict, total=False):
    """These are the fields of `SavedRuleOptions`."""

    saved_rule: str | None


class BriefKeywords(TypedDict, total=False):
    """These are the fields of `BriefOptions`."""

    engine: str | None
    mcp: str | None


class LimitsKeywords(TypedDict, total=False):
    """These are the fields of `Limits`."""

    max_position: float | None
    max_sector: float | None
    max_gross: float | None
    max_net: float | None
    max_turnover: float | None
    max_volume_share: float | None
    max_volatility: float | None
    long_only: bool | None
    restricted: str | Sequence[str] | None


class PortfolioKeywords(LimitsKeywords, total=False):
    """These are the fields of `PortfolioOptions`."""

    decide: str | None
    capital: float | None
    decimal: str | None
    currency: str | None
    ticker_map: Mapping[str, Any] | None


class ToolKeywords(TypedDict, total=False):
    """These are the fields of `ToolOptions`."""

    tool_modules: str | Sequence[str] | None


class AgentKeywords(ToolKeywords, total=False):
    """These are the fields of `AgentOptions`."""

    runner: str | None
    tool_calling: str | None
    handoff_hook: str | None


class ServerKeywords(ToolKeywords, total=False):
    """These are the fields of `ServerOptions`."""

    mcp_tools: str | Sequence[str] | None
    allowed_hosts: str | Sequence[str] | None
    rate_limit: float | None


class WebKeywords(TypedDict, total=False):
    """These are the fields of `WebOptions`."""

    max_upload_mb: float | None


class JournalKeywords(TypedDict, total=False):
    """These are the fields of `JournalOptions`."""

    database: str | None


class SettingsKeywords(
    JournalKeywords,
    WebKeywords,
    ServerKeywords,
    AgentKeywords,
    PortfolioKeywords,
    BriefKeywords,
    SavedRuleKeywords,
    HorizonKeywords,
    NoteKeywords,
    EvidenceKeywords,
    DeskKeywords,
    VerifierKeywords,
    ModelKeywords,
    total=False,
):
    """These are the fields of `Settings`."""

    providers: Mapping[str, Any] | None
    backtest: Mapping[str, Any] | None
    fetch: Mapping[str, Any] | None


class BacktestKeywords(SignalKeywords, total=False):
    """These are the fields of `BacktestOptions`."""

    start: str | date | None
    end: str | date | None
    holdout: str | date | None
    preset: str | None
    every: str | None
    fill: str | None
    long_only: bool | None
    currency: str | None
    cost_bp: float | None
    borrow_pct: float | None
    exit_threshold: float | None
    min_hold: int | None
    fit: bool | None
    signal_weights: str | Mapping[str, float] | None
    drift: bool | None
    rank_missing: bool | None
    std: str | None
    rounds: str | int | Sequence[int] | None
    risk_rounds: int | None
    runs: int | None
    seed: int | None
    limits: bool | None
    capital: float | None
    depth: str | None
    pack: int | None
    screen: bool | None
    screen_margin: float | None
    blind: bool | None
    retry_abandoned: bool | None
    batch: bool | None
    detach: bool | None
    scheduler: str | None


class FetchKeywords(TypedDict, total=False):
    """These are the fields of `FetchOptions`."""

    sources: str | Sequence[str] | None
    kinds: str | Sequence[str] | None
    start: str | date | None
    feeds: str | Sequence[str] | None
    series: str | Sequence[str] | None
    benchmark: str | None
    peer_count: int | None
    modules: str | Sequence[str] | None
    urls: Mapping[str, Any] | None
    rates: str | Mapping[str, float] | None
