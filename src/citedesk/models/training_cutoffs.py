"""This module knows the last day that a model's training data can cover."""

import re
from datetime import date

from citedesk.settings.models import ModelOptions

# These dates, as of December 2026, are second-hand: none was read from its maker's own model card.
# Where a card gives none, the release date stands in: it cannot be too early.
_CUTOFFS = {
    "claude-fable-5-1": "2026-06-30",
    "claude-fable-5-2": "2026-06-30",
    "claude-opus-5-5": "2026-06-30",
    "claude-sonnet-5-5": "2026-06-30",
    "claude-haiku-5-5": "2026-06-30",
    "claude-sonnet-5": "2026-01-31",
    "claude-haiku-4-5": "2025-07-31",
    "claude-sonnet-4-5": "2025-07-31",
    "claude-sonnet-4-6": "2026-01-31",
    "claude-opus-4-5": "2025-08-31",
    "claude-opus-4-6": "2025-08-31",
    "gpt-4o": "2023-10-31",
    "gpt-4.1": "2024-06-30",
    "gpt-5": "2024-09-30",
    "gpt-5.1": "2024-09-30",
    "gpt-5.2": "2025-08-31",
    "gpt-5.4": "2025-08-31",
    "gpt-5.5": "2025-12-31",
    "gemini-2.5": "2025-01-31",
    "gemini-3": "2025-01-31",
    "gemini-3.1": "2025-01-31",
    "gemini-3.5": "2025-01-31",
    "llama-3": "2023-12-31",
    "llama-3.1": "2023-12-31",
    "llama-3.2": "2023-12-31",
    "llama-3.3": "2023-12-31",
    "qwen2.5": "2024-09-19",
    "smollm2": "2024-11-01",
}
_NO_LATER_VERSION = r"(?!\d|[-._]\d{1,2}(?![\d.]*[bm]\b|\d))"
"""A date or a size, such as `-20260101` or `-1.7b`, may follow a family's name. A minor version may not."""


def training_cutoff(options: ModelOptions) -> date | None:
    """Return the later of the deep and the quick model's cutoffs, or None if either is unknown."""
    if options.training_cutoff:
        return options.training_cutoff
    found = [_cutoff_of(name) for name in (options.model, options.quick_model or options.model)]
    return date.fromisoformat(max(found)) if all(found) else None


def _cutoff_of(name: str) -> str:
    """Return the model's cutoff, or nothing. A later version never takes the cutoff of the one that it follows.

    Hosts spell one model in several ways, as in `claude-sonnet-5-5`, `claude-sonnet-5.5` and `llama3.1`.
    """
    for family, day in _CUTOFFS.items():
        spellings = "[-._]?".join(re.findall(r"[a-z]+|\d+", family))
        if re.search(spellings + _NO_LATER_VERSION, name.lower()):
            return day
    return ""
