"""This package finds the reasons in market data why a stock needs attention, and puts stocks in order."""

from citedesk.evidence.attention.surveying import survey
from citedesk.evidence.attention.urgency import URGENCY, make_reason, rank
from citedesk.evidence.attention.words import day_phrase, value_phrase

__all__ = ["URGENCY", "day_phrase", "make_reason", "rank", "survey", "value_phrase"]
