"""This module turns a finished backtest into a saved rule."""

from datetime import UTC, date, datetime, time, timedelta

from citedesk.errors import CitedeskError
from citedesk.flows.saved_rules.folder import RuleFolder, checked_name
from citedesk.journal.integrity import tampering
from citedesk.records.fitted import FittedRule, SameDates
from citedesk.records.journal import RunRecord
from citedesk.records.lab import Backtest
from citedesk.records.saved_rules import RuleTest, SavedRule
from citedesk.runtime.context import Runtime

_SCORING = ("analysts", "universe", "benchmark", "tone_model", "post_terms", "post_company")
"""A stock's scores depend on these settings."""


def refuse_if_taken(runtime: Runtime, name: str) -> None:
    """Raise an error if the text cannot name a rule, or already names one."""
    if file := RuleFolder(runtime.path).find(name):
        raise CitedeskError(
            "exists",
            f"There is already a saved rule named {file.stem!r}. Choose another name, or replace it with "
            f'`citedesk rules save RUN "{file.stem}" --replace`.',
        )


def save_rule(runtime: Runtime, run: str, name: str, *, replace: bool = False) -> SavedRule:
    """Save the weights that a backtest ended with."""
    name = checked_name(name)
    record = runtime.journal.record(run)
    result, rule, traded = _backtest_with_rule(record)
    stocks = record.documents["trials"]["tickers"]
    exchanges = sorted({company.exchange for company in map(runtime.present().find, stocks) if company})
    saved = SavedRule(
        name=name,
        saved_at=datetime.now(UTC),
        rule=rule,
        scoring={setting: result.settings[setting] for setting in _SCORING},
        backtest=RuleTest(
            run_id=record.run_id,
            start=traded.start,
            end=traded.end,
            known_at=_ended_by(result.end, rule),
            net_pct=traded.fitted.net_pct,
            sharpe_net=traded.fitted.sharpe_net,
            finding=result.verdict.finding,
            likely_leak=result.verdict.likely_leak,
            verdict=result.verdict.text,
        ),
        stocks=stocks,
        exchanges=exchanges,
        converts_currencies=len(exchanges) > 1 or result.settings.get("currency") is not None,
    )
    folder = RuleFolder(runtime.path)
    with folder.changing():
        if not replace:
            refuse_if_taken(runtime, name)
        folder.write(saved)
    return saved


def _ended_by(last_day: date, rule: FittedRule) -> datetime:
    """Return a moment by which a backtest's last return had ended."""
    if rule.trained_until.date() >= last_day:
        return rule.trained_until
    return datetime.combine(last_day + timedelta(days=1), time(), UTC)


def _backtest_with_rule(record: RunRecord) -> tuple[Backtest, FittedRule, SameDates]:
    """Return a run's result, its rule and how that did, or say why it has none that can be saved."""
    run = record.run_id
    if record.kind != "backtest" or "result" not in record.documents:
        raise CitedeskError(
            "no_rule", f"Run {run} is not a finished backtest. Make one with `citedesk backtest --fit`."
        )
    if faults := tampering(record):
        raise CitedeskError("altered", f"Run {run} was altered: {faults[0]} Run the backtest again.")
    result = Backtest.model_validate(record.documents["result"])
    fit = result.fit
    if fit is None or fit.rule is None or fit.same_dates is None:
        raise CitedeskError(
            "no_rule", f"Backtest {run} fitted no rule. Run it again with --fit, or with --signal-weights."
        )
    if own := [signal for signal, gain in fit.rule.own_gains_bp.items() if gain]:
        raise CitedeskError(
            "custom_signal",
            f"The rule of backtest {run} weighs your own signal {own[0]!r}, which cannot be computed outside that "
            "backtest. To save a rule, fit it on the built-in signals alone.",
        )
    return result, fit.rule, fit.same_dates
