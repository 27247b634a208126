"""The typed results that layers pass to each other."""
