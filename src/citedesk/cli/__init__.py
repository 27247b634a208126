"""The command line parses, calls the API and shows the result. Commands import the API only when they run."""

from citedesk.cli.app import main

__all__ = ["main"]
