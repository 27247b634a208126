"""These commands look at past runs and finish them."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from citedesk.cli.flags import (
    DESK,
    MODEL,
    SIGNALS,
    VERIFIER,
    WRITING,
    AsOfFlag,
    JsonFlag,
    help_if_no_command,
    open_workspace,
    with_flags,
)
from citedesk.cli.output import NO_RESULT, console, print_json, print_object, say, show_table, table
from citedesk.errors import BatchWaiting

if TYPE_CHECKING:
    from citedesk.records.journal import RunSummary
    from citedesk.records.lines import Chat
    from citedesk.records.portfolio import Proposal
    from citedesk.records.runs import Research

app = typer.Typer(
    help="Inspect, resume, approve, export and verify past runs.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)

_LISTED = ("run_id", "kind", "ticker", "as_of", "model")
Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, the start of it, or `last`.")]
RunOrFile = Annotated[str, typer.Argument(metavar="RUN|FILE", help="A run, or a file from `runs export`.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decides. Default: this account.")]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="The reason, for the record.")]


@app.command("list")
def list_runs(
    context: typer.Context,
    ticker: Annotated[str | None, typer.Option(metavar="TICKER", help="Only this stock's.")] = None,
    outcome: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this outcome, such as awaiting_review.")
    ] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this kind, such as analyze or proposal.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="The most to list.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """List runs, newest first."""

    runs = open_workspace(context).runs.list(limit=limit, ticker=ticker, outcome=outcome, kind=kind)
    if as_json:
        print_object(runs=[run.model_dump(mode="json") for run in runs])
    elif not runs:
        say("No runs yet. Start one with `citedesk analyze TICKER`.")
    else:
        rows = ([*(str(getattr(run, name) or "") for name in _LISTED), *_spent(run)] for run in runs)
        console().print(table("run|kind|ticker|as of|model|outcome|>calls|>USD", rows))


@app.command()
def totals(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Add up calls, tokens and cost by day, agent line and model."""
    from citedesk.cli.show import spend

    found = open_workspace(context).runs.totals()
    if as_json:
        print_object(totals=[total.model_dump(mode="json") for total in found])
    else:
        rows = ((str(t.day), t.line, t.model, str(t.runs), spend(t.usage)) for t in found)
        console().print(
            table("day (UTC)|line|model|>runs|spent", rows) if found else "No model has been called yet."
        )


@app.command()
def show(
    context: typer.Context,
    run: Run,
    prompts: Annotated[bool, typer.Option("--prompts", help="Also print every prompt and reply.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a run's trace: each step's drafts, checks and result."""
    from citedesk.cli.digest_page import show_digest
    from citedesk.cli.show import show_proposal, spend
    from citedesk.cli.sweep import show_sweep
    from citedesk.present.trace import event_summary
    from citedesk.records.digest import Digest
    from citedesk.records.portfolio import Proposal
    from citedesk.records.sweep import Sweep
    from citedesk.text.formatting import one_line

    runs = open_workspace(context).runs
    record = runs.get(run)
    if as_json:
        print_json(record.to_json())
        return
    out, result = console(), runs.result(record.run_id) if record.documents.get("result") else None
    about = " ".join(str(part) for part in (record.kind, record.ticker, record.as_of) if part)
    out.print(f"{record.run_id}: {about} with {record.model}: {_state(record)}", style="bold")
    out.print(*filter(None, (record.reason, spend(runs.summary(record.run_id).usage))), "", sep="\n")
    if record.calls_in_batches:
        out.print(BatchWaiting(record.run_id, record.calls_in_batches).message)
        out.print("Until then they count at the most that they could cost.\n")
    rows = [(event.at[11:19], event.step, event.kind, event_summary(event)) for event in record.events]
    unanswered = Counter(
        (f"{c.started_at:%H:%M:%S}", c.step, c.status, c.error or "")
        for c in record.calls
        if c.status != "answered"
    )
    rows += [
        (at, step, status if count == 1 else f"{status} ×{count}", error)
        for (at, step, status, error), count in unanswered.items()
    ]
    out.print(table("UTC|step|event|", sorted(rows, key=lambda row: row[0])))
    if isinstance(result, Proposal):
        show_proposal(result)
    if isinstance(result, Sweep):
        out.print()
        show_sweep(result)
    if isinstance(result, Digest):
        out.print()
        show_digest(result, record.settings["lang"])
    if draft := record.documents.get("result", {}).get("draft"):
        out.rule("The report as it would be published")
        out.print(draft, soft_wrap=True)
    for call in record.calls if prompts else ():
        out.rule(f"{call.step}: {call.status}")
        out.print(call.request["system"], call.request["prompt"], sep="\n\n", soft_wrap=True)
        out.print(f"\n{one_line(call.reply or call.error or '')}", style="cyan", soft_wrap=True)


@app.command()
@with_flags(MODEL, VERIFIER, DESK, WRITING, SIGNALS, defaults=False)
def resume(
    context: typer.Context,
    run: Run,
    detach: Annotated[
        bool, typer.Option("--detach", help="Exit again as soon as a backtest has submitted a batch.")
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Finish a killed, capped or failed run, repeating no finished call.

    It keeps its recorded settings. A flag that changes what is written, such as --model, starts a new run.
    """
    from citedesk.cli.digest import finish_digest
    from citedesk.cli.lab import finish_backtest, leaving_batches
    from citedesk.cli.live import live_roles
    from citedesk.cli.show import finish
    from citedesk.records.digest import Digest
    from citedesk.records.runs import Research

    workspace = open_workspace(context)
    run_id = workspace.runs.summary(run).run_id
    with leaving_batches(workspace, as_json), live_roles(quiet=as_json) as update:
        result = workspace.runs.resume(run_id, on_progress=update, detach=detach, **settings)
    if isinstance(result, Digest):
        finish_digest(workspace, result, as_json, lang=workspace.runs.get(run_id).settings["lang"])
    if not isinstance(result, Research):
        finish_backtest(result, as_json)
    if result.run_id != run_id:
        console(stderr=True).print(f"The settings differ from those of {run_id}, so this is a new run.")
    finish([result], as_json)


@app.command()
def approve(
    context: typer.Context, run: Run, by: By = None, reason: Reason = None, as_json: JsonFlag = False
) -> None:
    """Publish a report, or approve a proposal, that awaits review."""
    _reviewed(open_workspace(context).runs.approve(run, by=by, reason=reason), as_json)


@app.command()
def reject(
    context: typer.Context, run: Run, by: By = None, reason: Reason = None, as_json: JsonFlag = False
) -> None:
    """End a run that awaits review, with no report."""
    _reviewed(open_workspace(context).runs.reject(run, by=by, reason=reason), as_json)


@app.command()
@with_flags({"benchmark": SIGNALS["benchmark"]}, MODEL)
def score(
    context: typer.Context,
    as_of: AsOfFlag = None,
    reflect: Annotated[
        bool, typer.Option("--reflect", help="Have a model write a sentence on each outcome.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Redo old scores, after correcting prices.")] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Score past decisions whose horizon has passed, beside the rule."""
    from citedesk.present.track_record import track_tables

    record = open_workspace(context).runs.score(as_of, reflect=reflect, again=again, **settings)
    if as_json:
        print_json(record.to_json())
        return
    for part in track_tables(record):
        show_table(part)
    empty = (
        []
        if record.decisions or record.pending
        else ["No decisions yet. Make one with `citedesk analyze TICKER`."]
    )
    console().print(*record.notes, *empty, sep="\n")


@app.command()
def export(
    context: typer.Context,
    run: Run,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The file to write. Default: RUN.json, or RUN.csv.",
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a run as one file, which `verify` and `replay` take; or an approved proposal as CSV or JSON.

    For a decision or a brief, a FILE that ends in .pdf, .html or .md gets the report, and .xlsx or .csv its tables.
    """
    path = str(open_workspace(context).runs.export(run, output))
    if as_json:
        print_object(file=path)
    else:
        say(path)


@app.command()
def verify(context: typer.Context, run: RunOrFile, as_json: JsonFlag = False) -> None:
    """Check offline that a run's figures hold and that nothing in it was changed."""
    result = open_workspace(context).runs.verify(run)
    if as_json:
        print_json(result.to_json())
    elif result.ok:
        say(f"{result.run_id} is intact: {result.claims} claims and {result.entries} audit entries hold.")
        say(f"Seal: {result.seal}")
    else:
        console().print(f"{result.run_id} FAILS.", *result.problems, sep="\n")
    raise typer.Exit(0 if result.ok else NO_RESULT)


@app.command()
def replay(context: typer.Context, run: RunOrFile, as_json: JsonFlag = False) -> None:
    """Reproduce a run from its recorded replies, with no model and no key."""
    result = open_workspace(context).runs.replay(run)
    if as_json:
        print_json(result.to_json())
    else:
        say(result.report or f"No report: {result.outcome}.")
        verdict = "is identical to" if result.identical else "DIFFERS from"
        say(f"The replay {verdict} run {result.run_id}.", stderr=True)
        if result.changed_prompts:
            say(f"Prompts now differ at: {', '.join(result.changed_prompts)}.", stderr=True)
    raise typer.Exit(0 if result.identical else NO_RESULT)


def _reviewed(result: "Research | Proposal | Chat", as_json: bool) -> None:
    from citedesk.cli.show import finish, show_proposal
    from citedesk.records.portfolio import Proposal
    from citedesk.records.runs import Research

    if isinstance(result, Research):
        finish([result], as_json)
    elif as_json:
        print_json(result.to_json())
    elif isinstance(result, Proposal):
        show_proposal(result)
    else:
        say(f"Conversation {result.run_id} has left the queue.")


def _state(run: "RunSummary") -> str:
    return run.outcome or ("waiting" if run.calls_in_batches else "unfinished")


def _spent(run: "RunSummary") -> tuple[str, str, str]:
    cost = "?" if run.usage.cost_usd is None else f"{run.usage.cost_usd:.4f}"
    return _state(run), str(run.usage.calls), cost
