"""This module lists the commands in `citedesk --help` under what they are for."""

from typing import Any

from typer.core import TyperGroup

SUBJECTS = {
    "Get started": ("demo", "sample", "init", "doctor", "serve"),
    "Load data": ("import", "fetch", "imports", "data", "watchlist", "holdings"),
    "Look things up": ("financials", "compare", "screen", "search", "passage", "evidence"),
    "Write research": ("analyze", "brief", "digest", "extract", "tone", "schedule", "deliver"),
    "Ask an agent": ("chat", "mcp"),
    "Test strategies": ("backtest", "sweep", "rules", "trials"),
    "Review and audit": ("runs", "jobs", "check", "leaktest"),
}


class GroupedCommands(TyperGroup):
    """Typer groups commands only in its boxed style of help, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Write a section for each subject, with the summaries of all sections in one column."""
        widest = max(map(len, self.commands))
        room = formatter.width - widest - 4
        for subject, names in SUBJECTS.items():
            with formatter.section(subject):
                formatter.write_dl(
                    [(name.ljust(widest), self.commands[name].get_short_help_str(room)) for name in names]
                )
