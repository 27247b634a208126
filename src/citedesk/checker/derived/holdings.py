"""This module works out what a person's shares are worth, from the count and the cost that they gave."""

from collections.abc import Iterator

from citedesk.checker.derived.results import Result
from citedesk.checker.matching import Matcher
from citedesk.checker.prices import last_price
from citedesk.text.figures import MONEY
from citedesk.text.mentions import Mention
from citedesk.text.sentences import Passage

_MOST_SAID = 6


def holding_values(claim: Mention, passage: Passage, matcher: Matcher) -> Iterator[Result]:
    """Yield the value of the person's holding, its cost and its gain, for a sentence about the person."""
    if claim.figure.unit not in MONEY or passage.words.isdisjoint({"you", "your", "tu", "tus"}):
        return
    said = matcher.index.personal[-_MOST_SAID:]
    price = last_price(claim, matcher)
    costs = [entry for entry in said if entry.mention.figure.unit in MONEY]
    for count in (entry for entry in said if not entry.mention.figure.unit):
        if price:
            yield Result("product", count.value * price.value, (price, count))
        for cost in costs:
            yield Result("product", count.value * cost.value, (cost, count))
            if price:
                gain = count.value * (price.value - cost.value)
                yield Result("gain", gain, (price, cost, count), has_direction=True)
