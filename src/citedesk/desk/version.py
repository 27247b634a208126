"""The desk's method has a version, which can change more or less often than citedesk's own."""

from collections.abc import Mapping
from typing import Any

FIRST_DESK_VERSION = "0.1.0"
DESK_VERSION = "0.7.0"
"""Change this with any change to the prompts, the checks of a draft or the layout of a report.

Every run records it, so that `verify`, `replay` and `resume` know which rules made the run. It is also part of
the key of a backtest's cached decisions, which therefore outlive a release that leaves the desk alone.
"""


def made_by_this_version(documents: Mapping[str, Any]) -> bool:
    """Say whether the run with these documents began under today's prompts and checks."""
    return desk_version_in(documents) == DESK_VERSION


def desk_version_in(documents: Mapping[str, Any]) -> str:
    """Return the version that a run's documents record. The first release recorded none."""
    return str(documents.get("versions", {}).get("desk", FIRST_DESK_VERSION))
