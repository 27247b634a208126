"""This module holds the `citedesk` command, and how its failures end."""

import atexit
import codecs
import gc
import io
import os
import sys
import unicodedata
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from citedesk.cli import (
    agents,
    checking,
    comparing,
    data,
    deliver,
    digest,
    doctor,
    fetching,
    financials,
    holdings,
    imports,
    jobs,
    lab,
    reading,
    research,
    rules,
    runs,
    schedule,
    screening,
    search,
    sweep,
    trials,
    watchlists,
    web,
)
from citedesk.cli.flags import help_if_no_command
from citedesk.cli.grouped_help import GroupedCommands
from citedesk.cli.lazy_packages import import_sdks_lazily
from citedesk.cli.output import BAD_INPUT, print_object, say
from citedesk.errors import CitedeskError, UnusedSettingWarning

app = typer.Typer(
    help="An AI research desk for stocks that cites every figure and cannot see past its date.",
    epilog="New here? Run `citedesk demo`. For the flags of a command, run `citedesk COMMAND --help`.",
    cls=GroupedCommands,
    invoke_without_command=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(lab.demo)
app.command()(doctor.init)
app.command()(doctor.doctor)
app.command("import")(data.import_files)
app.add_typer(imports.app, name="imports")
app.command()(fetching.fetch)
app.command()(data.data)
app.command()(holdings.holdings)
app.add_typer(watchlists.app, name="watchlist")
app.command()(financials.financials)
app.command()(research.evidence)
app.command()(search.search)
app.command()(search.passage)
app.command()(comparing.compare)
app.command(cls=digest.DigestCommand)(digest.digest)
app.command()(screening.screen)
app.command()(research.analyze)
app.command()(research.brief)
app.command()(deliver.deliver)
app.command()(checking.check)
app.command()(checking.leaktest)
app.command()(reading.extract)
app.command()(reading.tone)
app.command()(lab.backtest)
app.command()(sweep.sweep)
app.add_typer(trials.app, name="trials")
app.add_typer(rules.app, name="rules")
app.command()(lab.sample)
app.command()(agents.mcp)
app.command()(agents.chat)
app.command()(web.serve)
app.add_typer(schedule.app, name="schedule")
app.add_typer(jobs.app, name="jobs")
app.add_typer(runs.app, name="runs")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"citedesk {version('citedesk')}")
        raise typer.Exit


@app.callback()
def _workspace(
    context: typer.Context,
    home: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The workspace. Default: $CITEDESK_HOME, or ~/.citedesk."),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    context.obj = home
    help_if_no_command(context)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command, and exit with its code."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _start_lean()
    codecs.register_error("citedesk.nearest", _nearest_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="citedesk.nearest")
    try:
        with warnings.catch_warnings(action="ignore", category=UnusedSettingWarning):  # as with --mermaid
            sys.exit(app(arguments, prog_name="citedesk", standalone_mode=False) or 0)
    except CitedeskError as error:
        _fail(error.code, error.message, arguments)
    except typer.TyperException as error:
        _fail("usage", f"{error.format_message().rstrip('.')}. See --help.", arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail("io_error", f"{error}. Check the path, its permissions and the free space.", arguments)


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    """Replace what the terminal's encoding lacks. A minus must not become a question mark."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].translate(str.maketrans("−–—‘’“”×≥≤", "---''\"\"x><"))
    letters = (c for c in unicodedata.normalize("NFKD", lacking) if not unicodedata.combining(c))
    return "".join(letters).encode("ascii", "replace").decode(), error.end


def _start_lean() -> None:
    """A command spends most of its time importing, and a third of that would go on these."""
    gc.set_threshold(1_000_000, 20, 50)  # imports make many objects and no garbage
    if _collect_more_often not in gc.callbacks:
        gc.callbacks.append(_collect_more_often)
    import_sdks_lazily()
    atexit.register(gc.freeze)  # nor is there any point in collecting on the way out
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin


def _collect_more_often(phase: str, counts: dict[str, int]) -> None:
    """By the first collection the imports are done, and a long command must not let garbage pile up."""
    gc.set_threshold(200_000, 20, 50)


def _fail(code: str, message: str, arguments: Sequence[str]) -> NoReturn:
    if "--json" in arguments:
        print_object(error={"code": code, "message": message})
    say(f"Error: {message}", stderr=True)
    sys.exit(BAD_INPUT)
