"""This command serves the web app."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from citedesk.cli.flags import MODEL, SIGNALS, with_flags
from citedesk.cli.output import say


@with_flags(MODEL, SIGNALS)
def serve(
    context: typer.Context,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on.")] = 8000,
    line: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="An agent line (configuration file) to add to those in lines/. Repeatable."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in a browser, if this is a terminal.")] = True,
    **settings: Any,
) -> None:
    """Serve the web app and its JSON API, and run the schedules."""
    import asyncio
    import threading
    import webbrowser

    from citedesk import Workspace
    from citedesk.web import app

    def announce(url: str) -> None:
        say(f"citedesk is at {url} (Ctrl-C stops it)", stderr=True)
        threading.Thread(target=served.warm_up, daemon=True).start()
        if browser and sys.stdin.isatty() and host == "127.0.0.1":
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    workspace = Workspace(context.obj, **settings)
    served = app.create_app(workspace, host, line or (), ticks=[workspace.schedules.queue])
    asyncio.run(app.serve(served, host, port, announce))
