"""This module lists everything that can be missing from the evidence or from a run."""

from citedesk.i18n import Phrase
from citedesk.market.doubts import DOUBTS
from citedesk.records.evidence import Gap

WITHHELD_BECAUSE = {
    "missing_inputs": Phrase("The statements known lack the items that are needed."),
    "bank_or_insurer": Phrase(
        "By its industry it is a bank or an insurer, for which some ratios mean nothing."
    ),
    "bank_shaped": Phrase(
        "Its statements have the shape of a bank's or an insurer's, for which some ratios mean nothing."
    ),
    "negative_base": Phrase("The figure of a year before is not above zero."),
    "loss_making": Phrase("It made a loss over the twelve months."),
    "pretax_loss": Phrase("It made a loss before tax."),
    "no_revenue": Phrase("It had no revenue."),
    "burning_cash": Phrase("Its free cash flow over the twelve months is not above zero."),
    "negative_equity": Phrase("Its equity is negative, or was a year before."),
    "thin_capital": Phrase(
        "Its equity or invested capital is too near zero for a return on it to mean anything."
    ),
    "cash_above_value": Phrase("Its net cash exceeds its market value."),
    "unlike_currencies": Phrase("The figures that are needed are in different currencies."),
    "possible_split": Phrase("The share count changed as if by a split, and none is recorded."),
    "implausible": Phrase("The figure is out of all proportion, so a scale or a unit may be wrong."),
    "short_past": Phrase(
        "Placing a multiple in its own past takes twelve month-ends of prices and statements."
    ),
    "short_prices": Phrase("There is too little price history."),
    "few_peers": Phrase("Fewer than two peers have the figure, or they have it in different currencies."),
}
"""These reasons withhold ratios. A gap adds the ratios' names, and a table gives the reason beside a cell."""

GAP_MESSAGES = {
    **{
        code: Phrase("{reason} Left out: {facts}.", reason=reason, facts="{facts}")
        for code, reason in WITHHELD_BECAUSE.items()
    },
    "short_past": WITHHELD_BECAUSE["short_past"],  # a list of every multiple would add nothing
    "missing_bars": Phrase("{count} of the last 21 sessions have no bar, and take the close before."),
    "old_close": Phrase("The latest session has no bar: the close is that of {day}."),
    **DOUBTS,
    "unknown_peers": Phrase("These members of the universe have no prices by the cutoff: {tickers}."),
    "adjusted_prices": Phrase(
        "Price levels were adjusted after the fact, and are not those that traded. Returns hold."
    ),
    "short_history": Phrase("Too little price history for: {facts}."),
    "no_range": Phrase("The prices lack highs, lows or volume, which these need: {facts}."),
    "no_market": Phrase("No market return: it needs a benchmark, or ten stocks with prices over the period."),
    "no_benchmark": Phrase("No market return: the benchmark {ticker} has no prices over the period."),
    "no_statements": Phrase("No financial statements were known."),
    "old_statements": Phrase("The latest statement is old: its period ended on {day}."),
    "assumed_filing": Phrase(
        "A statement in use has no filing date, and is assumed known 90 days after its period."
    ),
    "missing_items": Phrase("The statements known do not give: {facts}."),
    "valuation_adjusted": Phrase(
        "Valuation ratios are withheld: adjusted prices cannot be set against share counts as filed."
    ),
    "valuation_currency": Phrase(
        "Valuation ratios are withheld: prices are in {price} and statements in {statements}."
    ),
    "valuation_receipt": Phrase(
        "Valuation ratios are withheld: the ticker may be a depositary receipt. Import its adr_ratio."
    ),
    "no_news": Phrase("No stories in the seven days before the cutoff."),
    "unscored": Phrase("{count} stories have not been scored by {model}, and take the lexicon's tone."),
    "no_posts": Phrase("No posts in the seven days before the cutoff."),
    "capped_news": Phrase(
        "A feed gave only its latest stories, which cover about {hours} of the week's 168 hours. Their count is a "
        "floor, and the news score rests on their mean tone alone."
    ),
    "capped_posts": Phrase(
        "A feed gave only its latest posts, which cover about {hours} of the week's 168 hours. Their counts are floors."
    ),
    "partial_score": Phrase("The score leaves out, for lack of data: {facts}."),
    "own_history": Phrase(
        "With fewer than ten stocks, scores rank this one against its own last three years."
    ),
    "source_failed": Phrase("This data could not be read: {cause}"),
    "role_rejected": Phrase("Dropped: no draft passed the checks ({cause})."),
    "role_failed": Phrase("Dropped: the model gave no answer ({cause})."),
    "annual_only": Phrase("The latest statements are annual, so growth and margins are the year's."),
    "margin_over_100": Phrase(
        "Revenue and the ratios that use it are withheld: income exceeds revenue. The revenue may be partial, such "
        "as a bank's fees, or at another scale than the income. Import the total revenue, at the same scale."
    ),
    "net_margin_over_100": Phrase(
        "The net margin is withheld: net income exceeds revenue, though operating income does not. It may hold a "
        "one-off gain, or be at another scale. Check it against the filing, and import it again if it is wrong."
    ),
    "valuation_jump": Phrase(
        "Valuation ratios are withheld: the close jumps on {day} as if by a split, and the share count was filed "
        "before that. If it was one, import the split. Otherwise they return with the next filing."
    ),
    "valuation_below_float": Phrase(
        "Valuation ratios are withheld: the public float filed for {day} is {times} times the market value that "
        "the close and the share count give. The prices are probably adjusted for a later split: import them "
        "again with --basis splits, and import the splits. Otherwise the share count is too low."
    ),
    "valuation_above_float": Phrase(
        "Valuation ratios are withheld: the market value is {times} times the public float filed for {day}, and "
        "far above revenue and equity too. A split may be counted twice: check the prices' --basis and the splits."
    ),
    "valuation_restated": Phrase(
        "Valuation ratios are withheld: restated share counts show a {split} split that the closes do not, so the "
        "prices are not as traded. Import them again with the right --basis, and import the splits."
    ),
    "valuation_too_high": Phrase(
        "The statements' amounts and the valuation ratios are withheld: the market value is hundreds of times "
        "revenue, income and equity. If the statements are in thousands or millions, import them again with --scale."
    ),
    "valuation_too_low": Phrase(
        "The share count and the valuation ratios are withheld: the market value is a tiny part of revenue, income "
        "or equity. Check the count's scale and share class, and the prices' --currency and --basis."
    ),
    "unrecorded_split": Phrase(
        "Restated share counts and the closes show a {split} split that is not recorded, so returns across it are "
        "wrong. Import the split."
    ),
    "not_a_company": Phrase(
        "A fund, an index or a coin has no statements or valuation ratios. If it is a company, import a companies "
        "table that gives its type as stock."
    ),
    "cash_alone": Phrase("The statements give no short-term investments, so cash is counted without any."),
    "debt_taken_as_none": Phrase(
        "The statements give no debt. Enterprise value counts none, as all liabilities are under 5% of market value."
    ),
    "absent_peers": Phrase("These peers in the settings have no recent prices by the cutoff: {tickers}."),
    "doubtful_count": Phrase(
        "The market value and its multiples use an average count of shares. The count filed for {day} is not used, "
        "as it may be of other classes of shares, or across a split."
    ),
    "yearly_count": Phrase(
        "The market value and its multiples use the average count of shares in the year to {day}, so they miss "
        "much of any issue or buyback."
    ),
    "old_count": Phrase(
        "The market value and its multiples use a count of shares that dates from {day}, so they miss any issue or "
        "buyback since."
    ),
}
COUNT_GAPS = ("doubtful_count", "yearly_count", "old_count")
"""Each of these says why the share count behind a market value may be far from today's."""
FURTHER_GAPS = frozenset(
    {*WITHHELD_BECAUSE, *COUNT_GAPS, "not_a_company", "cash_alone", "debt_taken_as_none", "absent_peers"}
)
"""These gaps go with the catalogue's `FURTHER_FACTS`. Release 0.1.0 had none of them."""


def gap(code: str, topic: str, **details: object) -> Gap:
    """Return a gap with its English message. The details fill the message's placeholders."""
    named = {name: str(value) for name, value in details.items()}
    return Gap(code=code, topic=topic, message=GAP_MESSAGES[code].format(**named), details=named)
