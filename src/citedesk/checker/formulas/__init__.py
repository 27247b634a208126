"""This package works out a writer's formulas, such as `{= target / close - 1}`, from facts and with their units."""

from citedesk.checker.formulas.calculation import calculate, is_change
from citedesk.checker.formulas.syntax import FORMULA, FormulaError

__all__ = ["FORMULA", "FormulaError", "calculate", "is_change"]
