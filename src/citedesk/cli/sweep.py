"""This command tries a grid of settings in one run."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import JsonFlag, flags_of, open_workspace, with_flags
from citedesk.cli.lab import own_signals
from citedesk.cli.output import console, print_json, show_table
from citedesk.errors import CitedeskError
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.desk import WritingOptions

if TYPE_CHECKING:
    from citedesk.records.sweep import Sweep

_FOR_A_DESK = (
    "rounds risk_rounds runs seed limits capital depth pack screen screen_margin blind memory retry_abandoned "
    "batch detach scheduler"
).split()
_TAKE_LISTS = ("analysts", "signal_weights")
_WORDS = {"none": None, "true": True, "false": False}
_MOST_ROWS_PRINTED, _ROOM_FOR_HEADINGS = 25, 120


@with_flags(flags_of(BacktestOptions, without=_FOR_A_DESK), flags_of(WritingOptions, only=["lang"]))
def sweep(
    context: typer.Context,
    grid: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=VALUE,VALUE...", help="Settings and their values. At most 500 combinations."
        ),
    ],
    signal: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE:FUNCTION",
            help="Your own signal. Its keyword parameters can be swept too.",
        ),
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write sweep.csv and returns.csv here.")
    ] = None,
    model: Annotated[str | None, typer.Option(hidden=True)] = None,  # so that it is refused with a reason
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Backtest a grid of settings, and judge the best of them.

    For example: citedesk sweep threshold=0.5,0.75,1 min_hold=1,2,4 exit_threshold=0.25,none
    """
    from citedesk.cli.live import progress_bar
    from citedesk.present.sweep.tables import points_csv

    values = read_grid(grid)
    if csv:
        csv.mkdir(parents=True, exist_ok=True)
    if model:
        settings["model"] = model
    with progress_bar() as advance:
        result = open_workspace(context).sweep(
            values, **own_signals(signal or []), on_progress=advance, **settings
        )
    if csv:
        points, returns = (csv / "sweep.csv").absolute(), (csv / "returns.csv").absolute()
        points.write_bytes(points_csv(result))
        result.returns().write_csv(returns)
        result.files.update(table=str(points), returns=str(returns))
    if as_json:
        print_json(result.to_json())
    else:
        show_sweep(result)


def read_grid(arguments: list[str]) -> dict[str, list[Any]]:
    """Return the values of each `NAME=VALUE,VALUE`. The items of a value that is a list are joined by `+`."""
    grid = dict[str, list[Any]]()
    for argument in arguments:
        written, equals, text = argument.partition("=")
        name, values = written.strip().replace("-", "_"), [value.strip() for value in text.split(",")]
        if not (name and equals and all(values)):
            message = (
                f"Cannot read {argument[:60]!r}. Write NAME=VALUE,VALUE with no spaces, as in min_hold=1,2,4."
            )
            raise CitedeskError("usage", message)
        if name in grid:
            raise CitedeskError("usage", f"{name[:60]} is given twice. Put all its values in one list.")
        grid[name] = [value.replace("+", ",") if name in _TAKE_LISTS else _typed(value) for value in values]
    return grid


def _typed(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), text)


def show_sweep(result: "Sweep") -> None:
    """Show a sweep's table, and what can be concluded from it."""
    from citedesk.present.sweep import words
    from citedesk.present.sweep.tables import points_table

    out = console()
    title = "Sweep on made-up data" if result.made_up else "Sweep"
    out.print(f"{title}: {words.summary(result)}", style="bold")
    points = points_table(result, _MOST_ROWS_PRINTED)
    if out.width < _ROOM_FOR_HEADINGS:  # or they would be broken in the middle of a word
        points = points._replace(
            columns=[name.replace(" ", "\n").replace("_", "_\n") for name in points.columns]
        )
    show_table(points)
    for sentence in words.about_the_grid(result):
        out.print(sentence)
    out.print("\n" + " ".join(words.about_the_best(result)))
    out.print(result.verdict.text, style="bold")
    around = " ".join(words.about_surroundings(result))
    out.print(*filter(None, [words.about_overfitting(result), around, *result.verdict.warnings]), sep="\n")
    for path in result.files.values():
        out.print(path, soft_wrap=True)
