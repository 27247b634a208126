"""Backtests, and the made-up market to try them on."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from citedesk.cli.flags import DESK, MODEL, SIGNALS, WRITING, Flags, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, show_table

if TYPE_CHECKING:
    from citedesk import Backtest, Quote

_BACKTEST: Flags = {
    "start": (str, "DATE", "Default: where the data starts."),
    "end": (str, "DATE", "Default: where the data ends."),
    "holdout": (str, "DATE", "Score decisions from this date on apart."),
    "preset": (str, "NAME", "default, or course."),
    "every": (str, "PERIOD", "daily, weekly (the default) or monthly."),
    "fill": (str, "WHEN", "next_open (the default) or close."),
    "long_only": (bool, "", "No short positions."),
    "limits": (bool, "", "Also trade the rule within the workspace's risk limits."),
    "cost_bp": (float, "BP", "For each unit of turnover. Default: 10."),
    "borrow_pct": (float, "PCT", "A year, on short positions. Default: 0."),
    "threshold": (float, "X", "The verdict at which to enter. Default: 0.75."),
    "exit_threshold": (float, "X", "The verdict below which to leave. Default: the same."),
    "max_disagreement": (float, "X", "Hold at or above this. Default: 1.25."),
    "min_hold": (int, "N", "Decisions to keep a position for. Default: 1."),
    "rounds": (str, "LIST", "Of the simulated desk. Default: 1,2,3,5,10."),
    "runs": (int, "N", "Default: 20 of the simulated desk, and 1 of a model."),
    "seed": (int, "N", "Default: 0."),
}
_REAL: Flags = MODEL | {
    "model": (str, "NAME", "Test the real desk too, on this model."),
    "max_drafts": WRITING["max_drafts"],
    "risk_rounds": DESK["risk_rounds"],
    "pack": (int, "N", "Stocks of one date in each call. Default: 1."),
    "screen": (bool, "", "Send only the stocks near or past the rule's thresholds."),
    "screen_margin": (float, "X", "How near. Default: 0.25."),
    "blind": (bool, "", "Mask names, symbols, dates and price levels."),
    "memory": (bool, "", "Show the fund manager how its last decisions turned out."),
    "retry_abandoned": (bool, "", "Ask again where an earlier backtest got no valid draft."),
    "training_cutoff": (str, "DATE", "The last day that the model can know of."),
    "capital": (float, "USD", "What the model's cost is a share of. Default: 1,000,000."),
    "scheduler": (str, "URL", "A Dask scheduler's address."),
}
_SAMPLE: Flags = {
    "companies": (int, "N", "Default: 120."),
    "years": (int, "N", "Up to the end of 2025. Default: 7."),
    "effects": (float, "X", "Multiplies the planted effects: 0 plants none. Default: 1."),
    "seed": (int, "N", "Default: 0."),
}


@with_flags(_BACKTEST, SIGNALS, _REAL)
def backtest(
    context: typer.Context,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write returns.csv and weights.csv here.")
    ] = None,
    signal: Annotated[
        str | None,
        typer.Option(metavar="FILE:FUNCTION", help="Your own, from the closes so far to a value by ticker."),
    ] = None,
    quote: Annotated[
        bool, typer.Option("--quote", help="Show what the model would take, and call nothing.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept the quote's ceiling as the cap.")] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Test the rule, the signals and a simulated or a real desk, after costs."""
    from citedesk.cli.live import progress_bar

    workspace = open_workspace(context)
    own = None
    if signal:
        from citedesk.tools.loading import load_function

        own = load_function(signal, Path())
    if quote:
        with progress_bar() as advance:
            offer = workspace.quote(on_progress=advance, **settings)
        print_json(offer.to_json()) if as_json else _show_quote(offer, stderr=False)
        return
    with progress_bar() as advance:
        result = workspace.backtest(
            signal=own, confirm=lambda offer: yes or _ask(offer), on_progress=advance, **settings
        )
    if csv:
        csv.mkdir(parents=True, exist_ok=True)
        for name, rows in (("returns", result.returns()), ("weights", result.weights())):
            result.files[name] = str((csv / f"{name}.csv").absolute())
            rows.write_csv(result.files[name])
    finish_backtest(result, as_json)


def finish_backtest(result: "Backtest", as_json: bool) -> NoReturn:
    print_json(result.to_json()) if as_json else _show(result)
    raise typer.Exit(0 if result.outcome == "published" else NO_RESULT)


@with_flags(_SAMPLE)
def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write its tables.")],
    as_json: JsonFlag = False,
    **size: Any,
) -> None:
    """Make up a market, as files for `import`."""
    from citedesk import write_sample
    from citedesk.records.base import SCHEMA_VERSION

    files = write_sample(folder, **size)
    if as_json:
        print_json({"schema_version": SCHEMA_VERSION, "files": [str(file) for file in files]})
    else:
        print(f"Wrote {len(files)} tables of made-up data. Next: citedesk import {folder}")


def demo(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Make up a market, analyze one stock and run a backtest. Needs no key."""
    from citedesk.cli.live import progress_bar
    from citedesk.cli.show import show_result
    from citedesk.workspace.demo import DAY, run_demo

    home = open_workspace(context).home / "demo"
    with progress_bar() as advance:
        analysis, result = run_demo(home, advance)
    if as_json:
        print_json(analysis.to_json() | {"home": str(home), "made_up": True, "backtest": result.to_json()})
        return
    out = console()
    out.print(
        "Everything below is made-up data: fictional companies, with small effects planted in them.",
        style="bold",
    )
    show_result(analysis)
    out.print()
    _show(result, only=("strategies",))
    out.print("\nOpen the two .html pages above in a browser. To go on with this market:", style="bold")
    for command in (
        f"evidence {analysis.ticker} --as-of {DAY}",
        "backtest --exit-threshold 0.25 --min-hold 2",
        "serve",
    ):
        out.print(f'  citedesk --home "{home}" {command}', soft_wrap=True)


def _show(result: "Backtest", only: tuple[str, ...] = ()) -> None:
    from citedesk.present.tables import backtest_tables, summary

    out = console()
    out.print("Backtest" + " on made-up data" * result.made_up + f": {summary(result)}", style="bold")
    for name, part in backtest_tables(result).items():
        if name in only or not only:
            show_table(part)
    out.print(f"\n{result.verdict.text}", *filter(None, [result.verdict.model]), style="bold", sep="\n")
    out.print(result.verdict.desk, *result.verdict.warnings, sep="\n")
    if result.model:
        from citedesk.cli.show import spend

        out.print(f"Run {result.run_id}: {spend(result.usage)}", style="dim")
        if result.settings["blind"] and not any(
            c.differs.startswith("blind") for c in result.model.comparisons
        ):
            out.print("To compare blind with named, give the command without --blind.")
    if result.reason:
        out.print(
            f"Stopped: {result.reason} To go on: citedesk runs resume {result.run_id}", style="bold red"
        )
    for path in result.files.values():
        out.print(path, soft_wrap=True)


def _show_quote(offer: "Quote", *, stderr: bool) -> None:
    from citedesk.present.tables import quote_table

    show_table(quote_table(offer), stderr=stderr)


def _ask(offer: "Quote") -> bool:
    if not sys.stdin.isatty():
        return False
    _show_quote(offer, stderr=True)
    print("Go ahead, with the ceiling as the cap? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
