"""These records hold a rule that was saved from a backtest, and its view of one stock."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import AwareDatetime

from citedesk.records.base import Record
from citedesk.records.evidence import Action
from citedesk.records.fitted import FittedRule


class RuleTest(Record):
    """This is how a saved rule did in the backtest that it came from, over the periods in which it could trade."""

    run_id: str
    start: date
    end: date
    known_at: AwareDatetime
    """The backtest had ended by then. With a held-out period, that is after the end of the training."""
    net_pct: float
    """This is the return after costs, in percent a year."""
    sharpe_net: float
    finding: Literal["edge", "no_edge", "too_short"]
    likely_leak: bool = False
    verdict: str


class SavedRule(Record):
    """A saved rule holds all that is needed to give its view of a stock on a later date."""

    name: str
    saved_at: AwareDatetime
    rule: FittedRule
    """These are its weights and its frequency, with the moment at which its training ended."""
    scoring: dict[str, Any]
    """Its scores depend on these settings, which it keeps whatever the workspace's become."""
    backtest: RuleTest
    stocks: list[str]
    """It was trained on these stocks."""
    exchanges: list[str]
    """The stocks of these exchanges are ranked together."""
    converts_currencies: bool
    """Statements in another currency than the price's are converted, as in a backtest with a base currency."""

    def result_known_at(self, cutoff: datetime) -> RuleTest | None:
        """Return the backtest's result, unless that rests on returns from after the cutoff."""
        return self.backtest if self.backtest.known_at <= cutoff else None


class UnreadableRule(Record):
    """This is a file among the saved rules that is damaged, or was edited."""

    name: str
    problem: str


class SavedRules(Record):
    """These are a workspace's saved rules, and the choice among them."""

    rules: list[SavedRule]
    unreadable: list[UnreadableRule] = []
    in_use: str
    """This is a rule's name, `none`, or `auto` for the rule whose training ended last before each cutoff."""


class WeighedSignal(Record):
    """This is one signal's part in the gain that a saved rule expects of a stock."""

    score: float
    gain_bp: float
    """A score of 1 is expected to earn this many basis points."""


class SavedRuleView(Record):
    """This is what a saved rule makes of one stock at a cutoff.

    At or before the end of its training it has only its name and that moment, and nothing that it learnt.
    """

    name: str
    trained_until: datetime
    action: Action | None = None
    """This is the side that it would take with no position in the stock."""
    why_no_view: Literal["in_training", "no_data", "too_few_stocks"] | None = None
    expected_gain_bp: float | None = None
    """This is the gain on the average stock while a position is held: each signal's score times its gain."""
    buy_above_bp: float | None = None
    sell_below_bp: float | None = None
    """A rule that is long only has none."""
    signals: dict[str, WeighedSignal] = {}
    by_hand: bool | None = None
    every: str | None = None
    in_universe: bool | None = None
    """The stock is among those that the rule was trained on."""
    backtest: RuleTest | None = None
    """This is None if the backtest ends after the cutoff."""
