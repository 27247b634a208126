"""Backtests that release 0.1.0 stored have these sentences. Naming them here keeps them in the catalogue."""

from citedesk.i18n import Phrase

FORMER_WORDING = (
    Phrase("{who} nets {net:+.1f}% a year, with a Sharpe of {sharpe:.2f} ± {error:.2f}."),
    Phrase("That is no more than its share of the market's return."),
    Phrase("{years:.0f} years"),
    Phrase("No edge that lasts: it netted {net:+.1f}% a year when held out."),
    Phrase(
        "The simulated desk {compares} the rule: {net:+.1f} points a year "
        "(95% interval {low:+.1f} to {high:+.1f}), before the cost of its model calls."
    ),
    Phrase("{compares} {rival} ({net:+.1f} points a year, {low:+.1f} to {high:+.1f})"),
)
