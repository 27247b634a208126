"""This module holds flags that several commands share. A setting's flag is derived from its declaration."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from citedesk.cli.output import BAD_INPUT, say
from citedesk.errors import CitedeskError
from citedesk.records.base import Options
from citedesk.settings.declaring import Setting, settings_of
from citedesk.settings.desk import (
    DeskOptions,
    FocusOptions,
    HorizonOptions,
    NoteOptions,
    SavedRuleOptions,
    WritingOptions,
)
from citedesk.settings.models import ModelOptions, VerifierOptions
from citedesk.settings.signals import PeerOptions, SignalOptions

if TYPE_CHECKING:
    from citedesk import Workspace

AsOfFlag = Annotated[
    str | None,
    typer.Option(
        "--as-of",
        metavar="DATE",
        help="Use only what was known at this day's close, or at an exact time. Default: now.",
    ),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON only.")]
Tickers = Annotated[list[str] | None, typer.Argument(metavar="TICKER", help="One or more stocks.")]
Watchlist = Annotated[
    Path | None, typer.Option(metavar="NAME|FILE", help="A watchlist's name, or a file with tickers.")
]
FetchFlag = Annotated[bool, typer.Option("--fetch", help="First update the stocks' data from live sources.")]


class Flag(NamedTuple):
    """A flag has a type, a word that stands for its value, and its help."""

    kind: type
    value: str
    help: str
    default: str | None = None


Flags = Mapping[str, Flag]


def flags_of(
    *groups: type[Options], only: Collection[str] | None = None, without: Collection[str] = ()
) -> Flags:
    """Return the flags of these groups of settings, by each setting's name."""
    return {
        name: _flag_for(setting)
        for group in groups
        for name, setting in settings_of(group).items()
        if setting.flag is not None and name not in without and (only is None or name in only)
    }


def _flag_for(setting: Setting) -> Flag:
    sentences = [setting.meaning]
    if setting.choices:
        sentences.append(f"One of: {' | '.join(setting.choices)}")
    kind = setting.annotation if setting.annotation in (bool, int, float) else str
    return Flag(kind, setting.flag or "", " ".join(sentences), setting.default)


MODEL = flags_of(ModelOptions, without=["training_cutoff", "context_window"])
CONTEXT_WINDOW = flags_of(ModelOptions, only=["context_window"])
VERIFIER = flags_of(VerifierOptions)
WRITING = flags_of(WritingOptions)
SIGNALS = flags_of(SignalOptions, without=["memory"])
PEERS = flags_of(PeerOptions)
FOCUS = flags_of(FocusOptions)
DESK = {
    **flags_of(DeskOptions, NoteOptions, HorizonOptions, PeerOptions, SavedRuleOptions, without=WRITING),
    **flags_of(SignalOptions, only=["memory"]),
}


def with_flags(*groups: Flags, defaults: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. Those that the user set reach it in its `**` parameter."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        flags = {name: flag for group in groups for name, flag in group.items()}
        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        added = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[flag.kind | None, _option(flag, defaults)],
            )
            for name, flag in flags.items()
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


def _option(flag: Flag, with_default: bool) -> Any:
    text = f"{flag.help} [default: {flag.default}]" if flag.default and with_default else flag.help
    return typer.Option(metavar=flag.value or None, help=text)


def help_if_no_command(context: typer.Context) -> None:
    """Show a group's help, as a usage error, when none of its commands was named."""
    if context.invoked_subcommand is None:
        say(context.get_help(), stderr=True)
        raise typer.Exit(BAD_INPUT)


def open_workspace(context: typer.Context) -> "Workspace":
    """Open the workspace that `--home` names."""
    from citedesk import Workspace

    return Workspace(context.obj)


def named_tickers(workspace: "Workspace", tickers: list[str] | None, watchlist: Path | None) -> list[str]:
    """Return the tickers that were named, and those of any watchlist. A watchlist can stand in a ticker's place."""
    names, files = [], [watchlist] if watchlist else []
    for name in tickers or ():
        if Path(name).suffix.lower() in (".txt", ".csv", ".tsv", ".xlsx", ".json"):
            files.append(Path(name))
        else:
            names.append(name)
    for file in files:
        names += workspace.watchlist(file)
    return names


def columns_of(pairs: list[str] | None) -> dict[str, str]:
    """Return what `--map` was given. One flag can hold several pairs, separated by commas."""
    columns = {}
    for text in pairs or ():
        for pair in text.split(",") if text.count("=") > 1 else [text]:
            name, equals, heading = pair.partition("=")
            if not equals:
                raise CitedeskError("usage", f"--map {pair} needs a heading, as in --map FIELD=HEADING.")
            columns[name] = heading
    return columns
