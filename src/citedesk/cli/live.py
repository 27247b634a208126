"""Progress goes to stderr: it is redrawn in a terminal, and printed a line at a time in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from rich.progress import Progress as Bar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from citedesk.cli.output import console
from citedesk.present.labels import turn_label
from citedesk.records.runs import Progress

_MARKS = {"done": ("+", "green"), "dropped": ("x", "red"), "skipped": ("-", "dim")}
_ROWS_SHOWN = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that moves a bar along, which only a terminal shows."""
    terminal = console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    with Bar(*columns, console=terminal, transient=True, disable=not terminal.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def advance(doing: str, share: float) -> None:
            """A finished stage takes the bar away, so that a question can be asked."""
            bar.update(task, description=doing, completed=share)
            if share >= 1:
                bar.stop()
            else:
                bar.start()

        yield advance if terminal.is_terminal else lambda *_: None


@contextmanager
def live_roles(*, quiet: bool) -> Iterator[Callable[[Progress], None]]:
    """Yield a function that shows each role's state, if the report has its turn. A `quiet` log gets nothing."""
    terminal = console(stderr=True)
    latest: dict[tuple[str, str], Progress] = {}
    started, spinner = time.monotonic(), Spinner("line")

    def draw() -> Table:
        grid = Table.grid(padding=(0, 1))
        shown = [event for event in list(latest.values()) if event.in_report]
        for event in shown[-_ROWS_SHOWN:]:
            mark = Text(*_MARKS[event.state]) if event.state in _MARKS else spinner
            grid.add_row(mark, event.ticker, turn_label(event.step), Text(_status(event), "dim"))
        grid.add_row(spinner if not shown else "", Text(f"{time.monotonic() - started:.0f} s", "dim"))
        return grid

    def update(event: Progress) -> None:
        latest[event.run_id, event.step] = event
        if event.in_report and not terminal.is_terminal and not quiet and event.state != "writing":
            terminal.print(f"{event.ticker} {turn_label(event.step)}: {_status(event)}")

    try:
        if terminal.is_terminal:
            with Live(console=terminal, get_renderable=draw, transient=True, redirect_stdout=False):
                yield update
        else:
            yield update
    except KeyboardInterrupt:
        if latest:
            terminal.print(f"Stopped. To go on: citedesk runs resume {next(reversed(latest))[0]}")
        raise


def _status(event: Progress) -> str:
    detail = event.detail.replace("_", " ")
    if not detail:
        return event.state
    return detail if event.state == "done" else f"{event.state} ({detail})"
