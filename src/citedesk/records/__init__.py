"""Records are the typed results that layers pass to each other."""
