"""These commands set a workspace up and check it."""

from typing import Annotated, Any

import typer

from citedesk.cli.flags import VERIFIER, JsonFlag, flags_of, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, say, table
from citedesk.settings.models import ModelOptions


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


@with_flags(flags_of(ModelOptions, only=["model", "quick_model", "base_url", "timeout"]), VERIFIER)
def doctor(
    context: typer.Context,
    call: Annotated[bool, typer.Option(help="Send the model one short request.")] = True,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Check the install, the data, the keys and the model."""
    found = open_workspace(context).doctor(call=call, **settings)
    if as_json:
        print_json(found.to_json())
    else:
        rows = (
            (f.topic, f.status.upper() if f.status == "problem" else f.status, f.message)
            for f in found.findings
        )
        console().print(f"Workspace: {found.home}", table("||", rows), sep="\n")
    raise typer.Exit(0 if found.ok else NO_RESULT)
