"""This module says what a company can be valued on: its earnings, its sales or its book.

Each basis has its starting figure, its multiple and its words here, and nowhere else.
"""

from dataclasses import dataclass

from citedesk.i18n import Phrase
from citedesk.records.evidence import Evidence

_GAPS_OF_A_LENDER = ("bank_or_insurer", "bank_shaped")


@dataclass(frozen=True)
class Grown:
    """This is the figure that a scenario grows for a year, with the words for it."""

    fact: str
    """This is the id of today's figure."""
    row: str
    """This is its row in the tables of periods, and the name of its step, as in `base_revenue`."""
    past_row: str
    """A case's growth is like the past growth of this row."""
    title: Phrase
    label: Phrase
    growth_title: Phrase
    growth_label: Phrase


@dataclass(frozen=True)
class Basis:
    """A basis is a way from assumptions to a value. Titles head a table's rows, and labels name a case's figures."""

    grown: Grown
    ratio: str
    """This is the id of today's multiple."""
    multiple_title: Phrase
    multiple_label: Phrase
    per_share: str
    """This names the step that the multiple is applied to, as in `base_eps`."""
    per_share_title: Phrase
    per_share_label: Phrase
    method: Phrase
    """This explains the arithmetic to the reader."""
    instructions: str
    """These explain it to the fund manager."""
    has_margin: bool = False
    further_facts: tuple[str, ...] = ()
    further_rows: tuple[str, ...] = ()
    """The fund manager is shown these facts, and these rows of the tables of periods, besides the usual ones."""

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Return the names of the numbers that make up a scenario."""
        return ("growth", "margin", "multiple") if self.has_margin else ("growth", "multiple")


_REVENUE = Grown(
    fact="revenue_ttm",
    row="revenue",
    past_row="revenue",
    title=Phrase("12-month revenue"),
    label=Phrase("revenue in a year"),
    growth_title=Phrase("Revenue growth"),
    growth_label=Phrase("assumed revenue growth"),
)
_EQUITY = Grown(
    fact="equity",
    row="equity",
    past_row="book_value_per_share",
    title=Phrase("Book value"),
    label=Phrase("book value in a year, on today's share count"),
    growth_title=Phrase("Growth in book value a share"),
    growth_label=Phrase("assumed growth in book value a share"),
)

EARNINGS = Basis(
    grown=_REVENUE,
    ratio="pe_ratio",
    multiple_title=Phrase("Price to earnings"),
    multiple_label=Phrase("assumed price to earnings"),
    per_share="eps",
    per_share_title=Phrase("Earnings a share"),
    per_share_label=Phrase("earnings a share in a year"),
    method=Phrase(
        "Each case grows the last twelve months' revenue for a year, applies a net margin, and values that "
        "profit at a multiple."
    ),
    instructions=(
        "`growth` is revenue growth in %, `margin` the net margin in %, and `multiple` the P/E at the end. Code works "
        "out {revenue_ttm} × (1 + growth) × margin × multiple, and sets it against {market_cap}."
    ),
    has_margin=True,
)
SALES = Basis(
    grown=_REVENUE,
    ratio="ps_ratio",
    multiple_title=Phrase("Price to sales"),
    multiple_label=Phrase("assumed price to sales"),
    per_share="sales_per_share",
    per_share_title=Phrase("Sales a share"),
    per_share_label=Phrase("sales a share in a year"),
    method=Phrase(
        "With no lasting profit to value, each case grows the last twelve months' revenue for a year and "
        "values it at a multiple of sales."
    ),
    instructions=(
        "It makes a loss, so it is valued on sales: `growth` is revenue growth in %, and `multiple` the price to sales "
        "at the end. Code works out {revenue_ttm} × (1 + growth) × multiple, and sets it against {market_cap}."
    ),
)
BOOK = Basis(
    grown=_EQUITY,
    ratio="pb_ratio",
    multiple_title=Phrase("Price to book"),
    multiple_label=Phrase("assumed price to book"),
    per_share="book_per_share",
    per_share_title=Phrase("Book value a share"),
    per_share_label=Phrase("book value a share in a year"),
    method=Phrase(
        "With no P/E to use, it is valued on its book, as banks and insurers often are. Each case grows "
        "book value a share for a year, after dividends and buybacks, and values it at a multiple."
    ),
    instructions=(
        "It is a bank or an insurer with no P/E, so it is valued on its book: `growth` is the growth of book value "
        "a share in %, not of total equity, so count the shares that buybacks retire. `multiple` is the price to book "
        "at the end. Code works out today's book value a share × (1 + growth) × multiple, and sets it against {close}."
    ),
    further_facts=("net_income", "pb_ratio_median", "pb_ratio_low", "pb_ratio_high"),
    further_rows=("equity", "book_value_per_share", "net_income"),
)


def basis_of(evidence: Evidence) -> Basis | None:
    """Say what the company can be valued on. A fund can be valued on nothing."""
    return EARNINGS if _has_figures_for(EARNINGS, evidence) else basis_without_profit(evidence)


def basis_without_profit(evidence: Evidence) -> Basis | None:
    """Say what it can be valued on if not its earnings: a bank or an insurer on its book, and others on sales."""
    is_lender = any(gap.code in _GAPS_OF_A_LENDER for gap in evidence.gaps)
    if is_lender and _has_figures_for(BOOK, evidence):
        return BOOK
    return SALES if _has_figures_for(SALES, evidence) else None


def _has_figures_for(basis: Basis, evidence: Evidence) -> bool:
    needed = ("close", "market_cap", basis.grown.fact, basis.ratio)
    return all(key in evidence.facts and evidence.facts[key].value > 0 for key in needed)
