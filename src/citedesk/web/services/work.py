"""This module turns a request for work into the arguments of a job."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.records.holdings_file import HoldingsFile
from citedesk.records.portfolio import Holdings
from citedesk.settings.desk import AUTO, NO_RULE
from citedesk.settings.models import RULES, SIMULATED, Caps
from citedesk.web.services.requests import Work
from citedesk.workspace.api import Workspace

_OWN_ARGUMENTS = {"as_of", "holdings", "holdings_file", "columns", "save_rule", "accept_quote"}


class Order(NamedTuple):
    """An order is a request whose tickers and settings have been worked out and checked."""

    work: Work
    tickers: list[str]
    settings: dict[str, Any]
    holdings: Holdings | None = None
    """These are a proposal's holdings, as they were read."""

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
        given = self.work.model_dump(include=_OWN_ARGUMENTS, exclude_defaults=True)
        return {"tickers": self.tickers, "settings": to_jsonable_python(settings), **given}


def offered_models(workspace: Workspace) -> list[str]:
    """List the workspace's own model, then each of its `[providers]`, then those that need no key."""
    return list(dict.fromkeys([workspace.settings.model, *workspace.settings.providers, RULES, SIMULATED]))


def read_order(workspace: Workspace, work: Work) -> Order:
    """Work a request out, and refuse it if it could not start."""
    if work.watchlist:
        work = work.model_copy(update={"tickers": [*work.tickers, *_priced_on(workspace, work.watchlist)]})
    order = WORK_KINDS[work.kind](workspace, work)
    workspace.check_start(
        work.kind,
        order.tickers,
        work.as_of,
        holdings=HoldingsFile.among(dict(work)),
        columns=work.columns,
        save_rule=work.save_rule if work.kind == "backtest" else None,
        **order.settings,
    )
    return order


def _priced_on(workspace: Workspace, name: str) -> list[str]:
    watchlist = workspace.watchlists.get(name)
    priced = [ticker for ticker in watchlist.tickers if ticker not in watchlist.unknown]
    if not priced:
        raise CitedeskError(
            "no_data", Phrase("No stock on the watchlist {name} has prices yet.", name=watchlist.name)
        )
    return priced


def model_settings(workspace: Workspace, work: Work) -> dict[str, Any]:
    """Return the settings of the model that was asked for, under the lowest of the caps that apply."""
    own, name = workspace.settings, work.model or workspace.settings.model
    if name not in offered_models(workspace):
        raise CitedeskError(
            "unknown_model",
            Phrase("This server offers: {models}.", models=", ".join(offered_models(workspace))),
        )
    settings = workspace.provider(name) if name in own.providers else {"model": name, **own.caps._asdict()}
    return settings | work.caps.lowered_to(Caps.of(settings))._asdict()


def _read_brief(workspace: Workspace, work: Work) -> Order:
    settings = work.model_dump(include={"review", "lang"}) | model_settings(workspace, work)
    return Order(work, workspace.symbols(work.tickers or None, work.as_of), settings)


def _read_decision(workspace: Workspace, work: Work) -> Order:
    order = _read_brief(workspace, work)
    if work.saved_rule and work.saved_rule.lower() not in (AUTO, NO_RULE):
        workspace.rules.show(work.saved_rule)  # an unknown one is refused
    own = work.model_dump(include={"depth", "focus", "rounds", "repeat", "saved_rule"})
    return order._replace(settings=own | order.settings)


def _read_proposal(workspace: Workspace, work: Work) -> Order:
    """With no tickers it takes the stocks held, or else the universe."""
    if work.holdings and work.holdings_file:
        raise CitedeskError("bad_option", Phrase("Give the holdings as a file or as text, and not as both."))
    file = HoldingsFile.among(dict(work))
    holdings = workspace.holdings(
        file, work.as_of, columns=work.columns, decimal=work.decimal, currency=work.currency
    )
    held = list(workspace.stocks([position.ticker for position in holdings.positions]))
    order = _read_decision(workspace, work.model_copy(update={"tickers": work.tickers or held}))
    own = work.model_dump(include={"decide", "long_only", "capital", "currency", "decimal"})
    return order._replace(settings=own | order.settings, holdings=holdings if file else None)


def _read_backtest(workspace: Workspace, work: Work) -> Order:
    settings = work.model_dump(
        include={"start", "end", "every", "cost_bp", "long_only", "pack", "depth", "fit", "batch"}
    )
    if work.start and work.end and work.start >= work.end:
        raise CitedeskError("bad_option", Phrase("The first day has to come before the last."))
    if work.save_rule and work.fit is None:
        settings["fit"] = True
    known = workspace.stocks(work.tickers)
    if unknown := [ticker for ticker in work.tickers if ticker not in known]:
        workspace.symbols(unknown)  # this refuses them, and suggests near names
    settings |= {"universe": work.tickers or None} | model_settings(workspace, work)
    if settings.get("model") in (RULES, SIMULATED):
        settings |= {"pack": None, "batch": None}
    return Order(work, [], settings)


WORK_KINDS: dict[str, Callable[[Workspace, Work], Order]] = {
    "analyze": _read_decision,
    "brief": _read_brief,
    "proposal": _read_proposal,
    "backtest": _read_backtest,
}
"""Each kind of work is read in its own way, and is carried out by the kind of job that has its name."""
