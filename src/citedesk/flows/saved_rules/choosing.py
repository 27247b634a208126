"""This module reads a workspace's saved rules, and says which one stands beside the desk at a cutoff."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.flows.saved_rules.folder import RuleFolder, damaged, same_name
from citedesk.records.fitted import FittedRule
from citedesk.records.saved_rules import SavedRule, SavedRules, UnreadableRule
from citedesk.runtime.context import Runtime
from citedesk.runtime.settings import override
from citedesk.settings.desk import AUTO, NO_RULE
from citedesk.settings.signals import SignalOptions
from citedesk.settings.workspace import FILE, Settings


def get(runtime: Runtime, name: str) -> SavedRule:
    """Return one saved rule."""
    return _load(runtime, RuleFolder(runtime.path).existing(name))


def list_all(runtime: Runtime) -> SavedRules:
    """Return every saved rule, with the files that cannot be used set apart."""
    rules, unreadable = [], []
    for file in RuleFolder(runtime.path).files():
        try:
            rules.append(_load(runtime, file))
        except CitedeskError as error:
            unreadable.append(UnreadableRule(name=file.stem, problem=error.message))
    return SavedRules(rules=rules, unreadable=unreadable, in_use=_choice(runtime, runtime.settings))


def use(runtime: Runtime, choice: str) -> SavedRules:
    """Record which rule stands beside the desk: one by its name, `auto` or `none`."""
    fixed = runtime.settings.saved_rule
    if fixed is not None and not same_name(fixed, choice):
        raise CitedeskError(
            "bad_option",
            f"The setting saved_rule is {fixed!r}, and would override this choice. Change or remove it, in {FILE} "
            "or as CITEDESK_SAVED_RULE.",
        )
    folder = RuleFolder(runtime.path)
    with folder.changing():
        folder.choose(choice.lower() if choice.lower() in (AUTO, NO_RULE) else get(runtime, choice).name)
    return list_all(runtime)


def remove(runtime: Runtime, name: str) -> SavedRules:
    """Delete a rule's file, even a damaged one. If `use` had chosen it, the choice goes back to `auto`."""
    folder = RuleFolder(runtime.path)
    with folder.changing():
        file = folder.existing(name)
        if same_name(folder.choice(), name):
            folder.choose(AUTO)
        file.unlink()
    return list_all(runtime)


def rules_in_use(runtime: Runtime, settings: Settings) -> list[SavedRule]:
    """Return the rules that `rule_at` may choose among. One that cannot be used is an error."""
    choice = _choice(runtime, settings)
    if choice == NO_RULE:
        return []
    if choice == AUTO:
        return [_load(runtime, file) for file in RuleFolder(runtime.path).files()]
    return [get(runtime, choice)]


def rule_at(rules: Sequence[SavedRule], cutoff: datetime) -> SavedRule | None:
    """Return the rule whose training ended last before the cutoff, and of two such the one saved later.

    So a rule that is trained on later data never displaces another on the dates before.
    """
    trained = [saved for saved in rules if saved.rule.trained_until < cutoff]
    return max(trained, key=lambda saved: (saved.rule.trained_until, saved.saved_at), default=None)


def _choice(runtime: Runtime, settings: Settings) -> str:
    choice = settings.saved_rule or RuleFolder(runtime.path).choice()
    return choice.lower() if choice.lower() in (AUTO, NO_RULE) else choice


def _load(runtime: Runtime, file: Path) -> SavedRule:
    """Read a rule. A checksum can be made anew, so the rule is also held to its run, if the journal has that."""
    saved = RuleFolder(runtime.path).read(file)
    try:
        override(SignalOptions(), saved.scoring)
    except CitedeskError:
        raise damaged(file, "its settings are not valid") from None
    result = runtime.journal.document(saved.backtest.run_id, "result")
    if result and not _follows_from(saved, result):
        raise damaged(file, f"it is not what its backtest, {saved.backtest.run_id}, found")
    return saved


def _follows_from(saved: SavedRule, result: dict[str, Any]) -> bool:
    try:
        return bool(
            FittedRule.model_validate(result["fit"]["rule"]) == saved.rule
            and result["verdict"]["finding"] == saved.backtest.finding
            and result["verdict"]["likely_leak"] == saved.backtest.likely_leak
            and all(result["settings"][name] == value for name, value in saved.scoring.items())
        )
    except (ValueError, LookupError, TypeError):  # the run is of another kind, or fitted nothing
        return False
