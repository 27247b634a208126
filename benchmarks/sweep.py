"""An 18-point sweep against one backtest, as whole commands on the default sample market."""

from benchmarks.measure import Row, command
from citedesk import Workspace, write_sample

OF_THE_RULE = ("threshold=0.5,0.75,1", "min_hold=1,2,4", "exit_threshold=0.25,none")
OF_THE_FIT = ("cost_bp=5,10,20", "borrow_pct=0,1,3", "long_only=false,true")
"""The rule's settings leave `fitted` as it is, and each of these changes its trades."""


def run(folder):
    Workspace(folder).import_data(*write_sample(folder / "sample"))
    for grid, flags in ((OF_THE_RULE, []), (OF_THE_FIT, ["--fit"])):
        name = " ".join(["`sweep", *grid, *flags]) + "`"
        one = command(folder, "backtest", *flags, repeats=3).cpu_seconds
        swept = command(folder, "sweep", *grid, *flags, repeats=3).cpu_seconds
        yield Row(f"{name}, CPU", swept, "s", baseline=Row("one backtest", one, "s"))
        yield Row("in backtests", swept / one, "×", most=3)
