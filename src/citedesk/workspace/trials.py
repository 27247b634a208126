"""`Workspace.trials` lists the configurations that verdicts count, and sets them aside."""

import builtins

from citedesk.records.scrutiny import TrialRun
from citedesk.runtime.context import Runtime


class Trials:
    """These are the backtests and sweeps that raise the bar for later verdicts on the same data."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Trials({str(self._runtime.path)!r})"

    def list(self) -> builtins.list[TrialRun]:
        """List the runs that have trials, newest first.

        Example:
            for run in workspace.trials.list():
                print(run.run_id, run.sharpe, run.set_aside)
        """
        from citedesk.flows.trials import list_trials

        return list_trials(self._runtime.journal)

    def set_aside(self, run: str, reason: str) -> TrialRun:
        """Take a run's trials out of later verdicts. Each of those names the run, and gives the reason.

        Args:
            run: The run's id, the start of it, or `last`.
            reason: Why it was no candidate, such as a bug. It goes into the run's audit trail.

        Example:
            mistake = workspace.backtest(cost_bp=100, runs=1, rounds=[1])
            workspace.trials.set_aside(mistake.run_id, "The cost was mistyped.")
        """
        from citedesk.flows.trials import set_aside

        return set_aside(self._runtime.journal, run, reason)

    def restore(self, run: str) -> TrialRun:
        """Count a run's trials again. Its audit trail keeps both entries.

        Args:
            run: The run's id, the start of it, or `last`.

        Example:
            tried = workspace.backtest(runs=1, rounds=[1])
            workspace.trials.set_aside(tried.run_id, "The prices were wrong.")
            workspace.trials.restore(tried.run_id)
        """
        from citedesk.flows.trials import restore

        return restore(self._runtime.journal, run)
