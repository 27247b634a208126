"""What both the pages and the JSON API do with a workspace."""

import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from citedesk.agent.line import RESEARCH, load_line
from citedesk.errors import CitedeskError
from citedesk.lab.track_record import track_record
from citedesk.records.imports import Coverage
from citedesk.records.journal import RunSummary
from citedesk.records.lab import Quote
from citedesk.records.lines import Line
from citedesk.records.portfolio import TrackRecord
from citedesk.records.runs import Refusal
from citedesk.settings.models import RULES, SIMULATED
from citedesk.web.requests import Answer, Caps, Message, Work
from citedesk.web.tasks import Task, Tasks
from citedesk.workspace.api import Workspace
from citedesk.workspace.backtests import check_backtest
from citedesk.workspace.blocking import wait_for
from citedesk.workspace.flows import quote_flow
from citedesk.workspace.proposals import load_holdings, stocks_held

MOST_RANKED = 500
_FOR_A_BACKTEST = {"start", "end", "every", "cost_bp", "long_only", "pack"}
_FOR_A_FLOW = {"rounds", "repeat", "review", "lang", "decide", "long_only"}


class Service:
    def __init__(self, workspace: Workspace, line_files: Sequence[Path] = ()) -> None:
        self.workspace, self.home = workspace, workspace._runtime
        self.journal, self.tasks = self.home.journal, Tasks(self.home.redactor())
        files = [
            *sorted(
                path for path in (self.home.path / "lines").glob("*") if path.suffix in (".json", ".toml")
            ),
            *line_files,
        ]
        self.lines: dict[str, Line] = {
            line.line_id: line for line in (RESEARCH, *(load_line(f)[0] for f in files))
        }
        self._coverage: tuple[object, Coverage] | None = None

    def models(self) -> list[str]:
        """The workspace's own first, then each of its `[providers]`."""
        return list(
            dict.fromkeys([self.home.settings.model, *self.home.settings.providers, RULES, SIMULATED])
        )

    def quote(self, work: Work) -> Quote:
        """It also finds whatever is wrong with the request."""
        settings = self._settings(work)
        if work.kind == "backtest":
            if settings["model"] not in (RULES, SIMULATED):
                return self.workspace.quote(**settings)
            check_backtest(self.home, settings)
        chosen = self.home.settings.overridden(
            {k: v for k, v in settings.items() if k not in _FOR_A_BACKTEST}
        )
        tickers = self._tickers(work)
        return wait_for(
            quote_flow(self.home, "brief" if work.kind == "brief" else "analyze", tickers, work.as_of, chosen)
        )

    def start(self, work: Work) -> Task:
        settings = self._settings(work)
        tickers = self._tickers(work)
        title = ", ".join(tickers[:4]) + f" +{len(tickers) - 4}" * (len(tickers) > 4)
        return self.tasks.start(work.kind, title, partial(self._do, work, tickers, settings), key=work)[0]

    def resume(self, run: str, caps: Caps) -> Task:
        """Under the caps given, or else its own; and never above the server's."""
        record = self.journal.record(run, calls=False)
        asked = {name: record.settings.get(name) if cap is None else cap for name, cap in caps}
        lowest = self._capped(asked)

        def carry_on(task: Task) -> None:
            task.runs = [self.workspace.runs.resume(record.run_id, on_progress=task.on_step, **lowest).run_id]

        return self.tasks.start(record.kind, record.ticker or "", carry_on, key=record.run_id)[0]

    def say(self, line_id: str, message: Message) -> tuple[Task, threading.Thread]:
        if line_id not in self.lines:
            raise CitedeskError("not_found", f"There is no such line. There are: {', '.join(self.lines)}.")
        if message.run_id and self.journal.summary(message.run_id).line != line_id:
            raise CitedeskError("bad_option", "That run is not a conversation on this line.")

        async def talk(task: Task) -> None:
            line = None if message.run_id else self.lines[line_id].model_dump(by_alias=True)
            opened = self.workspace.conversation(
                line, run=message.run_id, as_of=message.as_of, confirm=partial(self.tasks.ask, task)
            )
            async with opened as agent:
                task.runs = [agent.run_id]
                await agent.send(message.text, on_tool=task.tools.append)

        return self.tasks.start("chat", message.text, lambda task: wait_for(talk(task)))

    def review(self, run: str, answer: Answer) -> RunSummary:
        runs, run_id = self.workspace.runs, self.journal.resolve(run)
        (runs.approve if answer.approve else runs.reject)(run_id, by=answer.by, reason=answer.reason)
        return self.journal.summary(run_id)

    def week(self, day: date | None) -> tuple[date, list[RunSummary]]:
        """The Monday of that day's week, or of the latest with a decision, and its decisions, ranked."""
        day = day or self.journal.decision_day() or self.home.present().cutoff.date()
        monday = day - timedelta(day.weekday())
        runs = self.journal.latest_decisions(monday, monday + timedelta(6), MOST_RANKED)
        return monday, sorted(
            runs, key=lambda r: (r.rating is None, -(r.rating or 0), -(r.rule_verdict or 0), r.ticker)
        )

    def coverage(self) -> Coverage:
        """It reads every bar, so it is kept until the store changes."""
        files = self.home.store.snapshot().files
        if self._coverage is None or self._coverage[0] != files:
            self._coverage = files, self.workspace.coverage()
        return self._coverage[1]

    def track_record(self) -> TrackRecord:
        return track_record(self.home.present())

    def _settings(self, work: Work) -> dict[str, Any]:
        own, name = self.home.settings, work.model or self.home.settings.model
        if name not in self.models():
            raise CitedeskError("unknown_model", f"This server offers: {', '.join(self.models())}.")
        settings = work.model_dump(include=_FOR_A_BACKTEST if work.kind == "backtest" else _FOR_A_FLOW)
        if work.kind == "backtest":
            settings["universe"] = work.tickers or None
        if work.kind == "backtest" and name in (RULES, SIMULATED):
            settings["pack"] = None
        settings |= own.providers.get(name, {"model": name})
        return settings | self._capped(work.model_dump(), settings)

    def _capped(self, *asked: Mapping[str, Any]) -> dict[str, Any]:
        layers = (*asked, dict(self.home.settings))
        return {
            cap: min((layer[cap] for layer in layers if layer.get(cap) is not None), default=None)
            for cap in Caps.model_fields
        }

    def _tickers(self, work: Work) -> list[str]:
        if work.kind == "backtest":
            return []
        with _as_file(work.holdings if work.kind == "proposal" else None) as file:
            held = stocks_held(self.home, load_holdings(file, self.home.settings))
        if not work.tickers:
            return held or self.home.universe(work.as_of, self.home.settings)
        market = self.home.present()
        views = [market.on(ticker, work.as_of) for ticker in work.tickers]
        return list(
            dict.fromkeys(view.symbol(view.company(t)) for t, view in zip(work.tickers, views, strict=True))
        )

    def _do(self, work: Work, tickers: list[str], settings: dict[str, Any], task: Task) -> None:
        workspace = self.workspace
        if work.kind == "backtest":
            task.runs = [
                workspace.backtest(
                    confirm=lambda _: work.accept_quote, on_progress=task.on_share, **settings
                ).run_id
            ]
        elif work.kind == "proposal":
            with _as_file(work.holdings) as held:
                task.runs = [
                    workspace.propose(
                        tickers, work.as_of, holdings=held, on_progress=task.on_step, **settings
                    ).run_id
                ]
        else:
            many = workspace.brief_many if work.kind == "brief" else workspace.analyze_many
            results = many(tickers, work.as_of, on_progress=task.on_step, **settings)
            task.runs = [result.run_id for result in results if not isinstance(result, Refusal)]
            task.refused = [result.error.message for result in results if isinstance(result, Refusal)]


@contextmanager
def _as_file(holdings: str | None) -> Iterator[Path | None]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "holdings.csv")
        file.write_text(holdings or "", encoding="utf-8")
        yield file if holdings else None
