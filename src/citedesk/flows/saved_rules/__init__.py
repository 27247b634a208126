"""This package saves a backtest's fitted rule in the workspace, and chooses the rule that applies on a date."""
