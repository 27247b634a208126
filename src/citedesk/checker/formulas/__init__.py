"""This package works out a writer's formulas, such as `{= target / close - 1}`, from facts and with their units."""

from citedesk.checker.formulas.calculation import calculate, is_change, operands_of
from citedesk.checker.formulas.reports import check_report
from citedesk.checker.formulas.results import fact_of
from citedesk.checker.formulas.syntax import FORMULA, FormulaError
from citedesk.checker.formulas.working import pieces, with_values

__all__ = [
    "FORMULA",
    "FormulaError",
    "calculate",
    "check_report",
    "fact_of",
    "is_change",
    "operands_of",
    "pieces",
    "with_values",
]
