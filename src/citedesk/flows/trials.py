"""`trials` lists what later verdicts count, and sets a run's trials aside or restores them."""

from collections import defaultdict

from citedesk.errors import CitedeskError
from citedesk.journal.journal import Journal
from citedesk.records.lab import Trial
from citedesk.records.scrutiny import TrialRun
from citedesk.text.formatting import one_line

_LONGEST_REASON = 300


def list_trials(journal: Journal) -> list[TrialRun]:
    """Return the runs that have trials, newest first."""
    aside = journal.trials.aside()
    runs = [(run, [Trial(**trial) for trial in run.trials]) for run in journal.trials.stored() if run.trials]
    counted_in = defaultdict(set)
    for run, trials in runs:
        for trial in trials:
            if run.run_id not in aside:
                counted_in[trial.fingerprint].add(run.run_id)
    listed = []
    for run, trials in runs:
        count = sum({trial.fingerprint: trial.count for trial in trials}.values())
        note = aside.get(run.run_id)
        repeats = {other for trial in trials for other in counted_in[trial.fingerprint]} - {run.run_id}
        listed.append(
            TrialRun(
                run_id=run.run_id,
                kind=run.kind,
                trials=count,
                sharpe=max(trial.sharpe for trial in trials),
                start=trials[0].start,
                end=trials[0].end,
                stocks=len(trials[0].tickers),
                likely_leak=any(trial.leak for trial in trials),
                set_aside=note.model_copy(update={"trials": count}) if note else None,
                repeated_in=sorted(repeats),
            )
        )
    return listed


def set_aside(journal: Journal, reference: str, reason: str) -> TrialRun:
    """Take a run's trials out of later verdicts, which will name the run and the reason."""
    reason = one_line(reason) if isinstance(reason, str) else ""
    if not any(character.isalnum() for character in reason):
        raise CitedeskError("bad_option", "Give a reason in words. Every later report on this data shows it.")
    if len(reason) > _LONGEST_REASON:
        raise CitedeskError("bad_option", f"The reason is too long. Keep it to {_LONGEST_REASON} characters.")
    with journal.together():
        run = _find(journal, reference)
        if run.set_aside:
            raise CitedeskError(
                "bad_option",
                f"Run {run.run_id} is set aside already. To change the reason, restore it first.",
            )
        journal.trials.set_aside(run.run_id, reason)
    return _find(journal, run.run_id)


def restore(journal: Journal, reference: str) -> TrialRun:
    """Count a run's trials again."""
    with journal.together():
        run = _find(journal, reference)
        if not run.set_aside:
            raise CitedeskError(
                "bad_option", f"Run {run.run_id} is not set aside. See `citedesk trials list`."
            )
        journal.trials.restore(run.run_id)
    return _find(journal, run.run_id)


def _find(journal: Journal, reference: str) -> TrialRun:
    runs = list_trials(journal)
    run_id = runs[0].run_id if reference == "last" and runs else journal.resolve(reference)
    for run in runs:
        if run.run_id == run_id:
            if journal.summary(run_id).outcome is None:
                raise CitedeskError(
                    "run_busy", f"Run {run_id} is unfinished. Let it finish, or resume it first."
                )
            return run
    raise CitedeskError(
        "unknown_run", f"Run {run_id} is not a finished backtest or sweep. See `citedesk trials list`."
    )
