"""These commands add, list and run recurring digests."""

import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli import schedule_text as text
from citedesk.cli.flags import (
    MODEL,
    JsonFlag,
    flags_of,
    help_if_no_command,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import NO_RESULT, print_json, print_object, say
from citedesk.settings.desk import DeskOptions, NoteOptions

if TYPE_CHECKING:
    from citedesk import Schedule

app = typer.Typer(
    help="Fetch data, make a digest and send it, on a calendar.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
Name = Annotated[str, typer.Argument(metavar="NAME", help="The schedule's name.")]
_NONE_YET = (
    'There are no schedules. Add one: citedesk schedule add weekly "Fridays after the close" AAPL MSFT'
)


@app.command()
@with_flags(
    {name: MODEL[name] for name in ("model", "quick_model", "base_url", "reasoning_effort")},
    flags_of(DeskOptions, NoteOptions, only=["depth", "lang", "review", "pdf"]),
    defaults=False,
)
def add(
    context: typer.Context,
    name: Name,
    when: Annotated[
        str,
        typer.Argument(
            metavar="WHEN", help='Words such as "Fridays after the close", or a cron expression, in quotes.'
        ),
    ],
    tickers: Annotated[
        list[str] | None, typer.Argument(metavar="TICKER", help="The stocks. Default: the universe.")
    ] = None,
    watchlist: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A watchlist.")] = None,
    holdings: Annotated[str | None, typer.Option(metavar="FILE", help="A file of holdings.")] = None,
    exchange: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="The exchange whose calendar to follow. Default: that of most stocks."
        ),
    ] = None,
    fetch: Annotated[bool, typer.Option(help="First bring the data up to date from live sources.")] = True,
    analyze: Annotated[
        int, typer.Option(metavar="N", min=0, help="Write notes for the N most pressing stocks.")
    ] = 0,
    score: Annotated[bool, typer.Option(help="Score the decisions whose horizon has passed.")] = True,
    reflect: Annotated[
        bool, typer.Option("--reflect", help="Have the model write a sentence on each outcome.")
    ] = False,
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A destination. Repeatable. Default: CITEDESK_SEND_TO, if set."),
    ] = None,
    send: Annotated[bool, typer.Option(help="Send each digest.")] = True,
    max_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that one run spends.")
    ] = None,
    max_monthly_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="The most that it spends in a calendar month.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a schedule of this name.")] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Add a schedule, and show its next times and the line for cron."""
    added = open_workspace(context).schedules.add(
        name,
        when,
        tickers,
        watchlist=watchlist,
        holdings=holdings,
        exchange=exchange,
        fetch=fetch,
        analyze=analyze,
        score=score,
        reflect=reflect,
        to=to,
        send=send,
        max_cost=max_cost,
        max_monthly_cost=max_monthly_cost,
        replace=replace,
        **settings,
    )
    if as_json:
        print_json(added.to_json())
        return
    say(text.welcome(added))
    for warning in added.warnings:
        say(f"Warning: {warning}", stderr=True)


@app.command("list")
def list_schedules(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the schedules, with their next times and what came of their last runs."""
    schedules = open_workspace(context).schedules.list()
    if as_json:
        print_object(schedules=[schedule.model_dump(mode="json") for schedule in schedules])
    else:
        say("\n\n".join(text.overview(schedule, runs=1) for schedule in schedules) or _NONE_YET)


@app.command()
def show(
    context: typer.Context,
    name: Name,
    runs: Annotated[int, typer.Option(metavar="N", min=0, max=10_000, help="How many runs to show.")] = 10,
    as_json: JsonFlag = False,
) -> None:
    """Show a schedule and its latest runs."""
    schedule = open_workspace(context).schedules.show(name, runs)
    _print(schedule, text.overview(schedule, runs=runs), as_json)


@app.command()
def remove(context: typer.Context, name: Name, as_json: JsonFlag = False) -> None:
    """Remove a schedule. Its digests and notes stay."""
    _print(open_workspace(context).schedules.remove(name), f"Removed {name}.", as_json)


@app.command()
def pause(context: typer.Context, name: Name, as_json: JsonFlag = False) -> None:
    """Start no more of a schedule's runs."""
    _print(open_workspace(context).schedules.pause(name), f"Paused {name}.", as_json)


@app.command()
def resume(context: typer.Context, name: Name, as_json: JsonFlag = False) -> None:
    """Let a paused schedule go on from its next time."""
    schedule = open_workspace(context).schedules.resume(name)
    _print(schedule, text.overview(schedule, runs=0), as_json)


@app.command()
def run(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this schedule.")] = None,
    now: Annotated[bool, typer.Option("--now", help="Run it at once, whatever its calendar says.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Do what is due, and finish what was interrupted. This is the command for cron."""
    schedules = open_workspace(context).schedules
    runs = schedules.run(name, now=now)
    if as_json:
        print_object(runs=[one.model_dump(mode="json") for one in runs])
    else:
        zones = {schedule.name: schedule.plan.zone for schedule in schedules.list()} if runs else {}
        for one in runs:
            say(f"{one.schedule}: {text.run_report(one, zones.get(one.schedule, 'UTC'))}", stderr=not one.ok)
        if not runs and sys.stdout.isatty():
            say("Nothing is due. To try a schedule at once: citedesk schedule run NAME --now")
    raise typer.Exit(0 if all(one.ok for one in runs) else NO_RESULT)


def _print(schedule: "Schedule", words: str, as_json: bool) -> None:
    if as_json:
        print_json(schedule.to_json())
    else:
        say(words)
