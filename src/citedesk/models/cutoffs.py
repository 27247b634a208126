"""This module knows the last day that a model's training data can cover."""

from datetime import date

from citedesk.settings.models import ModelOptions

# As of December 2026, from the makers' model cards as recalled and not checked since. Where a card gives
# none, the release date stands in: it cannot be too early.
_CUTOFFS = {
    "claude-haiku-4-5": "2025-07-31",
    "claude-sonnet-4-5": "2025-07-31",
    "claude-sonnet-4-6": "2026-01-31",
    "claude-opus-4-5": "2025-08-31",
    "claude-opus-4-6": "2025-08-31",
    "gpt-4o": "2023-10-31",
    "gpt-4.1": "2024-06-30",
    "gpt-5-": "2024-09-30",
    "gpt-5.1": "2024-09-30",
    "gpt-5.2": "2025-08-31",
    "gpt-5.4": "2025-08-31",
    "gemini-2.5": "2025-01-31",
    "llama-3": "2023-12-31",
    "llama3": "2023-12-31",
    "qwen2.5": "2024-09-19",
    "smollm2": "2024-11-01",
}


def training_cutoff(options: ModelOptions) -> date | None:
    """Return the later of the deep and the quick model's cutoffs, or None if either is unknown."""
    if options.training_cutoff:
        return options.training_cutoff
    names = (f"{name.lower()}-" for name in (options.model, options.quick_model or options.model))
    found = [next((day for family, day in _CUTOFFS.items() if family in name), "") for name in names]
    return date.fromisoformat(max(found)) if all(found) else None
