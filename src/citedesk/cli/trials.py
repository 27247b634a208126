"""These commands list the trials that verdicts count, and set them aside."""

from typing import TYPE_CHECKING, Annotated

import typer

from citedesk.cli.flags import JsonFlag, help_if_no_command, open_workspace
from citedesk.cli.output import console, print_json, print_object, say, table

if TYPE_CHECKING:
    from citedesk.records.scrutiny import TrialRun

app = typer.Typer(
    help="Manage the past backtests that count against a verdict.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="An id from `trials list`, or `last`.")]


@app.command("list")
def list_trials(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the backtests and sweeps that were tried, newest first."""
    runs = open_workspace(context).trials.list()
    if as_json:
        print_object(trials=[run.model_dump(mode="json") for run in runs])
    elif not runs:
        say("Nothing has been tried yet. Start with `citedesk backtest`.")
    else:
        rows = (
            (
                run.run_id,
                f"{run.start} to {run.end}",
                f"{run.stocks:,}",
                f"{run.trials:,}",
                f"{run.sharpe:z.2f}",
                _standing(run),
            )
            for run in runs
        )
        console().print(table("run|dates|>stocks|>trials|>Sharpe|standing", rows))
        say("The Sharpe ratio is after beta, and is the best of a run's trials.")


@app.command("set-aside")
def set_aside(
    context: typer.Context,
    run: RunArgument,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="The reason, which every later report on the same data shows.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Take a run's trials out of later verdicts."""
    changed = open_workspace(context).trials.set_aside(run, reason)
    if as_json:
        print_json(changed.to_json())
        return
    say(f"Run {changed.run_id} is set aside. Later reports on its data will say so, and why.")
    if changed.repeated_in:
        say(f"What it shares with these runs still counts: {', '.join(changed.repeated_in)}.")


@app.command()
def restore(context: typer.Context, run: RunArgument, as_json: JsonFlag = False) -> None:
    """Count a run's trials again."""
    changed = open_workspace(context).trials.restore(run)
    if as_json:
        print_json(changed.to_json())
    else:
        say(f"Run {changed.run_id} is no longer set aside.")


def _standing(run: "TrialRun") -> str:
    if run.set_aside:
        return f"set aside: {run.set_aside.reason}"
    if run.likely_leak:
        return "likely leak"
    return "counts, with its repeats" if run.repeated_in else "counts"
