"""These commands set a workspace up and check it."""

from collections.abc import Iterable
from typing import Annotated, Any

import typer

from citedesk.cli.flags import VERIFIER, JsonFlag, flags_of, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, say, table
from citedesk.errors import CitedeskError
from citedesk.records.proofs import Finding, LivePlan
from citedesk.settings.models import ModelOptions

_MODEL_FLAGS = [
    "model",
    "quick_model",
    "base_url",
    "timeout",
    "max_calls",
    "max_cost",
    "max_tokens",
    "reasoning_effort",
    "context_window",
]


def init(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Write a commented citedesk.toml in the workspace."""
    starter = open_workspace(context).init()
    if as_json:
        print_json(starter.to_json())
    else:
        say(
            f"Wrote {starter.file}."
            if starter.written
            else f"{starter.file} exists already, and was left as it is."
        )
        say("Next: citedesk analyze AAPL --fetch, or citedesk import PATH.")


@with_flags(flags_of(ModelOptions, only=_MODEL_FLAGS), VERIFIER)
def doctor(
    context: typer.Context,
    call: Annotated[bool, typer.Option(help="Send the model one short request.")] = True,
    live: Annotated[
        bool,
        typer.Option(
            "--live",
            help="Try the models and every source, in a report that is safe to share.",
        ),
    ] = False,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Check the install, the data, the keys and the model."""
    try:
        found = open_workspace(context).doctor(call=call, live=live, on_plan=_announce, **settings)
    except CitedeskError as error:
        if not live:
            raise
        from citedesk.text.identity import without_identity

        raise CitedeskError(error.code, without_identity(error.message)) from None
    if as_json:
        print_json(found.to_json())
    else:
        if not live:
            console().print(f"Workspace: {found.home}")
        _show_findings(found.findings)
        if found.usage and found.usage.calls:
            cost = "unknown" if found.usage.cost_usd is None else f"${found.usage.cost_usd:,.4f}"
            say(f"Model calls: {found.usage.calls}. Cost: {cost}.")
    raise typer.Exit(0 if found.ok else NO_RESULT)


def _show_findings(findings: Iterable[Finding]) -> None:
    """Print a table. A command to install something goes under it, since one that wraps cannot be pasted."""
    rows, commands = [], []
    for finding in findings:
        message = finding.message
        if finding.topic == "install" and ", run: " in message:
            words, _, command = message.partition(", run: ")
            message = f"{words}, see the command below."
            commands.append(command)
        status = finding.status.upper() if finding.status == "problem" else finding.status
        rows.append((finding.topic, status, message))
    console().print(table("||", rows))
    for command in commands:
        say(f"\nTo add an extra, put its name in the brackets:\n  {command}")


def _announce(plan: LivePlan) -> None:
    if plan.models:
        cost = (
            "at an unknown price" if plan.most_cost_usd is None else f"for at most ${plan.most_cost_usd:,.2f}"
        )
        say(f"To call: {' and '.join(plan.models)}, at most {plan.most_calls} times, {cost}.", stderr=True)
    if plan.sources:
        say(f"To ask once, storing nothing: {', '.join(plan.sources)}.", stderr=True)
    if plan.servers:
        say(f"To connect to: {' and '.join(plan.servers)}.", stderr=True)
