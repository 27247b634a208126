"""`schedule add` checks all that can be checked ahead of time, and reports every fault at once."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from citedesk.errors import CitedeskError
from citedesk.flows import delivering, fetch, watchlists
from citedesk.flows.schedules.caps import check_models
from citedesk.flows.schedules.crontab import crontab_line, variables_cron_would_lack
from citedesk.flows.schedules.managing import described
from citedesk.flows.schedules.subject import USUAL_EXCHANGE, main_exchange, tickers_of
from citedesk.flows.schedules.timing import Timing
from citedesk.i18n import Phrase
from citedesk.market.calendar import build_calendar, market_named
from citedesk.market.symbols import is_us_stock, normalize
from citedesk.records.schedules import NewSchedule, SchedulePlan
from citedesk.runtime.blocking import wait_for
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import given, override

_NAME = re.compile(r"\w[\w .-]{0,59}(?<! )")
_NEVER_STORED = ("database", "providers", "fetch", "backtest")
"""These settings can hold private addresses."""
_TIMES_SHOWN, _TICKERS_SHOWN = 3, 5


def add_schedule(
    runtime: Runtime, name: str, wanted: Mapping[str, Any], *, send: bool, replace: bool
) -> NewSchedule:
    """Check a plan, settle its exchange and its destinations, and keep it."""
    checks, now = _Checks(runtime), datetime.now(UTC)
    plan = _plan_from(runtime, wanted)
    tickers: list[str] = []
    upcoming: list[datetime] = []
    with checks.noting_faults():
        _check_name(runtime, name, replace=replace)
    with checks.noting_faults():
        plan = _with_lasting_subject(plan, wanted["watchlist"])
        tickers = tickers_of(runtime, plan)
    with checks.noting_faults():
        calendar = build_calendar(_exchange(runtime, plan.exchange, tickers))
        plan = plan.model_copy(update={"exchange": calendar.name, "zone": calendar.zone})
        timing = Timing(plan.when, calendar)
        timing.require_sessions(now)
        upcoming = timing.upcoming(now, _TIMES_SHOWN)
    with checks.noting_faults():
        checks.data(plan, tickers)
    with checks.noting_faults():
        _check_amounts(plan)
        wait_for(check_models(runtime, plan))
    with checks.noting_faults():
        plan = plan.model_copy(update={"to": checks.destinations(plan.to, send=send)})
    checks.raise_faults()
    checks.environment()
    book = runtime.journal.schedules
    with runtime.journal.together():
        _check_name(runtime, name, replace=replace)
        book.add(name, plan, upcoming[0])
    return NewSchedule(
        schedule=described(runtime, name),
        upcoming=upcoming,
        crontab=crontab_line(runtime.path),
        env_file=str(runtime.path / ".env"),
        warnings=checks.warnings,
    )


class _Checks:
    """These checks gather their faults and warnings, so that the user can mend them all at once."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._faults: list[CitedeskError] = []
        self.warnings: list[str] = []

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        try:
            yield
        except CitedeskError as fault:
            self._faults.append(fault)

    def raise_faults(self) -> None:
        if len(self._faults) == 1:
            raise self._faults[0]
        if self._faults:
            listed = "".join(f"\n- {fault.message}" for fault in self._faults)
            in_app = Phrase.joined(" ", [fault.in_app for fault in self._faults])
            raise CitedeskError(self._faults[0].code, f"The schedule was not added:{listed}", in_app=in_app)

    def data(self, plan: SchedulePlan, tickers: Sequence[str]) -> None:
        if plan.fetch:
            options = fetch.checked_options(self._runtime, tickers, {})
            asks_the_sec = options.sources is None or "edgar" in options.sources
            if asks_the_sec and any(map(is_us_stock, tickers)) and not fetch.contact_of(self._runtime):
                self.warnings.append(
                    "No filings or results will be fetched, because the SEC asks for a name and an email. "
                    'Give them once with `citedesk fetch TICKER --contact "Ada Lovelace ada@example.org"`.'
                )
            return
        market = self._runtime.present()
        if unknown := [ticker for ticker in tickers if not market.find(ticker)]:
            named = ", ".join(unknown[:_TICKERS_SHOWN]) + (" and more" if unknown[_TICKERS_SHOWN:] else "")
            self.warnings.append(f"There are no prices for {named}, and it fetches nothing. Import them.")

    def destinations(self, names: Sequence[str], *, send: bool) -> list[str]:
        """With no names, the default destination is used if it is set."""
        if not send:
            if names:
                raise CitedeskError("usage", "Give either --to or --no-send, and not both.")
            return []
        try:
            return [one.name for one in delivering.destinations(self._runtime, list(names) or None)]
        except CitedeskError as error:
            if names or error.code != "no_destination":
                raise
        self.warnings.append(
            "Its digests will be kept in the workspace and not sent, because there is no default destination. "
            "To have them sent, set CITEDESK_SEND_TO or give --to NAME, and add it again with --replace."
        )
        return []

    def environment(self) -> None:
        if lacking := variables_cron_would_lack(self._runtime):
            self.warnings.append(
                f"cron will not see {', '.join(lacking)}. Copy what the schedule needs to the workspace's .env."
            )


def _check_name(runtime: Runtime, name: str, *, replace: bool) -> None:
    if not _NAME.fullmatch(name):
        raise CitedeskError(
            "bad_option",
            Phrase(
                "A schedule's name has up to 60 letters, digits, spaces, dots and dashes, such as weekly."
            ),
        )
    if not replace and runtime.journal.schedules.named(name):
        raise CitedeskError(
            "schedule_exists",
            f"There is already a schedule named {name!r}. To change it, give --replace.",
            in_app=Phrase("There is already a schedule with that name. Give this one another."),
        )


def _plan_from(runtime: Runtime, wanted: Mapping[str, Any]) -> SchedulePlan:
    """Return the plan as it was asked for. Its exchange and its zone are yet to be settled."""
    files = {name: os.fspath(value) for name, value in wanted.items() if isinstance(value, os.PathLike)}
    settled = {"zone": "UTC", "settings": _storable(runtime, wanted["settings"])}
    try:
        return SchedulePlan.model_validate({**wanted, **files, **settled})
    except ValidationError as error:
        fault = error.errors()[0]
        raise CitedeskError("bad_option", f"Bad value for {fault['loc'][0]}: {fault['msg']}.") from None


def _storable(runtime: Runtime, settings: Mapping[str, Any]) -> dict[str, Any]:
    asked = given(settings)
    for name in _NEVER_STORED:
        if name in asked:
            raise CitedeskError(
                "bad_option", f"A schedule does not store {name}. Set it in citedesk.toml or in .env."
            )
    return override(runtime.settings, asked).model_dump(mode="json", include=set(asked))


def _with_lasting_subject(plan: SchedulePlan, watchlist: watchlists.NameOrPath | None) -> SchedulePlan:
    """Spell the tickers as the store does, and name files in a way that holds in any folder."""
    symbols = []
    for ticker in plan.tickers:
        if (symbol := normalize(ticker)) is None:
            raise CitedeskError("bad_option", f"{ticker[:40]!r} is not a symbol such as AAPL or BRK.B.")
        symbols.append(symbol)
    lasting: dict[str, object] = {"tickers": list(dict.fromkeys(symbols))}
    if plan.holdings:
        lasting["holdings"] = _absolute(plan.holdings)
    if watchlist and watchlists.is_file(watchlist):
        lasting["watchlist"] = _absolute(os.fspath(watchlist))
    return plan.model_copy(update=lasting)


def _absolute(path: str) -> str:
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 (it never raises)


def _exchange(runtime: Runtime, named: str, tickers: list[str]) -> str:
    if not named:
        return main_exchange(runtime, tickers)
    if market := market_named(named):
        return market.exchange
    raise CitedeskError(
        "unknown_exchange", f"No calendar for {named[:40]!r}. Use a code such as {USUAL_EXCHANGE} or XLON."
    )


def _check_amounts(plan: SchedulePlan) -> None:
    if plan.analyze < 0:
        raise CitedeskError("bad_option", "--analyze is a number of stocks, so it cannot be negative.")
    if plan.reflect and not plan.score:
        raise CitedeskError("usage", "A reflection is on a score, so --reflect cannot go with --no-score.")
    for flag, cap in (("--max-cost", plan.max_cost), ("--max-monthly-cost", plan.max_monthly_cost)):
        if cap is not None and not (math.isfinite(cap) and cap > 0):
            raise CitedeskError("bad_option", f"{flag} is an amount of US dollars above 0, such as 2.50.")
    if plan.max_cost and plan.max_monthly_cost and plan.max_cost > plan.max_monthly_cost:
        raise CitedeskError(
            "bad_option", "--max-cost is for one run, so it cannot be above --max-monthly-cost."
        )
