"""The command line: parse, call the API, show. Commands import the API only when they run."""

from citedesk.cli.app import main

__all__ = ["main"]
