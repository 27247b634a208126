"""This module turns a request for work into the arguments of a job."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from citedesk.errors import CitedeskError
from citedesk.settings.models import RULES, SIMULATED, Caps
from citedesk.web.requests import Work
from citedesk.workspace.api import Workspace


class Order(NamedTuple):
    """An order is a request whose tickers and settings have been worked out and checked."""

    work: Work
    tickers: list[str]
    settings: dict[str, Any]

    @property
    def caps(self) -> Caps:
        """Return the caps that all of its runs share."""
        return Caps.of(self.settings)

    def arguments(self) -> dict[str, Any]:
        """Return the arguments of its job. The caps are left to the job's budget, where they can be raised."""
        settings = {
            name: value
            for name, value in self.settings.items()
            if name not in Caps._fields and value is not None
        }
        given = self.work.model_dump(include={"as_of", "holdings", "accept_quote"}, exclude_defaults=True)
        return {"tickers": self.tickers, "settings": to_jsonable_python(settings), **given}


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


@contextmanager
def _as_file(holdings: str | None) -> Iterator[Path | None]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "holdings.csv")
        file.write_text(holdings or "", encoding="utf-8")
        yield file if holdings else None


WORK_KINDS: dict[str, Callable[[Workspace, Work], Order]] = {
    "analyze": _read_decision,
    "brief": _read_brief,
    "proposal": _read_proposal,
    "backtest": _read_backtest,
}
"""Each kind of work is read in its own way, and is carried out by the kind of job that has its name."""
