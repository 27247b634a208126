"""This module chooses between the research note and the quick report."""

from collections.abc import Sequence

from citedesk.records.evidence import Evidence
from citedesk.records.runs import ChosenDepth
from citedesk.runtime.models import ModelPool


async def choose_depth(models: ModelPool, stocks: Sequence[Evidence]) -> ChosenDepth:
    """Return the depth for stocks that share one cap."""
    return ChosenDepth(depth="quick" if models.settings.depth == "quick" else "full")
