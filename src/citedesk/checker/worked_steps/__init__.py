"""This package reads arithmetic that a text writes out, such as "$520 / $800 x 100 = 65%", and redoes it."""

from citedesk.checker.worked_steps.latex import blank_latex
from citedesk.checker.worked_steps.steps import Step, has_arithmetic, read_steps

__all__ = ["Step", "blank_latex", "has_arithmetic", "read_steps"]
