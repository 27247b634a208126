"""Flags that several commands share. Each has the name of the setting that it overrides."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from citedesk import Workspace

AsOfFlag = Annotated[
    str | None,
    typer.Option("--as-of", metavar="DATE", help="That day's close, or an exact time. Default: now."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON only.")]
Tickers = Annotated[list[str] | None, typer.Argument(metavar="TICKER...")]
Watchlist = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Tickers, as a list or a table's column.")
]
FetchFlag = Annotated[
    bool, typer.Option("--fetch", help="First bring its data up to date from live sources.")
]

Flags = dict[str, tuple[type, str, str]]
"""By setting: its type, the word for its value, and its help."""

MODEL: Flags = {
    "model": (str, "NAME", "rules (the default), simulated, PROVIDER:NAME, compat:NAME or local:ID."),
    "quick_model": (str, "NAME", "A cheaper model for the analysts, debaters and risk voices."),
    "base_url": (str, "URL", "The server of a compat: model."),
    "max_calls": (int, "N", "Stop before passing this many calls, over all tickers."),
    "max_cost": (float, "USD", "Stop before a call could take the cost past this."),
    "temperature": (float, "T", "Default: the provider's; 0 for local:."),
    "reasoning_effort": (str, "LEVEL", "minimal, low, medium, high, xhigh or max."),
    "max_tokens": (int, "N", "For one reply, reasoning included. Default: 2000."),
    "timeout": (float, "SECONDS", "For one call. Default: 120."),
    "retries": (int, "N", "After a 429 or a 5xx. Default: 6."),
    "concurrency": (int, "N", "Calls at once. Default: 8."),
}
WRITING: Flags = {
    "lang": (str, "CODE", "The language of the prose. Labels and numbers: en or es."),
    "review": (bool, "", "Stop before publishing, for `runs approve` or `runs reject`."),
    "max_drafts": (int, "N", "Tries before a role is dropped. Default: 2."),
}
DESK: Flags = {
    "rounds": (int, "N", "Of the bull and the bear. Default: 1."),
    "risk_rounds": (int, "N", "Of the risk team. Default: 1."),
    "take_turns": (bool, "", "Each speaker answers the last one."),
    "repeat": (int, "N", "Decide this many times, and show how far they agree."),
    "min_agreement": (float, "SHARE", "Abstain below this. Default: 0.6."),
    "horizon": (int, "N", "Yours, in sessions. Decisions are scored over it."),
    "memory": (bool, "", "Show the fund manager how earlier decisions turned out. Default: yes."),
}
PORTFOLIO: Flags = {
    "decide": (str, "WHO", "rule (the default) or desk: who chooses the directions."),
    "capital": (float, "AMOUNT", "The book's value, where the holdings do not give it."),
    "decimal": (str, "MARK", "A point or a comma, where the holdings leave it open."),
    "max_position": (float, "SHARE", "Default: 0.1."),
    "max_sector": (float, "SHARE", "Default: 0.3."),
    "max_gross": (float, "SHARE", "Default: 1."),
    "max_net": (float, "SHARE", "Default: 1."),
    "max_turnover": (float, "SHARE", "Default: 1."),
    "max_volume_share": (float, "SHARE", "Of a day's volume. Default: 0.05."),
    "max_volatility": (float, "SHARE", "The book's, a year. Default: 0.3."),
    "long_only": (bool, "", "Default: yes."),
    "restricted": (str, "LIST", "Tickers that are neither bought nor sold."),
}
SIGNALS: Flags = {
    "analysts": (str, "LIST", "Any of fundamental,technical,news,sentiment. Default: all."),
    "universe": (str, "LIST", "Tickers to rank against. Default: the store's stocks."),
    "tone_model": (str, "NAME", "Use the tones that `citedesk tone` stored for this model."),
    "benchmark": (str, "TICKER", "Stands for the market. Default: the universe's mean."),
}


def with_flags(*groups: Flags) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. Those that the user set reach it in its `**` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        flags = {name: flag for group in groups for name, flag in group.items()}
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[kind | None, typer.Option(metavar=value or None, help=text)],
            )
            for name, (kind, value, text) in flags.items()
        ]

        @wraps(command)
        def flagged(**arguments: Any) -> None:
            command(
                **{name: value for name, value in arguments.items() if name not in flags or value is not None}
            )

        flagged.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return flagged

    return decorate


def open_workspace(context: typer.Context) -> "Workspace":
    from citedesk import Workspace

    return Workspace(context.obj)


def named_tickers(tickers: list[str] | None, watchlist: Path | None) -> list[str]:
    """A watchlist can also stand in a ticker's place."""
    names, files = [], [watchlist] if watchlist else []
    for name in tickers or ():
        if Path(name).suffix.lower() in (".txt", ".csv", ".tsv", ".xlsx", ".json"):
            files.append(Path(name))
        else:
            names.append(name)
    for file in files:
        from citedesk.ingest.watchlist import read_watchlist

        names += read_watchlist(file)
    return names
