"""`Workspace.rules` keeps the rules that backtests have fitted."""

from citedesk.flows.saved_rules import choosing, saving
from citedesk.records.saved_rules import SavedRule, SavedRules
from citedesk.runtime.context import Runtime


class Rules:
    """These are the files in a workspace's `rules` folder.

    A saved rule stands beside the desk in decisions, proposals and digests, on dates after its training.
    Capitals in a name do not count, and no method here takes a path.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __repr__(self) -> str:
        return f"Rules({str(self._runtime.path)!r})"

    def save(self, run: str, name: str, *, replace: bool = False) -> SavedRule:
        """Save the weights that a backtest ended with, whether it fitted them or they were set by hand.

        Args:
            run: The backtest's id, the start of it, or `last`.
            name: The rule's name.
            replace: Write over a rule of that name, if there is one.

        Example:
            result = workspace.backtest(fit=True, runs=1)
            print(workspace.rules.save(result.run_id, "first", replace=True).rule.weights)
        """
        return saving.save_rule(self._runtime, run, name, replace=replace)

    def list(self) -> SavedRules:
        """List the saved rules in the order of their names, and say which is in use.

        Example:
            for saved in workspace.rules.list().rules:
                print(saved.name, saved.rule.trained_until)
        """
        return choosing.list_all(self._runtime)

    def show(self, name: str) -> SavedRule:
        """Return one saved rule.

        Args:
            name: The rule.

        Example:
            for saved in workspace.rules.list().rules:
                print(workspace.rules.show(saved.name).backtest.verdict)
        """
        return choosing.get(self._runtime, name)

    def use(self, name: str) -> SavedRules:
        """Choose the rule that stands beside the desk. The setting `saved_rule` overrides the choice.

        Args:
            name: A rule, `none`, or `auto` for the rule whose training ended last before each cutoff.

        Example:
            print(workspace.rules.use("none").in_use)
        """
        return choosing.use(self._runtime, name)

    def remove(self, name: str) -> SavedRules:
        """Delete a saved rule, and return those that are left. Runs that used it keep its view.

        Args:
            name: The rule.

        Example:
            for saved in workspace.rules.list().rules:
                workspace.rules.remove(saved.name)
        """
        return choosing.remove(self._runtime, name)
