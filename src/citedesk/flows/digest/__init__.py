"""The digest says which stocks need attention, why, and what changed."""
