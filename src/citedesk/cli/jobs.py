"""These commands list, show, stop, resume and run durable jobs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from citedesk.cli.flags import JsonFlag, help_if_no_command, open_workspace
from citedesk.cli.output import NO_RESULT, console, print_json, print_object, say, table

if TYPE_CHECKING:
    from citedesk import Job, Workspace

app = typer.Typer(
    help="Manage the work that the web app and the schedules queue.",
    callback=help_if_no_command,
    invoke_without_command=True,
    rich_markup_mode=None,
)
JobArgument = Annotated[str, typer.Argument(metavar="JOB", help="A job's id, the start of it, or `last`.")]
_LONGEST_TITLE = 40


@app.command("list")
def list_jobs(
    context: typer.Context,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000, help="The most to list.")] = 20,
    under_way: Annotated[bool, typer.Option("--under-way", help="Only those that have not ended.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List jobs, newest first."""
    jobs = open_workspace(context).jobs.list(limit=limit, under_way=under_way)
    _print_jobs(jobs, as_json, "There are no jobs. The app and the schedules make them.")


@app.command()
def show(context: typer.Context, job: JobArgument, as_json: JsonFlag = False) -> None:
    """Show a job's progress, spend and runs."""
    workspace = open_workspace(context)
    _print_job(workspace, workspace.jobs.get(job), as_json)


@app.command()
def stop(context: typer.Context, job: JobArgument, as_json: JsonFlag = False) -> None:
    """Stop a job before its next model call, whichever process has it."""
    workspace = open_workspace(context)
    _print_job(workspace, workspace.jobs.stop(job), as_json)


@app.command()
def resume(
    context: typer.Context,
    job: JobArgument,
    max_calls: Annotated[
        int | None, typer.Option(metavar="N", help="A new cap, which counts the calls so far.")
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="A new cap, which counts what was spent.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Finish a job that was stopped, failed or capped, repeating no finished call."""
    from citedesk import Workspace

    workspace = Workspace(context.obj, max_calls=max_calls, max_cost=max_cost)
    job_id = workspace.jobs.resume(job, max_calls=max_calls, max_cost=max_cost).job_id
    workspace.jobs.run(job_id)
    resumed = workspace.jobs.get(job_id)
    _print_job(workspace, resumed, as_json)
    _exit(workspace, [resumed])


@app.command()
def run(
    context: typer.Context,
    job: Annotated[str | None, typer.Argument(metavar="[JOB]", help="Only this job.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Work on the jobs that are due, and then exit. Those that another process has are left to it."""
    workspace = open_workspace(context)
    jobs = workspace.jobs.run(job)
    _print_jobs(jobs, as_json, "No job needs a worker.")
    for failed in jobs:
        if failed.error and not as_json:
            say(f"Job {failed.job_id} failed: {failed.error.message}", stderr=True)
    _exit(workspace, jobs)


def _exit(workspace: "Workspace", jobs: Sequence["Job"]) -> NoReturn:
    """The code is 1 if a job has ended with work left undone."""
    undone = any(job.state in ("failed", "stopped") or workspace.jobs.resumable(job.job_id) for job in jobs)
    raise typer.Exit(NO_RESULT if undone else 0)


def _print_jobs(jobs: Sequence["Job"], as_json: bool, if_none: str) -> None:
    if as_json:
        print_object(jobs=[job.model_dump(mode="json") for job in jobs])
    elif not jobs:
        say(if_none)
    else:
        rows = (
            (
                job.job_id[:8],
                f"{job.created_at:%Y-%m-%d %H:%M}",
                _name(job),
                job.state,
                _progress(job),
                _cost(job),
            )
            for job in jobs
        )
        console().print(table("job|queued (UTC)|what|state|progress|>cost", rows))


def _print_job(workspace: "Workspace", job: "Job", as_json: bool) -> None:
    if as_json:
        print_json(job.to_json())
        return
    spend = job.spend
    calls = f"{spend.calls:,}" if spend.max_calls is None else f"{spend.calls:,} of {spend.max_calls:,}"
    say(f"Job {job.job_id}: {_name(job)}")
    say(
        ", ".join(filter(None, [job.state.capitalize(), _progress(job)]))
        + f". Calls: {calls}. Cost: {_cost(job)}."
    )
    if job.runs:
        runs = map(workspace.runs.summary, job.runs)
        rows = ((run.run_id, run.kind, run.ticker or "", run.outcome or "unfinished") for run in runs)
        console().print(table("run|kind|ticker|outcome", rows))
    for message in job.progress.details.get("refused", ()):
        say(message)
    if job.error:
        say(job.error.message)
    for question in workspace.jobs.questions(job.job_id):
        say(f"It waits for a yes or a no to {question.what}, on the app's Review page.")
    if job.state == "stopping":
        say("It stops once the calls in flight are answered.")
    elif job.state == "waiting" and job.wake_at:
        say(f"It goes on by {job.wake_at:%Y-%m-%d %H:%M} UTC.")
    elif job.state in ("queued", "running"):
        say("If no server has it, `citedesk jobs run` works on it.")
    elif workspace.jobs.resumable(job.job_id):
        raised = ", with a higher --max-calls or --max-cost if it was capped" if job.state == "done" else ""
        say(f"To go on: citedesk jobs resume {job.job_id[:8]}{raised}")
    elif job.kind == "schedule" and job.state != "done":
        say("A schedule's run is not resumed. See `citedesk schedule list`.")


def _name(job: "Job") -> str:
    from citedesk.text.formatting import one_line

    title = one_line(job.title, _LONGEST_TITLE).removeprefix(f"{job.kind.capitalize()} ")
    return f"{job.kind} {title}".strip()


def _progress(job: "Job") -> str:
    progress = job.progress
    if progress.total:
        amount = f"{progress.done:,} of {progress.total:,}"
    else:
        amount = "" if progress.share is None else f"{progress.share:.0%}"
    return amount if job.state == "done" else f"{progress.doing} {amount}".strip()


def _cost(job: "Job") -> str:
    spent, cap = f"${job.spend.cost_usd:,.4f}", job.spend.max_cost
    return spent if cap is None else f"{spent} of ${cap:g}"
