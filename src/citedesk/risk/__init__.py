"""From decisions to weights within limits. It is deterministic, and no model can reach it."""
