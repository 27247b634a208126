"""This module turns a request for work into calls on the workspace."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from citedesk.errors import CitedeskError
from citedesk.records.runs import Refusal, Research
from citedesk.settings.models import RULES, SIMULATED, Caps
from citedesk.web.requests import Work
from citedesk.web.tasks import Task
from citedesk.workspace.api import Workspace


class Order(NamedTuple):
    """An order is a request whose tickers and settings have been worked out and checked."""

    work: Work
    tickers: list[str]
    settings: dict[str, Any]


class WorkKind(NamedTuple):
    """A kind of work says how a request is read, and how it is carried out."""

    read: Callable[[Workspace, Work], Order]
    carry_out: Callable[[Workspace, Order, Task], None]


def offered_models(workspace: Workspace) -> list[str]:
    """List the workspace's own model, then each of its `[providers]`, then those that need no key."""
    return list(dict.fromkeys([workspace.settings.model, *workspace.settings.providers, RULES, SIMULATED]))


def highest_caps(workspace: Workspace, model: str) -> Caps:
    """Return the caps that no request may raise for a model: the server's, and those of its providers."""
    caps = workspace.settings.caps
    for name in workspace.settings.providers_of(model):
        caps = caps.lowered_to(Caps.of(workspace.provider(name)))
    return caps


def _model_settings(workspace: Workspace, work: Work) -> dict[str, Any]:
    """The lowest of the request's, the provider's and the server's caps holds."""
    own, name = workspace.settings, work.model or workspace.settings.model
    if name not in offered_models(workspace):
        raise CitedeskError("unknown_model", f"This server offers: {', '.join(offered_models(workspace))}.")
    settings = workspace.provider(name) if name in own.providers else {"model": name, **own.caps._asdict()}
    return settings | work.caps.lowered_to(Caps.of(settings))._asdict()


def _read_brief(workspace: Workspace, work: Work) -> Order:
    settings = work.model_dump(include={"review", "lang"}) | _model_settings(workspace, work)
    return Order(work, workspace.symbols(work.tickers or None, work.as_of), settings)


def _read_decision(workspace: Workspace, work: Work) -> Order:
    order = _read_brief(workspace, work)
    return order._replace(
        settings=work.model_dump(include={"depth", "focus", "rounds", "repeat"}) | order.settings
    )


def _read_proposal(workspace: Workspace, work: Work) -> Order:
    """With no tickers it takes the stocks held, or else the universe."""
    with _as_file(work.holdings) as file:
        positions = workspace.holdings(file, work.as_of).positions
    held = list(workspace.stocks([position.ticker for position in positions]))
    order = _read_decision(workspace, work.model_copy(update={"tickers": work.tickers or held}))
    return order._replace(settings=work.model_dump(include={"decide", "long_only"}) | order.settings)


def _read_backtest(workspace: Workspace, work: Work) -> Order:
    settings = work.model_dump(include={"start", "end", "every", "cost_bp", "long_only", "pack", "depth"})
    settings |= {"universe": work.tickers or None} | _model_settings(workspace, work)
    if settings.get("model") in (RULES, SIMULATED):
        settings["pack"] = None
    return Order(work, [], settings)


def _decide(workspace: Workspace, order: Order, task: Task) -> None:
    _note_runs(
        task,
        workspace.analyze_many(order.tickers, order.work.as_of, on_progress=task.on_step, **order.settings),
    )


def _brief(workspace: Workspace, order: Order, task: Task) -> None:
    _note_runs(
        task,
        workspace.brief_many(order.tickers, order.work.as_of, on_progress=task.on_step, **order.settings),
    )


def _propose(workspace: Workspace, order: Order, task: Task) -> None:
    with _as_file(order.work.holdings) as held:
        proposal = workspace.propose(
            order.tickers, order.work.as_of, holdings=held, on_progress=task.on_step, **order.settings
        )
    task.runs = [proposal.run_id]


def _backtest(workspace: Workspace, order: Order, task: Task) -> None:
    result = workspace.backtest(
        confirm=lambda _: order.work.accept_quote, on_progress=task.on_share, **order.settings
    )
    task.runs = [result.run_id]


def _note_runs(task: Task, results: Sequence[Research | Refusal]) -> None:
    task.runs = [result.run_id for result in results if not isinstance(result, Refusal)]
    task.refused = [result.error.message for result in results if isinstance(result, Refusal)]


@contextmanager
def _as_file(holdings: str | None) -> Iterator[Path | None]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "holdings.csv")
        file.write_text(holdings or "", encoding="utf-8")
        yield file if holdings else None


WORK_KINDS = {
    "analyze": WorkKind(_read_decision, _decide),
    "brief": WorkKind(_read_brief, _brief),
    "proposal": WorkKind(_read_proposal, _propose),
    "backtest": WorkKind(_read_backtest, _backtest),
}
