"""The `citedesk` command, and how its failures end."""

import atexit
import codecs
import gc
import io
import os
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from citedesk.cli import agents, checking, data, fetching, lab, reading, research, runs, upkeep, web
from citedesk.cli.output import BAD_INPUT, print_json
from citedesk.errors import CitedeskError

app = typer.Typer(
    help="An AI research desk for stocks that cites every figure and cannot see past its date.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(lab.demo)
app.command()(upkeep.init)
app.command()(upkeep.doctor)
app.command("import")(data.import_files)
app.command()(fetching.fetch)
app.command()(data.data)
app.command()(research.evidence)
app.command()(research.analyze)
app.command()(research.brief)
app.command()(checking.check)
app.command()(checking.leaktest)
app.command("extract", help="Read guidance and key figures out of stories, each with its quote.")(
    reading.extract
)
app.command("tone", help="Have a model score each story's tone, once.")(reading.tone)
app.command()(lab.backtest)
app.command()(lab.sample)
app.command()(agents.mcp)
app.command()(agents.chat)
app.command()(web.serve)
app.add_typer(runs.app, name="runs")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"citedesk {version('citedesk')}")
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


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    if arguments is None:
        _restart_in_utf8()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _start_lean()
    codecs.register_error("citedesk.nearest", _nearest_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="citedesk.nearest")
    try:
        sys.exit(app(arguments, prog_name="citedesk", standalone_mode=False) or 0)
    except CitedeskError as error:
        _fail(error.code, error.message, arguments)
    except typer.TyperException as error:
        if not error.format_message().startswith("Usage:"):
            _fail("usage", f"{error.format_message().rstrip('.')}. See --help.", arguments)
        print(error.format_message(), file=sys.stderr)
        sys.exit(BAD_INPUT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail("io_error", f"{error}. Check the path, its permissions and the free space.", arguments)


def _restart_in_utf8() -> None:
    """Under an ASCII locale, accents in arguments and file names would be lost."""
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-Pm", "citedesk", *sys.argv[1:]])


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    """For what the terminal's encoding lacks. A minus must not become a question mark."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end].translate(str.maketrans("−–—‘’“”×≥≤", "---''\"\"x><"))
    letters = (c for c in unicodedata.normalize("NFKD", lacking) if not unicodedata.combining(c))
    return "".join(letters).encode("ascii", "replace").decode(), error.end


def _start_lean() -> None:
    """A command spends most of its time importing, and a third of that would go on these."""
    gc.set_threshold(200_000, 20, 50)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any point in collecting on the way out
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin


def _fail(code: str, message: str, arguments: Sequence[str]) -> NoReturn:
    if "--json" in arguments:
        from citedesk.records.base import SCHEMA_VERSION

        print_json({"schema_version": SCHEMA_VERSION, "error": {"code": code, "message": message}})
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
