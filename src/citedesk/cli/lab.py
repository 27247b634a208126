"""These commands run backtests, and make up a market to try them on."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from citedesk.cli.flags import Flag, JsonFlag, flags_of, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, confirm, console, print_json, print_object, say, show_table
from citedesk.errors import BatchWaiting, CitedeskError
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.desk import WritingOptions
from citedesk.settings.models import ModelOptions

if TYPE_CHECKING:
    from citedesk import Backtest, Quote, Workspace

_SAMPLE = {
    "companies": Flag(int, "N", "How many companies. Default: 120."),
    "years": Flag(int, "N", "How many years, up to the end of 2025. Default: 7."),
    "effects": Flag(float, "X", "Multiplies the planted effects: 0 plants none. Default: 1."),
    "filings": Flag(
        int, "N", "Also write made-up reports and releases for the first N companies. Default: 0."
    ),
    "seed": Flag(int, "N", "Another seed gives another market. Default: 0."),
}


@with_flags(
    flags_of(BacktestOptions, ModelOptions, without=["context_window"]),
    flags_of(WritingOptions, only=["max_drafts"]),
)
def backtest(
    context: typer.Context,
    csv: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write returns.csv and weights.csv here.")
    ] = None,
    signal: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE:FUNCTION",
            help="Your signal, from the closes so far to a value by ticker. Repeat it for several, and put NAME= "
            "in front to name one.",
        ),
    ] = None,
    save_rule: Annotated[
        str | None, typer.Option(metavar="NAME", help="Save the fitted rule under this name.")
    ] = None,
    quote: Annotated[bool, typer.Option("--quote", help="Estimate the cost, and call no model.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept the estimate's ceiling as the spending cap.")
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Backtest the rule, the signals and a desk, after costs. The desk is simulated unless --model is given."""
    from citedesk.cli.live import progress_bar

    workspace = open_workspace(context)
    if quote:
        with progress_bar() as advance:
            offer = workspace.quote(on_progress=advance, **settings)
        if as_json:
            print_json(offer.to_json())
        else:
            show_quote(offer, stderr=False)
        return
    with leaving_batches(workspace, as_json), progress_bar() as advance:
        result = workspace.backtest(
            **own_signals(signal or []),
            save_rule=save_rule,
            confirm=lambda offer: yes or _ask(offer),
            on_progress=advance,
            **settings,
        )
    if csv:
        csv.mkdir(parents=True, exist_ok=True)
        for name, rows in (("returns", result.returns()), ("weights", result.weights())):
            result.files[name] = str((csv / f"{name}.csv").absolute())
            rows.write_csv(result.files[name])
    saved = None
    if save_rule is not None:
        from citedesk.cli.rules import describe_saving

        saved = describe_saving(workspace.rules.show(save_rule), workspace.rules.list())
    finish_backtest(result, as_json, saved)


def own_signals(given: list[str]) -> dict[str, Any]:
    """Return `--signal` as keywords. One alone is `custom`, and each of several takes its function's name."""
    signals = {}
    for text in given:
        named = re.fullmatch(r"([\w-]+)=(.+)", text)
        # A folder's name can have an equals sign in it.
        if named and not Path(text.rpartition(":")[0]).is_file():
            name, function = named.groups()
        elif len(given) == 1:
            return {"signal": text}
        else:
            name, function = text.rpartition(":")[2], text
        if name in signals:
            raise CitedeskError("usage", f"Two signals are named {name}. Use --signal NAME=FILE:FUNCTION.")
        signals[name] = function
    return {"signals": signals}


@contextmanager
def leaving_batches(workspace: "Workspace", as_json: bool) -> Iterator[None]:
    """Say how to collect a batch that is still out when the command leaves, by `--detach` or by Ctrl-C."""
    try:
        yield
    except BatchWaiting as waiting:
        if as_json:
            print_object(run_id=waiting.run_id, outcome=None, calls_in_batches=waiting.calls)
        else:
            say(waiting.message)
        raise typer.Exit(NO_RESULT) from None
    except KeyboardInterrupt:
        for run in workspace.runs.list(kind="backtest"):
            if run.calls_in_batches:
                say(BatchWaiting(run.run_id, run.calls_in_batches).message, stderr=True)
        raise


def finish_backtest(result: "Backtest", as_json: bool, last_line: str | None = None) -> NoReturn:
    """Show a backtest, and exit with the code that it calls for."""
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)
        if last_line:
            say(last_line)
    raise typer.Exit(0 if result.outcome == "published" else NO_RESULT)


@with_flags(_SAMPLE)
def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write its tables.")],
    as_json: JsonFlag = False,
    **size: Any,
) -> None:
    """Write a made-up market, as files for `import`."""
    from citedesk import write_sample

    files = write_sample(folder, **size)
    if as_json:
        print_object(files=[str(file) for file in files])
    else:
        say(f"Wrote {len(files)} files of made-up data. Next: citedesk import {folder}")


def demo(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Make up a market, analyze one stock and run a backtest. Needs no key."""
    from citedesk.cli.live import progress_bar
    from citedesk.cli.show import show_result

    with progress_bar() as advance:
        made = open_workspace(context).demo(on_progress=advance)
    if as_json:
        print_json(made.to_json())
        return
    out = console()
    out.print(
        "Everything below is made-up data: fictional companies, with small effects planted in them.",
        style="bold",
    )
    show_result(made.analysis)
    out.print()
    _show(made.backtest, only=("strategies",))
    out.print("\nTo go on with this market:", style="bold")
    for command in (
        f"evidence {made.analysis.ticker} --as-of {made.analysis.as_of}",
        "backtest --exit-threshold 0.25 --min-hold 2",
        "serve",
    ):
        out.print(f'  citedesk --home "{made.home}" {command}', soft_wrap=True)
    out.print(f"\nOpen the research note on {made.analysis.ticker} in a browser:", style="bold")
    out.print(made.analysis.files["html"], soft_wrap=True)


def _show(result: "Backtest", only: tuple[str, ...] = ()) -> None:
    from citedesk.present.backtest.tables import backtest_tables, summary

    out = console()
    title = "Backtest on made-up data" if result.made_up else "Backtest"
    out.print(f"{title}: {summary(result)}", style="bold")
    for name, part in backtest_tables(result).items():
        if name in only or not (only or name == "correlations"):
            show_table(part)
    out.print(f"\n{result.verdict.text}", *filter(None, [result.verdict.model]), style="bold", sep="\n")
    out.print(result.verdict.desk, *result.verdict.warnings, sep="\n")
    if result.model:
        from citedesk.cli.show import spend

        out.print(f"Run {result.run_id}: {spend(result.usage)}", style="dim")
        if result.settings["blind"] and not any(c.setting == "blind" for c in result.model.comparisons):
            out.print("To compare blind with named, give the command without --blind.")
    if result.reason:
        names_a_run = "citedesk runs resume" in result.reason
        next_step = "" if names_a_run else f" To go on: citedesk runs resume {result.run_id}"
        out.print(f"Stopped: {result.reason}{next_step}", style="bold red")
    for path in result.files.values():
        out.print(path, soft_wrap=True)


def show_quote(offer: "Quote", *, stderr: bool) -> None:
    """Show what a model's work is expected to take, and the most that it can."""
    from citedesk.present.quote import quote_table

    show_table(quote_table(offer), stderr=stderr)


def _ask(offer: "Quote") -> bool:
    if not sys.stdin.isatty():
        return False
    show_quote(offer, stderr=True)
    return confirm("Go ahead, with the ceiling as the cap?")
