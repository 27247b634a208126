"""Setting a workspace up, and checking it."""

from typing import Annotated, Any

import typer

from citedesk.cli.flags import MODEL, JsonFlag, open_workspace, with_flags
from citedesk.cli.output import NO_RESULT, console, print_json, table


def init(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Write a commented citedesk.toml in the workspace."""
    from citedesk.records.base import SCHEMA_VERSION
    from citedesk.workspace.upkeep import write_starter

    path, written = write_starter(open_workspace(context).home)
    if as_json:
        print_json({"schema_version": SCHEMA_VERSION, "file": str(path), "written": written})
    else:
        print(f"Wrote {path}." if written else f"{path} exists already, and was left as it is.")
        print("Next: citedesk analyze AAPL --fetch, or citedesk import PATH.")


@with_flags({name: MODEL[name] for name in ("model", "quick_model", "base_url", "timeout")})
def doctor(
    context: typer.Context,
    call: Annotated[bool, typer.Option(help="Send the model one short request.")] = True,
    as_json: JsonFlag = False,
    **settings: Any,
) -> None:
    """Check the install, the data, the keys and the model."""
    from citedesk.workspace.upkeep import examine

    home = open_workspace(context)._runtime
    found = examine(home, home.settings.overridden(settings | {"retries": 1}), call=call)
    if as_json:
        print_json(found.to_json())
    else:
        rows = (
            (f.topic, f.status.upper() if f.status == "problem" else f.status, f.message)
            for f in found.findings
        )
        console().print(f"Workspace: {found.home}", table("||", rows), sep="\n")
    raise typer.Exit(0 if found.ok else NO_RESULT)
