"""These commands have stories read, and keep what is found."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import MODEL, AsOfFlag, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, say, table

if TYPE_CHECKING:
    from citedesk import StoriesRead

Tickers = Annotated[list[str] | None, typer.Argument(metavar="[TICKER...]", help="The stocks. Default: all.")]
Start = Annotated[str | None, typer.Option(metavar="DATE", help="Only stories from this date on.")]
_ONE_MODEL = {name: flag for name, flag in MODEL.items() if name != "quick_model"}
_SHOWN = 30


@with_flags(_ONE_MODEL)
def extract(
    context: typer.Context,
    tickers: Tickers = None,
    start: Start = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Extract guidance and key figures. Each comes with its quotation from a story or an earnings release."""
    _read(partial(open_workspace(context).extract, tickers, start=start, as_of=as_of, **settings), as_json)


@with_flags(_ONE_MODEL)
def tone(
    context: typer.Context,
    tickers: Tickers = None,
    start: Start = None,
    as_of: AsOfFlag = None,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Have a model score each story's tone, once."""
    _read(partial(open_workspace(context).score_tone, tickers, start=start, as_of=as_of, **settings), as_json)


def _read(read: Callable[..., "StoriesRead"], as_json: bool) -> None:
    from citedesk.cli.live import progress_bar

    with progress_bar() as advance:
        result = read(on_progress=advance)
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)
    raise typer.Exit(0 if result.outcome == "published" else NO_RESULT)


def _show(result: "StoriesRead") -> None:
    from citedesk.cli.show import spend
    from citedesk.text.formatting import format_value, one_line

    def cells(row: dict[str, Any]) -> tuple[str, ...]:
        value = " to ".join(
            format_value(end, row["unit"]) for end in (row["low"], row["high"]) if end is not None
        )
        metric = f"{row['metric']} guidance" if row["guidance"] else row["metric"]
        if row["adjusted"]:
            metric = f"adjusted {metric}"
        return (
            row["symbol"],
            f"{row['known_at']:%Y-%m-%d}",
            metric,
            value,
            row["period"],
            one_line(row["quote"], 90),
        )

    if figures := [row for row in result.kept if "quote" in row][-_SHOWN:]:
        console().print(table("ticker|known|metric|>value|period|quote", map(cells, figures)), "")
    say(
        f"Read {result.read:,} of {result.stories:,} stories:",
        f"kept {len(result.kept):,}, discarded {result.discarded:,}.",
    )
    say(f"Run {result.run_id}: {spend(result.usage)}")
    if result.reason:
        say(f"Stopped: {result.reason} The same command goes on from here, and pays for no story twice.")
    elif result.kept and not figures:
        say(f"To use these tones, add --tone-model {result.model} to other commands.")
