"""This module says which settings each method takes as keyword arguments."""

import inspect
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast, get_args

from citedesk.errors import UnusedSettingWarning
from citedesk.settings import keywords as groups
from citedesk.settings.workspace import Settings

_Method = TypeVar("_Method", bound=Callable[..., Any])


class EvidenceKeywords(groups.EvidenceKeywords, groups.HorizonKeywords, groups.FocusKeywords, total=False):
    """These settings decide what a stock's evidence holds."""


class CompareKeywords(groups.PeerKeywords, total=False):
    """These settings decide a stock's peers."""

    universe: str | Sequence[str] | None
    benchmark: str | None


class ModelRunKeywords(groups.ModelKeywords, groups.JournalKeywords, total=False):
    """These settings apply to any run that calls a model."""


class DoctorKeywords(ModelRunKeywords, groups.VerifierKeywords, total=False):
    """These settings name the models that a checkup tries."""


class LeakTestKeywords(
    EvidenceKeywords, groups.DeskKeywords, groups.DepthKeywords, groups.BriefKeywords, total=False
):
    """These settings decide the prompts that a leak test compares."""


class AnalyzeKeywords(
    EvidenceKeywords,
    ModelRunKeywords,
    groups.DeskKeywords,
    groups.NoteKeywords,
    groups.SavedRuleKeywords,
    groups.VerifierKeywords,
    total=False,
):
    """These settings apply to a decision."""


class ProposeKeywords(AnalyzeKeywords, groups.PortfolioKeywords, total=False):
    """These settings apply to a proposal and its decisions."""


class DigestKeywords(AnalyzeKeywords, groups.PortfolioKeywords, total=False):
    """These settings apply to a digest, to the limits that it holds positions to, and to its notes."""


class BriefKeywords(
    groups.SignalKeywords,
    ModelRunKeywords,
    groups.WritingKeywords,
    groups.VerifierKeywords,
    groups.BriefKeywords,
    groups.PdfKeywords,
    total=False,
):
    """These settings apply to a brief."""


class ResumeKeywords(AnalyzeKeywords, groups.BriefKeywords, total=False):
    """These settings can be changed for a decision or a brief that is resumed."""


class ChatKeywords(ResumeKeywords, groups.AgentKeywords, total=False):
    """These settings apply to a conversation, and to the flow that its line may run."""


class CheckKeywords(EvidenceKeywords, ModelRunKeywords, groups.VerifierKeywords, total=False):
    """These settings apply to a check, and to its verifier."""


class ScoreKeywords(ModelRunKeywords, groups.WritingKeywords, total=False):
    """These settings apply to scoring, and to the reflections."""

    benchmark: str | None


class McpKeywords(groups.EvidenceKeywords, groups.ServerKeywords, groups.JournalKeywords, total=False):
    """These settings apply to the MCP server."""


class BacktestKeywords(groups.BacktestKeywords, ModelRunKeywords, total=False):
    """These settings apply to a backtest, and to a real model's part in it."""

    max_drafts: int | None


class SweepKeywords(groups.BacktestKeywords, groups.JournalKeywords, total=False):
    """These settings are the same at every point of a sweep."""

    lang: str | None


def warns_of_unused_settings(method: _Method) -> _Method:
    """Let a method accept any of the workspace's settings, and warn of those that it has no use for.

    The settings that it uses are the keys of the TypedDict that its `**settings` unpacks.
    """
    (keywords,) = get_args(method.__annotations__["settings"])
    unused = Settings.model_fields.keys() - keywords.__annotations__.keys() - method.__annotations__.keys()

    def without_unused(arguments: dict[str, Any]) -> dict[str, Any]:
        for name in sorted(unused & arguments.keys()):
            if arguments[name] is not None:
                message = f"{method.__name__}() does not use the setting {name}, so it has no effect."
                warnings.warn(message, UnusedSettingWarning, stacklevel=3)
        return {name: value for name, value in arguments.items() if name not in unused}

    @wraps(method)
    def blocking(*positional: Any, **arguments: Any) -> Any:
        return method(*positional, **without_unused(arguments))

    @wraps(method)
    async def awaitable(*positional: Any, **arguments: Any) -> Any:
        return await method(*positional, **without_unused(arguments))

    return cast(_Method, awaitable if inspect.iscoroutinefunction(method) else blocking)
