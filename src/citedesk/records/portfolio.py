"""These records hold holdings, the proposal that is made of them, and how past decisions turned out."""

import re
from collections import defaultdict
from datetime import date, datetime
from typing import Literal

from pydantic import Field

from citedesk.i18n import StoredPhrase
from citedesk.records.base import Record, is_empty
from citedesk.records.evidence import Action
from citedesk.records.runs import Analysis, Outcome, Refusal, Review, Usage
from citedesk.records.saved_rules import SavedRuleView

ANY_DOLLAR = "$"
"""A file's `$` stands for this until the stocks held show which dollar it is."""
ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
"""A position keeps its ISIN in the ticker's place until it is given a ticker."""


class Position(Record):
    """A position is one stock that is held, given in shares, as a weight or as a value."""

    ticker: str
    shares: float | None = None
    weight: float | None = None
    value: float | None = None
    cost: float | None = None
    """With `cost_is_total`, this is the whole position's cost. Otherwise it may be the cost of one share."""
    cost_is_total: bool = False
    name: str | None = None
    line: int | None = None
    """The position is on this line of its file."""
    price: float | None = None
    """This is the file's own price. Trades are sized at the store's."""
    currency: str | None = None
    """The price is in this currency. Like the next two, it is None where the file does not say."""
    value_currency: str | None = None
    cost_currency: str | None = None


class Balance(Record):
    """A balance is an amount of money in one currency."""

    currency: str | None = None
    amount: float


class Skipped(Record):
    """This is a row or a table of a holdings file that gave neither a position nor cash."""

    line: int
    sheet: str = ""
    text: str
    """This is the row's label, or the table's headings."""
    reason: str
    rows: int = 1


class ExchangeRate(Record):
    """This is the close of a currency pair, such as `EURUSD=X`, on one day."""

    symbol: str
    day: date
    rate: float


class Holdings(Record):
    """These are a portfolio's positions and cash."""

    positions: list[Position] = []
    by_weight: bool = False
    cash: float = 0
    """The cash is in the book's currency."""
    other: float = 0
    """This is the value of what is neither a stock nor cash."""
    currencies: list[str] = []
    """These are the currencies that the file names."""
    source: str = "your holdings"
    notes: list[str] = []
    currency: str | None = None
    """The book is kept in this currency."""
    cash_balances: list[Balance] = []
    other_balances: list[Balance] = []
    """This and `cash_balances` give `other` and `cash` in the currencies that they are held in."""
    stated_cash: Balance | None = None
    """This is all the cash as the file itself converts it."""
    rate_symbols: list[str] = []
    """These exchange rates convert the book to its currency."""
    skipped: list[Skipped] = []
    conflicts: list[str] = []
    """Each of these stops a proposal, and says how to mend it."""


class Trade(Record):
    """A trade is the change that a proposal makes to one stock's position."""

    ticker: str
    name: str | None
    sector: str | None
    view: Action | None
    """The view is the decision, or None. The trade itself is `share_change`: a limit can sell some of a hold."""
    price: float | None
    """The price is in the book's currency."""
    shares: float | None
    share_change: float | None
    weight: float
    wanted_weight: float
    """This is the weight before any limit is applied."""
    target_weight: float
    limits: list[str]
    """These limits moved the target away from the wanted weight."""
    local_price: float | None = None
    local_currency: str | None = None
    """These two are set for a stock that trades in a currency other than the book's."""

    @property
    def is_forced(self) -> bool:
        """Say whether a limit makes it trade more than its view asks for, or the other way."""
        low, high = sorted((self.weight, self.wanted_weight))
        return bool(self.limits) and not low <= self.target_weight <= high

    @property
    def weight_change(self) -> float:
        """Return the share of the book that is bought or, if it is negative, sold."""
        return self.target_weight - self.weight

    @property
    def value(self) -> float | None:
        """Return what the trade costs in the book's currency. A sale's is negative."""
        if self.share_change is None or self.price is None:
            return None
        return self.share_change * self.price

    @property
    def shares_after(self) -> float | None:
        """Return the shares that are held once the trade is made."""
        if self.shares is None or self.share_change is None:
            return None
        return round(self.shares + self.share_change, 6)


class Bound(Record):
    """This is a limit that changed at least one trade."""

    limit: str
    sector: str | None = None
    """The limit on sectors binds for each sector apart."""


class ProposalTotals(Record):
    """These sum a proposal up. Amounts are in its currency or, if the book has no value, are shares of the book."""

    decide: Literal["rule", "desk"]
    currency: str
    value: float | None
    trades: int
    bought: float
    sold: float
    largest: list[Trade]
    """These are the three largest trades."""
    bounds: list[Bound]


class LimitUse(Record):
    """This sets a limit beside where the portfolio stands, before and after the trades."""

    name: str
    limit: float
    before: float
    after: float

    @property
    def is_over(self) -> bool:
        """Say whether the portfolio is still beyond the limit after the trades."""
        return abs(self.after) > self.limit + 1e-6


class Proposal(Record):
    """A proposal lists trades as data, for a person to approve. Nothing executes them."""

    run_id: str
    as_of: date
    outcome: Outcome
    """The outcome is `published` once the proposal is approved."""
    reason: str | None = None
    decide: Literal["rule", "desk"]
    currency: str
    value: float | None
    trades: list[Trade]
    limits: list[LimitUse]
    rates: list[ExchangeRate] = []
    """These closes converted the book to its currency."""
    notes: list[str]
    phrases: list[StoredPhrase] = []
    """These let a page show the notes in the reader's language."""
    runs: dict[str, str]
    """This gives, for each ticker, the id of the run that explains its trade."""
    saved_rule: dict[str, SavedRuleView] = Field({}, exclude_if=is_empty)
    """This gives, for each ticker, the view of a saved rule. It stands beside the decisions, and sizes no trade."""
    usage: Usage = Usage()
    """This is what those runs spent together."""
    review: Review | None = None
    analyses: list[Analysis | Refusal] = Field(default_factory=list, exclude=True)
    """Only a proposal that was just made has these. Later, look them up by the ids in `runs`."""

    def changes(self) -> list[Trade]:
        """Return the trades that change a position, the largest first."""
        changing = [trade for trade in self.trades if trade.weight_change]
        return sorted(changing, key=lambda trade: (-abs(trade.weight_change), trade.ticker))

    def unchanged(self) -> list[Trade]:
        """Return the stocks that are not traded though they are held, wanted, or a buy of the saved rule's."""
        return [trade for trade in self.of_interest() if not trade.weight_change]

    def of_interest(self) -> list[Trade]:
        """Return every stock but those that are neither held nor favoured by anyone."""
        favoured = {ticker for ticker, view in self.saved_rule.items() if view.action == "buy"}
        return [
            trade
            for trade in self.trades
            if trade.weight or trade.wanted_weight or trade.view == "buy" or trade.ticker in favoured
        ]

    def totals(self) -> ProposalTotals:
        """Return how much it buys and sells, and which limits held it back."""
        changes = self.changes()
        amounts = [self._amount(trade) for trade in changes]
        bounds = dict.fromkeys(
            (limit, trade.sector if limit == "max_sector" else None)
            for trade in self.trades
            for limit in trade.limits
        )
        return ProposalTotals(
            decide=self.decide,
            currency=self.currency,
            value=self.value,
            trades=len(changes),
            bought=sum(amount for amount in amounts if amount > 0),
            sold=sum(-amount for amount in amounts if amount < 0),
            largest=changes[:3],
            bounds=[Bound(limit=limit, sector=sector) for limit, sector in bounds],
        )

    def cash(self, other: float = 0) -> tuple[float, float]:
        """Return the cash before and after the trades, without their costs, in the units of `totals`.

        `other` is the holdings' value that is neither stocks nor cash.
        """
        outside_stocks = 1 - sum(trade.weight for trade in self.trades)
        before = outside_stocks * self.value - other if self.value else outside_stocks
        return before, before - sum(map(self._amount, self.changes()))

    def largest_sectors(self) -> tuple[str | None, str | None]:
        """Return the sector with the most weight before the trades, and the one with the most after them."""
        before, after = defaultdict[str, float](float), defaultdict[str, float](float)
        for trade in self.trades:
            if trade.sector:
                before[trade.sector] += abs(trade.weight)
                after[trade.sector] += abs(trade.target_weight)
        return _heaviest(before), _heaviest(after)

    def _amount(self, trade: Trade) -> float:
        return trade.weight_change * (self.value or 1) if trade.value is None else trade.value


def _heaviest(weights: dict[str, float]) -> str | None:
    return max(weights, key=weights.__getitem__) if any(weights.values()) else None


class Scored(Record):
    """This is a past decision, with the return that followed it."""

    run_id: str
    ticker: str
    as_of: date
    known_at: datetime
    horizon: int
    model: str
    live: bool
    """The decision was made at the time, and not about the past."""
    rating: int
    rule_action: Action | None
    return_pct: float
    benchmark_pct: float
    benchmark: str
    delisted: bool
    reflection: str | None
    start: date | None = None
    """The return runs from this day's close."""
    late_sessions: int = 0
    """The stock had no close for this many sessions after the cutoff, so its return starts that much later."""
    outdated: bool = False
    """An earlier release scored it, without dividends and perhaps from a close before the decision."""


Awaited = Literal["horizon", "prices", "benchmark"]


class Waiting(Record):
    """This is a decision that cannot be scored yet."""

    run_id: str
    ticker: str
    as_of: date
    waits_for: Awaited
    """It waits for its horizon to end, for the stock's own prices, or for the benchmark's."""
    until: date
    """Its return ends at this day's close."""
    symbols: list[str]
    """These are the symbols whose prices are missing."""
    reason: str
    """This says what is missing, and how to mend that."""


class Tally(Record):
    """A tally scores the decisions that share a rating, an analyst's view or a model.

    The rule's decisions on the same stocks and dates are scored beside them. Runs in which the rule itself decided
    are only in the tally of the model `rules`. A call that was repeated counts once.
    """

    by: Literal["all", "rating", "analyst", "model"]
    name: str
    decisions: int
    sided: int
    """This counts the buys and sells. A hold is neither a hit nor a miss."""
    hit_rate: float | None
    low: float | None
    high: float | None
    """`low` and `high` bound Wilson's 95% interval for the hit rate."""
    excess_pct: float | None
    """This is the mean return beyond the benchmark's, on the side taken."""
    rule_sided: int
    rule_hit_rate: float | None
    rule_excess_pct: float | None


class TrackRecord(Record):
    """The track record scores past decisions, and keeps those made at the time apart from the rest."""

    live: list[Tally]
    hindsight: list[Tally]
    decisions: list[Scored]
    """These are the newest thousand scored decisions."""
    pending: int = 0
    """This counts the decisions that cannot be scored yet."""
    waiting: list[Waiting] = []
    """These are the newest thousand of them."""
    notes: list[str] = []
    caveats: list[StoredPhrase] = Field([], exclude=True)
    """These are the notes on how the tallies were made, ready to be translated. JSON leaves them out."""
    usage: Usage = Usage()
