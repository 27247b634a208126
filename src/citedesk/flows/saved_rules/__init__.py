"""This package saves a backtest's fitted rule in the workspace, and chooses the rule that applies on a date."""

from citedesk.flows.saved_rules.saving import refuse_if_taken, save_rule

__all__ = ["refuse_if_taken", "save_rule"]
